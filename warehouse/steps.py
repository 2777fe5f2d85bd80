"""A step turns tables into tables. It sees only what it declares, so its result can be cached safely."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, cast

import polars as pl

from firehorizon.models.errors import TooLittleData
from firehorizon.models.options import Options
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import Rows, scan, schema
from firehorizon.warehouse.sources.local import digest

type Half = Literal["vpd", "fire", "joint", "archive"]
type Output = Rows | Sequence[Rows] | Iterator[Rows] | TooLittleData
type Outputs = Mapping[Table, Output]


@dataclass(frozen=True)
class Step:
    """One node of the graph. `step` explains the fields."""

    name: str
    description: str
    function: Callable[[Run], Outputs]
    half: Half
    group: str
    reads: tuple[Table, ...]
    writes: tuple[Table, ...]
    options: tuple[type[Options], ...] = ()
    is_seeded: bool = False
    is_always_run: bool = False
    may_read: tuple[Table, ...] = ()
    whole_years: tuple[Table, ...] = ()
    leaves_out: bool = False

    @property
    def inputs(self) -> tuple[Table, ...]:
        return tuple(dict.fromkeys((*self.whole_years, *self.reads, *self.may_read)))


def step(
    half: Half,
    group: str,
    *,
    writes: Sequence[Table],
    reads: Sequence[Table] = (),
    may_read: Sequence[Table] = (),
    whole_years: Sequence[Table] = (),
    options: Sequence[type[Options]] = (),
    is_seeded: bool = False,
    is_always_run: bool = False,
    leaves_out: bool = False,
) -> Callable[[Callable[[Run], Outputs]], Step]:
    """Declare a step. Its docstring describes it in Dagster. `vpd` and `fire` steps need that half of the settings.

    The step is left out if a table in `reads` or `whole_years` could not be built, unless `may_read` lists it. It
    sees those in `whole_years` cut at the last December of the first of them, or at their own if they are monthly
    series that end sooner, so a new month does not rerun it. With `leaves_out`, it may report unused input through
    `Run.leave_out`.

    It returns rows for every table in `writes`: a frame, a dataset, a list of them to stack (empty for no rows), an
    iterator of pieces in key order (for a table too large for memory), or `TooLittleData` to leave that table out.
    Columns are picked by name, cast and sorted by key. An absent nullable column is null, and an absent
    `region_set` is looked up from `region`.
    """

    def declare(function: Callable[[Run], Outputs]) -> Step:
        return Step(
            *(function.__name__, function.__doc__ or "", function, half, group, (*reads,), (*writes,), (*options,)),
            *(is_seeded, is_always_run, (*may_read,), (*whole_years,), leaves_out),
        )

    return declare


@dataclass
class Run:
    """What a step may use while it runs."""

    paths: dict[str, Path]
    groups: dict[type[Options], Options]
    base_seed: int | None
    cache: Path
    """A folder that outlives the run, for downloads and for work keyed by content."""
    say: Callable[[str], None]
    """Tells the user something now, on the terminal and in Dagster's log."""
    out: Path = Path()
    """The output folder, for the always-run steps that keep the archives."""
    absent: Sequence[Table] = ()
    failed: Mapping[str, str] = field(default_factory=dict)
    """Why each table that is absent because a download failed is so."""
    unused_upstream: Sequence[dict[str, Any]] = ()
    """What the steps that wrote the declared tables left out."""
    unused: list[dict[str, Any]] = field(default_factory=list)
    queries_run: list[tuple[str, pl.DataFrame]] = field(default_factory=list)

    def has(self, table: Table) -> bool:
        """Whether a table in `may_read` could be built."""
        return table.name in self.paths

    def read(self, table: Table) -> pl.DataFrame:
        """A declared table, sorted by its key. An absent one is empty."""
        return pl.DataFrame(schema=schema(table)) if table in self.absent else scan(self.paths[table.name]).collect()

    def query(self, name: str, frames: Mapping[str, pl.DataFrame] | None = None, /, **parameters: Any) -> pl.DataFrame:
        """Run `sql/<name>.sql` on the declared tables and on `frames`, binding its `$parameters`."""
        frames = {table.name: self.read(table) for table in self.absent} | dict(frames or {})
        result = queries.select(queries.text(name), self.paths, frames, parameters)
        self.queries_run.append((name, result))
        return result

    def options[O: Options](self, group: type[O]) -> O:
        """A declared group of settings."""
        return cast(O, self.groups[group])

    def seed(self, *labels: object) -> int:
        """A 32-bit seed of its own for each use, such as `seed("forest", region)`."""
        if self.base_seed is None:
            raise RuntimeError("A step that draws random numbers must declare is_seeded=True.")
        return int(digest([self.base_seed, *labels])[:8], 16)

    def leave_out(self, *frames: pl.DataFrame) -> None:
        """Report input that is not used, as rows of `vpd_left_out` or `fire_left_out`."""
        self.unused += [row for frame in frames for row in frame.to_dicts()]
