"""Time axes in any calendar. A month is a whole number: twelve times the year, plus the month from 0."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cftime
import numpy as np

_DAY = 86_400
_CALENDAR_NAMES = {"360": "360_day", "365": "365_day", "no_leap": "noleap"}
_MONTH_LENGTHS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])


def as_dates(months: np.ndarray) -> np.ndarray:
    return (np.asarray(months) - 1970 * 12).astype("datetime64[M]").astype("datetime64[D]")


def month_name(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}"


def days_in(months: np.ndarray, calendar: str = "standard") -> np.ndarray:
    if calendar == "360_day":
        return np.full(len(months), 30)
    if calendar in ("noleap", "all_leap", "julian"):
        is_leap = months // 12 % 4 == 0 if calendar == "julian" else calendar == "all_leap"
        return _MONTH_LENGTHS[months % 12] + ((months % 12 == 1) & is_leap)
    return (as_dates(months + 1) - as_dates(months)).astype(int)


@dataclass(frozen=True, eq=False)
class Times:
    """The steps of a variable. `per_day` is 0 for monthly steps, and None where a lone step does not say."""

    month: np.ndarray
    day: np.ndarray
    second: np.ndarray
    is_preliminary: np.ndarray
    calendar: str
    per_day: int | None

    def __len__(self) -> int:
        return len(self.month)

    def __getitem__(self, steps: slice) -> Times:
        arrays = (self.month, self.day, self.second, self.is_preliminary)
        month, day, second, is_preliminary = (array[steps] for array in arrays)
        return replace(self, month=month, day=day, second=second, is_preliminary=is_preliminary)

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
        dates = values.astype(np.int64) if values.max() > 1e6 else values.astype(np.int64) * 100 + 1
        if not 1800_01_01 <= dates.min() <= dates.max() <= 2300_12_31:
            found = f"the units `{units}`" if units else "no units"
            raise ValueError(f"its time axis has {found}, where CF asks for units such as `days since 1900-01-01`")
        return of_dates(dates, np.zeros_like(dates))
    calendar = _CALENDAR_NAMES.get(calendar.lower(), calendar.lower())
    if units.lower().startswith("month"):
        calendar = "360_day"
    # Some producers stamp a period at its end; others leave rubbish in the bounds.
    if bounds is None or not ((bounds[:, 0] <= values) & (values <= bounds[:, 1]) & (np.abs(bounds).T < 1e19)).all():
        bounds = np.stack([values, values], axis=1)
    values = bounds.mean(axis=1)
    try:
        first, last, zero, one = cftime.num2date([values.min(), values.max(), 0, 1], units, calendar)
    except (ValueError, OverflowError, TypeError) as error:
        raise ValueError(f"its time axis, in `{units}`, cannot be decoded ({error})") from None
    if not 1600 <= first.year <= last.year <= 2500:
        raise ValueError(f"its time axis, in `{units}`, runs from the year {first.year} to {last.year}")
    # Counting from the first date is a hundred times faster than a date object for each step.
    unit = (one - zero).total_seconds()
    months = np.arange(first.year * 12 + first.month - 1, last.year * 12 + last.month + 1)
    starts = np.r_[0, np.cumsum(days_in(months, first.calendar))]
    seconds = (values - values.min()) * unit + (first.day - 1) * _DAY + first.hour * 3600 + first.minute * 60
    days, second = np.divmod(np.round((seconds + first.second) / 60).astype(np.int64) * 60, _DAY)
    index = starts.searchsorted(days, "right") - 1
    return _checked(
        months[index], days - starts[index] + 1, second, first.calendar, np.diff(bounds)[:, 0] * unit / _DAY
    )


def of_dates(dates: np.ndarray, second: np.ndarray) -> Times:
    """Steps at dates such as 20240131, and these seconds of the day."""
    month = dates // 10_000 * 12 + dates // 100 % 100 - 1
    return _checked(month, dates % 100, second, "standard", np.zeros(len(dates)))


def _checked(month: np.ndarray, day: np.ndarray, second: np.ndarray, calendar: str, lengths: np.ndarray) -> Times:
    """`lengths` are the days that each step lasts by its bounds, or 0."""
    gaps = np.diff(day + second / _DAY) + np.diff(month) * days_in(month[:-1], calendar)
    if (gaps <= 0).any():
        at = int(np.argmax(gaps <= 0)) + 1
        raise ValueError(f"its time axis repeats or runs backwards at {month_name(month[at])}-{day[at]:02}")
    if not len(gaps) and lengths[0] > 0:
        gaps = lengths
    times = Times(month, day, second, np.zeros(len(month), bool), calendar, _per_day(gaps) if len(gaps) else None)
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
