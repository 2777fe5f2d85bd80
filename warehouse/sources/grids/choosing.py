"""Which of a setting's variables are used, as jobs. The others are named, with the reason."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.models.vpd import humidity
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids.monthly_means import Job
from firehorizon.warehouse.sources.grids.recognition import (
    as_fields,
    at_surface,
    first_map,
    missing,
    observed,
    quantity_of,
    why_not_at_surface,
)
from firehorizon.warehouse.sources.grids.scheduling import plan
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.quantities import QUANTITIES

_LARGEST_ANOMALY = 15
_ANOMALY = re.compile(r"anom|ssta", re.I)
_VPD_RECIPES: tuple[tuple[tuple[str, ...], Callable[..., np.ndarray] | None], ...] = (
    (("vpd",), None),
    (("tas", "hurs"), humidity.vpd_from_relative_humidity),
    (("tas", "dew_point"), humidity.vpd_from_dew_point),
    (("tas", "huss", "ps"), humidity.vpd_from_specific_humidity),
)
_ERA5_DEPTHS_CM = {"1": (0.0, 7.0), "2": (7.0, 28.0), "3": (28.0, 100.0), "4": (100.0, 289.0)}
_DEPTHS = re.compile(r"(\d*\.?\d+) ?(?:cm)? ?(?:[-_]|to) ?(\d*\.?\d+)[ _]?(cm|m)(?![a-z])", re.I)
_WATER_DEPTH_UNITS = re.compile(r"[cm]?m|kg ?(/ ?m\W*2|[ .]?m\W*-2)", re.I)


class Layer(NamedTuple):
    """Jobs that make one record, and its weight in a sum."""

    jobs: list[Job]
    weight: float = 1


def unused(variables: Sequence[Variable], jobs: Iterable[Job], context: Context) -> dict[str, str]:
    """Why each variable that no job reads is not used, by its name. The VPD model uses land masks beside its jobs."""

    def kind(variable: Variable) -> tuple[str, str | None, str | None]:
        return variable.name, quantity_of(variable, context), why_not_at_surface(variable, context)

    used = {kind(field.variable) for job in jobs for field in job.fields}
    reasons = {}
    for variable in observed(variables, context):
        name, quantity, why_not = found = kind(variable)
        if found in used or (quantity == "land" and context.setting.startswith("vpd.")):
            continue
        if quantity:
            reasons[f"`{name}`"] = why_not or f"it holds {QUANTITIES[quantity].label}, which is not needed here"
        else:
            about = variable.attrs.get("long_name") or variable.attrs.get("standard_name", name)
            reasons[f"`{name}`"] = "it is no known quantity" + f" ({about})" * (about != name)
    return reasons


def choose_sst(variables: Sequence[Variable], context: Context) -> list[Layer]:
    """Sea surface temperature before its anomaly, and either before the temperature of any surface."""
    found = at_surface(variables, context)
    name = "sst" if "sst" in found else "skin"
    if name not in found:
        raise missing("sea surface temperature (`sst`)", variables, context)
    fields = as_fields([v for v in found[name] if not _ANOMALY.search(v.name)] or found[name], name)
    first = first_map(fields[0].variable, context)
    if 0 < np.nanmax(np.abs(first[~np.isin(first, fields[0].flags)]), initial=0) < _LARGEST_ANOMALY:
        # An anomaly is a difference, so kelvins are degrees Celsius as they are.
        fields = [replace(field, offset=0.0) for field in fields]
    return [Layer(plan([fields]))]


def choose_vpd(variables: Sequence[Variable], context: Context) -> list[Layer]:
    """VPD itself, or else temperature with the most direct measure of humidity."""
    found = at_surface(variables, context)
    for names, formula in _VPD_RECIPES:
        if all(name in found for name in names):
            return [Layer(_joined([found[name] for name in names], names, formula, context))]
    if "tas" not in found:
        raise missing("vapor pressure deficit (`vpd`) or air temperature (`tas`)", variables, context)
    if "huss" in found:
        raise missing("surface pressure (`ps`), which specific humidity needs,", variables, context)
    raise missing("relative humidity (`hurs`), dew point or specific humidity", variables, context)


def _joined(
    held: Sequence[Sequence[Variable]],
    names: Sequence[str],
    formula: Callable[..., np.ndarray] | None,
    context: Context,
) -> list[Job]:
    ingredients = [as_fields(variables, name) for variables, name in zip(held, names, strict=True)]
    jobs = plan(ingredients, formula)
    given = np.concatenate([field.times.month for fields in ingredients for field in fields])
    lost = np.setdiff1d(given, np.concatenate([job.times.month for job in jobs]))
    context.leave_out((lost <= context.through).sum(), "months", "not every variable has them at the same time step")
    return jobs


def choose_soil(variables: Sequence[Variable], context: Context) -> list[Layer]:
    """The deepest column that the layers make. Amounts of water are added, and fractions averaged by thickness."""
    found = at_surface(variables, context).get("soil_moisture", [])
    unknown = [v for v in observed(variables, context) if not quantity_of(v, context)]
    if (
        not found
        and len({v.name for v in unknown}) == 1
        and all(quantity_of(v, context) in (None, "land") for v in variables)
    ):
        found = unknown  # a drought index, under any name
    if not found:
        raise missing("soil moisture (`soil_moisture`)", variables, context)
    by_depth, by_label = defaultdict(list), defaultdict(list)
    for variable in found:
        if depths := _depths_cm(variable):
            by_depth[depths].append(variable)
        else:
            by_label[_label(variable)].append(variable)
    if by_depth:
        column = _deepest_column(sorted(by_depth))
        layers = [(by_depth[top, bottom], bottom - top) for top, bottom in column]
    else:
        layers = [(by_label[label], 1) for label in sorted(by_label)]
    first = layers[0][0][0]
    for layer, _ in layers:
        if len(names := dict.fromkeys(f"`{v.name}`" for v in layer if v.file == layer[0].file)) > 1:
            raise InputError(
                f"{layer[0].file}: {', '.join(names)} all hold soil moisture, and do not say at which depths. "
                f'Choose one, as in `variable_names = {{ {layer[0].name} = "soil_moisture" }}`.'
            )
        if other := next((v for v in layer if v.attrs.get("units") != first.attrs.get("units")), None):
            raise InputError(f"{first} and {other} have different units. Use one product for the whole record.")
    is_added = by_depth and _WATER_DEPTH_UNITS.fullmatch(first.attrs.get("units", ""))
    total = sum(weight for _, weight in layers)
    return [
        Layer(plan([as_fields(layer, "soil_moisture")]), 1 if is_added else weight / total) for layer, weight in layers
    ]


def _label(variable: Variable) -> str:
    return " ".join(value for dim, value in variable.labels.items() if dim != "expver")


def _depths_cm(variable: Variable) -> tuple[float, float] | None:
    """The top and bottom of the variable's soil layer, if anything says."""
    if era5 := re.search(r"swvl?_?([1-4])$", variable.name, re.I):
        return _ERA5_DEPTHS_CM[era5[1]]
    attrs = [variable.attrs.get(key, "") for key in ("long_name", "level_desc")]
    for text in (
        [_label(variable)] if variable.labels.keys() - {"expver"} else [variable.name, *attrs, variable.file_name]
    ):
        if (found := _DEPTHS.search(text)) and float(found[1]) < float(found[2]):
            scale = 1 if found[3].lower() == "cm" else 100
            return round(float(found[1]) * scale, 3), round(float(found[2]) * scale, 3)
    return None


