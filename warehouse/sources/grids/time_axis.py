"""Time axes in any calendar. A month is a whole number: twelve times the year, plus the month from 0."""

from __future__ import annotations

import itertools
import warnings
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np
import xarray as xr

_DAY = 86_400
_CALENDAR_NAMES = {"360": "360_day", "365": "365_day", "no_leap": "noleap"}
_SHORTEST_MONTH_DAYS = 27
_LONGEST_STEP_DAYS = 16


def month_number(day: date) -> int:
    return day.year * 12 + day.month - 1


def as_dates(months: np.ndarray) -> np.ndarray:
    return (np.asarray(months) - 1970 * 12).astype("datetime64[M]").astype("datetime64[D]")


def month_name(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}"


def days_in(months: np.ndarray) -> np.ndarray:
    """In the ordinary calendar."""
    return (as_dates(months + 1) - as_dates(months)).astype(int)


def step_name(per_day: float | None) -> str:
    """Such as `monthly`, `5-day` or `6-hourly`."""
    if not per_day:
        return "monthly"
    if per_day < 1:
        return f"{1 / per_day:.0f}-day"
    return {1.0: "daily", 24.0: "hourly"}.get(per_day, f"{24 / per_day:.3g}-hourly")


@dataclass(frozen=True, eq=False)
class Times:
    """The steps of a variable, in order. Each array has one entry a step."""

    month: np.ndarray
    day: np.ndarray
    second: np.ndarray
    month_days: np.ndarray
    """The length of the step's month in the file's calendar."""
    bounded_days: np.ndarray
    """How long the step lasts by the file's bounds, or 0."""
    is_preliminary: np.ndarray
    per_day: float | None = None
    """Steps a day: 0 for monthly ones, 0.2 for pentads, and None where a lone step does not say."""
    is_reversed: bool = False
    """Whether the file holds the latest step first."""

    def __len__(self) -> int:
        return len(self.month)

    def __getitem__(self, steps: slice) -> Times:
        cut: dict[str, Any] = {name: held[steps] for name, held in vars(self).items() if isinstance(held, np.ndarray)}
        return replace(self, **cut)

    @property
    def slots(self) -> np.ndarray:
        """Equal for steps of two variables that describe the same period, even if stamped hours apart."""
        if not self.per_day:
            return self.month
        per_day = max(round(self.per_day), 1)
        return (self.month * 31 + self.day) * per_day + self.second * per_day // _DAY

    @property
    def is_in_months(self) -> bool:
        """Whether every month starts a step, as with dekads but not weeks."""
        return bool((self.day[np.unique(self.month, return_index=True)[1]] == 1).all())

    @property
    def days_covered(self) -> np.ndarray:
        """One bit for each day of its month that a step stands for. A month is whole if its steps set every bit.

        A step of several days belongs to the month of its stamp, and stands for the days up to the next one.
        """
        if not self.per_day:
            return 2**self.month_days - 1
        if self.per_day >= 1:
            return 2 ** (self.day - 1)
        usual = round(1 / self.per_day)
        gaps = np.diff(self.day) + np.diff(self.month) * self.month_days[:-1]
        gaps = np.where(gaps < 1.5 * usual, gaps, usual)
        first = np.where(self.day <= np.r_[usual, gaps], 1, self.day)
        last = self.day + np.r_[gaps, usual + self.is_in_months] - 1
        return 2 ** np.minimum(last, self.month_days) - 2 ** (first - 1)

    def a_day_earlier(self) -> Times:
        is_first = self.day == 1
        month = self.month - is_first
        lengths = dict(zip(self.month.tolist(), self.month_days.tolist(), strict=True))
        month_days = np.array([lengths.get(m, days) for m, days in zip(month.tolist(), days_in(month), strict=True)])
        return replace(self, month=month, day=np.where(is_first, month_days, self.day - 1), month_days=month_days)

    def name(self, step: int) -> str:
        return month_name(self.month[step]) + (f"-{self.day[step]:02}" if self.per_day else "")


