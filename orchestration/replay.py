"""Replaying past months beside the current outlook, in a store of their own."""

from collections.abc import Mapping, Sequence
from datetime import date

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.orchestration.check import Say
from firehorizon.orchestration.project import Project
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.fire_records import FIRE_RECORD_SPAN, FIRE_RECORDS
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import conform, scan
from firehorizon.warehouse.release.archive import ARCHIVES
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.ledger import Ledger
from firehorizon.warehouse.release.reissue import reissue
from firehorizon.warehouse.store import Stored


def backfill(project: Project, months: Sequence[str], say: Say) -> list[str]:
    """Add to the archives what each month, such as `2012-04`, would have issued.

    The release being served is published again with them. Returns the names of the tables that this changed.
    """
    if not months:
        return []
    project.check_ahead(say)
    ledger = Ledger(project.folder, project.is_synthetic)
    files = [table.name for table in INPUT_FILES.values()]
    found = Project(project.settings, project.folder, "replay").build(files, say)
    for month in months:
        tables = _replay(project, month, [archive.table for archive in ARCHIVES], found)
        for archive in ARCHIVES:
            if (forecast := tables.get(archive.forecast.name)) and forecast.why_absent:
                say(f"{month} has no `{archive.forecast.name}`: {forecast.why_absent}")
            rows = scan(tables[archive.table.name].path).collect()
            ledger.add(archive.table, rows, rows.columns)
    if not (served := project.folder.current()) or project.folder.has_whole_archives(served):
        return []
    release = reissue(project.folder, served, project.settings.keep_releases)
    return [name for name, entry in release.tables.items() if release.files[entry.file] != served.files.get(entry.file)]


def replay_outlook(settings: Settings, folder: Folder, forecast: Table, month: date, say: Say) -> pl.DataFrame:
    """A forecast table as of `month`, from the files of the run under way. Empty if it cannot be made.

    Beside a real issue it knows the same mapped fires, so that only the new month's weather shows as a change.
    """
    project = Project(settings, folder)
    kept = [*INPUT_FILES.values(), *(() if settings.as_of else (FIRE_RECORDS, FIRE_RECORD_SPAN))]
    given = {table.name: stored for table in kept if (stored := project.store.get(table.name))}
    try:
        stored = _replay(project, f"{month:%Y-%m}", [forecast], given)[forecast.name]
        stored.require_present()
    except InputError as error:
        say(f"`{forecast.name}` is not compared with {month:%Y-%m}, which cannot be replayed: {error}")
        return conform(forecast, [])
    return scan(stored.path).collect()


def _replay(project: Project, month: str, tables: list[Table], given: Mapping[str, Stored]) -> dict[str, Stored]:
    then = Project(project.settings.model_copy(update={"as_of": month}), project.folder, "replay")
    return then.build([table.name for table in tables], lambda message: None, given, borrow=project.store)
