"""`releases/archive/`: every forecast row that a folder has issued. Files are added there, and never changed.

Each release holds a copy of the archives, but releases are deleted and rolled back, and the archives cannot be
rebuilt. The ledger also keeps the observed record that each forecast was made from, to tell it from another.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.warehouse.catalog.archive import ISSUE
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import conform, scan
from firehorizon.warehouse.release.folder import Folder, flush
from firehorizon.warehouse.sources.local import digest


@dataclass(frozen=True)
class Ledger:
    """Synthetic forecasts are kept apart from real ones."""

    folder: Folder
    is_synthetic: bool

    def rows(self, table: Table) -> pl.DataFrame:
        """All rows of an archive."""
        return conform(table, [_read(path) for path in self.folder.ledger_files(table.name, self.is_synthetic)])

    def add(self, table: Table, rows: pl.DataFrame, same_by: Iterable[str]) -> None:
        """Add those of `rows` that are not there yet, judged by the columns `same_by`.

        A row keeps its `issue` unless another has taken it, as on the other branch of a rollback.
        """
        known, content = self.rows(table), [name for name in same_by if name != ISSUE.name]
        start = [column.name for column in table.key if column != ISSUE]
        nth = pl.col("issue").rank("ordinal").over(content)
        new = rows.with_columns(nth=nth).join(known.with_columns(nth=nth), [*content, "nth"], "anti", nulls_equal=True)
        if new.is_empty():
            return
        taken = known.group_by(start).agg(taken=pl.max("issue"))
        next_free = pl.col("taken").fill_null(0) + pl.col("issue").rank("ordinal").over(start)
        new = conform(table, [new.join(taken, start, "left").with_columns(issue=pl.max_horizontal("issue", next_free))])
        _write(new, self.folder.ledger(table.name, self.is_synthetic) / f"{len(new)}-{_checksum(new)[:16]}.parquet")

    def keep_record(self, record: pl.DataFrame) -> str:
        """Keep an observed record, and return its checksum."""
        checksum = _checksum(record)
        if not (path := self._record(checksum)).exists():
            _write(record.with_columns(record_sha256=pl.lit(checksum)), path)
        return checksum

    def records(self, checksums: Iterable[str]) -> list[pl.DataFrame]:
        """The kept records of these checksums."""
        return [_read(path) for path in map(self._record, checksums) if path.exists()]

    def _record(self, checksum: str) -> Path:
        return self.folder.ledger("records", self.is_synthetic) / f"{checksum}.parquet"


def _checksum(rows: pl.DataFrame) -> str:
    return digest(rows.write_csv())


def _read(path: Path) -> pl.DataFrame:
    try:
        return scan(path).collect()
    except pl.exceptions.PolarsError:
        raise InputError(
            f"{path} is damaged. Restore it from a backup, or delete it: the kept releases then supply its rows."
        ) from None


def _write(rows: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (draft := path.with_name("draft")).open("wb") as file:
        rows.write_parquet(file)
    flush(draft)
    draft.replace(path)
    flush(path.parent)
