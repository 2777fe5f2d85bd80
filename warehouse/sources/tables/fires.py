"""Fire records in every layout that MTBS has had, and the region of each fire."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyproj
import shapely

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import File, is_companion, kind_of, members_of_kind, unpacked
from firehorizon.warehouse.sources.quantities import words
from firehorizon.warehouse.sources.regions.polygons import Regions
from firehorizon.warehouse.sources.regions.shapes import read_layer
from firehorizon.warehouse.sources.tables.text import Sheet, read_sheet

# Without case, spaces or underscores; the first that a file has is used.
_COLUMNS = {
    "id": ("eventid", "fireid", "mtbsid", "id"),
    "name": ("incidname", "firename", "name"),
    "type": ("incidtype", "firetype", "type"),
    "date": ("igdate", "ignitiondate", "startdate", "date"),
    "year": ("fireyear", "yearig", "igyear", "year"),
    "month": ("firemon", "firemonth", "startmonth", "monthig", "igmonth", "month"),
    "day": ("fireday", "startday", "dayig", "igday", "day"),
    "acres": ("burnbndac", "racres", "acres", "areaacres", "areaac", "sizeacres"),
    "hectares": ("areaha", "hectares", "sizeha"),
    "lat": ("burnbndlat", "latitude", "lat", "y"),
    "lon": ("burnbndlon", "longitude", "long", "lon", "lng", "x"),
}
_TYPES = {"wf": "wildfire", "rx": "prescribed fire", "unk": "unknown", "wfu": "wildland fire use"}
_HECTARES_PER_ACRE = 0.40468564224
_LARGEST_FIRE_HA = 5e6
_KM_PER_DEGREE = 110.5


def _columns(names: Sequence[str]) -> dict[str, str]:
    plain = {words(name).replace("_", ""): name for name in names}
    return {
        role: next(plain[n] for n in usual if n in plain) for role, usual in _COLUMNS.items() if plain.keys() & {*usual}
    }


def read_fire_file(file: File) -> pl.DataFrame:
    """The fires of one file or archive, as `fire_records` has them, duplicates and all."""
    with unpacked(file.path) as members:
        tables = {n: p for n, p in members_of_kind(members, "text", "parquet").items() if not n.endswith(".txt")}
        paths = members_of_kind(members, "vector") or tables
        if not paths:
            raise InputError(f"{file}: it holds no fires. Give a shapefile, GeoPackage, GeoJSON or CSV file.")
        return pl.concat(_records(path, file) for path in paths.values())


def _records(path: Path, file: File) -> pl.DataFrame:
    shapes = None
    if kind_of(path) == "vector":
        rows, shapes = read_layer(path, file, lambda names: list(_columns(names).values()))
        sheet = Sheet(file, rows, pl.int_range(1, len(rows) + 1, eager=True), "feature")
    else:
        sheet = read_sheet(path, file, lambda name: bool(_columns([name])))
    columns = _columns(sheet.rows.columns)
    for is_there, what in (
        ("date" in columns or {"year", "month"} <= columns.keys(), "ignition date, such as `Ig_Date`"),
        ("acres" in columns or "hectares" in columns, "size, such as `BurnBndAc`, `Acres` or `area_ha`"),
        ("type" in columns, "type, such as `Incid_Type`, which tells wildfires from prescribed ones"),
    ):
        if not is_there:
            raise InputError(f"{file}: it has no column for a fire's {what}. Add or rename it.")
    if sheet.rows.is_empty():
        raise InputError(f"{file}: it lists no fires. Export or download it again.")
    size = columns.get("acres") or columns["hectares"]
    degrees = [columns[role] for role in ("lat", "lon") if role in columns]
    numbers = sheet.numbers([size, *degrees], under_1000=degrees)
    area = numbers[size] * (_HECTARES_PER_ACRE if "acres" in columns else 1)
    sheet.refuse(~area.is_between(0, _LARGEST_FIRE_HA).fill_null(False), size, "which is no fire's size. Mend it")
    absent = pl.repeat(None, len(area), dtype=pl.String, eager=True)
    text = {role: sheet.text(columns[role]) if role in columns else absent for role in ("id", "name", "type")}
    lat, lon = _places(sheet, shapes, text["id"], [numbers.get(columns.get(role, "")) for role in ("lat", "lon")])
    types = text["type"].fill_null("unknown")
    records = pl.DataFrame(
        {
            "fire_id": text["id"].str.to_uppercase(),
            "fire_name": text["name"],
            "fire_type": types.replace({t: _TYPES.get(words(t), words(t).replace("_", " ")) for t in types.unique()}),
            "ignition_date": _dates(sheet, columns),
            "area_ha": area,
            "lat": lat,
            "lon": lon,
        }
    )
    made_up = pl.format("{}_{}_{}_{}", "ignition_date", *(pl.col(c).round(3) for c in ("lat", "lon", "area_ha")))
    return records.with_columns(pl.col("fire_id").fill_null(made_up))


def _dates(sheet: Sheet, columns: dict[str, str]) -> pl.Series:
    column = columns.get("date") or columns["year"]
    dates = sheet.dates(column) if "date" in columns else pl.repeat(None, len(sheet.rows), dtype=pl.Date, eager=True)
    if dates.has_nulls() and {"year", "month"} <= columns.keys():
        parts = sheet.numbers([columns[role] for role in ("year", "month", "day") if role in columns])
        year, month, day = (parts.get(columns.get(role, ""), pl.Series([1])) for role in ("year", "month", "day"))
        stamp = year * 10_000 + month * 100 + day.fill_null(1).clip(1)
        dates = dates.fill_null(stamp.cast(pl.Int64, strict=False).cast(pl.String).str.to_date("%Y%m%d", strict=False))
    sheet.refuse(~dates.dt.year().is_between(1900, 2100).fill_null(False), column, "which gives no date. Mend it")
    return dates


def _places(
    sheet: Sheet, shapes: np.ndarray | None, ids: pl.Series, given: list[pl.Series | None]
) -> tuple[pl.Series, pl.Series]:
    """The point or the perimeter's centroid; else the columns; else the point that an MTBS id spells out."""
    spelled = ids.str.extract_groups(r"^[A-Za-z]{2}(\d{5})(\d{6})\d{8}$").struct.unnest().cast(pl.Float64)
    choices = [(spelled["1"] / 1000, -spelled["2"] / 1000)]
    if given[0] is not None and given[1] is not None:
        choices.insert(0, (given[0], given[1]))
    if shapes is not None:
        x, y, _, _ = shapely.bounds(shapely.centroid(shapes)).T
        choices.insert(0, (pl.Series(y, nan_to_null=True), pl.Series(x, nan_to_null=True)))
    lat, lon = (pl.select(pl.coalesce(axis)).to_series() for axis in zip(*choices, strict=True))
    is_nowhere = ~((lat.abs() <= 90) & (lon.abs() <= 360) & ((lat != 0) | (lon != 0))).fill_null(False)
    sheet.refuse(is_nowhere, sheet.rows.columns[0], "and that fire has no valid latitude and longitude. Add them")
    return lat.round(6), (lon - 360 * (lon > 180).cast(pl.Float64)).round(6)


