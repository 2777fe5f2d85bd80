"""The archives: every forecast that was issued."""

import polars as pl

from firehorizon.warehouse.catalog import archive
from firehorizon.warehouse.catalog.schema import Table

_ROUND_OFF = 1e-6


def new_issues(table: Table, earlier: pl.DataFrame, forecast: pl.DataFrame) -> pl.DataFrame:
    """The rows of `forecast` that say something else than the last issue did, numbered."""
    key = [column.name for column in table.key if column != archive.ISSUE]
    last = earlier.sort("issue").unique(key, keep="last")
    differs = [
        (pl.col(c.name) - pl.col(f"{c.name}_last")).abs() > _ROUND_OFF
        if c.type == "DOUBLE"
        else pl.col(c.name) != pl.col(f"{c.name}_last")
        for c in table.values
        if c not in archive.STAMP
    ]
    changed = forecast.join(last, on=key, how="left", suffix="_last").filter(
        pl.any_horizontal(pl.col("issue").is_null(), *differs)
    )
    return changed.select(*forecast.columns, issue=pl.col("issue").fill_null(0) + 1)
