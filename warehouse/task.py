"""A step with its inputs fixed. It need run only if its tables, settings, seed or code have changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import MAXYEAR
from functools import cache
from typing import cast

import polars as pl
from threadpoolctl import threadpool_limits

from firehorizon.models.errors import InputError, SourceFailed, TooLittleData
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.checks import check_rules, rules_of
from firehorizon.warehouse.frames import Rows, conform, scan
from firehorizon.warehouse.lineage import column_lineage
from firehorizon.warehouse.sources.local import digest, remembered_sha256
from firehorizon.warehouse.steps import Output, Run, Step
from firehorizon.warehouse.store import Store, Stored, time_column
from firehorizon.warehouse.version import code_version


def step_version(step: Step) -> str:
    """The `code_version` of a step, and of what conforms and checks its tables."""
    return code_version(step.function.__module__, __name__)


class Task:
    """`compute`, then `write` each table, then `finish`, unless there is a result to `reuse`.

    `upstream` holds the step's inputs that the graph has. `run` comes with the settings, and gets the tables here.
    `regions` is the input that supplies `region_set`.
    """

    def __init__(self, step: Step, store: Store, upstream: Mapping[str, Stored], run: Run, regions: Table) -> None:
        self.step, self.store, self._regions = step, store, regions
        present = {name: stored for name, stored in upstream.items() if not stored.why_absent}
        needed = [upstream[table.name] for table in step.inputs if table not in step.may_read]
        self._lacking = next((stored for stored in needed if stored.why_absent), None)
        paths = {name: stored.path for name, stored in present.items()}
        self._reaches_through = _common_reach(step, present)
        if not self._lacking and (whole := [table for table in step.whole_years if table.name in present]):
            series = [whole[0], *(table for table in whole if any(column.name == "month" for column in table.key))]
            last = {table: _last_whole_year(table, present[table.name]) for table in series}
            years = {table: min(last[whole[0]], last.get(table, MAXYEAR)) for table in whole}
            paths |= {table.name: store.through(table, present[table.name], year) for table, year in years.items()}
            self._reaches_through = f"{years[whole[0]]:04d}-12-01"
        self._said: list[str] = []
        self._written: dict[Table, Stored] = {}
        self._say = run.say
        absent = [table for table in step.inputs if table.name not in present]
        unused = [row for stored in upstream.values() for row in stored.unused]
        failed = {name: str(stored.why_absent) for name, stored in upstream.items() if stored.is_source_failure}
        self.run = replace(
            run, paths=paths, absent=absent, failed=failed, unused_upstream=unused, say=self._say_and_keep
        )
        self.key = digest(
            [
                step_version(step),
                [rule.query for table in step.writes for rule in rules_of(table)],
                run.base_seed,
                [options.model_dump(mode="json") for options in run.groups.values()],
                {name: remembered_sha256(path, store.cache) for name, path in paths.items()},
                self._reaches_through,
                self._lacking and (self._lacking.why_absent, self._lacking.is_source_failure),
            ]
        )
        self.version = self.key
        """What Dagster takes for the version of the tables' data."""

    def result(self, store: Store | None = None) -> dict[Table, Stored] | None:
        """The tables that a store, by default the task's own, holds for these very inputs."""
        found = {table: (store or self.store).get(table.name) for table in self.step.writes}
        current = {table: stored for table, stored in found.items() if stored and stored.key == self.key}
        return current if len(current) == len(found) else None

    def reuse(self, store: Store | None = None) -> dict[Table, Stored] | None:
        """The `result`, if the step need not run. What the step said then, it says again."""
        if self.step.is_always_run or not (tables := self.result(store)):
            return None
        for message in tables[self.step.writes[0]].said:
            self._say(message)
        return tables

    def compute(self) -> Mapping[Table, Output | SourceFailed]:
        """Run the step. For a table that cannot be built, the value is the reason."""
        try:
            if self._lacking:
                self._lacking.require_present()
            with threadpool_limits(1):  # BLAS rounds differently on more threads; steps use `thread_map` instead.
                outputs = self.step.function(self.run)
        except (TooLittleData, SourceFailed) as reason:
            return dict.fromkeys(self.step.writes, reason)
        if self.run.unused and not self.step.leaves_out:
            raise RuntimeError(f"{self.step.name} reports unused input, so it must declare leaves_out=True.")
        if self.step.is_always_run:  # It looks outside its inputs, so only its rows tell whether it has news.
            frames = [rows for rows in outputs.values() if isinstance(rows, pl.DataFrame) and len(rows)]
            self.version = digest([self.key, [rows.hash_rows().sum() for rows in frames]])
        return outputs

    def write(self, table: Table, rows: Output | SourceFailed) -> Stored:
        """Bring computed rows into the declared shape, and write them."""
        if isinstance(rows, InputError):
            empty = self.store.write(table, [conform(table, [])])
            stored = replace(empty, checks=[], why_absent=str(rows), is_source_failure=isinstance(rows, SourceFailed))
        else:
            query = next((queries.text(name) for name, result in self.run.queries_run if result is rows), None)
            reads = [up for up in self.step.inputs if self.run.has(up)]
            # Parsing a query takes longer than running it, so its lineage is kept while it and its tables stay.
            traced = digest([step_version(self.step), query, [up.name for up in reads]])
            before = self.store.get(table.name) if query else None
            known = before.lineage if before and before.lineage_key == traced else None
            lineage = known or column_lineage(table, reads, query, self.run.absent)
            stored = replace(self.store.write(table, self._conformed(table, rows)), lineage=lineage, lineage_key=traced)
        self._written[table] = stored
        return stored

    def finish(self) -> dict[Table, Stored]:
        """Check the written tables against their rules, and let them count."""
        paths = self.run.paths | {table.name: stored.path for table, stored in self._written.items()}
        empty = {table.name: self.run.read(table) for table in self.run.absent}
        for table, stored in self._written.items():
            rules = [] if stored.why_absent else check_rules(table, paths, empty)
            self._written[table] = replace(
                stored, key=self.key, checks=stored.checks + rules, reaches_through=self._reaches_through
            )
        first = self.step.writes[0]
        self._written[first] = replace(self._written[first], said=self._said, unused=self.run.unused)
        for stored in self._written.values():
            self.store.commit(stored)
        return self._written

    def _conformed(self, table: Table, rows: Rows | Sequence[Rows] | Iterator[Rows]) -> Iterator[pl.DataFrame]:
        regions: Callable[[], pl.DataFrame] = cache(lambda: self.run.read(self._regions))
        lookup = regions if self.run.has(self._regions) else None
        if isinstance(rows, Iterator):
            with threadpool_limits(1):
                yield from (conform(table, [cast(Rows, piece)], lookup) for piece in rows)
        else:
            yield conform(table, list(rows) if isinstance(rows, Sequence) else [rows], lookup)

    def _say_and_keep(self, message: str) -> None:
        self._said.append(message)
        self._say(message)


def _last_whole_year(table: Table, stored: Stored) -> int:
    last = scan(stored.path).select(pl.max(str(time_column(table)))).collect().item()
    return last.year - (last.month < 12) if last else 1


def _common_reach(step: Step, present: Mapping[str, Stored]) -> str | None:
    """A table that only sums up others of whole years reaches as far as they do."""
    dated = [present[table.name] for table in step.inputs if table.name in present and time_column(table)]
    reaches = [stored.reaches_through for stored in present.values() if stored.reaches_through]
    return min(reaches) if reaches and all(stored.reaches_through for stored in dated) else None
