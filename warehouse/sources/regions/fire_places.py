"""The regions that each fire lies in."""

import numpy as np
import polars as pl
import pyproj
import shapely

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.regions.polygons import Regions

COAST_KM = 20.0
"""How far a simplified outline may be from the true coast or border."""
_KM_PER_DEGREE = 110.5


def assign(fires: pl.DataFrame, regions: Regions, within_km: float | None) -> pl.DataFrame:
    """Rows of `fire_record_regions`: in each set, every region that holds the fire, else the nearest within reach.

    A fire that only an unnamed polygon holds, or is nearest to, has no region.
    """
    points = shapely.points(fires["lon"].to_numpy(), fires["lat"].to_numpy())
    tree, found = shapely.STRtree(points), []
    for label, unnamed in regions.unnamed.items():
        named = [region for region in regions.named if region.region_set == label]
        shapes = np.array([*(region.shape for region in named), *unnamed])
        shape, point = tree.query(shapes, "intersects")
        first = np.full(len(points), len(shapes))
        np.minimum.at(first, point, shape)
        # A fire on a shared border counts once, in the first region by name.
        is_further = (shape != first[point]) & (shape < len(named))
        is_further[is_further] = shapely.contains(shapes[shape[is_further]], points[point[is_further]])
        is_outside = first == len(shapes)
        reach = within_km if within_km is not None else 0 if label in regions.sets_of_circles else COAST_KM
        nearest = _nearest(points[is_outside], shapes, reach)
        if within_km is None and _is_fringe_inland(nearest < len(shapes), int((~is_outside).sum())):
            reach = 0
        else:
            first[is_outside] = nearest
        if (first >= len(named)).all() and not _is_among(fires, shapes):
            raise InputError(f"fire.fires: no fire lies in a region of `{label}`. Check both files' coordinates.")
        verdicts = pl.DataFrame(
            [
                *((region.name, None) for region in named),
                *[(None, f"in an unnamed or excluded polygon of {label}")] * len(unnamed),
                (None, f"{f'over {reach:g} km from' if reach else 'outside'} every region of {label}"),
            ],
            {"region": pl.String, "reason": pl.String},
            orient="row",
        )
        ids = fires["fire_id"][np.r_[np.arange(len(points)), point[is_further]]]
        rows = verdicts[np.r_[first, shape[is_further]]].with_columns(ids, region_set=pl.lit(label))
        found.append(rows.with_columns(nth=pl.col("region").rank("ordinal").over("fire_id").fill_null(1)))
    return pl.concat(found)


def _is_fringe_inland(is_within_reach: np.ndarray, inside: int) -> bool:
    """Whether the fires just outside the regions are their neighbours', rather than lost to a rough coastline.

    They are if the record goes on beyond the reach, and they would add over a twentieth to the regions' own fires.
    """
    return (~is_within_reach).sum() >= 20 and is_within_reach.sum() > inside / 20


def _is_among(fires: pl.DataFrame, shapes: np.ndarray) -> bool:
    """Whether the regions lie in the record's bounding box, so that they may simply never have burned."""
    west, south, east, north = (*fires.select("lon", "lat").min().row(0), *fires.select("lon", "lat").max().row(0))
    return bool(shapely.intersects(shapes, shapely.box(west, south, east, north)).any())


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
