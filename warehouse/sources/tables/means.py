"""Tables of regional monthly means. A column's name gives its quantity and its unit, as in `pr_mm_per_day`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources import units
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import TABLE_KINDS, File, members_of_kind, unpacked
from firehorizon.warehouse.sources.quantities import QUANTITIES, is_other_thing, named, scenario_name, words
from firehorizon.warehouse.sources.tables.layers import read_sheet
from firehorizon.warehouse.sources.tables.text import Sheet

_KEYS = {
    "region": "region",
    "month": "month",
    "date": "month",
    "time": "month",
    "year": "year",
    "model": "climate_model",
    "climate_model": "climate_model",
    "gcm": "climate_model",
    "scenario": "scenario",
}
_MEASURES = ("tas", "tasmin", "tasmax", "pr", "huss", "wind")
_PEAK_NAMES = ("wind_max", "max_wind", "sfcwind_max", "wind_speed_max", "max_wind_speed", "was_max")
_UNIT_SPELLINGS = {
    r"_(m|s|d|day|h|hr|kg|mon|month)_([12])(?=_|$)": r" \1-\2",
    r"^ms$": "m/s",
    r"^(deg|degrees?)_": "deg ",
    r"_per_|_": "/",
}
"""From a column's name, where `_` stands for any sign, to a unit."""


def _measure(column: str) -> tuple[str, str] | None:
    """The measure that a column holds, and its unit: in brackets as in `ppt (mm)`, or else the end of its name."""
    parts, bracketed = words(column).split("_"), re.search(r"[(\[](.+)[)\]]\s*$", column)
    for length in range(len(parts), 0, -1):
        name, unit = "_".join(parts[:length]), "_".join(parts[length:])
        quantity = QUANTITIES["wind"] if name in _PEAK_NAMES else named(name)
        if not quantity or is_other_thing(quantity, column):
            continue
        if quantity.name not in _MEASURES:
            return None
        if bracketed and words(bracketed[1]) == unit:
            unit = bracketed[1]
        else:
            for spelling, meant in _UNIT_SPELLINGS.items():
                unit = re.sub(spelling, meant, unit)
        if quantity.name == "pr" and "daily" in name and unit.isalpha():
            unit += "/day"
        return "peak" if name in _PEAK_NAMES else quantity.name, unit
    return None


def read_means(file: File, keys: Sequence[str], context: Context) -> pl.DataFrame:
    """The key columns, `month`, and each measure in the unit of the staged tables."""
    with unpacked(file.path) as members:
        paths = members_of_kind(members, *TABLE_KINDS)
        if not paths:
            raise InputError(f"{file}: it is neither a NetCDF, Zarr or GRIB grid nor a table of regional means.")
        sheets = [
            read_sheet(p, file, lambda name: words(name) in _KEYS or bool(_measure(name))) for p in paths.values()
        ]
    return pl.concat((_means(sheet, keys, context) for sheet in sheets), how="diagonal")


def _means(sheet: Sheet, keys: Sequence[str], context: Context) -> pl.DataFrame:
    columns = {_KEYS[words(name)]: name for name in reversed(sheet.rows.columns) if words(name) in _KEYS}
    for key in (*keys, "month"):
        if key not in columns:
            raise InputError(
                f"{sheet.file}: it has no column `{key.removeprefix('climate_')}`. A table of regional means has "
                "`region`, `month`, for climate models `model` and `scenario`, and columns such as `tas_k`."
            )
    if sheet.rows.is_empty():
        raise InputError(f"{sheet.file}: the table has no rows. Export it again.")
    months = _months(sheet, columns)
    is_observed = (months <= (context.last_month or date.max)).fill_null(True)
    sheet = replace(sheet, rows=sheet.rows.filter(is_observed), places=sheet.places.filter(is_observed))
    if sheet.rows.is_empty():
        return pl.DataFrame()
    found = {key: sheet.text(columns[key]) for key in keys} | {"month": months.filter(is_observed)}
    for key, values in found.items():
        sheet.refuse(values.is_null(), columns[key], "but every row needs it. Mend or remove the row")
    if "scenario" in found:
        found["scenario"] = found["scenario"].replace({s: scenario_name(s) for s in found["scenario"].unique()})
    context.ignore({f"`{name}`": "it is no key, and no quantity that is needed here" for name in sheet.other_columns})
    measures = {name: held for name in sheet.rows.columns if (held := _measure(name))}
    small = [name for name, (measure, _) in measures.items() if measure != "pr"]
    for name, values in sheet.numbers(list(measures), under_1000=small).items():
        measure, unit = measures[name]
        if measure in found:
            raise InputError(f"{sheet.file}: `{name}` and another column hold the same quantity. Remove one.")
        found[measure] = _converted(sheet, name, measure, unit, values, found["month"])
    return pl.DataFrame(found).with_columns(source=pl.lit(str(sheet.file)))


def _months(sheet: Sheet, columns: dict[str, str]) -> pl.Series:
    column = columns["month"]
    if "year" in columns and sheet.text(column).str.contains(r"^\d\d?$").all():
        stamps = sheet.text(columns["year"]) + "-" + sheet.text(column)
        sheet = Sheet(sheet.file, stamps.alias(column).to_frame(), sheet.places, sheet.place)
    return sheet.dates(column, are_months=True).dt.month_start()


def _converted(sheet: Sheet, name: str, measure: str, unit: str, values: pl.Series, month: pl.Series) -> pl.Series:
    quantity = QUANTITIES["wind" if measure == "peak" else measure]
    try:
        if measure == "pr":
            scale, per = units.precipitation(unit)
            converted = values * scale * (month.dt.days_in_month() if per == "day" else 1)
        else:
            scale, offset = units.conversion(unit, quantity)
            converted = values * scale + offset
    except ValueError as error:
        raise InputError(f"{sheet.file}: `{name}` {error} in its name, as in `tas_k` or `pr_mm_per_day`.") from None
    problem = f"which is implausible for {quantity.label}. Mend it, or the unit in the column's name"
    sheet.refuse(~converted.is_between(quantity.low, quantity.high), name, problem)
    return converted
