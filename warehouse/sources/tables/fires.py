"""Fire records in any layout, as rows of `fire_records`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import polars as pl
import pyproj
import shapely

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import File, is_companion
from firehorizon.warehouse.sources.options import FireColumns
from firehorizon.warehouse.sources.tables import fire_columns
from firehorizon.warehouse.sources.tables.layers import Layer, read_layers
from firehorizon.warehouse.sources.tables.text import Sheet

HECTARES_PER_ACRE = 0.40468564224
MOST_FAULTY_SHARE = 0.05
"""Beyond this share of the rows, the fault is the file's, and leaving rows out would bias every count."""
_LARGEST_FIRE_HA = 5e6
_MTBS_ID = r"^[A-Z]{2}(?<lat>\d{5})(?<lon>\d{6})(?<date>\d{8})$"
_UNITED_STATES = {"lat": (17, 72), "degrees_west": (64, 180)}

type Columns = dict[str, list[str]]


@dataclass
class _Faults:
    """The first thing wrong with each row that cannot be used."""

    sheet: Sheet
    by_row: dict[int, tuple[str, str, str]] = field(default_factory=dict)

    def add(self, is_bad: pl.Series, lack: str, column: str, problem: str) -> None:
        for row in is_bad.fill_null(True).arg_true():
            self.by_row.setdefault(row, (lack, column, problem))

    def drop_from(self, records: pl.DataFrame, context: Context) -> pl.DataFrame:
        """The sound rows. The others are counted and the first few named, unless there are too many."""
        broken = self.sheet.broken_lines
        count, total = len(self.by_row) + len(broken), len(records) + len(broken)
        examples = [*broken[:3], *(self.sheet.fault(row, *self.by_row[row][1:]) for row in list(self.by_row)[:3])]
        if _are_too_many(count, total):
            raise InputError(f"{examples[0]} In all, {count:,} of its {total:,} rows cannot be used.")
        if count:
            context.say(f"{context.setting}: {count:,} of {total:,} rows are left out. {' '.join(examples[:3])}")
        context.leave_out(len(broken), "fires", "their line has the wrong number of fields")
        for lack, _, _ in self.by_row.values():
            context.leave_out(1, "fires", f"they have no valid {lack}")
        return records.filter(~pl.int_range(pl.len()).is_in(list(self.by_row)))


def _are_too_many(faulty: int, total: int) -> bool:
    return faulty > max(1, MOST_FAULTY_SHARE * total) or 0 < total <= 2 * faulty


def last_mapped_year(as_of: date | None, delay_months: int) -> int | None:
    """The last year whose fires were known by the end of the month `as_of`, if the run is a replay."""
    return (12 * as_of.year + as_of.month - delay_months) // 12 - 1 if as_of else None


def read_fires(
    files: Sequence[File], options: FireColumns, context: Context, last_year: int | None = None
) -> pl.DataFrame:
    """Each fire once. Of rows with one id the largest is kept; so is one of rows alike in all but the id.

    Fires after `last_year` are dropped as soon as their dates are read, so that they decide nothing.
    """
    sheets = [sheet for file in files if not is_companion(file.path) for sheet in _sheets(file, options, context)]
    if not sheets:
        raise InputError(f"{context.setting}: {files[0]} is only part of a shapefile. Name its .shp file.")
    present = {fire_columns.plain(name) for sheet in sheets for name in sheet.rows.columns}
    if absent := [name for name in options.fire_columns.values() if fire_columns.plain(name) not in present]:
        raise InputError(f"`fire.fire_columns` names `{absent[0]}`, which is no column of {files[0]}. Correct it.")
    every = pl.concat(_records(sheet, options, last_year, context) for sheet in sheets)
    if every.is_empty():
        raise TooLittleData(
            f"No fire of `{context.setting}` was mapped yet: only those to the end of {last_year} count."
        )
    every = every.sort("fire_id", "area_ha", pl.exclude("fire_id", "area_ha"), nulls_last=True)
    by_id = every.unique("fire_id", keep="last", maintain_order=True)
    _judge_shared_ids(every, by_id, context)
    context.leave_out(len(every) - len(by_id), "fires", "a row of at least that size has the same id")
    likeness = pl.struct("ignition_date", "fire_type", "area_ha", pl.col("lat").round(3), pl.col("lon").round(3))
    distinct = by_id.filter(likeness.is_first_distinct())
    context.leave_out(len(by_id) - len(distinct), "fires", "another id has the same date, type, size and place")
    return distinct


