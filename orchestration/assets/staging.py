"""Steps that load the input files into the staged tables."""

import polars as pl

from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.staged import (
    CLIMATE_MONTHLY,
    FIRE_LEFT_OUT,
    FIRE_RECORD_REGIONS,
    FIRE_RECORDS,
    FIRE_REGION_CELLS,
    FIRE_REGIONS,
    SOIL_MOISTURE_GRID,
    SST_GRID,
    VPD_CELLS,
    VPD_GRID,
    VPD_LEFT_OUT,
    VPD_REGION_CELLS,
    VPD_REGIONS,
    WEATHER_MONTHLY,
)
from firehorizon.warehouse.sources import weather
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File, listed
from firehorizon.warehouse.sources.grids import domain, maps
from firehorizon.warehouse.sources.grids.fields import gridded
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.options import (
    AtmosphereReading,
    FireAssignment,
    FireRegionReading,
    FireVariables,
    SstReading,
    VpdVariables,
)
from firehorizon.warehouse.sources.regions import polygons as regions
from firehorizon.warehouse.sources.tables import fires
from firehorizon.warehouse.steps import Outputs, Run, step


def _open(run: Run, half: str, setting: str) -> tuple[list[File], Context]:
    names = next((o.variable_names for o in run.groups.values() if isinstance(o, VpdVariables | FireVariables)), {})
    cache = Cache(run.cache / "read" / f"{half}_{setting}")
    context = Context(f"{half}.{setting}", cache, run.say, run.dask_scheduler, names)
    return listed(run.read(INPUT_FILES[half, setting])), context


def _grids(run: Run, setting: str) -> tuple[list[Variable], Context]:
    files, context = _open(run, "vpd", setting)
    return gridded(files, context), context


def _fire_regions(run: Run) -> tuple[regions.Regions, Context]:
    options, (files, context) = run.options(FireRegionReading), _open(run, "fire", "regions")
    return regions.read_regions(files, options.regions, options.domain, context), context


@step(
    "vpd",
    "staged",
    reads=[INPUT_FILES["vpd", "sst"], INPUT_FILES["vpd", "soil_moisture"]],
    writes=[SST_GRID, VPD_LEFT_OUT.part("sst")],
    options=[SstReading, VpdVariables],
)
def load_sst(run: Run) -> Outputs:
    """Reads sea surface temperature. Where the files hold a temperature of any surface, soil data show the land."""
    variables, context = _grids(run, "sst")
    sst = maps.read_sst(variables, _grids(run, "soil_moisture")[0], run.options(SstReading).max_sst_cells, context)
    return {SST_GRID: sst.rows("sst_c"), VPD_LEFT_OUT.part("sst"): context.left_out_rows()}