def decode(values: np.ndarray, units: str, calendar: str, bounds: np.ndarray | None = None) -> Times:
    """Read a CF time axis, or whole numbers such as 20240131. Raises `ValueError` with the cause."""
    if not len(values) or not np.isfinite(values).all():
        raise ValueError("its time axis is empty or has missing values")
    if values[0] > values[-1]:
        return replace(
            decode(values[::-1], units, calendar, bounds if bounds is None else bounds[::-1]), is_reversed=True
        )
    if " since " not in units:
        values, units, calendar, bounds = _days_since_1970(values, units), "days since 1970-01-01", "standard", None
    calendar = "360_day" if units.lower().startswith("month") else _CALENDAR_NAMES.get(calendar.lower(), calendar)
    start, end = (values, values) if bounds is None else np.sort(bounds).T
    # Some producers stamp a period at its end; others leave rubbish in the bounds.
    if not ((start <= values) & (values <= end) & (end - start < 1e19) & (np.abs(start) < 1e19)).all():
        start = end = values
    middles = (start.astype(float) + end) / 2
    zero, one = _dates(np.arange(2), units, calendar).values
    days_per_unit, dates = (one - zero) / timedelta(days=1), _dates(middles, units, calendar).dt
    year, month, day, hour, minute, month_days = (
        getattr(dates, part).values for part in ("year", "month", "day", "hour", "minute", "days_in_month")
    )
    if year.min() < 1600 or year.max() > 2500:
        raise ValueError(f"its time axis, in `{units}`, runs from the year {year.min()} to {year.max()}")
    if ((start[1:] < end[:-1] - (end - start)[:-1] / 2) & (np.diff(values) > 0)).any():
        raise ValueError("its steps overlap by their bounds, as running totals or running means do")
    second, lengths = hour * 3600 + minute * 60, (end - start) * days_per_unit
    times = Times(year * 12 + month - 1, day, second, month_days, lengths, np.zeros(len(day), bool))
    return _with_step(times, np.diff(middles) * days_per_unit, calendar)


def _days_since_1970(numbers: np.ndarray, units: str) -> np.ndarray:
    dates = numbers.astype(np.int64) if numbers.max() > 1e6 else numbers.astype(np.int64) * 100 + 1
    if not 1800_01_01 <= dates.min() <= dates.max() <= 2300_12_31:
        found = f"the units `{units}`" if units else "no units"
        raise ValueError(f"its time axis has {found}, where CF asks for units such as `days since 1900-01-01`")
    return as_dates(dates // 10_000 * 12 + dates // 100 % 100 - 1).astype(float) + dates % 100 - 1


def _dates(values: np.ndarray, units: str, calendar: str) -> xr.DataArray:
    """Half a minute late, so that a stamp stored a hair before midnight falls on its own day."""
    axis = xr.Dataset({"date": ("step", values, {"units": units, "calendar": calendar.lower()})})
    try:
        with warnings.catch_warnings(action="ignore"):  # of reference dates such as 1-1-1
            dates = xr.decode_cf(axis, decode_times=xr.coders.CFDatetimeCoder(use_cftime=True))["date"].load()
    except (ValueError, OverflowError, TypeError):
        raise ValueError(f"its time axis, in `{units}` of the calendar `{calendar}`, cannot be decoded") from None
    return dates.copy(data=dates.values + timedelta(seconds=30))


def _with_step(times: Times, gaps: np.ndarray, calendar: str) -> Times:
    """Settle the length of the steps from `gaps`, the days between them."""
    dated, lengths = replace(times, per_day=1), times.bounded_days
    if (gaps <= 0).any():
        raise ValueError(f"its time axis repeats or runs backwards at {dated.name(int(np.argmax(gaps <= 0)) + 1)}")
    if not len(gaps):
        return replace(times, per_day=_per_day(lengths[0])) if lengths[0] else times
    _require_one_step(dated, gaps)
    times = replace(times, per_day=_per_day(float(np.quantile(gaps, 0.5, method="lower"))))
    if times.per_day:
        return times
    if lengths[-1] < _SHORTEST_MONTH_DAYS <= lengths[:-1].min():
        times = times[:-1]  # by its own bounds, the last month is not over
    if np.ptp(times.day) > 4 or (np.diff(times.month) == 0).any():
        raise ValueError(f"its monthly stamps drift through the month, so its calendar is probably not `{calendar}`")
    return times


def _per_day(gap_days: float) -> float:
    if gap_days >= _SHORTEST_MONTH_DAYS:
        return 0
    if gap_days > _LONGEST_STEP_DAYS + 0.5:
        raise ValueError(f"its steps are {gap_days:g} days apart, which is too long to make months of")
    return 1 / round(gap_days) if gap_days > 1.5 else round(1 / gap_days)


def _require_one_step(times: Times, gaps: np.ndarray) -> None:
    """Several equal gaps in a row make a time step. An odd gap is only missing data, which is judged later."""
    starts = np.flatnonzero(np.r_[True, np.abs(np.diff(np.log(gaps))) > 0.33, True])
    stretches = [
        (int(start), _per_day(float(np.median(gaps[start:stop]))))
        for start, stop in itertools.pairwise(starts)
        if stop - start >= (2 if gaps[start] >= _SHORTEST_MONTH_DAYS else 4)
    ]
    for (_, before), (at, after) in itertools.pairwise(stretches):
        if before != after:
            raise ValueError(
                f"its steps change from {step_name(before)} to {step_name(after)} at {times.name(at)}, "
                "and a file may have only one time step"
            )
