"""Building a release from this run's tables and from what it keeps of the last release."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

from firehorizon.warehouse.catalog import archive
from firehorizon.warehouse.catalog.marts import MART_REGIONS
from firehorizon.warehouse.catalog.meta import META
from firehorizon.warehouse.release.archive import add_archives
from firehorizon.warehouse.release.database import write_database
from firehorizon.warehouse.release.datapackage import write_datapackage
from firehorizon.warehouse.release.draft import Draft
from firehorizon.warehouse.release.entries import describe, source_files, step_entries
from firehorizon.warehouse.release.exports import add_regions, write_netcdf
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.manifest import Provenance, Release
from firehorizon.warehouse.release.meta import meta_frames
from firehorizon.warehouse.report.page import write_report
from firehorizon.warehouse.sources.local import sha256
from firehorizon.warehouse.steps import Step
from firehorizon.warehouse.store import Store, Stored

MADE_WHILE_PUBLISHING = (
    MART_REGIONS,
    archive.VPD_FORECAST_ARCHIVE,
    archive.VPD_FORECAST_SCORES,
    archive.VLF_OUTLOOK_ARCHIVE,
    archive.VLF_OUTLOOK_SCORES,
    *META,
)


def assemble(
    folder: Folder, store: Store, steps: Sequence[Step], stored: dict[str, Stored], run: Provenance, fingerprint: str
) -> Draft:
    """Write every file of a release into the staging folder."""
    name = f"{folder.next_number():06d}-{datetime.fromisoformat(run.built_at):%Y%m%dT%H%M%SZ}"
    release = Release(name, run.run_id, fingerprint, {run.run_id: run}, source_files(stored), {}, {})
    draft = Draft(release, folder.new_staging(), store)
    for entry in step_entries(steps, stored, run.run_id).values():
        draft.copy_in(entry, stored[entry.name].path)
    previous = folder.current()
    if previous and previous.provenance.is_synthetic == run.is_synthetic:
        _carry_over(previous, folder, draft)
    add_archives(draft)
    add_regions(draft)
    _add_meta(draft)

    with ThreadPoolExecutor(1) as pool:
        database = pool.submit(write_database, release, draft.folder)
        write_netcdf(draft)
        write_report(draft.paths, draft.folder)
        release.files.update({entry.file: sha256(draft.folder / entry.file) for entry in release.tables.values()})
        write_datapackage(release, draft.folder)
        database.result()
    for path in sorted(draft.folder.rglob("*.*")):
        if (name := path.relative_to(draft.folder).as_posix()) not in release.files:
            release.files[name] = sha256(path)
    return draft


def _carry_over(previous: Release, folder: Folder, draft: Draft) -> None:
    """Keep the archives, and the half that this run lacks. Tables of both halves would be stale, and are dropped."""
    release = draft.release
    absent = {"vpd", "fire"} - {entry.half for entry in release.tables.values()}
    for entry in previous.tables.values():
        if entry.half == "archive":
            # Its forecast may be gone; if not, its lineage is traced again.
            entry = replace(entry, lineage={}, upstream_tables=[])
        if entry.half in (*absent, "archive"):
            draft.copy_in(entry, folder.intact_file(previous, entry.file))
            release.runs[entry.run_id] = previous.runs[entry.run_id]
    release.sources.extend(source for source in previous.sources if source["input"].split(".")[0] in absent)


def _add_meta(draft: Draft) -> None:
    """The `meta_` tables describe themselves too, so they are listed before they are written."""
    for table in META:
        draft.release.tables[table.name] = describe(
            table, "release", draft.release.run_id, Stored(draft.folder, "", 0, [])
        )
    for table, rows in meta_frames(draft.release).items():
        draft.add(table, "release", rows)
