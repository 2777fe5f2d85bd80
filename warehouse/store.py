"""The latest version of each table: a Parquet file, and a note of what it was made from."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from firehorizon.models.errors import InputError, SourceFailed, TooLittleData
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.checks import Result, check_declaration, faults
from firehorizon.warehouse.frames import scan, schema
from firehorizon.warehouse.lineage import Lineage
from firehorizon.warehouse.sources.local import remembered_sha256

_PARQUET: dict[str, Any] = {"compression": "zstd", "compression_level": 1, "row_group_size": 122_880}


@dataclass(frozen=True)
class Stored:
    """One table as a step left it."""

    path: Path
    sha256: str
    rows: int
    checks: list[Result]
    lineage: Lineage = field(default_factory=dict)
    lineage_key: str = ""
    key: str = ""
    """A checksum of everything that went into it."""
    why_absent: str | None = None
    """Why it could not be built. Its file then has no rows."""
    is_source_failure: bool = False
    reaches_through: str | None = None
    said: list[str] = field(default_factory=list)
    unused: list[dict[str, Any]] = field(default_factory=list)

    @property
    def failures(self) -> list[Result]:
        return [check for check in self.checks if check.is_blocking and not check.is_passed]

    def require_present(self) -> None:
        if self.why_absent:
            raise (SourceFailed if self.is_source_failure else TooLittleData)(self.why_absent)

    def require_checks(self) -> None:
        for check in self.failures:
            raise InputError(
                f"Table {self.path.stem} failed its `{check.check_name}` check, so nothing was published. "
                f"{check.description} Found: {check.detail}. The rows are in {self.path}."
            )


def write_table(table: Table, pieces: Iterable[pl.DataFrame], path: Path, cache: Path) -> Stored:
    """Write conformed pieces, in key order, to one file, and check them against the table's declaration."""
    last, row_count = pl.DataFrame(schema=schema(table)), 0
    found: dict[str, str] = {}
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        parts: list[Path] = []
        for piece in pieces:
            found = faults(table, piece, last) | found
            last, row_count = piece.tail(1), row_count + len(piece)
            parts.append(Path(folder, f"{len(parts)}.parquet"))
            with parts[-1].open("wb") as file:
                piece.rechunk().write_parquet(file, **_PARQUET)
        if len(parts) == 1:
            parts[0].replace(path)
        else:
            with path.open("wb") as file:
                pl.concat([last.clear().lazy(), *map(scan, parts)], parallel=False).sink_parquet(file, **_PARQUET)
    return Stored(path, remembered_sha256(path, cache), row_count, check_declaration(table, row_count, found))


@dataclass(frozen=True)
class Store:
    """A table counts once its note is there, which is written last."""

    folder: Path
    cache: Path

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    def get(self, name: str) -> Stored | None:
        """The table, if it is there and undamaged."""
        try:
            note = json.loads(self._note(name).read_text(encoding="utf-8"))
            stored = Stored(**note | {"path": self.path(name), "checks": [Result(**c) for c in note["checks"]]})
            return stored if remembered_sha256(stored.path, self.cache) == stored.sha256 else None
        except (FileNotFoundError, json.JSONDecodeError):
            return None

    def write(self, table: Table, pieces: Iterable[pl.DataFrame]) -> Stored:
        """Replace a table's file. It does not count until `commit`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._note(table.name).unlink(missing_ok=True)
        return write_table(table, pieces, self.path(table.name), self.cache)

    def commit(self, stored: Stored) -> None:
        self._note(stored.path.stem).write_text(
            json.dumps(vars(stored) | {"path": None}, default=vars), encoding="utf-8"
        )

    def through(self, table: Table, stored: Stored, year: int) -> Path:
        """A file of the table's rows up to the end of `year`. Later rows leave its bytes as they were."""
        if not (column := time_column(table)):
            return stored.path
        path = self.folder / "whole_years" / table.name / f"{stored.sha256}-{year}.parquet"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            for old in path.parent.iterdir():
                if not old.name.startswith(stored.sha256):
                    old.unlink()
            with (draft := path.with_suffix(".draft")).open("wb") as file:
                rows = scan(stored.path).filter(pl.col(column) <= date(year, 12, 31)).collect()
                rows.rechunk().write_parquet(file, **_PARQUET)
            draft.replace(path)
        return path

    def keep_only(self, names: Iterable[str]) -> None:
        """Delete what belongs to no table, such as the drafts of a killed run."""
        known = {"whole_years", *(file for name in names for file in (self.path(name).name, self._note(name).name))}
        for path in [path for path in self.folder.iterdir() if path.name not in known]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _note(self, name: str) -> Path:
        return self.folder / f"{name}.json"


def time_column(table: Table) -> str | None:
    """`month`, or else the first column of dates."""
    dates = [column.name for column in table.columns if column.type == "DATE"]
    return "month" if "month" in dates else next(iter(dates), None)