def _deepest_column(layers: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Of layers in order of depth, those that cover the most soil without overlap; the fewest, if several sets do."""
    columns: list[list[tuple[float, float]]] = [[]]

    def merit(column: list[tuple[float, float]]) -> tuple[float, int]:
        return sum(bottom - top for top, bottom in column), -len(column)

    for layer in layers:
        above = max((column for column in columns if not column or column[-1][1] <= layer[0]), key=merit)
        columns.append([*above, layer])
    return max(columns, key=merit)


def choose_weather(variables: Sequence[Variable], context: Context) -> dict[str, list[Job]]:
    """The jobs of one run, by measure. Beside a monthly `wind`, `daily_wind` gives just the highest day."""
    found = at_surface(variables, context)
    temperatures = ["tas"] if "tas" in found else ["tasmin", "tasmax"]
    if not all(name in found for name in temperatures):
        raise missing("mean temperature (`tas`), or both its extremes (`tasmin`, `tasmax`),", variables, context)
    if "pr" not in found:
        raise missing("precipitation (`pr`)", variables, context)
    jobs = {n: plan([as_fields(found[n], n)]) for n in (*temperatures, "pr", "huss", "wind") if n in found}
    if "wind" in jobs and all(job.has_days for job in jobs["wind"]):
        return jobs
    components = [as_fields(found.get(name, []), name) for name in ("uas", "vas")]
    daily = [[field.variable for field in fields if (field.times.per_day or 0) >= 1] for fields in components]
    if all(daily):
        jobs["daily_wind" if "wind" in jobs else "wind"] = _joined(daily, ("uas", "vas"), np.hypot, context)
    elif any(daily):
        raise missing("the other daily component of the wind (`uas` or `vas`)", variables, context)
    elif any(components) and "wind" not in jobs:
        why = "monthly wind components understate the mean speed"
        context.ignore({f"`{field.variable.name}`": why for fields in components for field in fields})
    return jobs
