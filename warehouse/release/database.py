"""The DuckDB file: real, commented tables, so that it opens anywhere and needs no other file."""

import shutil
from pathlib import Path

from firehorizon.warehouse import queries
from firehorizon.warehouse.queries import literal
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.manifest import DATABASE, Entry, Release


def write_database(release: Release, staging: Path, folder: Folder) -> None:
    """Write the database from the release's Parquet files.

    Most rows are the same from month to month, so it starts from the last release's database if that is untouched.
    """
    held: dict[str, tuple[str, str]] = {}
    if (last := folder.current()) and DATABASE in last.files and folder.is_intact(last, DATABASE):
        shutil.copyfile(folder.home(last) / DATABASE, staging / DATABASE)
        held = _contents(last)
    wanted = _contents(release)
    with queries.connect({}) as db:
        db.execute(f"SET temp_directory = {literal(staging / 'spill')}")
        # The oldest storage format, because BI tools ship old drivers.
        db.execute(f"ATTACH {literal(staging / DATABASE)} AS published (STORAGE_VERSION 'v1.0.0'); USE published")
        dropped = "".join(f'DROP TABLE "{name}";' for name in held if held[name] != wanted.get(name))
        # The checkpoint frees their space for the new rows.
        db.execute(f"BEGIN; {dropped} COMMIT; CHECKPOINT published; BEGIN")
        for name, (declaration, _) in wanted.items():
            if wanted[name] != held.get(name):
                rows = queries.parquet(staging / release.tables[name].file)
                db.execute(f'{declaration}; INSERT INTO "{name}" FROM {rows}')
        # Closing would hide a failure to write, such as a full disk.
        db.execute("COMMIT; CHECKPOINT published")


def _contents(release: Release) -> dict[str, tuple[str, str]]:
    """For each table, the statements that declare it and the checksum of its rows."""
    origin = "SYNTHETIC DATA. " if release.provenance.is_synthetic else ""
    return {name: (_declaration(entry, origin), release.files[entry.file]) for name, entry in release.tables.items()}


def _declaration(entry: Entry, origin: str) -> str:
    table = f'"{entry.name}"'
    columns = ", ".join(f'"{c["name"]}" {c["type"]}{"" if c["nullable"] else " NOT NULL"}' for c in entry.columns)
    statements = [
        f"CREATE TABLE {table} ({columns})",
        f"COMMENT ON TABLE {table} IS {literal(origin + entry.description)}",
        *(f'COMMENT ON COLUMN {table}."{c["name"]}" IS {literal(c["comment"])}' for c in entry.columns),
    ]
    return ";".join(statements)
