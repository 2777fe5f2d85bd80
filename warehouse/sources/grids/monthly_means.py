"""The one reduction: a field's steps to monthly means over targets, which are regions or the cells of a grid.

It reads a chunk at a time, so memory does not grow with the file.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit

from firehorizon.warehouse.sources.grids.area_weights import Weights
from firehorizon.warehouse.sources.grids.cube import Cube
from firehorizon.warehouse.sources.grids.recognition import Field
from firehorizon.warehouse.sources.grids.time_axis import Times, days_in
from firehorizon.warehouse.sources.grids.value_checks import Steps, require_plausible
from firehorizon.warehouse.sources.grids.variables import open_cube

_TILE_VALUES = 1_000_000
_SPAN_VALUES = 4_000_000
USUAL_SHARE = 0.9
"""A mean counts only if it has at least this share of the area that usually has data."""


@dataclass(frozen=True, eq=False)
class Job:
    """`steps` steps of each field from its own start. `formula` turns several fields into one value per cell."""

    fields: tuple[Field, ...]
    starts: tuple[int, ...]
    steps: int
    formula: Callable[..., np.ndarray] | None = None

    @property
    def times(self) -> Times:
        return self.fields[0].times[self.starts[0] : self.starts[0] + self.steps]

    @property
    def has_days(self) -> bool:
        return (self.fields[0].times.per_day or 0) >= 1

    @property
    def key(self) -> list[object]:
        fields = [
            [f.variable.key, f.quantity.name, f.scale, f.offset, f.amounts and f.amounts.per, f.times.per_day]
            for f in self.fields
        ]
        return [fields, self.starts, self.steps, self.times.name(0), self.formula and self.formula.__name__]


@dataclass(frozen=True)
class Months:
    """What a job found. Nothing in it depends on a later month, so that a replay can cut it at any."""

    month: np.ndarray
    days: np.ndarray
    """One bit for each day that has data; `all_days` is the same for a whole month."""
    all_days: np.ndarray
    count: np.ndarray
    """How many days, or longer steps, the mean is of."""
    is_preliminary: np.ndarray
    values: np.ndarray
    """`(month, statistic, target)`: the mean and, for daily wind, the highest daily mean."""
    least_area: np.ndarray
    """`(month, target)`: the area that has data in the step that has least."""
    widest_areas: dict[int, np.ndarray]
    """The largest area of each target that has had data so far, at each month in which one grew."""
    steps: tuple[Steps, ...]
    """For each field."""

    @property
    def area(self) -> np.ndarray:
        """The area of each target that usually has data."""
        return self.widest_areas[max(self.widest_areas)]


_BY_MONTH = ("month", "days", "all_days", "count", "is_preliminary", "values", "least_area")


def checked(job: Job, found: Months, through: int) -> Months:
    """The months up to `through`. Raises an `InputError` if their values cannot be weather."""
    months, count = (int(month.searchsorted(through, "right")) for month in (found.month, job.times.month))
    found = replace(
        found,
        **{name: getattr(found, name)[:months] for name in _BY_MONTH},
        widest_areas={month: area for month, area in found.widest_areas.items() if month <= through},
        steps=tuple(steps.first(count) for steps in found.steps),
    )
    for field, steps in zip(job.fields, found.steps, strict=True):
        require_plausible(field, job.times[:count], steps, float(found.area.sum()))
    return found


@njit(nogil=True, cache=True, fastmath={"reassoc", "nsz"})
def _add_runs(block, table, row, start, stop, target, area, sums, areas, extremes):  # type: ignore[no-untyped-def]
    for step in range(block.shape[0]):
        low, high, cells = np.float32(np.inf), np.float32(-np.inf), 0
        for run in range(len(row)):
            total, count = 0.0, 0
            for column in range(np.uint64(start[run]), np.uint64(stop[run])):
                stored = block[step, row[run], column]
                value = stored if table is None else table[stored]
                if value == value:
                    total += value
                    count += 1
                    low, high = min(low, value), max(high, value)
            sums[step, target[run]] += total * area[run]
            areas[step, target[run]] += count * area[run]
            cells += count
        extremes[0, step], extremes[1, step], extremes[2, step] = low, high, cells


@dataclass
class _Sums:
    """For each step: area-weighted sums and areas by target, and each field's lowest, highest and count."""

    sums: np.ndarray
    areas: np.ndarray
    extremes: np.ndarray