@step(
    "vpd",
    "staged",
    reads=[INPUT_FILES["vpd", setting] for setting in ("atmosphere", "regions", "soil_moisture", "sst")],
    writes=[VPD_GRID, VPD_CELLS, SOIL_MOISTURE_GRID, VPD_REGIONS, VPD_REGION_CELLS, VPD_LEFT_OUT.part("land")],
    options=[AtmosphereReading, VpdVariables],
)
def load_atmosphere(run: Run) -> Outputs:
    """Reads VPD and soil moisture over the domain's land, and finds the cells and the coverage of each region."""
    options = run.options(AtmosphereReading)
    files, of_regions = _open(run, "vpd", "regions")
    named = regions.read_regions(files, options.regions, options.domain, of_regions).named
    named = regions.with_groups(named, options.region_groups, "vpd.region_groups")
    (air, of_air), (soil, of_soil) = _grids(run, "atmosphere"), _grids(run, "soil_moisture")
    area = domain.model_area(options.domain, named)
    vpd = maps.read_vpd(air, area, options.max_cells, of_air)
    cells = domain.region_cells(vpd.cells, named)
    table = regions.region_rows(named, domain.covered_km2(cells), options.min_coverage_pct, of_air)
    cells = cells.join(table.filter("is_included"), on="region", how="semi")
    vpd = domain.on_land(vpd, cells, [*air, *soil, *_grids(run, "sst")[0]], of_air)
    moisture = maps.read_soil(soil, domain.around(area, vpd.cells), options.max_cells, of_soil) if soil else None
    return {
        VPD_GRID: vpd.rows("vpd_hpa"),
        VPD_CELLS: vpd.cells,
        SOIL_MOISTURE_GRID: moisture.rows("soil_moisture") if moisture else [],
        VPD_REGIONS: table,
        VPD_REGION_CELLS: cells,
        VPD_LEFT_OUT.part("land"): [context.left_out_rows() for context in (of_regions, of_air, of_soil)],
    }


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "fires"], INPUT_FILES["fire", "regions"]],
    writes=[FIRE_RECORDS, FIRE_RECORD_REGIONS, FIRE_LEFT_OUT.part("records")],
    options=[FireRegionReading, FireAssignment],
)
def load_fires(run: Run) -> Outputs:
    """Reads the fire records, keeps each fire once, and finds its region in each set."""
    (files, context), (polygons, of_regions) = _open(run, "fire", "fires"), _fire_regions(run)
    records = fires.read_fires(files, context)
    return {
        FIRE_RECORDS: records,
        FIRE_RECORD_REGIONS: fires.assign(records, polygons, run.options(FireAssignment).nearest_region_km, context),
        FIRE_LEFT_OUT.part("records"): [context.left_out_rows(), of_regions.left_out_rows()],
    }


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "weather"], INPUT_FILES["fire", "regions"]],
    writes=[WEATHER_MONTHLY, FIRE_REGIONS, FIRE_LEFT_OUT.part("weather")],
    options=[FireRegionReading, FireVariables],
)
def load_weather(run: Run) -> Outputs:
    """Reduces observed weather to regional monthly means, and finds how much of each region it covers."""
    (files, context), named = _open(run, "fire", "weather"), _fire_regions(run)[0].named
    least_pct = run.options(FireRegionReading).min_coverage_pct
    rows, covered = weather.read_weather(files, named, least_pct, context)
    table = regions.region_rows(named, covered, least_pct, context)
    return {
        WEATHER_MONTHLY: _of_included(rows, table),
        FIRE_REGIONS: table,
        FIRE_LEFT_OUT.part("weather"): context.left_out_rows(),
    }


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "climate_models"], INPUT_FILES["fire", "regions"], FIRE_REGIONS],
    writes=[CLIMATE_MONTHLY, FIRE_LEFT_OUT.part("climate")],
    options=[FireRegionReading, FireVariables],
)
def load_climate_models(run: Run) -> Outputs:
    """Reduces each climate model and scenario to regional monthly means."""
    (files, context), named = _open(run, "fire", "climate_models"), _fire_regions(run)[0].named
    least_pct, table = run.options(FireRegionReading).min_coverage_pct, run.read(FIRE_REGIONS)
    if not files:
        return {CLIMATE_MONTHLY: [], FIRE_LEFT_OUT.part("climate"): []}
    rows = weather.read_climate(files, named, table.filter("is_included")["region"].to_list(), least_pct, context)
    return {
        CLIMATE_MONTHLY: _of_included(rows, table),
        FIRE_LEFT_OUT.part("climate"): context.left_out_rows(),
    }


@step(
    "joint",
    "staged",
    reads=[VPD_CELLS, INPUT_FILES["fire", "regions"], FIRE_REGIONS],
    writes=[FIRE_REGION_CELLS],
    options=[FireRegionReading],
)
def overlay_fire_regions(run: Run) -> Outputs:
    """Finds the cells of the VPD grid in each fire region that they cover well enough."""
    named, least_pct = _fire_regions(run)[0].named, run.options(FireRegionReading).min_coverage_pct
    cells = domain.well_covered(domain.region_cells(run.read(VPD_CELLS), named), named, least_pct)
    return {FIRE_REGION_CELLS: _of_included(cells.drop("region_set"), run.read(FIRE_REGIONS))}


def _of_included(rows: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    return rows.join(table.filter("is_included").select("region", "region_set"), on="region")
