"""Describing the tables that steps wrote. Lineage skips over the plumbing that is not published."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache

import polars as pl

from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import scan
from firehorizon.warehouse.release.manifest import Entry, Record
from firehorizon.warehouse.steps import Step
from firehorizon.warehouse.store import Stored

_INPUTS = {table.name: f"{half}.{setting}" for (half, setting), table in INPUT_FILES.items()}
_COARSENESS = ("copied", "sql", "model")


def describe(table: Table, half: str, run_id: str, stored: Stored, inputs: Sequence[str] = ()) -> Entry:
    """The entry of a table whose lineage names published tables only."""
    return Entry(
        name=table.name,
        half=half,
        description=table.comment,
        key=[column.name for column in table.key],
        columns=[asdict(column) | {"comment": column.comment} for column in table.columns],
        rows=stored.rows,
        run_id=run_id,
        lineage=stored.lineage,
        upstream_tables=sorted({up for sources in stored.lineage.values() for up, _, _ in sources}),
        upstream_inputs=sorted(inputs),
        checks=[asdict(check) for check in stored.checks],
        purpose=table.purpose,
    )


def step_entries(steps: Sequence[Step], stored: Mapping[str, Stored], run_id: str) -> dict[str, Entry]:
    """An entry for each published table of these steps."""
    writer = {table.name: step for step in steps for table in step.writes}
    published = {table.name: table for step in steps for table in step.writes if table.is_published}
    published = {name: table for name, table in published.items() if not stored[name].why_absent}

    @cache
    def upstream(name: str) -> frozenset[str]:
        reads = [table.name for table in writer[name].inputs if table.name in stored]
        reads = [up for up in reads if not stored[up].why_absent]
        return frozenset().union(*({up} if up in published or up in _INPUTS else upstream(up) for up in reads))

    @cache
    def sources(name: str, column: str) -> dict[tuple[str, str], str]:
        found = {}
        for up, up_column, how in stored[name].lineage[column]:
            for source, earlier in ({(up, up_column): how} if up in published else sources(up, up_column)).items():
                found[source] = max(how, earlier, key=_COARSENESS.index)
        return found

    entries = {}
    for name, table in published.items():
        lineage = {c.name: [[*up, how] for up, how in sources(name, c.name).items()] for c in table.columns}
        inputs = [_INPUTS[up] for up in upstream(name) if up in _INPUTS]
        entry = describe(table, writer[name].half, run_id, replace(stored[name], lineage=lineage), inputs)
        tables = sorted(upstream(name) - _INPUTS.keys())
        entries[name] = replace(entry, upstream_tables=tables, reaches_through=stored[name].reaches_through)
    return entries


def source_files(stored: Mapping[str, Stored]) -> list[Record]:
    """The rows of `meta_sources` for the inputs of this run."""
    rows = []
    for name in _INPUTS.keys() & stored.keys():
        files = scan(stored[name].path).collect()
        rows += files.drop("entry").unique("path").with_columns(input=pl.lit(_INPUTS[name])).to_dicts()
    return sorted(rows, key=lambda row: (row["input"], row["path"]))


def failed_inputs(stored: Mapping[str, Stored]) -> dict[str, str]:
    """Why each input setting whose source gave no file has none."""
    return {_INPUTS[name]: why for name in _INPUTS.keys() & stored.keys() if (why := stored[name].why_absent)}


def left_out(steps: Sequence[Step], stored: Mapping[str, Stored]) -> dict[str, str]:
    """Why each table that could not be built is missing. Archives appear with their first forecast."""
    tables = [table for step in steps if step.group != "archive" for table in step.writes if table.is_published]
    return {table.name: why for table in tables if (why := stored[table.name].why_absent)}