def _sum_block(block: np.ndarray, table: np.ndarray | None, weights: Weights) -> _Sums:
    shape = len(block), weights.targets
    found = _Sums(np.zeros(shape), np.zeros(shape), np.empty((1, 3, len(block))))
    runs = weights.row, weights.start, weights.stop, weights.target, weights.area
    _add_runs(block, table, *runs, found.sums, found.areas, found.extremes[0])
    return found


class _Tile(NamedTuple):
    rows: slice
    columns: slice
    weights: Weights
    targets: slice


def _sum_tile(job: Job, cubes: list[Cube], steps: slice, tile: _Tile) -> _Sums:
    rows, columns, weights, _ = tile
    parts, values = [], []
    for field, cube, start in zip(job.fields, cubes, job.starts, strict=True):
        window = slice(start + steps.start, start + steps.stop), rows, columns
        if job.formula is None:
            return _sum_block(cube.block(*window), cube.table, weights)
        block = cube.values(*window)
        parts.append(_sum_block(block, None, weights))
        values.append(block * np.float32(field.scale) + np.float32(field.offset))
    assert job.formula
    with np.errstate(all="ignore"):  # values that overflow are refused later, by name
        derived = _sum_block(job.formula(*values), None, weights)
    return _Sums(derived.sums, derived.areas, np.concatenate([part.extremes for part in parts]))


def _cuts(start: int, stop: int, size: int, origin: int = 0) -> list[slice]:
    """`start:stop`, cut wherever `origin` plus the index is a multiple of `size`."""
    edges = [start, *range(start + size - (origin + start) % size, stop, size), stop]
    return [slice(*pair) for pair in itertools.pairwise(edges)]


