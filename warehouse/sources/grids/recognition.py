"""The variables in a setting's files, each recognised as a quantity with a known unit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.warehouse.sources import units
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids.intervals import Amounts, amounts, dated, require_means
from firehorizon.warehouse.sources.grids.time_axis import Times, month_name
from firehorizon.warehouse.sources.grids.variables import Variable, describe, open_cube
from firehorizon.warehouse.sources.quantities import (
    QUANTITIES,
    Quantity,
    height_m,
    identify,
    named,
    run_in_name,
    scenario_name,
    words,
)

_HIGHEST_SURFACE_M = 10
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
    amounts: Amounts | None = None
    """For precipitation, what the millimetres are for."""

    @property
    def flags(self) -> tuple[float, ...]:
        return self.quantity.flags + self.variable.flag_values

    def __str__(self) -> str:
        return str(self.variable)


def _remembered[T](file: File, key: object, read: Callable[[], T], context: Context) -> T:
    return context.cache.remember(key, read) if file.sha256 else read()


def variables_in(file: File, context: Context) -> list[Variable]:
    """`describe`, which opens each content once."""
    found = _remembered(file, ["variables", file.sha256], lambda: describe(file), context)
    return [dated(replace(variable, file=file)) for variable in found]


def first_map(variable: Variable, context: Context) -> np.ndarray:
    """The first step in the file's own unit, NaN where missing."""

    def read() -> np.ndarray:
        with open_cube(variable) as cube:
            return cube.values(slice(0, 1), slice(None), slice(None))[0]

    return _remembered(variable.file, ["map", variable.key], read, context)


def gridded(files: Sequence[File], context: Context) -> list[Variable]:
    """The variables of files that must all be grids."""
    found = []
    for file in files:
        if not (variables := variables_in(file, context)):
            raise InputError(f"{file}: `{context.setting}` needs NetCDF, Zarr or GRIB, and this is none of them.")
        found += variables
    return found


def observed(variables: Sequence[Variable], context: Context) -> list[Variable]:
    """Without those that start after the month of a replay. A mask is no observation, whatever its date."""
    return [
        v for v in variables if not v.times or v.times.month[0] <= context.through or quantity_of(v, context) == "land"
    ]


def quantity_of(variable: Variable, context: Context) -> str | None:
    if variable.name in context.variable_names:
        return context.variable_names[variable.name]
    if not (quantity := identify(variable)):
        return None
    # Short names are reused. Another description and the units of another thing outweigh the name.
    about = [variable.attrs.get(key, "") for key in ("standard_name", "long_name")]
    about = [text for text in about if words(text) not in ("", "unknown", words(variable.name))]
    if about and not any(named(text) or quantity.label.split()[-1][:6] in text.lower() for text in about):
        unit = variable.attrs.get("units", "")
        if unit and units.are_known(unit) and not units.fit(unit, quantity):
            return None
    return quantity.name


def why_not_at_surface(variable: Variable, context: Context) -> str | None:
    quantity = QUANTITIES.get(quantity_of(variable, context) or "")
    is_judged = quantity and quantity.height_m and variable.name not in context.variable_names
    height = (height_m(variable) or 0) if is_judged else 0
    if variable.is_aloft or height == np.inf:
        return "on pressure levels, not at the surface"
    return f"at {height:g} m, not at the surface" if height > _HIGHEST_SURFACE_M else None


def at_surface(variables: Sequence[Variable], context: Context) -> dict[str, list[Variable]]:
    """The recognised variables by quantity, earliest first.

    Those that the settings name displace the others, and so do those nearest to the usual height.
    """
    found: dict[str, list[Variable]] = {}
    for variable in sorted(
        observed(variables, context), key=lambda v: (v.times.month[0], v.times.day[0]) if v.times else (0, 0)
    ):
        if (name := quantity_of(variable, context)) and not why_not_at_surface(variable, context):
            _require_years_of_name(variable)
            found.setdefault(name, []).append(variable)
    for name, held in found.items():
        usual = QUANTITIES[name].height_m
        ranks = [
            (v.name not in context.variable_names, round(abs((height_m(v) or usual) - usual) / 2) if usual else 0)
            for v in held
        ]
        best = min(ranks)
        found[name] = [variable for variable, rank in zip(held, ranks, strict=True) if rank == best]
    return found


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
    if len(observed(variables, context)) < len(variables):
        return TooLittleData(f"{context.setting}: no variable holds {what} by {month_name(context.through)}.")
    files = list(dict.fromkeys(str(variable.file) for variable in variables))
    where = ", ".join(files[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
    held = dict.fromkeys(
        f"`{v.name}`" + (f" ({why})" if (why := why_not_at_surface(v, context)) else "") for v in variables
    )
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
    if quantity.height_m or quantity.name == "pr":
        require_means(variable, times)
    try:
        if quantity.name == "pr":
            found = amounts(variable, times)
            return Field(variable, quantity, times, found.scale, 0.0, found)
        return Field(variable, quantity, times, *units.conversion(variable.attrs.get("units", ""), quantity))
    except ValueError as error:
        raise InputError(f"{variable} {error} in its `units` attribute.") from None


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
