"""The queries in `sql/`, and DuckDB connections to run them on."""

from pathlib import Path

import duckdb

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
