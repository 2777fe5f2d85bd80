"""Time axes in any calendar. A month is a whole number: twelve times the year, plus the month from 0."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import xarray as xr

_DAY = 86_400
_CALENDAR_NAMES = {"360": "360_day", "365": "365_day", "no_leap": "noleap"}


def as_dates(months: np.ndarray) -> np.ndarray:
    return (np.asarray(months) - 1970 * 12).astype("datetime64[M]").astype("datetime64[D]")


def month_name(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}"


def days_in(months: np.ndarray) -> np.ndarray:
    """In the ordinary calendar."""
    return (as_dates(months + 1) - as_dates(months)).astype(int)


@dataclass(frozen=True, eq=False)
class Times:
    """The steps of a variable. `per_day` is 0 for monthly steps, and None where a lone step does not say."""

    month: np.ndarray
    day: np.ndarray
    second: np.ndarray
    month_days: np.ndarray
    """The length of each step's month in the file's calendar."""
    is_preliminary: np.ndarray
    per_day: int | None

    def __len__(self) -> int:
        return len(self.month)

    def __getitem__(self, steps: slice) -> Times:
        return replace(self, **{name: held[steps] for name, held in vars(self).items() if isinstance(held, np.ndarray)})

    @property
    def slots(self) -> np.ndarray:
        """Equal for steps of two variables that describe the same period, even if stamped hours apart."""
        if not self.per_day:
            return self.month
        return (self.month * 31 + self.day) * self.per_day + self.second * self.per_day // _DAY

    def name(self, step: int) -> str:
        return month_name(self.month[step]) + (f"-{self.day[step]:02}" if self.per_day else "")


def decode(values: np.ndarray, units: str, calendar: str, bounds: np.ndarray | None = None) -> Times:
    """Read a CF time axis, or whole numbers such as 20240131. Raises `ValueError` with the cause."""
    if not len(values) or not np.isfinite(values).all():
        raise ValueError("its time axis is empty or has missing values")
    if " since " not in units:
        values, units, calendar, bounds = _days_since_1970(values, units), "days since 1970-01-01", "standard", None
    calendar = "360_day" if units.lower().startswith("month") else _CALENDAR_NAMES.get(calendar.lower(), calendar)
    # Some producers stamp a period at its end; others leave rubbish in the bounds.
    if bounds is None or not ((bounds[:, 0] <= values) & (values <= bounds[:, 1]) & (np.abs(bounds).T < 1e19)).all():
        bounds = np.stack([values, values], axis=1)
    middles = bounds.mean(axis=1, dtype=float)
    zero, one = _dates(np.arange(2), units, calendar).values
    days_per_unit, dates = (one - zero) / timedelta(days=1), _dates(middles, units, calendar).dt
    year, month, day, hour, minute, month_days = (
        getattr(dates, part).values for part in ("year", "month", "day", "hour", "minute", "days_in_month")
    )
    if year.min() < 1600 or year.max() > 2500:
        raise ValueError(f"its time axis, in `{units}`, runs from the year {year.min()} to {year.max()}")
    times = Times(year * 12 + month - 1, day, hour * 3600 + minute * 60, month_days, np.zeros(len(day), bool), None)
    return _checked(times, np.diff(middles) * days_per_unit, np.diff(bounds)[:, 0] * days_per_unit, calendar)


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
    return dates + timedelta(seconds=30)


def _checked(times: Times, gaps: np.ndarray, lengths: np.ndarray, calendar: str) -> Times:
    """`gaps` are the days between steps, and `lengths` the days that each lasts by its bounds, or 0."""
    if (gaps <= 0).any():
        at = int(np.argmax(gaps <= 0)) + 1
        raise ValueError(f"its time axis repeats or runs backwards at {replace(times, per_day=1).name(at)}")
    if not len(gaps) and lengths[0] > 0:
        gaps = lengths
    times = replace(times, per_day=_per_day(gaps) if len(gaps) else None)
    if times.per_day != 0:
        return times
    if len(times) > 1 and lengths[-1] < 27 <= lengths[:-1].min():
        times = times[:-1]  # by its own bounds, the last month is not over
    if np.ptp(times.day) > 4 or (np.diff(times.month) == 0).any():
        raise ValueError(f"its monthly stamps drift through the month, so its calendar is probably not `{calendar}`")
    return times


def _per_day(gaps: np.ndarray) -> int:
    usual = float(np.quantile(gaps, 0.5, method="lower"))
    if usual >= 27:
        return 0
    if usual > 1.01:
        raise ValueError(f"its steps are {usual:g} days apart, and only monthly, daily or shorter steps can be read")
    return round(1 / usual)
