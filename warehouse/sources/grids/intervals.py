"""Which stretch of time each value stands for, where that is not simply the step that it is stamped in."""

import re
from dataclasses import dataclass, replace

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources import units
from firehorizon.warehouse.sources.grids.time_axis import Times, month_name, step_name
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.quantities import WETTEST_MEAN_MM, words

_YEAR = r"(1[6-9]\d\d|2[0-3]\d\d)"
_PERIOD = re.compile(rf"(?<!\d){_YEAR}(?:-?([01]\d)(?:-?[0-3]\d)?)?(?!\d)")
_STATE_INTERVAL = "If you know what each value covers, say so in its `units`, as in `m/day`, `m/6h` or `mm/month`."


def dated(variable: Variable) -> Variable:
    """The variable, a step earlier if it has no bounds and its file's name shows that steps are stamped at their end.

    CESM stamps January's mean on the first of February. Where only weaker signs of that remain, it is refused.
    """
    times = variable.times
    if not times or times.per_day not in (None, 0, 1) or times.bounded_days.any() or times.second.any():
        return variable
    if times.day[-1] != 1 or times.day[0] != (2 if times.per_day else 1):
        return variable
    has_lost_bounds = "bounds" in variable.time_attrs
    if len(times) == 1 and not has_lost_bounds:
        return variable
    moved = times.a_day_earlier()
    named = _PERIOD.findall(variable.file_name)
    firsts = {int(year) * 12 + int(month or 1) - 1 for year, month in named}
    lasts = {int(year) * 12 + int(month or 12) - 1 for year, month in named}
    if times.month[0] in firsts and times.month[-1] in lasts:
        return variable
    if moved.month[0] in firsts and moved.month[-1] in lasts:
        return replace(variable, times=moved)
    origin = _PERIOD.search(variable.time_attrs.get("units", ""))
    starts_after_origin = bool(origin and int(origin[1]) * 12 + int(origin[2] or 1) == times.month[0])
    is_february_to_january = times.month[0] % 12 == 1 and times.month[-1] % 12 == 0
    is_cesm = bool(re.search(r"\b(cam|clm|cesm|e3sm|eam)\d*\b", variable.file_attrs.get("source", ""), re.I))
    is_model = variable.time_attrs.get("calendar") in ("noleap", "365_day")
    signs = (has_lost_bounds, starts_after_origin, is_cesm, is_february_to_january, is_february_to_january and is_model)
    if times.per_day == 0 and sum(signs) >= 2:
        raise InputError(
            f"{variable.file}: its months seem to be stamped at their end, so that {month_name(times.month[0])}-01 "
            f"means {month_name(moved.month[0])}, but it has no time bounds to show it. Keep its bounds, or put its "
            "first and last month in its name, as in x.200601-210012.nc."
        )
    return variable


def _method(variable: Variable) -> str:
    """The last thing that was done along time, such as `sum` or `mean`: by CF, or by the name that the CDS gives."""
    methods = re.findall(r"(?:time|day): *(\w+)", variable.attrs.get("cell_methods", ""))
    return (methods or re.findall(r"daily_(sum|mean)", words(variable.file_name)) or [""])[-1]


def _is_single_hours(variable: Variable, times: Times) -> bool:
    """Whether these are some hours picked from an hourly reanalysis. Averaging drops `expver` and the hour."""
    if _method(variable):
        return _method(variable) == "point" and not times.per_day
    is_hourly_product = variable.attrs.get("grib_steptype") in ("instant", "accum")
    return is_hourly_product and (variable.has_expver or bool(times.second.all()))


def require_means(variable: Variable, times: Times) -> None:
    """The air differs by the hour, so one hour cannot stand for a day or a month."""
    if (times.per_day or 0) <= 1 and _is_single_hours(variable, times):
        raise InputError(
            f"{variable} holds single hours ({times.second[0] // 3600:02} UTC), not {step_name(times.per_day)} means "
            "or totals. Download the monthly means, or every hour. If they are means, set its `cell_methods` to "
            "`time: mean`."
        )


