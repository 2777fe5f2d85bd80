"""A step turns tables into tables. It sees only what it declares, so its result can be cached safely."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import polars as pl

from firehorizon.models.options import Options
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.sources.local import digest

if TYPE_CHECKING:
    import xarray as xr

type Half = Literal["vpd", "fire", "joint"]
type Rows = pl.DataFrame | xr.Dataset
type Outputs = Mapping[Table, Rows | Sequence[Rows]]


@dataclass(frozen=True)
class Step:
    """One node of the graph. `half` is the section of the settings that it needs; `joint` needs both."""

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


def step(
    half: Half,
    group: str,
    *,
    reads: Sequence[Table],
    writes: Sequence[Table],
    options: Sequence[type[Options]] = (),
    is_seeded: bool = False,
) -> Callable[[Callable[[Run], Outputs]], Step]:
    """Declare a step. Its docstring describes it in Dagster.

    It returns rows for every table in `writes`: a frame, a dataset, or a list of them to stack (empty for no
    rows). Columns are picked by name, cast and sorted by key. An absent nullable column is null, and an
    absent `region_set` is looked up from `region`.
    """

    def declare(function: Callable[[Run], Outputs]) -> Step:
        about = function.__doc__ or ""
        return Step(function.__name__, about, function, half, group, (*reads,), (*writes,), (*options,), is_seeded)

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
    dask_scheduler: str | None = None
    queries_run: list[tuple[str, pl.DataFrame]] = field(default_factory=list)

    def read(self, table: Table) -> pl.DataFrame:
        """A declared table, sorted by its key."""
        return pl.read_parquet(self.paths[table.name], glob=False, hive_partitioning=False)

    def query(self, name: str, frames: Mapping[str, pl.DataFrame] | None = None, /, **parameters: Any) -> pl.DataFrame:
        """Run `sql/<name>.sql` on the declared tables and on `frames`, binding its `$parameters`."""
        frames = frames or {}
        # One thread adds floats in one order, so the same input gives the same bits.
        with queries.connect({n: p for n, p in self.paths.items() if n not in frames}, threads=1) as db:
            for view, frame in frames.items():
                db.register(view, frame.to_arrow())
            result = db.sql(queries.text(name), params=parameters).pl()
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
