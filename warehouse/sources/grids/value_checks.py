"""Checks on the values in the cells that are used. Servers send damaged data without an error, and units lie."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.grids.recognition import Field
from firehorizon.warehouse.sources.grids.time_axis import Times, days_in, month_name

_MANY_CELLS = 20
_LONGEST_DRY_DAYS = {3e6: 10, 3e5: 90, 0: 360}  # by the area in km² that is dry throughout
_LEAST_RISES = 20
_MEND = "The file is damaged: download it again."
_LEAST_PEAK_VPD_HPA = {(23, 40): 6.5, (0, 50): 3.0, (0, 90): 1.0}
"""By latitude. Somewhere in a domain that reaches it, some month of every year has at least this mean VPD."""
_HIGHEST_MEAN_VPD_HPA = 45


@dataclass(frozen=True)
class Steps:
    """For each step of a field, in the file's own unit: its lowest, highest and mean value (NaN if it has none),
    and how many cells have one."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    cells: np.ndarray

    def first(self, count: int) -> Steps:
        return Steps(self.low[:count], self.high[:count], self.mean[:count], self.cells[:count])


def require_plausible(field: Field, times: Times, seen: Steps, area_km2: float) -> None:
    """Raise an `InputError` if these steps of the field, which has data in `area_km2`, cannot be weather."""
    if np.isnan(seen.high).all():
        return
    quantity = field.quantity
    low, high = np.sort([seen.low * field.scale + field.offset, seen.high * field.scale + field.offset], axis=0)
    is_zero = (seen.low == seen.high) & ((seen.high == 0) | (high == 0) | (seen.high == field.variable.packed_zero))
    is_along_one_axis = quantity.name in ("uas", "vas") and is_zero.all()
    if field.amounts:
        _require_rain(field, times, is_zero & (np.abs(high) < 0.01), area_km2)
        if field.amounts.per == "month" or (field.amounts.per == "step" and not times.per_day):
            low, high = low / days_in(times.month), high / days_in(times.month)
    elif seen.cells.max() >= _MANY_CELLS and is_zero.any() and not is_along_one_axis:
        raise InputError(f"{field} is zero in every cell in {times.name(int(is_zero.argmax()))}. {_MEND}")
    units = f"Its units say `{field.variable.attrs.get('units', '')}`: correct them"
    if (is_out := (low < quantity.low) | (high > quantity.high)).any():
        step = int(is_out.argmax())
        value = low[step] if low[step] < quantity.low else high[step]
        raise InputError(
            f"{field} is {value:.6g} {quantity.unit or ''} in {times.name(step)}, which is implausible for "
            f"{quantity.label} ({quantity.low:g} to {quantity.high:g}). {units}, "
            "declare the missing value as `_FillValue`, or download the file again."
        )
    if quantity.peak is not None and np.nanmax(high) < quantity.peak:
        raise InputError(
            f"{field} never exceeds {np.nanmax(high):.3g} {quantity.unit}, "
            f"which is implausible for {quantity.label}. {units}."
        )
    lat = field.variable.grid.lat
    is_frozen_july = (times.month % 12 == 6) & (high < 0)
    if quantity.name in ("tas", "tasmax") and 0 < lat.min() < lat.max() < 60 and is_frozen_july.any():
        when = times.name(int(is_frozen_july.argmax()))
        raise InputError(f"{field} is below freezing everywhere in {when}. {units}, or download the file again.")


def _require_rain(field: Field, times: Times, is_dry: np.ndarray, area_km2: float) -> None:
    """A desert can stay dry for months, but a continent not for ten days."""
    days = next(days for least_km2, days in _LONGEST_DRY_DAYS.items() if area_km2 >= least_km2)
    steps = int(np.ceil(days * times.per_day if times.per_day else days / 30))
    dry_so_far = np.r_[0, np.cumsum(is_dry)]
    spells = dry_so_far[steps:] - dry_so_far[:-steps] == steps
    if spells.any():
        start = times.name(int(spells.argmax()))
        raise InputError(f"{field} is zero in every cell for {days} days or more from {start}. {_MEND}")


def require_no_running_total(field: Field, second: np.ndarray, mean: np.ndarray) -> None:
    """Rain falls off about as often as it picks up. A running total falls only when it is reset: seldom, or by the
    clock as in ERA5-Land and weather forecasts. Takes each step's second of the day and mean, in order."""
    if len(mean) <= _LEAST_RISES:
        return
    change = np.diff(mean)
    noise = 1e-3 * np.abs(np.nan_to_num(mean)).mean()
    rises, falls = change > noise, change < -noise
    hours, reset_hours = len(np.unique(second)), len(np.unique(second[1:][falls]))
    is_by_clock = 0 < 2 * reset_hours <= hours and falls.sum() >= 3 * reset_hours
    # A daily cycle that repeats exactly also falls at the same hours.
    is_cycle = reset_hours > 1 and len(np.unique(change[rises].astype(np.float32))) <= hours
    is_seldom = rises.sum() >= 9 * falls.sum() and rises.mean() > 0.1
    if rises.sum() >= _LEAST_RISES and (is_seldom or (is_by_clock and not is_cycle)):
        raise InputError(
            f"{field} is a running total: it rises from step to step until it is reset, so its sum would count the "
            "same rain many times. Give the differences between steps, or daily or monthly totals."
        )


def require_plausible_vpd(source: str, month: np.ndarray, vpd_hpa: np.ndarray, lat: np.ndarray) -> None:
    """VPD in kPa is possible in hPa in any one winter month, but not for a year. `vpd_hpa` is `(month, cell)`."""
    if len(month) < 12:
        return
    least = next(hpa for (a, b), hpa in _LEAST_PEAK_VPD_HPA.items() if ((a <= abs(lat)) & (abs(lat) <= b)).any())
    peaks = np.lib.stride_tricks.sliding_window_view(vpd_hpa.max(axis=1), 12).max(axis=1)
    if (peaks < least).any():
        at = int(np.argmax(peaks < least))
        raise InputError(
            f"{source}: VPD never exceeds {peaks[at]:.2g} hPa in the 12 months from {month_name(month[at])}, which "
            "is implausible at these latitudes. Check the units: are they kPa, labelled hPa?"
        )
    if vpd_hpa.mean() > _HIGHEST_MEAN_VPD_HPA:
        raise InputError(
            f"{source}: VPD averages {vpd_hpa.mean():.3g} hPa, which no desert does. "
            "Check the units: are they hPa, labelled kPa?"
        )
