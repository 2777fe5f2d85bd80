"""Serving an earlier release's tables again, with the archives as they stand now."""

import tempfile
from dataclasses import replace
from pathlib import Path

from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.lineage import column_lineage
from firehorizon.warehouse.release.archive import ARCHIVES, scored, take_in_releases
from firehorizon.warehouse.release.assemble import write_release
from firehorizon.warehouse.release.entries import describe
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.ledger import Ledger
from firehorizon.warehouse.release.manifest import FORMAT_VERSION, Release
from firehorizon.warehouse.store import write_table


def reissue(folder: Folder, base: Release, keep: int) -> Release:
    """Publish a new release that is `base` but for its archives and their scores. The caller holds the lock."""
    ledger = Ledger(folder, base.provenance.is_synthetic)
    entries = dict(base.tables)
    paths = {name: folder.intact_file(base, entry.file) for name, entry in entries.items()}
    checksums = {entry.file: base.files[entry.file] for entry in entries.values()}
    with tempfile.TemporaryDirectory(dir=folder.work) as scratch:
        for archive in ARCHIVES:
            take_in_releases(archive, ledger)
            observed = [table for table in archive.observed.tables if table.name in entries]
            made = [(archive.table, "archive", observed)] if len(issued := ledger.rows(archive.table)) else []
            if made and archive.scores and len(observed) == len(archive.observed.tables):
                made.append((archive.scores, archive.observed.half, [archive.table, *observed]))
            for table, half, reads in made:
                rows = issued if table is archive.table else conform(table, [scored(archive, table, paths, ledger)])
                written = write_table(table, [rows], Path(scratch, f"{table.name}.parquet"), folder.cache)
                written.require_checks()
                entry = describe(table, half, base.run_id, replace(written, lineage=column_lineage(table, reads)))
                entries[table.name], paths[table.name], checksums[entry.file] = entry, written.path, written.sha256
        release = replace(base, name=folder.next_name(), tables=entries, files=checksums, format_version=FORMAT_VERSION)
        folder.publish(write_release(folder, release, paths, base), release, keep)
    return release