def _tiles(job: Job, chunk: tuple[int, ...] | None, weights: Weights) -> tuple[int, list[_Tile]]:
    """The steps to read at once, and the windows that hold a target: whole chunks, of a useful size together."""
    if not len(weights.row):
        return job.steps, []
    top, bottom, left, right = weights.row.min(), weights.row.max() + 1, weights.start.min(), weights.stop.max()
    depth, height, width = chunk or (1, 1, right)
    width *= max(1, min(-(-right // width), _TILE_VALUES // (depth * height * width)))
    height *= max(1, min(-(-bottom // height), _TILE_VALUES // (depth * height * width)))
    depth *= max(1, _TILE_VALUES // (depth * min(height, bottom - top) * min(width, right - left)))
    windows = itertools.product(_cuts(top, bottom, height), _cuts(left, right, width))
    tiles = [_Tile(rows, columns, *weights.within(rows, columns)) for rows, columns in windows]
    return depth, [tile for tile in tiles if tile.weights.targets]


def _spans(times: Times, targets: int) -> Iterator[slice]:
    """Stretches of whole months whose steps, for every target, fit in memory."""
    start = 0
    while start < len(times):
        last = min(start + max(1, _SPAN_VALUES // targets), len(times)) - 1
        stop = int(times.month.searchsorted(times.month[last], "right"))
        yield slice(start, stop)
        start = stop


def reduce(job: Job, weights: Weights) -> Months:
    """Monthly means of each target, with what `checked` needs to judge them."""
    times, covered, parts = job.times, job.times.days_covered, []
    widest = np.zeros(weights.targets)
    widest_areas, overall = {0: widest}, np.zeros(job.steps)
    low, high, cells = np.full((3, len(job.fields), job.steps), np.array([np.inf, -np.inf, 0])[:, None, None])
    with ExitStack() as stack:
        cubes = [stack.enter_context(open_cube(field.variable, field.flags)) for field in job.fields]
        depth, tiles = _tiles(job, cubes[0].chunk, weights)
        for span in _spans(times, weights.targets):
            sums, areas = np.zeros((2, span.stop - span.start, weights.targets))
            for steps, tile in itertools.product(_cuts(span.start, span.stop, depth, job.starts[0]), tiles):
                found = _sum_tile(job, cubes, steps, tile)
                here = slice(steps.start - span.start, steps.stop - span.start), tile.targets
                sums[here] += found.sums
                areas[here] += found.areas
                low[:, steps] = np.minimum(low[:, steps], found.extremes[:, 0])
                high[:, steps] = np.maximum(high[:, steps], found.extremes[:, 1])
                cells[:, steps] += found.extremes[:, 2]
            first = _firsts(times.month[span])[0]
            for month, area in zip(times.month[span][first].tolist(), np.maximum.reduceat(areas, first), strict=True):
                if (area > widest).any():
                    widest_areas[month] = widest = np.maximum(widest, area)
            with np.errstate(all="ignore"):
                overall[span] = sums.sum(axis=1) / areas.sum(axis=1)
                parts.append(_by_month(job, times[span], covered[span], np.divide(sums, areas, out=sums), areas))
    low[cells == 0] = high[cells == 0] = np.nan
    by_month = {name: np.concatenate(arrays) for name, *arrays in zip(_BY_MONTH, *parts, strict=True)}
    seen = tuple(Steps(low[i], high[i], overall, cells[i]) for i in range(len(job.fields)))
    return Months(**by_month, widest_areas=widest_areas, steps=seen)


def _firsts(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch of equal labels starts, and how long it is."""
    return np.unique(labels, return_index=True, return_counts=True)[1:]


def _by_month(job: Job, times: Times, covered: np.ndarray, means: np.ndarray, areas: np.ndarray) -> list[np.ndarray]:
    """The arrays of `_BY_MONTH`, from each step's means. An empty step is absent, and so is its day."""
    field, per_day = job.fields[0], times.per_day or 0
    per = field.amounts.per if field.amounts else None
    steps = np.flatnonzero(areas.any(axis=1))
    means, areas = means[steps], areas[steps].astype(np.float32)
    if job.formula is None:
        means *= field.scale
        means += field.offset
    if per_day > 1 and len(steps):
        first, counts = _firsts((times.month * 31 + times.day)[steps])
        is_whole = counts == per_day
        means = np.add.reduceat(means, first)[is_whole] / (1 if per == "step" else per_day)
        areas, steps = np.minimum.reduceat(areas, first)[is_whole], steps[first][is_whole]
    first, counts = _firsts(times.month[steps])
    month, length = times.month[steps][first], times.month_days[steps][first]
    peaks = [np.maximum.reduceat(means, first)] if job.has_days and field.quantity.name in ("wind", "uas") else []
    days = np.bitwise_or.reduceat(covered[steps], first)
    if per_day and per:
        # The rain of a mean day, since steps of several days differ in length.
        means *= 1 if per == "step" else np.bitwise_count(covered[steps])[:, None]
        counts = np.bitwise_count(days)
    if per_day:
        means, areas = np.add.reduceat(means, first) / counts[:, None], np.minimum.reduceat(areas, first)
    if per == "day":
        means *= days_in(month)[:, None]
    elif per == "step" and per_day:
        means *= length[:, None]
    is_preliminary = np.logical_or.reduceat(times.is_preliminary[steps], first)
    return [
        month,
        days,
        2**length - 1,
        counts,
        is_preliminary,
        np.stack([means, *peaks], axis=1, dtype=np.float32),
        areas,
    ]
