"""Building a release from this run's tables and from what it keeps of the last release."""

import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl

from firehorizon.warehouse.catalog.marts import MART_REGIONS
from firehorizon.warehouse.catalog.meta import META
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.lineage import column_lineage
from firehorizon.warehouse.release.database import write_database
from firehorizon.warehouse.release.datapackage import write_datapackage
from firehorizon.warehouse.release.entries import describe, failed_inputs, left_out, source_files, step_entries
from firehorizon.warehouse.release.exports import REGIONS, all_regions, write_geoparquet, write_netcdf
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.manifest import DATABASE, Provenance, Release
from firehorizon.warehouse.release.meta import meta_frames
from firehorizon.warehouse.report.page import write_report
from firehorizon.warehouse.sources.local import sha256
from firehorizon.warehouse.steps import Step
from firehorizon.warehouse.store import Stored, write_table

MADE_WHILE_PUBLISHING = (MART_REGIONS, *META)
"""The tables that describe a release as a whole, the tables that it carries over included."""


def assemble(
    folder: Folder, steps: Sequence[Step], stored: Mapping[str, Stored], run: Provenance, fingerprint: str
) -> tuple[Release, Path]:
    """Write every file of a release. Returns it, and the staging folder that holds it."""
    entries = step_entries(steps, stored, run.run_id)
    checksums = {entry.file: stored[name].sha256 for name, entry in entries.items()}
    release = Release(
        *(folder.next_name(), run.run_id, fingerprint, {run.run_id: run}, source_files(stored), entries, checksums),
        left_out=left_out(steps, stored),
    )
    paths = {name: stored[name].path for name in entries}
    previous = folder.current()
    if previous and previous.provenance.is_synthetic == run.is_synthetic:
        paths |= _carry_over(previous, release, stored, folder)
    for name, reason in failed_inputs(stored).items():
        if all(source["input"] != name for source in release.sources):
            release.sources.append({"input": name, "path": "(not downloaded)", "stale_reason": reason})
    return release, write_release(folder, release, paths)


def write_release(folder: Folder, release: Release, origins: Mapping[str, Path], base: Release | None = None) -> Path:
    """Copy a release's tables from `origins` into the staging folder, and add what describes and shows them.

    The report and the exports are made anew, unless they are taken from the release `base`.
    """
    staging, run = folder.new_staging(), release.provenance
    for name, origin in origins.items():
        shutil.copyfile(origin, staging / release.tables[name].file)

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
        database = pool.submit(write_database, release, staging, folder)
        if base:
            for file in base.files.keys() - release.files.keys() - {DATABASE, "datapackage.json"}:
                shutil.copyfile(folder.intact_file(base, file), staging / file)
        else:
            write_geoparquet(paths(), run, staging)
            write_netcdf(paths(), run, staging)
            write_report(paths(), staging)
        write_datapackage(release, staging)
        database.result()
    for path in sorted(staging.rglob("*.*")):
        if (file := path.relative_to(staging).as_posix()) not in release.files:
            release.files[file] = sha256(path)
    return staging


def _carry_over(previous: Release, release: Release, stored: Mapping[str, Stored], folder: Folder) -> dict[str, Path]:
    """Keep the half that the settings lack, and tables whose source failed, marked as stale. Returns their files."""
    absent = {
        half: f"The last run's settings had no [{half}]." for half in REGIONS if not release.provenance.settings[half]
    }
    failed = {name: table.why_absent for name, table in stored.items() if table.is_source_failure}
    paths = {}
    for name, entry in previous.tables.items():
        if name not in release.tables and (reason := absent.get(entry.half) or failed.get(name)):
            paths[name] = folder.intact_file(previous, entry.file)
            release.tables[name], release.files[entry.file] = (
                replace(entry, stale_reason=reason),
                previous.files[entry.file],
            )
            release.runs[entry.run_id] = previous.runs[entry.run_id]
            release.left_out.pop(name, None)
    reasons = failed_inputs(stored)
    for source in previous.sources:
        if source["input"] in reasons:
            release.sources.append(source | {"stale_reason": reasons[source["input"]]})
        elif source["input"].split(".")[0] in absent:
            release.sources.append(source)
    return paths
