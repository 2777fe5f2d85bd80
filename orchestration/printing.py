"""The commands that read a published warehouse: `sql` and `export`."""

import csv
import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

from firehorizon.models.errors import InputError
from firehorizon.warehouse.release.manifest import DATABASE
from firehorizon.warehouse.statements import refuse_to_overwrite

_TABLE_ROWS = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def opened(out: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published database, read-only."""
    path = out.expanduser() / DATABASE
    if not path.exists():
        raise InputError(f"{path} does not exist. Run `firehorizon run` or `firehorizon demo`, or give --out.")
    try:
        with duckdb.connect(path.resolve(), read_only=True) as db:
            yield db
    except duckdb.Error as error:
        raise InputError(f"{path}: {error}") from None


def print_table(result: duckdb.DuckDBPyRelation) -> None:
    result.show(max_rows=_TABLE_ROWS, max_width=10_000, max_col_width=200)


def print_export(target: str, tables: list[str], out: Path, schema: str | None) -> None:
    from firehorizon.warehouse.export.selection import select
    from firehorizon.warehouse.export.targets import export, is_address

    if any(map(is_address, [*tables, str(out), schema or ""])):
        raise InputError("The target comes first, then any tables. --out names the folder that a run published in.")
    with opened(out) as db:
        _mark_synthetic(db, out)
        print(*export(select(db, tables), target, schema), sep="\n")


def print_query(query: str, out: Path, form: str) -> None:
    """Run each statement, and print the result of the last."""
    with opened(out) as db:
        _mark_synthetic(db, out)
        if not (statements := db.extract_statements(query)):
            raise InputError('The query is empty. Try: firehorizon sql "SELECT table_name FROM meta_tables"')
        for statement in statements[:-1]:
            refuse_to_overwrite(statement)
            db.execute(statement.query)
        refuse_to_overwrite(statements[-1])
        if form != "table":
            (_print_csv if form == "csv" else _print_json)(db.execute(statements[-1].query))
        elif (result := db.sql(statements[-1].query)) is not None:
            print_table(result)


def _mark_synthetic(db: duckdb.DuckDBPyConnection, out: Path) -> None:
    if db.execute("FROM meta_tables WHERE is_synthetic").fetchall():
        print(f"{out} holds synthetic data.", file=sys.stderr)


def _print_csv(result: duckdb.DuckDBPyConnection) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_as_text(name) for name, *_ in result.description or [])
    while batch := result.fetchmany(10_000):
        writer.writerows(map(_as_text, row) for row in batch)


def _print_json(result: duckdb.DuckDBPyConnection) -> None:
    names = [name for name, *_ in result.description or []]
    if len(set(names)) < len(names):
        raise InputError("Two columns of the result share a name, and JSON would lose one. Rename it with AS.")
    records = [_as_json(dict(zip(names, row, strict=True))) for row in result.fetchall()]
    print(json.dumps(records, default=str, ensure_ascii=False, allow_nan=False))


def _as_text(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _as_json(value: Any) -> Any:
    """At any depth, JSON has one kind of number, which is finite, and only text for keys."""
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    return value
