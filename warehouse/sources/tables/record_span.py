"""Which months the fire record vouches for. A month outside them is unknown, never fire-free."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.ndimage import uniform_filter

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.fire.options import SizeOptions
from firehorizon.warehouse.sources.options import FireRecordTrust

MTBS_FIRST_YEAR = 1984
UNFINISHED_YEARS = 2
# With this many fires in a usual year, an empty year is missing from the file, and a thin last one is unfinished.
BUSY_YEAR_FIRES = 50
THIN_LAST_SHARE = 1 / 3
THIN_FIRST_SHARE = 1 / 10
# A run of empty years is a gap if it is less likely than this, in a place with at least so many fires in other years.
GAP_CHANCE = {"everywhere": 1e-5, "locally": 1e-7}
GAP_YEAR_FIRES = 8
LOCAL_GAP_FIRES = 100
"""MTBS itself lacks some 50 fires of the southern plains in its first years."""
_CELL_DEGREES = 2
_YEAR = pl.col("ignition_date").dt.year()


class Span(NamedTuple):
    first_month: date
    last_month: date
    reason: str
    """Why it ends there."""


class _EmptyRun(NamedTuple):
    chance: float
    start: int
    end: int
    usual: float
    """The mean count of the other years."""


def complete_span(
    fires: pl.DataFrame,
    sizes: SizeOptions,
    complete_through: int | None,
    mapped_through: int | None,
    trust: FireRecordTrust,
    say: Callable[[str], None],
) -> Span:
    """The complete part of `fire_records`. Raises an `InputError` if years are missing inside it.

    `sizes` says which are the fires that the models use. `mapped_through` is the year that a replay was cut at.
    """
    is_counted = pl.col("fire_type").is_in(sizes.fire_types) & (pl.col("area_ha") > sizes.large_fire_ha)
    first = fires["ignition_date"].sort()[0].replace(day=1)
    counts = dict(fires.group_by(_YEAR).len().rows())
    usual = float(np.median(list(counts.values())))
    is_judged = usual >= BUSY_YEAR_FIRES and not trust.fires_have_no_gaps
    last_full = max(year for year in counts if counts[year] >= THIN_LAST_SHARE * usual) if is_judged else max(counts)
    # A fire long after the last full year has a mistyped date.
    last = fires.filter(last_full + 3 >= _YEAR)["ignition_date"].sort()[-1].replace(day=1)
    last_year, reason = _last_year(last, last_full, complete_through, mapped_through)
    if last_full < last_year:
        last_year, reason = last_full, f"later years each have under a third of the usual {usual:.0f} fires"
    while not trust.fires_have_no_gaps and (lack := _lacks_extended(fires.filter(is_counted), last_year)):
        last_year, reason = last_year - 1, lack
    first_year = max(first.year, trust.fires_complete_from or first.year)
    if is_judged and not trust.fires_complete_from:
        first_year = min(year for year in counts if counts[year] >= THIN_FIRST_SHARE * usual)
    if first_year > last_year:
        raise TooLittleData(f"`fire.fires` has no complete year from {first_year} on: {reason}.")
    starts_in_january = first_year in (MTBS_FIRST_YEAR, trust.fires_complete_from) or first_year > first.year
    span = Span(date(first_year, 1, 1) if starts_in_january else first, min(last, date(last_year, 12, 1)), reason)
    if is_judged and (empty := [year for year in range(first_year, last_year) if year not in counts]):
        raise _gap(empty[0], next(y for y in range(empty[0], last_year + 2) if y + 1 not in empty), "", usual, span)
    if not trust.fires_have_no_gaps:
        _refuse_gaps(fires.filter(is_counted, _YEAR.is_between(first_year, last_year)), span)
    if last_year != complete_through or first_year > first.year:
        say(f"The fire record is complete from {first_year} through {last_year}: {reason}.")
    return span


def _last_year(last: date, last_full: int, complete_through: int | None, mapped_through: int | None) -> tuple[int, str]:
    if mapped_through is not None and mapped_through <= (complete_through or last.year):
        return mapped_through, "later fires were not yet mapped"
    if complete_through is None:
        # Where the last two years have hardly been begun, the one before them is still being mapped.
        reason = "its last years count as unfinished unless `fires_complete_through` is set"
        return last.year - UNFINISHED_YEARS - (last_full <= last.year - 2), reason
    if complete_through > last.year:
        raise InputError(
            f"`fire.fires_complete_through` is {complete_through}, but the last fire of `fire.fires` is in "
            f"{last:%Y-%m}, so later months would count as fire-free. Set it to the last fully mapped year, or "
            "remove it."
        )
    return complete_through, "`fires_complete_through` says so"


def _lacks_extended(fires: pl.DataFrame, year: int) -> str | None:
    """MTBS maps forest fires, the largest among them, by an `Extended` assessment after the next growing season.

    A year is unfinished while both their number and their share are under half of those of the ten years before.
    """
    is_extended = pl.col("assessment").str.starts_with("extended")
    yearly = fires.group_by(year=_YEAR).agg(count=is_extended.sum(), share=is_extended.mean()).drop_nulls()
    before, own = yearly.filter(pl.col("year").is_between(year - 10, year - 1)), yearly.filter(year=year)
    if len(before) < 3 or own.is_empty():
        return None
    (count, share), (usual, usual_share) = (rows["count", "share"].median().row(0) for rows in (own, before))
    if usual >= 20 and count < usual / 2 and share < usual_share / 2:
        return f"MTBS has made {count:.0f} extended assessments for {year}, against {usual:.0f} in a usual year"
    return None


def _refuse_gaps(fires: pl.DataFrame, span: Span) -> None:
    """Look for runs of empty years in the whole record, then in boxes of 16, 8, 4 and 2 degrees."""
    if fires.is_empty():
        return
    first_year = span.first_month.year
    cells = np.floor(fires["lon", "lat"].to_numpy() / _CELL_DEGREES).astype(int)
    corner = cells.min(axis=0)
    counts = np.zeros((*(cells.max(axis=0) - corner + 1), span.last_month.year - first_year + 1))
    np.add.at(counts, (*(cells - corner).T, fires.select(_YEAR).to_series().to_numpy() - first_year), 1)
    chance, start, end, usual = _least_likely_run(counts.sum(axis=(0, 1)))
    if chance < GAP_CHANCE["everywhere"]:
        raise _gap(first_year + start, first_year + end, "", usual, span)
    for width in (8, 4, 2, 1):
        boxes = np.rint(uniform_filter(counts, (width, width, 1), mode="constant") * width**2)
        has_run = (boxes == 0).any(axis=2) & (boxes.max(axis=2) >= GAP_YEAR_FIRES)
        runs = [(_least_likely_run(boxes[x, y]), (x, y)) for x, y in np.argwhere(has_run)]
        runs = [(run, cell) for run, cell in runs if run.usual * (run.end - run.start + 1) >= LOCAL_GAP_FIRES]
        if runs and min(runs)[0].chance < GAP_CHANCE["locally"]:
            (_, start, end, usual), cell = min(runs)
            west, south = (corner + cell - width // 2) * _CELL_DEGREES
            side = width * _CELL_DEGREES
            where = f" between longitudes {west} and {west + side} and latitudes {south} and {south + side}"
            raise _gap(first_year + start, first_year + end, where, usual, span)


def _least_likely_run(counts: np.ndarray) -> _EmptyRun:
    """The run of empty years that is hardest to put down to chance.

    Yearly counts are taken as negative binomial, with the other years' mean and variance. Fire years vary by at least
    45% (a shape of 5), however steady a short record looks.
    """
    runs = [_EmptyRun(1, 0, 0, 0)]
    for start, stop in np.flatnonzero(np.diff(np.r_[0, counts == 0, 0])).reshape(-1, 2):
        others = np.r_[counts[:start], counts[stop:]]
        if len(others) >= 5 and (mean := others.mean()) >= GAP_YEAR_FIRES:
            shape = min(mean**2 / max(others.var(ddof=1) - mean, 1e-9), 5)
            runs.append(_EmptyRun((shape / (shape + mean)) ** (shape * (stop - start)), start, stop - 1, mean))
    return min(runs)


def _gap(first: int, last: int, where: str, usual: float, span: Span) -> InputError:
    years = f"{first}-{last}" if last > first else str(first)
    is_late = first - span.first_month.year > span.last_month.year - last
    shorter = f"fires_complete_through = {first - 1}" if is_late else f"fires_complete_from = {last + 1}"
    return InputError(
        f"`fire.fires` has a gap: no fire in {years}{where}, against {usual:.0f} in a usual year. Add the missing "
        f"fires, or set `{shorter}`. If there truly were none, set `fires_have_no_gaps = true`."
    )
