"""Steps that load the fires, judge what their record vouches for, and lay their regions over the VPD grid."""

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import FireDelay, PeriodOptions, SizeOptions
from firehorizon.orchestration.assets.reading import fire_regions, of_included, open_input
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.fire_records import (
    FIRE_RECORD_COVERAGE,
    FIRE_RECORD_REGIONS,
    FIRE_RECORD_SPAN,
    FIRE_RECORDS,
)
from firehorizon.warehouse.catalog.staged import FIRE_REGION_CELLS, FIRE_REGIONS, VPD_CELLS
from firehorizon.warehouse.sources.grids import vpd_domain
from firehorizon.warehouse.sources.options import (
    FireAssignment,
    FireColumns,
    FireRecordTrust,
    FireRegionReading,
    Replay,
)
from firehorizon.warehouse.sources.regions.fire_places import assign
from firehorizon.warehouse.sources.regions.record_coverage import LEAST_RECORDED_PCT, record_coverage
from firehorizon.warehouse.sources.tables.fires import last_mapped_year, read_fires
from firehorizon.warehouse.sources.tables.record_span import complete_span
from firehorizon.warehouse.steps import Outputs, Run, step


def _mapped_through(run: Run) -> int | None:
    return last_mapped_year(run.options(Replay).last_month, run.options(FireDelay).fire_delay_months)


@step(
    "fire",
    "staged",
    reads=[INPUT_FILES["fire", "fires"]],
    writes=[FIRE_RECORDS],
    leaves_out=True,
    options=[FireColumns, FireDelay, Replay],
)
def load_fires(run: Run) -> Outputs:
    """Reads the fire records and keeps each fire once. A replay keeps only the years that had been mapped."""
    files, context = open_input(run, "fire", "fires")
    records = read_fires(files, run.options(FireColumns), context, _mapped_through(run))
    run.leave_out(context.left_out_rows())
    return {FIRE_RECORDS: records}


@step(
    "fire",
    "staged",
    reads=[FIRE_RECORDS, INPUT_FILES["fire", "regions"]],
    writes=[FIRE_RECORD_REGIONS],
    leaves_out=True,
    options=[FireRegionReading, FireAssignment],
)
def place_fires(run: Run) -> Outputs:
    """Finds the regions of each fire in each set."""
    regions, context = fire_regions(run)
    placed = assign(run.read(FIRE_RECORDS), regions, run.options(FireAssignment).nearest_region_km)
    run.leave_out(context.left_out_rows())
    return {FIRE_RECORD_REGIONS: placed}


@step(
    "fire",
    "staged",
    reads=[FIRE_RECORDS],
    writes=[FIRE_RECORD_SPAN],
    options=[PeriodOptions, SizeOptions, FireRecordTrust, FireDelay, Replay],
)
def find_complete_years(run: Run) -> Outputs:
    """Finds the years in which the fire record is complete, and refuses one with years missing."""
    through, trust = run.options(PeriodOptions).fires_complete_through, run.options(FireRecordTrust)
    span = complete_span(
        run.read(FIRE_RECORDS), run.options(SizeOptions), through, _mapped_through(run), trust, run.say
    )
    return {FIRE_RECORD_SPAN: pl.DataFrame([span])}


@step(
    "fire",
    "staged",
    reads=[FIRE_RECORDS, INPUT_FILES["fire", "regions"], FIRE_REGIONS],
    writes=[FIRE_RECORD_COVERAGE],
    options=[FireRegionReading, FireRecordTrust],
)
def find_recorded_regions(run: Run) -> Outputs:
    """Finds the regions that the fire record covers only in part, as one state's does national regions."""
    is_trusted = run.options(FireRecordTrust).fires_have_no_gaps
    coverage = record_coverage(run.read(FIRE_RECORDS), fire_regions(run)[0].named, is_trusted)
    with_weather = of_included(coverage.drop("region_set"), run.read(FIRE_REGIONS)).sort("region")
    partial = with_weather.filter(~pl.col("is_recorded"))["region"]
    mend = (
        "Cut the regions to the record's area with `fire.domain`, or give fires for all of them. "
        "If that land truly had no fires, set `fire.fires_have_no_gaps = true`."
    )
    if len(partial) == len(with_weather):
        raise InputError(f"`fire.fires` covers under {LEAST_RECORDED_PCT}% of every region. {mend}")
    if len(partial):
        names = "; ".join(partial[:20]) + (f" and {len(partial) - 20} more" if len(partial) > 20 else "")
        run.say(f"`fire.fires` covers under {LEAST_RECORDED_PCT}% of these, left out: {names}. {mend}")
    return {FIRE_RECORD_COVERAGE: coverage}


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
