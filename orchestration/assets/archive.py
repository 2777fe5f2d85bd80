"""Adding the latest forecasts to the archives, and scoring all that can be scored by now."""

from datetime import UTC, datetime

import polars as pl

from firehorizon.models.errors import TooLittleData
from firehorizon.orchestration.freshness import is_synthetic
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog import archive
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.fire_inputs import FIRE_OCCURRENCE, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_GRID, VPD_REGION_CELLS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST
from firehorizon.warehouse.frames import conform, scan
from firehorizon.warehouse.release.archive import new_issues
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.sources.local import digest
from firehorizon.warehouse.steps import Output, Outputs, Run, step
from firehorizon.warehouse.version import release_version

_GRID = (VPD_GRID, VPD_REGION_CELLS)


@step(
    "archive",
    "archive",
    may_read=[VPD_FORECAST, *_GRID, VLF_OUTLOOK, FIRE_REGIONS, *INPUT_FILES.values()],
    writes=[archive.VPD_FORECAST_ARCHIVE, archive.VLF_OUTLOOK_ARCHIVE],
    options=[Settings],
    is_always_run=True,
)
def archive_forecasts(run: Run) -> Outputs:
    """Adds the latest forecasts to all that this folder has issued."""
    vpd = run.query("archive/vpd_forecast_issued", {"observed_vpd": run.query("archive/observed_vpd")})
    fire = run.query("archive/vlf_outlook_issued")
    return {
        archive.VPD_FORECAST_ARCHIVE: _added(run, archive.VPD_FORECAST_ARCHIVE, vpd, "vpd"),
        archive.VLF_OUTLOOK_ARCHIVE: _added(run, archive.VLF_OUTLOOK_ARCHIVE, fire, "vpd", "fire"),
    }


def _added(run: Run, table: Table, forecast: pl.DataFrame, *halves: str) -> Output:
    folder, earlier = Folder(run.out), conform(table, [])
    last = folder.current()
    if last and table.name in last.tables and last.provenance.is_synthetic == is_synthetic(run.options(Settings)):
        earlier = scan(folder.intact_file(last, last.tables[table.name].file)).collect()
    files = [run.read(files).unique("path") for (half, _), files in INPUT_FILES.items() if half in halves]
    added = new_issues(table, earlier, forecast).with_columns(
        issued_on=datetime.now(UTC).date(),
        inputs_sha256=pl.lit(digest(sorted(pl.concat(files)["sha256"]))),
        code_version=pl.lit(release_version()),
    )
    return conform(table, [earlier, added]) if len(earlier) + len(added) else TooLittleData("Nothing was issued.")


@step("vpd", "archive", reads=[archive.VPD_FORECAST_ARCHIVE, *_GRID], writes=[archive.VPD_FORECAST_SCORES])
def score_vpd_archive(run: Run) -> Outputs:
    """Sets the archived VPD forecasts beside what has since been observed."""
    observed = {"observed_vpd": run.query("archive/observed_vpd")}
    return {archive.VPD_FORECAST_SCORES: run.query("archive/vpd_forecast_scores", observed)}


@step(
    "fire",
    "archive",
    reads=[archive.VLF_OUTLOOK_ARCHIVE, FIRE_OCCURRENCE, LARGE_FIRES, FIRE_REGIONS],
    writes=[archive.VLF_OUTLOOK_SCORES],
)
def score_fire_archive(run: Run) -> Outputs:
    """Sets the archived fire outlooks beside the fires that have since been mapped."""
    return {archive.VLF_OUTLOOK_SCORES: run.query("archive/vlf_outlook_scores")}
