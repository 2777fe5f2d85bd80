"""The named shapes in a file of regions, before those with one name are joined."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyproj
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.options import RegionSet
from firehorizon.warehouse.sources.regions.shapes import in_degrees
from firehorizon.warehouse.sources.tables.layers import Layer, read_layers
from firehorizon.warehouse.sources.tables.text import Sheet

_WKT, _LAT, _LON = ("geometry_wkt", "geometry", "wkt", "geom"), ("lat", "latitude"), ("lon", "long", "lng", "longitude")
_NEAR_DEGREES = 1.0
_DISTANT_SHARE_TOLD = 0.1
_DISTANT_SHARE_REFUSED = 0.2


class Feature(NamedTuple):
    name: str
    """Empty if it has none."""
    shape: shapely.Geometry | None
    attributes: dict[str, Any]


def read_features(file: File, chosen: RegionSet, say: Callable[[str], None]) -> list[Feature]:
    """A file's features in WGS 84. A table gives its shapes as WKT or, for circles, by latitude and longitude."""
    known = {*map(str.lower, chosen.name), *_WKT, *_LAT, *_LON}
    no_polygons = f"{file}: it has no polygons. For circles around points, set `radius_km`."

    def pick(layer: Layer) -> list[str]:
        for name in chosen.name:
            if not _column(layer.columns, name):
                raise InputError(
                    f"{file}: it has no column `{name}`. Set `name` to one of: {', '.join(layer.columns)}."
                )
        if not chosen.radius_km and any(kind in (layer.shape_type or "") for kind in ("Point", "Line")):
            raise InputError(no_polygons)
        return [name for name in layer.columns if layer.shape_type or name.lower() in known]

    features: list[Feature] = []
    for sheet in read_layers(file, lambda name: name.lower() in known, pick, say):
        if sheet.broken_lines:
            raise InputError(sheet.broken_lines[0])
        parts = [_names(sheet.rows[_column(sheet.rows.columns, name)]) for name in chosen.name]
        names = pl.select(pl.concat_str(parts, separator=", ")).to_series().fill_null("")
        attributes = sheet.rows.select(pl.selectors.string() | pl.selectors.numeric()).to_dicts() or [{}] * len(names)
        features += map(Feature, names, _shapes(sheet), attributes)
    dimensions = [shapely.get_dimensions(feature.shape) for feature in features if feature.name]
    if not dimensions:
        raise InputError(f"{file}: nothing in it has a name in `{chosen.name[0]}`. Regions must be named.")
    if max(dimensions) < (0 if chosen.radius_km else 2):
        raise InputError(no_polygons)
    if pins := [f.name for f in features if not chosen.radius_km and shapely.get_dimensions(f.shape) in (0, 1)]:
        say(f"{file}: these are points or lines, and are not used: {'; '.join(pins[:10])}.")
    return [f for f in features if chosen.radius_km or shapely.get_dimensions(f.shape) not in (0, 1)]


def _column(columns: Sequence[str], *names: str) -> str:
    """The first of `names` that is a column, in its own letter case or any. Empty if there is none."""
    found = [name for name in names if name in columns]
    found += [column for name in names for column in columns if column.lower() == name.lower()]
    return found[0] if found else ""


def _names(values: pl.Series) -> pl.Series:
    """Names that look the same are the same."""
    names = values.cast(pl.String).str.replace_many({"\0": "", "\xa0": " "}).str.strip_chars().str.normalize("NFC")
    return names.set(names == "", None)


def _shapes(sheet: Sheet) -> np.ndarray:
    if sheet.shapes is not None:
        return sheet.shapes
    wkt, lat, lon = (_column(sheet.rows.columns, *names) for names in (_WKT, _LAT, _LON))
    if wkt and sheet.rows[wkt].dtype == pl.String:
        shapes = shapely.from_wkt(sheet.text(wkt).to_numpy(), on_invalid="ignore")
        sheet.refuse(pl.Series(shapely.is_missing(shapes)), wkt, "which is not a shape in WKT. Mend it")
        return in_degrees(shapes, None, sheet.file)
    if not (lat and lon):
        raise InputError(f"{sheet.file}: it has no shapes. Give polygons, or `lat` and `lon` columns for circles.")
    degrees = sheet.numbers([lat, lon], under_1000=[lat, lon])
    for column, limit in ((lat, 90), (lon, 180)):
        sheet.refuse((degrees[column].abs() > limit).fill_null(True), column, f"and must be within ±{limit}. Mend it")
    return shapely.points(degrees[lon].to_numpy(), degrees[lat].to_numpy())


def valid_polygons(shapes: np.ndarray | Sequence[shapely.Geometry | None]) -> np.ndarray:
    """The single polygons that make up some shapes, mended where they cross themselves."""
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(np.array(shapes, object), method="structure")))
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def surroundings(shapes: Sequence[shapely.Geometry | None], radius_km: float) -> list[shapely.Geometry]:
    """All within a distance of each shape, measured on a map that keeps distances from the shape's middle."""
    found = []
    for shape in (shape for shape in shapes if shape and not shape.is_empty):
        local = pyproj.Proj(proj="aeqd", lon_0=shape.centroid.x, lat_0=shape.centroid.y, ellps="WGS84")
        wider = shapely.transform(shape.segmentize(0.2), local, interleaved=False).buffer(1000 * radius_km, 32)
        found.append(shapely.transform(wider, lambda x, y, p=local: p(x, y, inverse=True), interleaved=False))
    return found


def judge_distant_parts(
    own: list[Feature], region: shapely.Geometry, chosen: RegionSet, file: File, are_names_single: bool
) -> str | None:
    """A remark if one name joins features that lie far apart, as the Washington counties of 31 states do.

    Features are far apart when the gap is over a degree and twice the width of the largest. Where a fifth of the area
    lies away from the main group, and another column tells the groups apart, the name is refused. An outlier under a
    tenth is an island of the region, unless `are_names_single`: most of the file's names have just one feature.
    """
    if len(own) < 2:
        return None
    own = [f for f in own if f.shape and f.shape.area and f.shape.envelope.intersects(region)] or own[:1]
    boxes, areas = shapely.envelope([f.shape for f in own]), shapely.area([f.shape for f in own])
    near = shapely.STRtree(boxes).query(boxes, "dwithin", max(_NEAR_DEGREES, 2 * np.sqrt(areas.max())))
    groups, group = connected_components(coo_array((np.ones(near.shape[1]), tuple(near))))
    is_main = group == np.bincount(group, areas).argmax()
    distant_share = areas[~is_main].sum() / areas.sum()
    if groups == 1 or (distant_share < _DISTANT_SHARE_TOLD and not are_names_single):
        return None
    values = pl.DataFrame([f.attributes for f in own], infer_schema_length=None)
    telling = [c.name for c in values if not set(c.filter(is_main)) & set(c.filter(~is_main))]
    remark = f"{file}: the name `{own[0].name}` joins polygons in {groups} far-apart places"
    if distant_share < _DISTANT_SHARE_REFUSED or not telling:
        return f"{remark}, as one region. If they are different places, give each its own name."
    columns = ", ".join(f'"{name}"' for name in (*chosen.name, telling[0]))
    raise InputError(
        f"{remark}, which differ in {', '.join(telling[:5])}. Set `name` to a column that is unique, or to "
        f"[{columns}]. If they are one region, set `join_distant = true`."
    )
