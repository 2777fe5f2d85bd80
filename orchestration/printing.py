"""Printing the result of a query."""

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

_TABLE_ROWS = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def opened(out: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published database, read-only."""
    path = out.expanduser() / DATABASE
    if not path.exists():
        raise InputError(f"{path} does not exist. Run `firehorizon run` or `firehorizon demo`, or give --out.")
    try:
        with duckdb.connect(path, read_only=True) as db:
            yield db
    except duckdb.Error as error:
        raise InputError(f"{path}: {error}") from None


def print_table(result: duckdb.DuckDBPyRelation) -> None:
    result.show(max_rows=_TABLE_ROWS, max_width=10_000, max_col_width=200)


def print_query(query: str, out: Path, form: str) -> None:
    with opened(out) as db:
        if db.execute("FROM meta_tables WHERE is_synthetic").fetchall():
            print(f"{out} holds synthetic data.", file=sys.stderr)
        if form == "table":
            if (result := db.sql(query)) is not None:
                print_table(result)
            return
        names = [column[0] for column in db.execute(query).description]
        rows = (row for batch in iter(lambda: db.fetchmany(10_000), []) for row in batch)
        if form == "csv":
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(_as_text, names))
            writer.writerows(map(_as_text, row) for row in rows)
        elif len(set(names)) < len(names):
            raise InputError("Two columns of the result share a name, and JSON would lose one. Rename it with AS.")
        else:
            records = [dict(zip(names, map(_as_json, row), strict=True)) for row in rows]
            print(json.dumps(records, default=str, ensure_ascii=False))


def _as_text(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _as_json(value: Any) -> Any:
    """JSON has one kind of number, and it is finite."""
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
