"""The published tables, as the report reads them."""

from datetime import date
from typing import Any

import duckdb
import polars as pl
from matplotlib.axes import Axes

from firehorizon.warehouse import queries
from firehorizon.warehouse.report.drawing import Panel, finish


class Tables:
    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db
        self.meta = self.sql("FROM meta_tables")
        self.is_synthetic = bool(self.meta["is_synthetic"].any())

    def __contains__(self, name: str) -> bool:
        """Whether the table is there and has rows."""
        return not self.meta.filter(pl.col("row_count") > 0, table_name=name).is_empty()

    def sql(self, query: str, **parameters: Any) -> pl.DataFrame:
        return self.db.sql(query, params=parameters).pl()

    def named(self, name: str) -> pl.DataFrame:
        """The result of `sql/report/<name>.sql`."""
        return self.sql(queries.text(f"report/{name}"))

    def panel(self, axes: Axes, caption: str, illustrates: str | None = None) -> Panel:
        return finish(axes, caption, self.is_synthetic, illustrates)


def span(first: date, last: date) -> str:
    """Such as `Dec 2019 to Feb 2020`."""
    return f"{first:%b} to {last:%b %Y}" if first.year == last.year else f"{first:%b %Y} to {last:%b %Y}"