def _judge_shared_ids(every: pl.DataFrame, by_id: pl.DataFrame, context: Context) -> None:
    """A few ids with two dates are corrected reports. Many mean that the column does not identify fires."""
    others = every.join(by_id, on=["fire_id", "ignition_date"], how="anti", maintain_order="left")
    if others.is_empty():
        return
    clash = f"{context.setting}: fires that started on different days share the id `{others['fire_id'][0]}`"
    if _are_too_many(len(others), len(every)):
        raise InputError(f"{clash}. Give each fire its own id, or remove the column.")
    context.say(f"{clash}. The largest is kept; {len(others):,} rows are left out in this way.")


def _sheets(file: File, options: FireColumns, context: Context) -> list[Sheet]:
    def is_known(name: str) -> bool:
        return fire_columns.is_known(name, options.fire_columns)

    def pick(layer: Layer) -> list[str]:
        columns = fire_columns.find_columns(layer.columns, options.fire_columns, file)
        if not ("type" in columns or options.default_fire_type or fire_columns.lists_wildfires(layer.columns)):
            raise InputError(
                f"{file}: it has no column for a fire's type, such as `Incid_Type`, which tells wildfires from "
                'prescribed ones. Name it in `fire.fire_columns`, or set `fire.default_fire_type = "wildfire"`.'
            )
        return list(filter(is_known, layer.columns))

    sheets = read_layers(file, is_known, pick, context.say, joins_members=True)
    if not any(len(sheet.rows) or sheet.broken_lines for sheet in sheets):
        raise InputError(f"{file}: it lists no fires. Export or download it again.")
    return [replace(sheet, is_lenient=True) for sheet in sheets]


def _records(sheet: Sheet, options: FireColumns, last_year: int | None, context: Context) -> pl.DataFrame:
    columns = fire_columns.find_columns(sheet.rows.columns, options.fire_columns, sheet.file)
    dates = _dates(sheet, columns)
    if last_year is not None:
        is_mapped = (dates.dt.year() <= last_year).fill_null(True)
        sheet, dates = sheet.filter(is_mapped), dates.filter(is_mapped)
    faults = _Faults(sheet)
    problem = "which is not a date with its century. Write it as YYYY-MM-DD"
    faults.add(dates.is_null(), "date", (columns.get("date") or columns["year"])[0], problem)
    sizes = columns.get("acres") or columns["hectares"]
    degrees = [name for role in ("lat", "lon", "degrees_west") for name in columns.get(role, [])]
    numbers = sheet.numbers([*sizes, *degrees], under_1000=degrees)
    area = _areas(sheet, columns, [numbers[name] for name in sizes])
    faults.add(area.is_null(), "size", sizes[0], "which is no fire's size. Mend it")
    lat, lon = _places(sheet, columns, numbers, faults)
    if "lon" not in options.fire_columns:
        _find_unsigned(lat, lon, (degrees or sheet.rows.columns)[-1], faults)
    untyped = options.default_fire_type or ("wildfire" if fire_columns.lists_wildfires(sheet.rows.columns) else "unk")
    types = _text(sheet, columns, "type").fill_null(untyped)
    records = pl.DataFrame(
        {
            "fire_id": _text(sheet, columns, "id").str.to_uppercase(),
            "fire_name": _text(sheet, columns, "name"),
            "fire_type": types.replace({text: fire_columns.fire_type(text) for text in types.unique()}),
            "ignition_date": dates,
            "area_ha": area,
            "lat": lat,
            "lon": lon,
            "assessment": _text(sheet, columns, "assessment").str.to_lowercase(),
        }
    )
    made_up = pl.format("{}_{}_{}_{}", "ignition_date", *(pl.col(c).round(3) for c in ("lat", "lon", "area_ha")))
    return faults.drop_from(records.with_columns(pl.col("fire_id").fill_null(made_up)), context)


def _text(sheet: Sheet, columns: Columns, role: str) -> pl.Series:
    if role in columns:
        return sheet.text(columns[role][0])
    return pl.repeat(None, len(sheet.rows), dtype=pl.String, eager=True)


def _spelled(sheet: Sheet, columns: Columns) -> pl.DataFrame:
    """The place and date that an MTBS id spells out, as text; null for other ids."""
    return _text(sheet, columns, "id").str.to_uppercase().str.extract_groups(_MTBS_ID).struct.unnest()


def _only(values: pl.Series, is_valid: pl.Series) -> pl.Series:
    return pl.select(pl.when(is_valid).then(values)).to_series()


