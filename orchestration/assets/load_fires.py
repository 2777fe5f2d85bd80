"""Steps that load the fires, and lay their regions over the VPD grid."""

from firehorizon.orchestration.assets.reading import fire_regions, of_included, open_input
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.staged import (
    FIRE_RECORD_REGIONS,
    FIRE_RECORDS,
    FIRE_REGION_CELLS,
    FIRE_REGIONS,
    VPD_CELLS,
)
from firehorizon.warehouse.sources.grids import vpd_domain
from firehorizon.warehouse.sources.options import (
    FireAssignment,
    FireRegionReading,
)
from firehorizon.warehouse.sources.tables import fires
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "fires"], INPUT_FILES["fire", "regions"]],
    writes=[FIRE_RECORDS, FIRE_RECORD_REGIONS],
    leaves_out=True,
    options=[FireRegionReading, FireAssignment],
)
def load_fires(run: Run) -> Outputs:
    """Reads the fire records, keeps each fire once, and finds its region in each set."""
    (files, context), (polygons, of_regions) = open_input(run, "fire", "fires"), fire_regions(run)
    records = fires.read_fires(files, context)
    run.leave_out(context.left_out_rows(), of_regions.left_out_rows())
    return {
        FIRE_RECORDS: records,
        FIRE_RECORD_REGIONS: fires.assign(records, polygons, run.options(FireAssignment).nearest_region_km, context),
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
    named, least_pct = fire_regions(run)[0].named, run.options(FireRegionReading).min_coverage_pct
    cells = vpd_domain.well_covered(vpd_domain.region_cells(run.read(VPD_CELLS), named), named, least_pct)
    return {FIRE_REGION_CELLS: of_included(cells.drop("region_set"), run.read(FIRE_REGIONS))}
