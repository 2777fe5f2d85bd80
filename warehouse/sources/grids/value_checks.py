"""Checks on the values of a grid. Servers send zeroed and scrambled data without an error, and units lie."""

from dataclasses import dataclass

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.grids.recognition import Field
from firehorizon.warehouse.sources.grids.time_axis import Times, days_in

_MANY_CELLS = 20
_LONGEST_DRY_DAYS = {3e6: 10, 3e5: 90, 0: 360}  # by the area in km² that is dry throughout
_MEND = "The file is damaged: download it again."


@dataclass(frozen=True)
class Extremes:
    """The lowest and highest stored number of each step (NaN if it has none), over `cells` covering `area_km2`."""

    low: np.ndarray
    high: np.ndarray
    cells: int
    area_km2: float


def require_plausible(field: Field, times: Times, seen: Extremes) -> None:
    """Raise an `InputError` if these steps of the field cannot be weather."""
    if np.isnan(seen.high).all():
        return
    quantity = field.quantity
    low, high = np.sort([seen.low * field.scale + field.offset, seen.high * field.scale + field.offset], axis=0)
    is_zero = (seen.low == seen.high) & ((seen.high == 0) | (high == 0))
    is_along_one_axis = quantity.name in ("uas", "vas") and is_zero.all()
    if quantity.name == "pr":
        _require_rain(field, times, is_zero, seen.area_km2)
        if field.per == "month" or (field.per == "step" and not times.per_day):
            low, high = low / days_in(times.month), high / days_in(times.month)
    elif seen.cells >= _MANY_CELLS and is_zero.any() and not is_along_one_axis:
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
        raise InputError(f"{field} is below freezing everywhere in {times.name(int(is_frozen_july.argmax()))}. {_MEND}")


def _require_rain(field: Field, times: Times, is_dry: np.ndarray, area_km2: float) -> None:
    """A desert can stay dry for months, but a continent not for ten days."""
    days = next(days for least_km2, days in _LONGEST_DRY_DAYS.items() if area_km2 >= least_km2)
    steps = days * times.per_day if times.per_day else -(-days // 30)
    dry_so_far = np.r_[0, np.cumsum(is_dry)]
    spells = dry_so_far[steps:] - dry_so_far[:-steps] == steps
    if spells.any():
        start = times.name(int(spells.argmax()))
        raise InputError(f"{field} is zero in every cell for {days} days or more from {start}. {_MEND}")
