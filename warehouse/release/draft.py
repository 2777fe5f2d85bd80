"""A release while it is being built in the staging folder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.lineage import column_lineage
from firehorizon.warehouse.release.entries import describe
from firehorizon.warehouse.release.manifest import Entry, Release
from firehorizon.warehouse.steps import Run
from firehorizon.warehouse.store import Store


@dataclass
class Draft:
    release: Release
    folder: Path
    store: Store

    def __contains__(self, table: Table) -> bool:
        return table.name in self.release.tables

    @property
    def paths(self) -> dict[str, Path]:
        return {name: self.folder / entry.file for name, entry in self.release.tables.items()}

    def using(self, *tables: Table) -> Run:
        """Some of the tables so far, to read and query as a step does."""
        return Run({table.name: self.paths[table.name] for table in tables}, {}, None, self.store.cache, print)

    def copy_in(self, entry: Entry, source: Path) -> None:
        shutil.copyfile(source, self.folder / entry.file)
        self.release.tables[entry.name] = entry

    def add(self, table: Table, half: str, rows: pl.DataFrame, reads: Sequence[Table] = (), query: str = "") -> None:
        """Write and check a table that is made while publishing, from `reads` and perhaps by `query`."""
        stored = self.store.write(table, conform(table, [rows]), self.folder / "parquet")
        stored.require_checks()
        lineage = column_lineage(table, reads, query and queries.text(query))
        entry = describe(table, half, self.release.run_id, replace(stored, lineage=lineage))
        self.release.tables[table.name] = replace(entry, upstream_tables=sorted(up.name for up in reads))
