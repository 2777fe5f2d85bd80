"""The tables to export, and their descriptions, all read from one release."""

import difflib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from firehorizon.models.errors import InputError

DICTIONARY = ("meta_tables", "meta_columns", "meta_sources")
"""These go with every export, so that meanings, the synthetic mark and the sources' credits stay with the data."""
SYNTHETIC = "SYNTHETIC DATA"


class ExportedColumn(NamedTuple):
    name: str
    type: str
    comment: str
    is_key: bool
    is_nullable: bool


@dataclass(frozen=True)
class ExportedTable:
    name: str
    comment: str
    """Starts with `SYNTHETIC` if the data are."""
    columns: tuple[ExportedColumn, ...]

    @property
    def key(self) -> list[ExportedColumn]:
        return [column for column in self.columns if column.is_key]


@dataclass(frozen=True)
class Selection:
    """`db` keeps the release that it opened, even if a run publishes another meanwhile."""

    db: duckdb.DuckDBPyConnection
    package: dict[str, Any]
    """The release's `datapackage.json`."""
    published: dict[str, ExportedTable]
    names: tuple[str, ...]

    @property
    def tables(self) -> list[ExportedTable]:
        return [self.published[name] for name in self.names]

    @property
    def is_synthetic(self) -> bool:
        return self.package["is_synthetic"]

    @property
    def built_at(self) -> datetime:
        return datetime.fromisoformat(self.package["created"])

    def adding(self, names: Iterable[str]) -> "Selection":
        return replace(self, names=tuple(dict.fromkeys([*self.names, *names])))

    def rows(self, table: ExportedTable) -> duckdb.DuckDBPyRelation:
        """The table's rows. The dictionary describes only what is exported."""
        rows = self.db.table(table.name)
        if table.name == "meta_columns":
            exported = [f"{each.name}.{column.name}" for each in self.tables for column in each.columns]
            rows = rows.filter(_is_among("table_name || '.' || column_name", exported))
        if table.name == "meta_tables":
            rows = rows.filter(_is_among("table_name", self.names))
            counts = len(self.names), sum(len(each.columns) for each in self.tables)
            recount = "CASE table_name WHEN 'meta_tables' THEN {} WHEN 'meta_columns' THEN {} ELSE row_count END"
            rows = rows.select(f"* REPLACE ({recount.format(*counts)} AS row_count)")
        return rows.select(*(duckdb.ColumnExpression(column.name) for column in table.columns))


def _is_among(expression: str, values: Iterable[str]) -> duckdb.Expression:
    return duckdb.SQLExpression(expression).isin(*map(duckdb.ConstantExpression, values))


def select(db: duckdb.DuckDBPyConnection, chosen: list[str]) -> Selection:
    """The chosen tables of the open release, or else its marts, and the dictionary."""
    (path,) = db.sql("SELECT path FROM duckdb_databases() WHERE database_name = current_database()").fetchall()[0]
    folder = Path(path).parent
    package = json.loads((folder / "datapackage.json").read_text(encoding="utf-8"))
    described = db.sql("""
        SELECT table_name, any_value(t.comment),
            list((column_name, m.data_type, c.comment, m.is_key, m.is_nullable) ORDER BY m.position)
        FROM meta_columns m
        JOIN duckdb_tables() t USING (table_name)
        JOIN duckdb_columns() c USING (table_name, column_name)
        GROUP BY table_name ORDER BY table_name
    """).fetchall()
    published = {
        name: ExportedTable(name, comment, tuple(ExportedColumn(*column) for column in columns))
        for name, comment, columns in described
    }
    for name in chosen:
        if name not in published:
            near = "".join(f" Did you mean {found}?" for found in difflib.get_close_matches(name, published, 1))
            raise InputError(f"This warehouse has no table named {name}.{near} `meta_tables` lists those it has.")
    marts = [name for name in published if name.startswith("mart_") or name == "issue_status"]
    return Selection(db, package, published, ()).adding([*(chosen or marts), *DICTIONARY])
