"""Building a release from this run's tables and from what it keeps of the last release."""

import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from firehorizon.warehouse.catalog.marts import MART_REGIONS
from firehorizon.warehouse.catalog.meta import META
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.lineage import column_lineage
from firehorizon.warehouse.release.database import write_database
from firehorizon.warehouse.release.datapackage import write_datapackage
from firehorizon.warehouse.release.entries import describe, source_files, step_entries
from firehorizon.warehouse.release.exports import REGIONS, all_regions, write_geoparquet, write_netcdf
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.manifest import Provenance, Release
from firehorizon.warehouse.release.meta import meta_frames
from firehorizon.warehouse.report.page import write_report
from firehorizon.warehouse.sources.local import sha256
from firehorizon.warehouse.steps import Step
from firehorizon.warehouse.store import Stored, write_table

MADE_WHILE_PUBLISHING = (MART_REGIONS, *META)
"""The tables that describe a release as a whole, the half that it carries over included."""


def assemble(
    folder: Folder, steps: Sequence[Step], stored: Mapping[str, Stored], run: Provenance, fingerprint: str
) -> tuple[Release, Path]:
    """Write every file of a release. Returns it, and the staging folder that holds it."""
    name = f"{folder.next_number():06d}-{datetime.fromisoformat(run.built_at):%Y%m%dT%H%M%SZ}"
    entries = step_entries(steps, stored, run.run_id)
    release = Release(name, run.run_id, fingerprint, {run.run_id: run}, source_files(stored), entries, {})
    staging = folder.new_staging()
    for entry in entries.values():
        shutil.copyfile(stored[entry.name].path, staging / entry.file)
        release.files[entry.file] = stored[entry.name].sha256
    previous = folder.current()
    if previous and previous.provenance.is_synthetic == run.is_synthetic:
        _carry_over(previous, release, folder, staging)

    def paths() -> dict[str, Path]:
        return {name: staging / entry.file for name, entry in release.tables.items()}

    def add(table: Table, rows: pl.DataFrame, reads: Sequence[Table] = ()) -> None:
        written = write_table(table, [conform(table, [rows])], staging / f"parquet/{table.name}.parquet", folder.cache)
        written.require_checks()
        entry = describe(table, "release", run.run_id, replace(written, lineage=column_lineage(table, reads)))
        release.tables[table.name], release.files[entry.file] = entry, written.sha256

    add(MART_REGIONS, all_regions(paths()), [table for table in REGIONS.values() if table.name in release.tables])
    # The `meta_` tables describe themselves too, so they are listed before they are written.
    release.tables.update({t.name: describe(t, "release", run.run_id, Stored(staging, "", 0, [])) for t in META})
    for table, rows in meta_frames(release).items():
        add(table, rows)

    with ThreadPoolExecutor(1) as pool:
        database = pool.submit(write_database, release, staging)
        write_geoparquet(paths(), run, staging)
        write_netcdf(paths(), run, staging)
        write_report(paths(), staging)
        write_datapackage(release, staging)
        database.result()
    for path in sorted(staging.rglob("*.*")):
        if (file := path.relative_to(staging).as_posix()) not in release.files:
            release.files[file] = sha256(path)
    return release, staging


def _carry_over(previous: Release, release: Release, folder: Folder, staging: Path) -> None:
    """Keep the half that this run lacks. Tables of both halves would be stale, and are dropped."""
    absent = {half for half in REGIONS if not release.provenance.settings[half]}
    for entry in (entry for entry in previous.tables.values() if entry.half in absent):
        shutil.copyfile(folder.intact_file(previous, entry.file), staging / entry.file)
        release.tables[entry.name], release.files[entry.file] = entry, previous.files[entry.file]
        release.runs[entry.run_id] = previous.runs[entry.run_id]
    release.sources.extend(source for source in previous.sources if source["input"].split(".")[0] in absent)
