"""Steps that load observed weather and climate models as regional monthly means."""

from firehorizon.models.errors import TooLittleData
from firehorizon.orchestration.assets.reading import fire_regions, of_included, open_input
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.staged import (
    CLIMATE_MONTHLY,
    FIRE_REGIONS,
    WEATHER_MONTHLY,
)
from firehorizon.warehouse.sources import weather
from firehorizon.warehouse.sources.options import (
    FireRegionReading,
    FireVariables,
    Replay,
)
from firehorizon.warehouse.sources.regions import polygons as regions
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "weather"], INPUT_FILES["fire", "regions"]],
    writes=[WEATHER_MONTHLY, FIRE_REGIONS],
    leaves_out=True,
    options=[FireRegionReading, FireVariables, Replay],
)
def load_weather(run: Run) -> Outputs:
    """Reduces observed weather to regional monthly means, and finds how much of each region it covers."""
    (files, context), named = open_input(run, "fire", "weather"), fire_regions(run)[0].named
    least_pct = run.options(FireRegionReading).min_coverage_pct
    rows, covered = weather.read_weather(files, named, least_pct, context)
    table = regions.region_rows(named, covered, least_pct, context)
    run.leave_out(context.left_out_rows())
    return {
        WEATHER_MONTHLY: of_included(rows, table),
        FIRE_REGIONS: table,
    }


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "climate_models"], INPUT_FILES["fire", "regions"], FIRE_REGIONS],
    writes=[CLIMATE_MONTHLY],
    leaves_out=True,
    options=[FireRegionReading, FireVariables],
)
def load_climate_models(run: Run) -> Outputs:
    """Reduces each climate model and scenario to regional monthly means."""
    if run.read(INPUT_FILES["fire", "climate_models"]).is_empty():
        raise TooLittleData("`fire.climate_models` is not set.")
    (files, context), named = open_input(run, "fire", "climate_models"), fire_regions(run)[0].named
    least_pct, table = run.options(FireRegionReading).min_coverage_pct, run.read(FIRE_REGIONS)
    rows = weather.read_climate(files, named, table.filter("is_included")["region"].to_list(), least_pct, context)
    run.leave_out(context.left_out_rows())
    return {
        CLIMATE_MONTHLY: of_included(rows, table),
    }