def read_fires(files: Sequence[File], context: Context) -> pl.DataFrame:
    """Each fire once. Of rows with one id the largest is kept; so is one of rows alike in all but the id."""
    found = [read_fire_file(file) for file in files if not is_companion(file.path)]
    if not found:
        raise InputError(f"{context.setting}: {files[0]} is only part of a shapefile. Name its .shp file.")
    every = pl.concat(found).sort("fire_id", "area_ha", pl.exclude("fire_id", "area_ha"), nulls_last=True)
    if not (clashes := every.filter(pl.col("ignition_date").n_unique().over("fire_id") > 1)).is_empty():
        raise InputError(
            f"{context.setting}: fires that started on different days share the id `{clashes['fire_id'][0]}`. "
            "Give each fire its own id, or remove the column."
        )
    by_id = every.unique("fire_id", keep="last", maintain_order=True)
    context.leave_out(len(every) - len(by_id), "fires", "a row of at least that size has the same id")
    likeness = pl.struct("ignition_date", "fire_type", "area_ha", pl.col("lat").round(3), pl.col("lon").round(3))
    distinct = by_id.filter(likeness.is_first_distinct())
    context.leave_out(len(by_id) - len(distinct), "fires", "another id has the same date, type, size and place")
    return distinct


def assign(fires: pl.DataFrame, regions: Regions, within_km: float, context: Context) -> pl.DataFrame:
    """In each set, the region whose polygon holds the fire, else the nearest within reach. A fire that an unnamed
    polygon holds, or is nearest to, has none. Where regions overlap, the first by name has it."""
    points = shapely.points(fires["lon"].to_numpy(), fires["lat"].to_numpy())
    found = []
    for label, unnamed in regions.unnamed.items():
        named = [region for region in regions.named if region.region_set == label]
        shapes = np.array([*(region.shape for region in named), *unnamed])
        owner = np.full(len(points), len(shapes))
        shape, point = shapely.STRtree(points).query(shapes, "intersects")
        np.minimum.at(owner, point, shape)
        is_outside = owner == len(shapes)
        owner[is_outside] = _nearest(points[is_outside], shapes, within_km)
        if (owner >= len(named)).all():
            raise InputError(
                f"{context.setting}: no fire lies in a region of `{label}`. Check both files' coordinates."
            )
        verdicts = pl.DataFrame(
            [
                *((region.name, None) for region in named),
                *[(None, f"in an unnamed or excluded polygon of {label}")] * len(unnamed),
                (None, f"over {within_km:g} km from every region of {label}"),
            ],
            {"region": pl.String, "reason": pl.String},
            orient="row",
        )
        found.append(fires.select("fire_id", *verdicts[owner], region_set=pl.lit(label)))
    return pl.concat(found)


def _nearest(points: np.ndarray, shapes: np.ndarray, within_km: float) -> np.ndarray:
    """The index of the nearest shape on the ground, or `len(shapes)` if none is within reach."""
    nearest = np.full(len(points), len(shapes))
    x, y = shapely.get_coordinates(points).T
    squeeze = np.maximum(np.cos(np.radians(y)), 0.01)
    reach = 1.1 * within_km / _KM_PER_DEGREE / squeeze
    boxes = shapely.box(x - reach, y - reach, x + reach, y + reach)
    geod, least = pyproj.Geod(ellps="WGS84"), np.full(len(points), within_km * 1000.0)
    for shape, point in zip(*shapely.STRtree(boxes).query(shapes, "intersects"), strict=True):
        scale = np.array([squeeze[point], 1])
        near = shapely.clip_by_rect(shapes[shape], *boxes[point].bounds)
        if near.is_empty:
            continue
        line = shapely.shortest_line(*shapely.transform([points[point], near], scale.__mul__))
        metres = geod.inv(*(shapely.get_coordinates(line) / scale).ravel())[2]
        if metres < least[point]:
            nearest[point], least[point] = shape, metres
    return nearest