def _dates(sheet: Sheet, columns: Columns) -> pl.Series:
    """The date column; else the year, month and day; else the date in an MTBS id."""
    choices = [sheet.dates(name) for name in columns.get("date", [])]
    if {"year", "month"} <= columns.keys() and (not choices or choices[0].has_nulls()):
        parts = sheet.numbers([name for role in ("year", "month", "day") for name in columns.get(role, [])])
        day = parts[columns["day"][0]].fill_null(1).clip(1) if "day" in columns else 1
        stamp = parts[columns["year"][0]] * 10_000 + parts[columns["month"][0]] * 100 + day
        choices.append(stamp.cast(pl.Int64, strict=False).cast(pl.String).str.to_date("%Y%m%d", strict=False))
    choices.append(_spelled(sheet, columns)["date"].str.to_date("%Y%m%d", strict=False))
    return pl.select(pl.coalesce(_only(dates, dates.dt.year().is_between(1800, 2100)) for dates in choices)).to_series()


def _areas(sheet: Sheet, columns: Columns, sizes: list[pl.Series]) -> pl.Series:
    """The size in hectares; else the perimeter's area. MTBS maps only large fires, so its 0 means unknown."""
    area = pl.select(pl.max_horizontal(sizes)).to_series() * (HECTARES_PER_ACRE if "acres" in columns else 1)
    is_mtbs = _spelled(sheet, columns)["date"].is_not_null()
    area = _only(area, area.is_between(0, _LARGEST_FIRE_HA) & ~(is_mtbs & (area == 0)))
    if sheet.shapes is not None and area.has_nulls():
        rows = np.flatnonzero(area.is_null().to_numpy() & (shapely.area(sheet.shapes) > 0))
        measure = pyproj.Geod(ellps="WGS84").geometry_area_perimeter
        area.scatter(rows, [measure(shape)[0] / 1e4 for shape in shapely.orient_polygons(sheet.shapes[rows])])
    return area


def _places(
    sheet: Sheet, columns: Columns, numbers: dict[str, pl.Series], faults: _Faults
) -> tuple[pl.Series, pl.Series]:
    """The first that is a place on Earth: the point or the perimeter's centroid, the columns, or an MTBS id."""
    choices = []
    if sheet.shapes is not None:
        x, y, _, _ = shapely.bounds(shapely.centroid(sheet.shapes)).T
        choices.append((pl.Series(y, nan_to_null=True), pl.Series(x, nan_to_null=True)))
    typed = [columns[role][0] for role in ("lat", "lon", "degrees_west") if role in columns]
    if len(typed) == 2 and "lat" in columns:
        choices.append((numbers[typed[0]], numbers[typed[1]]))
    if "degrees_west" in columns:
        choices = [(lat, -lon.abs()) for lat, lon in choices]
    spelled = _spelled(sheet, columns).cast(pl.Float64)
    choices.append((spelled["lat"] / 1000, -spelled["lon"] / 1000))
    are_valid = [(lat.abs() <= 90) & (lon.abs() <= 360) & (lat != 0) & (lon != 0) for lat, lon in choices]
    lat, lon = (pl.select(pl.coalesce(map(_only, axis, are_valid))).to_series() for axis in zip(*choices, strict=True))
    problem = "and that fire has no valid latitude and longitude. Add them, or name them in `fire.fire_columns`"
    for column in typed:
        faults.add(lat.is_null() & numbers[column].is_null(), "place", column, problem)
    faults.add(lat.is_null(), "place", (typed or sheet.rows.columns)[0], problem)
    return lat.round(6), (lon - 360 * (lon > 180).cast(pl.Float64)).round(6)


def _find_unsigned(lat: pl.Series, lon: pl.Series, column: str, faults: _Faults) -> None:
    """West longitudes without their sign. A true record of the Old World has fires that, mirrored, miss the US."""
    is_mirrored = lat.is_between(*_UNITED_STATES["lat"]) & lon.is_between(*_UNITED_STATES["degrees_west"])
    is_in_guam = lat.is_between(13, 16) & lon.is_between(144, 146)
    if is_mirrored.sum() >= 0.9 * int(((lon > 0) & ~is_in_guam).sum()):
        problem = (
            "which puts the fire in Asia: a west longitude needs its minus sign. Add the signs, or set "
            f'`fire.fire_columns = {{ degrees_west = "{column}" }}`. For fires in Asia, write `lon` for `degrees_west`'
        )
        faults.add(is_mirrored.fill_null(False), "longitude sign", column, problem)
