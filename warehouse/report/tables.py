"""The published tables, as the briefing and the terminal's summary read them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import duckdb

from firehorizon.warehouse import queries

type Row = dict[str, Any]

# Kept from an earlier run, these would pass for part of this month's issue. They then count as absent.
_DATED = {"mart_fire_season", "mart_similar_years", "mart_vpd_monthly_outlook", "mart_vpd_outlook", "vpd_forecast_grid"}


class Tables:
    """A database in which any table may be absent."""

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db
        self.names = {name for (name,) in db.execute("SHOW TABLES").fetchall()}
        made = {
            row["table_name"]: row for row in self.rows("meta_tables", columns="table_name, is_stale, code_version")
        }
        for name, row in made.items():
            # What other code wrote may lack columns that are read here.
            if row["is_stale"] and (name in _DATED or row["code_version"] != made["meta_tables"]["code_version"]):
                self.names.discard(name)

    def has(self, *names: str) -> bool:
        """Whether all these tables are there."""
        return self.names.issuperset(names)

    def sql(self, query: str, **parameters: Any) -> list[Row]:
        result = self.db.execute(query, parameters)
        columns = [column[0] for column in result.description]
        return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]

    def rows(self, table: str, clauses: str = "", columns: str = "*", **parameters: Any) -> list[Row]:
        """Rows of one table, or none if it is absent. `clauses` is SQL such as `WHERE ... ORDER BY ...`."""
        return self.sql(f"SELECT {columns} FROM {table} {clauses}", **parameters) if self.has(table) else []

    def named(self, name: str, *needs: str) -> list[Row]:
        """The result of `sql/<name>.sql`, or no rows if a table that it needs is absent."""
        return self.sql(queries.text(name)) if self.has(*needs) else []


def grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """Rows by the value of one column, or by the tuple of several, in their own order."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys)].append(row)
    return groups
