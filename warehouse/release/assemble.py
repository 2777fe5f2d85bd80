"""Building a release from this run's tables and what the last release holds of the other half."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from warehouse.catalog.meta import META
from warehouse.frames import conform
from warehouse.release.database import write_database
from warehouse.release.datapackage import write_datapackage
from warehouse.release.entries import describe, source_files, step_entries
from warehouse.release.folder import Folder
from warehouse.release.manifest import Provenance, Release
from warehouse.release.meta import meta_frames
from warehouse.sources.local import sha256
from warehouse.steps import Step
from warehouse.store import Store, Stored


def assemble(
    folder: Folder, store: Store, steps: Sequence[Step], stored: dict[str, Stored], run: Provenance, fingerprint: str
) -> tuple[Path, Release]:
    """Write every file of a release into the staging folder."""
    staging = folder.new_staging()
    name = f"{folder.next_number():06d}-{datetime.fromisoformat(run.built_at):%Y%m%dT%H%M%SZ}"
    entries = step_entries(steps, stored, run.run_id)
    release = Release(name, run.run_id, fingerprint, {run.run_id: run}, source_files(stored), entries, {})
    for entry in entries.values():
        shutil.copyfile(stored[entry.name].path, staging / entry.file)

    previous = folder.current()
    if previous and previous.provenance.is_synthetic == run.is_synthetic:
        _carry_over(previous, release, folder, staging)
    _write_meta(release, store, staging)

    with ThreadPoolExecutor(1) as pool:
        database = pool.submit(write_database, release, staging)
        checksums = {entry.file: sha256(staging / entry.file) for entry in release.tables.values()}
        write_datapackage(replace(release, files=checksums), staging)
        database.result()
    names = sorted(path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
    return staging, replace(release, files={name: checksums.get(name) or sha256(staging / name) for name in names})


def _carry_over(previous: Release, release: Release, folder: Folder, staging: Path) -> None:
    """Keep the half that this run lacks. Tables that use both halves would be stale, and are dropped."""
    absent = {"vpd", "fire"} - {entry.half for entry in release.tables.values()}
    for entry in previous.tables.values():
        if entry.half in absent:
            shutil.copyfile(folder.intact_file(previous, entry.file), staging / entry.file)
            release.tables[entry.name] = entry
            release.runs[entry.run_id] = previous.runs[entry.run_id]
    release.sources.extend(source for source in previous.sources if source["input"].split(".")[0] in absent)


def _write_meta(release: Release, store: Store, staging: Path) -> None:
    for table in META:
        release.tables[table.name] = describe(table, "meta", release.run_id, Stored(staging, "", 0, []))
    for table, rows in meta_frames(release).items():
        stored = store.write(table, conform(table, [rows]), staging / "parquet")
        stored.require_checks()
        release.tables[table.name] = replace(release.tables[table.name], rows=stored.rows)
