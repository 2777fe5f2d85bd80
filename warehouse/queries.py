"""The queries in `sql/`, and DuckDB connections to run them on."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import polars as pl

SQL_DIR = Path(__file__).parent.parent / "sql"


def text(name: str) -> str:
    """The query `sql/<name>.sql`."""
    return (SQL_DIR / f"{name}.sql").read_text(encoding="utf-8")


def literal(value: object) -> str:
    """Text as a SQL string, for the statements that take no parameters."""
    return "'" + str(value).replace("'", "''") + "'"


def parquet(path: Path) -> str:
    """A scan of exactly this file, whatever its path holds that DuckDB would take for a glob or a partition."""
    escaped = "".join(f"[{c}]" if c in "*?[" else c for c in str(path))
    return f"read_parquet({literal(escaped)}, hive_partitioning = false)"


def connect(views: dict[str, Path], *, threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """An in-memory database with a view on each Parquet file."""
    connection = duckdb.connect(config={"threads": threads} if threads else {})
    connection.execute("SET enable_progress_bar = false")
    for name, path in views.items():
        connection.execute(f'CREATE VIEW "{name}" AS FROM {parquet(path)}')
    return connection


def select(
    query: str, paths: Mapping[str, Path], frames: Mapping[str, "pl.DataFrame"], parameters: Mapping[str, Any]
) -> "pl.DataFrame":
    """The result of a query on Parquet files and on frames, each by its name. A frame hides a file of its name."""
    named = set(re.findall(r"\w+", query))
    with _shared_database().cursor() as db:
        db.execute("SET enable_progress_bar = false")
        for name in named & paths.keys() - frames.keys():
            db.execute(f'CREATE TEMP VIEW "{name}" AS FROM {parquet(paths[name])}')
        for name in named & frames.keys():
            db.register(name, frames[name].to_arrow())
        return db.sql(query, params=parameters).pl()


@cache
def _shared_database() -> duckdb.DuckDBPyConnection:
    """Opening one takes longer than most queries. One thread adds floats in one order, and so gives the same bits."""
    return duckdb.connect(config={"threads": 1, "enable_external_file_cache": False})
