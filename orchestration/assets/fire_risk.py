"""The calibrated model's return periods and projections, and their marts."""

from collections import defaultdict

import polars as pl
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.calibrated.projections.climates import ENOUGH_CLIMATE_MODELS
from firehorizon.models.fire.calibrated.projections.regions import RegionSet
from firehorizon.models.fire.calibrated.projections.results import project_land
from firehorizon.models.fire.calibrated.sizes import SMALLEST_LANDSCAPE_HA
from firehorizon.models.fire.hindcast import FEWEST_TRAINING_YEARS
from firehorizon.models.fire.options import RiskOptions, SizeOptions, WindowOptions
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog import fire_risk as tables
from firehorizon.warehouse.catalog.fire import VLF_PROJECTION
from firehorizon.warehouse.catalog.fire_inputs import CLIMATE_CORRECTED, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_outlook import VLF_SKILL
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, WEATHER_MONTHLY
from firehorizon.warehouse.fire_record_sets import RECORD_TABLES, RecordSet, record_sets, same_land
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "fire",
    "risk",
    whole_years=[WEATHER_MONTHLY, LARGE_FIRES],
    reads=[*RECORD_TABLES, FIRE_REGIONS],
    may_read=[CLIMATE_CORRECTED],
    writes=[
        *(tables.MART_FIRE_RISK, tables.FIRE_PROJECTION, tables.FIRE_PROJECTION_BY_YEAR),
        *(tables.FIRE_PROJECTION_SOURCES, tables.FIRE_PROJECTION_BACKTEST, tables.VLF_CALIBRATED_EFFECTS),
    ],
    options=[SizeOptions, RiskOptions],
    is_seeded=True,
)
def project_fire_risk(run: Run) -> Outputs:
    """Drives the calibrated model with recent weather and with the climate runs, and simulates years in each."""
    found = defaultdict[str, list[xr.Dataset]](list)
    for land in same_land(record_sets(run)):
        for kind, rows in project_land([_region_set(run, one) for one in land], run.options(RiskOptions), run.seed):
            found[kind].append(rows)
    levels = pl.concat(map(to_frame, found["risk"]), how="diagonal_relaxed")
    no_runs = TooLittleData("No bias-corrected run of `fire.climate_models` covers a region.")
    too_short = TooLittleData(f"A backtest needs {2 * FEWEST_TRAINING_YEARS} fully mapped years of fires.")
    return {
        tables.MART_FIRE_RISK: run.query(
            "marts/mart_fire_risk", {"return_levels": levels}, smallest_landscape_ha=SMALLEST_LANDSCAPE_HA
        ),
        tables.FIRE_PROJECTION: found["change"] or no_runs,
        tables.FIRE_PROJECTION_BY_YEAR: found["by_year"],
        tables.FIRE_PROJECTION_SOURCES: found["sources"] or no_runs,
        tables.FIRE_PROJECTION_BACKTEST: found["backtest"] or too_short,
        tables.VLF_CALIBRATED_EFFECTS: found["effects"],
    }


def _region_set(run: Run, one: RecordSet) -> RegionSet:
    climate = run.read(CLIMATE_CORRECTED).filter(pl.col("region").is_in(one.regions))
    variables = [str(name) for name in one.weather if not climate[str(name)].has_nulls()]
    runs: dict[str, xr.Dataset] = {
        str(scenario): to_dataset(rows, ["region", "climate_model", "month"], variables)
        for (scenario,), rows in climate.sort("scenario").group_by("scenario", maintain_order=True)
    }
    cutoff_ha = one.cutoff_ha(run.options(SizeOptions))
    return RegionSet(one.name, one.regions, one.has_total, one.record, one.weather, runs, cutoff_ha)


@step(
    "fire",
    "marts",
    reads=[tables.FIRE_PROJECTION, tables.FIRE_PROJECTION_BY_YEAR, FIRE_REGIONS],
    may_read=[VLF_PROJECTION, VLF_SKILL],
    writes=[tables.MART_FIRE_PROJECTION],
    options=[WindowOptions],
)
def build_mart_fire_projection(run: Run) -> Outputs:
    """Sets each region's projected months, fires and area beside the observed past and the paper's projection."""
    windows = run.options(WindowOptions).model_dump(mode="json")
    rows = run.query("marts/mart_fire_projection", enough_models=ENOUGH_CLIMATE_MODELS, **windows)
    return {tables.MART_FIRE_PROJECTION: rows}
