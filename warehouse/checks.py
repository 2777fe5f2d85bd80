"""Checks on a stored table: those that its declaration implies, and the rules in `sql/checks/`.

A rule is `sql/checks/<table>__<rule>.sql`. It opens with a comment that gives its reason, and selects the rows
that break it, from any table that the step reads or writes. It blocks publishing, unless the comment starts with
`Warning:`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import polars as pl

from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Column, Table


@dataclass(frozen=True)
class Rule:
    name: str
    description: str
    is_blocking: bool
    query: str


@dataclass(frozen=True)
class Result:
    check_name: str
    description: str
    is_blocking: bool
    is_passed: bool
    detail: str | None


_DECLARED = {
    "schema": "The file has the declared columns and types, and rows unless it may be empty.",
    "keys": "No two rows share a key.",
    "ranges": "Values are finite, within their bounds, and null only where allowed.",
}


def rules_of(table: Table) -> list[Rule]:
    rules = []
    for path in sorted((queries.SQL_DIR / "checks").glob(f"{table.name}__*.sql")):
        query = path.read_text(encoding="utf-8")
        reason = " ".join(line[2:].strip() for line in takewhile(lambda s: s[:2] == "--", query.splitlines()))
        rules.append(Rule(path.stem.split("__")[1], reason, not reason.startswith("Warning:"), query))
    return rules


def check_rules(table: Table, paths: Mapping[str, Path], frames: Mapping[str, pl.DataFrame]) -> list[Result]:
    """Check a table against its rules, which may use these files and frames."""
    found = [(rule, _sample(queries.select(rule.query, paths, frames, {}))) for rule in rules_of(table)]
    return [Result(rule.name, rule.description, rule.is_blocking, bad is None, bad) for rule, bad in found]


def faults(table: Table, rows: pl.DataFrame, before: pl.DataFrame) -> dict[str, str]:
    """How conformed `rows`, which follow the row `before` (or none), break the declaration, by name of check."""
    key = [column.name for column in table.key]
    found = {"keys": _keys(table, pl.concat([before.select(key), rows.select(key)])), "ranges": _ranges(table, rows)}
    return {name: detail for name, detail in found.items() if detail}


def check_declaration(table: Table, row_count: int, found: Mapping[str, str]) -> list[Result]:
    """The results of the declared checks, given the `faults` of all the rows."""
    details = {**found, "schema": None if row_count or table.may_be_empty else "it has no rows"}
    return [Result(name, about, True, not details.get(name), details.get(name)) for name, about in _DECLARED.items()]


def _sample(bad: pl.DataFrame) -> str | None:
    if bad.is_empty():
        return None
    first = ", ".join(f"{name} = {value}" for name, value in bad.row(0, named=True).items())
    return f"{len(bad):,} of its rows, such as {first}"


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