@dataclass(frozen=True)
class Amounts:
    """A value times `scale` is millimetres for each `per`: a `day`, a `month` or a `step`."""

    scale: float
    per: str
    doubt: str = ""
    """Why the values may instead cover less time, which would make the totals `shortfall` times as large."""
    shortfall: float = 1

    def require_certain(self, source: str, monthly_mm: np.ndarray) -> None:
        """A doubt is settled only if the other reading would be wetter than any region is. Takes `(month, region)`."""
        wettest = np.nan_to_num(monthly_mm).mean(axis=0).max()
        if self.doubt and (len(monthly_mm) < 12 or wettest * self.shortfall <= WETTEST_MEAN_MM):
            raise InputError(f"{source} {self.doubt}. {_STATE_INTERVAL}")


def amounts(variable: Variable, times: Times) -> Amounts:
    """How a precipitation variable becomes totals. Raises `ValueError` if its units are not precipitation's."""
    text = variable.attrs.get("units", "")
    scale, per = units.precipitation(text)
    if times.per_day and times.per_day < 1 and not times.is_in_months:
        raise InputError(
            f"{variable} has {step_name(times.per_day)} steps that straddle the months, so a month's total is not "
            "known. Give daily or monthly precipitation."
        )
    if per != "step":
        return Amounts(scale, per)
    method, step = _method(variable), step_name(times.per_day)
    step_hours = 24 / times.per_day if times.per_day else 24 * 30
    stated = re.search(r"time: *mean *\(interval: *([\d.]+) *(h|d)", variable.attrs.get("cell_methods", ""))
    if stated:
        return Amounts(scale * {"h": 24, "d": 1}[stated[2]] / float(stated[1]), "day")
    if len(times) > 1 and 0 < (hours := 24 * float(np.median(times.bounded_days))) < 0.7 * step_hours:
        raise InputError(
            f"{variable} has {step} steps, but by its bounds each amount covers only {hours:.3g} h, so the rain "
            "between them is missing. Give every step, or daily or monthly totals."
        )
    is_era5 = re.fullmatch(r"(var_)?tp", variable.name, re.I) and not text.lower().startswith("kg")
    if is_era5 and method != "sum":
        return _era5_amounts(variable, times, scale)
    about = words(variable.name + " " + variable.attrs.get("long_name", ""))
    is_shorter = ("hourly" in about and step == "daily") or (re.search("hourly|daily", about) and step == "monthly")
    if method == "mean" or (is_shorter and method != "sum"):
        doubt = f"has {step} steps, but is described as a mean or as the amount of a shorter time, not as their total"
        return Amounts(scale, "step", doubt, 30 if step == "monthly" else step_hours)
    return Amounts(scale, "step")


def _era5_amounts(variable: Variable, times: Times, scale: float) -> Amounts:
    """ERA5's `tp` is an hour's amount whatever the step, except in its monthly means, where it is a day's."""
    step = step_name(times.per_day)
    if step == "hourly":
        return Amounts(scale, "step")
    if step == "daily" and "daily_mean" in words(variable.file_name):
        return Amounts(scale * 24, "day")
    if step != "monthly":
        hours = 24 / (times.per_day or 1)
        doubt = (
            f"has {step} steps, but each of ERA5's amounts is one hour of rain, so unless they were summed "
            f"{hours - 1:g} hours in {hours:g} are missing. Download every hour, or the monthly means"
        )
        return Amounts(scale, "step", doubt, 1 if variable.has_expver else hours)
    is_one_hour = times.day[0] == 1 and times.second[0] not in (0, 6 * 3600)
    if variable.attrs.get("grib_steptype") == "accum" or is_one_hour:
        return Amounts(
            scale, "step", "has monthly steps made from ERA5's hours, and may be sums, means or single hours"
        )
    if variable.attrs.get("units") == "m":
        return Amounts(scale, "day")
    return Amounts(scale, "step", "has monthly steps, but ERA5's monthly means are the amount of a day", 30)
