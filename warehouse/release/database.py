"""The DuckDB file: real, commented tables, so that it opens anywhere and needs no other file."""

from pathlib import Path

from firehorizon.warehouse import queries
from firehorizon.warehouse.queries import literal
from firehorizon.warehouse.release.manifest import DATABASE, Release


def write_database(release: Release, folder: Path) -> None:
    with queries.connect({}) as db:
        db.execute(f"SET temp_directory = {literal(folder / 'spill')}")
        # The oldest storage format, because BI tools ship old drivers.
        db.execute(f"ATTACH {literal(folder / DATABASE)} AS published (STORAGE_VERSION 'v1.0.0')")
        db.execute("USE published; BEGIN")
        for entry in release.tables.values():
            table = f'"{entry.name}"'
            columns = ", ".join(
                f'"{c["name"]}" {c["type"]}{"" if c["nullable"] else " NOT NULL"}' for c in entry.columns
            )
            origin = "SYNTHETIC DATA. " if release.provenance.is_synthetic else ""
            statements = [
                f"CREATE TABLE {table} ({columns})",
                f"COMMENT ON TABLE {table} IS {literal(origin + entry.description)}",
                *(f'COMMENT ON COLUMN {table}."{c["name"]}" IS {literal(c["comment"])}' for c in entry.columns),
                f"INSERT INTO {table} FROM {queries.parquet(folder / entry.file)}",
            ]
            db.execute(";".join(statements))
        # Closing would hide a failure to write, such as a full disk.
        db.execute("COMMIT; CHECKPOINT published")
