"""Checks on a stored table: those that its declaration implies, and the rules in `sql/checks/`.

A rule is `sql/checks/<table>__<rule>.sql`. It opens with a comment that gives its reason, and selects the rows
of that table that break it. It blocks publishing, unless the comment starts with `Warning:`.
"""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import polars as pl

from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.frames import schema


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    is_blocking: bool = True
    query: str | None = None


@dataclass(frozen=True)
class Result:
    check_name: str
    description: str
    is_blocking: bool
    is_passed: bool
    detail: str | None


_DECLARED = (
    Check("schema", "The file has the declared columns and types, and rows unless it may be empty."),
    Check("keys", "No two rows share a key."),
    Check("ranges", "Values are finite, within their bounds, and null only where allowed."),
)


def checks_of(table: Table) -> list[Check]:
    """Parts have none: their whole is checked."""
    if table.whole:
        return []
    rules = []
    for path in sorted((queries.SQL_DIR / "checks").glob(f"{table.name}__*.sql")):
        query = queries.text(f"checks/{path.stem}")
        reason = " ".join(line[2:].strip() for line in takewhile(lambda s: s[:2] == "--", query.splitlines()))
        rules.append(Check(path.stem.split("__")[1], reason, not reason.startswith("Warning:"), query))
    return [*_DECLARED, *rules]


def run_checks(table: Table, rows: pl.DataFrame, path: Path) -> list[Result]:
    """Check `rows`, which are in key order and stored at `path`."""
    results = []
    for check in checks_of(table):
        if check.query:
            with queries.connect({table.name: path}) as db:
                detail = _sample(db.sql(check.query).pl())
        elif check.name == "schema":
            detail = _schema(table, rows, path)
        else:
            detail = _keys(table, rows) if check.name == "keys" else _ranges(table, rows)
        results.append(Result(check.name, check.description, check.is_blocking, detail is None, detail))
    return results


def _sample(bad: pl.DataFrame) -> str | None:
    if bad.is_empty():
        return None
    first = ", ".join(f"{name} = {value}" for name, value in bad.row(0, named=True).items())
    return f"{len(bad):,} of its rows, such as {first}"


def _schema(table: Table, rows: pl.DataFrame, path: Path) -> str | None:
    stored = pl.scan_parquet(path, glob=False, hive_partitioning=False).collect_schema()
    if differing := set(stored.items()) ^ set(schema(table).items()):
        return "columns are missing, extra or mistyped: " + ", ".join(sorted({name for name, _ in differing}))
    return "it has no rows" if rows.is_empty() and not table.may_be_empty else None


def _keys(table: Table, rows: pl.DataFrame) -> str | None:
    key = [pl.col(column.name) for column in table.key]
    repeats = pl.all_horizontal(column.eq_missing(column.shift()) for column in key)
    return _sample(rows.select(key).filter(repeats))


def _breaks(column: Column) -> pl.Expr:
    value = pl.col(column.name)
    tests = [value.is_null() & (not column.nullable)]
    if column.type in ("FLOAT", "DOUBLE"):
        tests.append(~value.is_finite())
    if column.low is not None:
        tests.append(value < column.low)
    if column.high is not None:
        tests.append(value > column.high)
    if column.allowed:
        tests.append(~value.is_in(column.allowed))
    return pl.any_horizontal(tests).alias(column.name)


def _ranges(table: Table, rows: pl.DataFrame) -> str | None:
    broken = rows.select(_breaks(column).any() for column in table.columns).row(0)
    found = [
        f"`{column.name}` is missing or out of range in "
        f"{_sample(rows.filter(_breaks(column)).select(list({c.name: 0 for c in (*table.key, column)})))}"
        for column, is_broken in zip(table.columns, broken, strict=True)
        if is_broken
    ]
    return "; ".join(found) or None
