"""Steps that load the grids of the VPD model."""

from firehorizon.orchestration.assets.reading import open_input
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.staged import (
    SOIL_MOISTURE_GRID,
    SST_GRID,
    VPD_CELLS,
    VPD_GRID,
    VPD_REGION_CELLS,
    VPD_REGIONS,
)
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids import vpd_domain, vpd_maps
from firehorizon.warehouse.sources.grids.recognition import gridded
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.options import (
    AtmosphereReading,
    Replay,
    SstReading,
    VpdVariables,
)
from firehorizon.warehouse.sources.regions import polygons as regions
from firehorizon.warehouse.steps import Outputs, Run, step


def _grids(run: Run, setting: str) -> tuple[list[Variable], Context]:
    files, context = open_input(run, "vpd", setting)
    return gridded(files, context), context


@step(
    "vpd",
    "staged",
    reads=[INPUT_FILES["vpd", "sst"], INPUT_FILES["vpd", "soil_moisture"]],
    writes=[SST_GRID],
    leaves_out=True,
    options=[SstReading, VpdVariables, Replay],
)
def load_sst(run: Run) -> Outputs:
    """Reads sea surface temperature. Where the files hold a temperature of any surface, soil data show the land."""
    variables, context = _grids(run, "sst")
    sst = vpd_maps.read_sst(variables, _grids(run, "soil_moisture")[0], run.options(SstReading).max_sst_cells, context)
    run.leave_out(context.left_out_rows())
    return {SST_GRID: sst.rows("sst_c")}


@step(
    "vpd",
    "staged",
    reads=[INPUT_FILES["vpd", setting] for setting in ("atmosphere", "regions", "soil_moisture")],
    may_read=[INPUT_FILES["vpd", "sst"]],
    writes=[VPD_GRID, VPD_CELLS, SOIL_MOISTURE_GRID, VPD_REGIONS, VPD_REGION_CELLS],
    leaves_out=True,
    options=[AtmosphereReading, VpdVariables, Replay],
)
def load_atmosphere(run: Run) -> Outputs:
    """Reads VPD and soil moisture over the domain's land, and finds the cells and the coverage of each region."""
    options = run.options(AtmosphereReading)
    files, of_regions = open_input(run, "vpd", "regions")
    named = regions.read_regions(files, options.regions, options.domain, of_regions).named
    named = regions.with_groups(named, options.region_groups, "vpd.region_groups")
    (air, of_air), (soil, of_soil) = _grids(run, "atmosphere"), _grids(run, "soil_moisture")
    area = vpd_domain.model_area(options.domain, named)
    vpd = vpd_maps.read_vpd(air, area, options.max_cells, of_air)
    cells = vpd_domain.region_cells(vpd.cells, named)
    table = regions.region_rows(named, vpd_domain.covered_km2(cells), options.min_coverage_pct, of_air)
    cells = cells.join(table.filter("is_included"), on="region", how="semi")
    vpd = vpd_domain.on_land(vpd, cells, [*air, *soil, *_grids(run, "sst")[0]], of_air)
    moisture = vpd_maps.read_soil(soil, vpd_domain.around(area, vpd.cells), options.max_cells, of_soil)
    run.leave_out(*[context.left_out_rows() for context in (of_regions, of_air, of_soil)])
    return {
        VPD_GRID: vpd.rows("vpd_hpa"),
        VPD_CELLS: vpd.cells,
        SOIL_MOISTURE_GRID: moisture.rows("soil_moisture") if moisture else [],
        VPD_REGIONS: table,
        VPD_REGION_CELLS: cells,
    }
