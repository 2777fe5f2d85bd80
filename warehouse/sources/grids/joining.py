"""Joining what each file gave into one record of consecutive, whole months."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids.monthly_means import USUAL_SHARE, Job, Months
from firehorizon.warehouse.sources.grids.time_axis import month_name, month_number, step_name
from firehorizon.warehouse.sources.grids.value_checks import require_no_running_total

_AGREEMENT = 2e-3
"""Two copies of a month agree if they differ by less than this share of its largest value, as packing makes them."""


@dataclass(frozen=True)
class Series:
    """`mean` and `peak` are `(month, target)`, and NaN where a target lacks data."""

    month: np.ndarray
    mean: np.ndarray
    peak: np.ndarray | None
    area: np.ndarray
    source: str

    def during(self, months: np.ndarray) -> slice:
        return slice(months[0] - self.month[0], months[-1] - self.month[0] + 1)


@dataclass(frozen=True)
class _Copy:
    """One month, or some days of it, from one job."""

    source: str
    days: int
    all_days: int
    count: int
    is_preliminary: bool
    values: np.ndarray
    """The mean, then the peak if there is one."""


def combine(jobs: Sequence[Job], results: Mapping[Job, Months], context: Context) -> Series:
    """Final data replace preliminary data, equal copies count once, and partial months at either end are dropped.
    Copies that differ, and gaps, are refused."""
    area = np.max([results[job].area for job in jobs], axis=0)
    _require_one_step([job for job in jobs if len(results[job].month)], context)
    if (field := jobs[0].fields[0]).amounts:
        seen = [(job, results[job].steps[0].mean * job.fields[0].scale) for job in jobs]
        seconds = [job.times.second[: len(mean)] for job, mean in seen]
        require_no_running_total(field, np.concatenate(seconds), np.concatenate([mean for _, mean in seen]))
    statistics = {results[job].values.shape[1] for job in jobs}
    if len(statistics) > 1:
        context.leave_out(1, "variables", "the windiest day is not known where part of the wind is not daily")
    has_peak = statistics == {2}
    copies: dict[int, list[_Copy]] = defaultdict(list)
    for job in jobs:
        found = results[job]
        is_short = found.least_area < USUAL_SHARE * area
        values = np.where(is_short[:, None], np.nan, found.values[:, : 1 + has_peak])
        source = str(job.fields[0])
        flags = zip(
            found.days.tolist(),
            found.all_days.tolist(),
            found.count.tolist(),
            found.is_preliminary.tolist(),
            strict=True,
        )
        for month, flag, row in zip(found.month.tolist(), flags, values, strict=True):
            copies[month].append(_Copy(source, *flag, row))
    source = str(jobs[0].fields[0])
    if not copies and area.any():
        raise InputError(
            f"{source} has no whole day: its steps skip some hours. Give evenly spaced steps, day and night."
        )
    if not copies:
        raise InputError(f"{source} has no data in the area that `{context.setting}` needs. Check the file's extent.")
    merged = {month: _merge(month, found, context) for month, found in sorted(copies.items())}
    whole = [month for month, copy in merged.items() if copy.days == copy.all_days]
    if whole[-1:] == [month_number(date.today())]:
        whole.pop()  # a monthly file does not say that its last month is still under way
    if not whole:
        error = TooLittleData if context.last_month else InputError
        raise error(f"{source} holds no whole month, only days of {month_name(min(merged))}. Add the other days.")
    _require_consecutive(whole, merged)
    for month in merged.keys() - whole:
        context.leave_out_month(month)
    empty = {
        month for job in jobs for month in np.unique(job.times.month).tolist() if month <= context.through
    } - merged.keys()
    context.leave_out(len(empty), "monthly fields", "they hold no data, at the start or end of the record")
    if preliminary := [month for month in whole if merged[month].is_preliminary]:
        context.say(f"{context.setting}: data from {month_name(preliminary[0])} on are preliminary, and may change.")
    values = np.stack([merged[month].values for month in whole])
    return Series(np.array(whole), values[:, 0], values[:, 1] if has_peak else None, area, source)


def _require_one_step(jobs: Sequence[Job], context: Context) -> None:
    """A mean is the same from any time step. VPD or wind speed that is derived at each step is not."""
    for before, after in itertools.pairwise(jobs):
        if before.formula and before.times.per_day != after.times.per_day:
            a, b = (f"{job.fields[0]} is {step_name(job.times.per_day)}" for job in (before, after))
            raise InputError(
                f"{a}, but {b}. What is derived from shorter steps is higher, so the record would jump where they "
                f"meet. Give one time step throughout `{context.setting}`."
            )


def _merge(month: int, copies: list[_Copy], context: Context) -> _Copy:
    best, *others = sorted(copies, key=lambda c: (c.days != c.all_days, c.is_preliminary, -c.days.bit_count()))
    for other in others:
        if not best.days & other.days:
            best = _with_days(best, other)
            continue
        is_comparable = best.days == other.days and best.is_preliminary == other.is_preliminary
        if other.days & ~best.days or (is_comparable and not _agree(best.values, other.values)):
            raise InputError(
                f"{best.source} and {other.source} overlap in {month_name(month)}, with different values. "
                f"Keep one of them in `{context.setting}`, or choose a variable in `variable_names`."
            )
        context.leave_out(1, "monthly fields", "another file has the same month, or a fuller or final version of it")
    return best


def _agree(a: np.ndarray, b: np.ndarray) -> bool:
    return np.allclose(a, b, rtol=0, atol=_AGREEMENT * np.nanmax(np.abs(a), initial=0), equal_nan=True)


def _with_days(a: _Copy, b: _Copy) -> _Copy:
    values = np.maximum(a.values, b.values)
    values[0] = np.average([a.values[0], b.values[0]], axis=0, weights=[a.count, b.count])
    return _Copy(a.source, a.days | b.days, a.all_days, a.count + b.count, a.is_preliminary or b.is_preliminary, values)


def _require_consecutive(whole: list[int], merged: dict[int, _Copy]) -> None:
    gaps = sorted(set(range(whole[0], whole[-1])) - set(whole))
    if not gaps:
        return
    copy, where = merged.get(gaps[0]), month_name(gaps[0])
    if copy:
        absent = copy.all_days & ~copy.days
        where += f"-{(absent & -absent).bit_length():02}"
    more = f", and {len(gaps) - 1} later months are not whole either" if len(gaps) > 1 else ""
    source = (copy or merged[gaps[0] - 1]).source
    raise InputError(f"{source} has a gap in time: {where} is missing{more}. Add the missing data.")


def shared_months(series: Sequence[Series], context: Context) -> np.ndarray:
    """The months that all have."""
    late, early = max(series, key=lambda s: s.month[0]), min(series, key=lambda s: s.month[-1])
    months = np.arange(late.month[0], early.month[-1] + 1)
    if not len(months):
        raise InputError(f"{early.source} ends before {late.source} starts. Give both for the same period.")
    span = max(s.month[-1] for s in series) - min(s.month[0] for s in series) + 1
    context.leave_out(span - len(months), "months", "not every variable has them")
    return months
