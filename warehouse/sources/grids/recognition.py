"""The variables in a setting's files, each recognised as a quantity with a known unit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources import units
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids.time_axis import Times, month_name
from firehorizon.warehouse.sources.grids.variables import Variable, describe, open_cube
from firehorizon.warehouse.sources.quantities import QUANTITIES, Quantity, identify, run_in_name, scenario_name

_MODEL_KEYS = ("model", "climate_model", "gcm", "cmip6_source_id", "driving_model_id", "model_id", "source_id")
_SCENARIO_KEYS = ("scenario", "rcp", "ssp", "experiment_id", "experiment")


@dataclass(frozen=True, eq=False)
class Field:
    """A variable whose values give `quantity` in its unit, as `scale` times the value plus `offset`."""

    variable: Variable
    quantity: Quantity
    times: Times
    scale: float
    offset: float
    per: str = ""
    """For precipitation, what the millimetres are for: a `day`, a `month`, or each `step`."""

    def __str__(self) -> str:
        return str(self.variable)


def variables_in(file: File, context: Context) -> list[Variable]:
    """`describe`, which opens each content once."""
    found = context.cache.remember(["variables", file.sha256], lambda: describe(file))
    return [replace(variable, file=file) for variable in found]


def first_map(variable: Variable, context: Context) -> np.ndarray:
    """The first step in the file's own unit, NaN where missing."""

    def read() -> np.ndarray:
        with open_cube(variable) as cube:
            return cube.values(slice(0, 1), slice(None), slice(None))[0]

    return context.cache.remember(["map", variable.key], read)


def gridded(files: Sequence[File], context: Context) -> list[Variable]:
    """The variables of files that must all be grids."""
    found = []
    for file in files:
        if not (variables := variables_in(file, context)):
            raise InputError(f"{file}: `{context.setting}` needs NetCDF or GRIB files, and this is neither.")
        found += variables
    return found


def quantity_of(variable: Variable, context: Context) -> str | None:
    if variable.name in context.variable_names:
        return context.variable_names[variable.name]
    quantity = identify(variable)
    return quantity.name if quantity else None


def at_surface(variables: Sequence[Variable], context: Context) -> dict[str, list[Variable]]:
    """The recognised variables, by quantity. Those that the settings name displace the others."""
    found: dict[str, list[Variable]] = {}
    for variable in variables:
        if not variable.is_aloft and (name := quantity_of(variable, context)):
            _require_years_of_name(variable)
            found.setdefault(name, []).append(variable)
    return {name: [v for v in held if v.name in context.variable_names] or held for name, held in found.items()}


def _require_years_of_name(variable: Variable) -> None:
    """Tools that cut MACA's files can shift the time axis by decades."""
    times = variable.times
    years = re.search(r"_((?:19|20)\d\d)_((?:19|20|21)\d\d)[_.]", variable.file_name)
    if times and years and (times.month[-1] // 12 < int(years[1]) or times.month[0] // 12 > int(years[2])):
        raise InputError(
            f"{variable.file}: its time axis runs from {month_name(times.month[0])} to {month_name(times.month[-1])}, "
            f"but its name says {years[1]} to {years[2]}. Mend the time axis, or rename the file."
        )


def missing(what: str, variables: Sequence[Variable], context: Context) -> InputError:
    """The error for files that lack a quantity."""
    files = list(dict.fromkeys(str(variable.file) for variable in variables))
    where = ", ".join(files[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
    held = dict.fromkeys(f"`{v.name}`" + (" (on pressure levels, not at the surface)" * v.is_aloft) for v in variables)
    return InputError(
        f"{context.setting}: no variable holds {what} in {where}. Found {', '.join(held)}. "
        "Add a file that has it, or say which variable it is in `variable_names`."
    )


def as_fields(variables: Sequence[Variable], name: str) -> list[Field]:
    """These variables as one quantity, with their units and the length of their steps settled."""
    quantity = QUANTITIES[name]
    lone = {(v.times.month[0], v.times.day[0]) for v in variables if v.times and v.times.per_day is None}
    has_days = any(count > 1 for count in Counter(month for month, _ in lone).values()) or any(
        v.times and v.times.per_day == 1 for v in variables
    )
    return [_field(variable, quantity, _times(variable, has_days)) for variable in variables]


def _times(variable: Variable, has_days: bool) -> Times:
    times = variable.times
    if times is None:
        raise InputError(f"{variable} has no time axis. Give it a time coordinate with CF units.")
    if times.per_day is not None:
        return times
    text = " ".join([variable.name, variable.file_name, *variable.attrs.values()]).lower()
    is_daily = has_days or ("month" not in text and ("daily" in text or "_day_" in text))
    return replace(times, per_day=int(is_daily))


def require_unbroken(variable: Variable) -> None:
    if variable.grid.is_broken:
        raise InputError(f"{variable} skips a stretch of latitude or longitude. Fill it with missing values.")


def _field(variable: Variable, quantity: Quantity, times: Times) -> Field:
    if quantity.name != "sst":  # which is used cell by cell, unless it is coarsened
        require_unbroken(variable)
    text, per, offset = variable.attrs.get("units", ""), "", 0.0
    try:
        if quantity.name == "pr":
            scale, per = units.precipitation(text)
        else:
            scale, offset = units.conversion(text, quantity)
    except ValueError as error:
        raise InputError(f"{variable} {error} in its `units` attribute.") from None
    if per == "step" and not times.per_day and variable.name == "tp" and text == "m":
        per = "day"  # ERA5's monthly means are of daily totals
    return Field(variable, quantity, times, scale, offset, per)


def run_of(variable: Variable) -> tuple[str, str]:
    """The climate model and scenario: from the variable's own labels, then its file's attributes, then the name."""
    in_variable, in_file = run_in_name(variable.name), run_in_name(variable.file_name)
    own = variable.attrs | variable.labels
    model = _first(own, _MODEL_KEYS) or in_variable[0] or _first(variable.file_attrs, _MODEL_KEYS) or in_file[0]
    stated = _first(variable.file_attrs, _SCENARIO_KEYS)
    if stated and in_file[1] and scenario_name(stated) != in_file[1]:
        raise InputError(
            f"{variable.file}: its attributes say the scenario is {stated}, but its name says {in_file[1]}. Mend one."
        )
    scenario = _first(own, _SCENARIO_KEYS) or in_variable[1] or stated or in_file[1]
    if not model or not scenario:
        raise InputError(
            f"{variable.file}: neither its attributes nor its name give its climate model and scenario. "
            "Add the global attributes `model` and `scenario`, or name it like tas_CCSM4_rcp45.nc."
        )
    return model, scenario_name(scenario)


def _first(attrs: dict[str, str], keys: Collection[str]) -> str | None:
    return next((attrs[key] for key in keys if attrs.get(key)), None)
