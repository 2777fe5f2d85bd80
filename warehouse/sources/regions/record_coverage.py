"""How much of each region the fire record covers. A record has no outline, so its edge is inferred from its fires.

In ten years of MTBS no place in the contiguous US is over 430 km from a fire. A record that was cut at a border leaves
wider gaps, and they reach right up to its last fires.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely
from scipy.spatial import KDTree

from firehorizon.warehouse.sources.regions.polygons import Region

LEAST_RECORDED_PCT = 90
_EARTH_RADIUS_KM = 6371.0
_GAP_KM = 500
_GAP_FIRES = 40
_NEIGHBOURS = 50
_FEWEST_FIRES = 10
# The contiguous US to about 50 km, clockwise from Cape Flattery. A US record owes nothing to the sea or to neighbours.
_US_LAND = shapely.from_wkt(
    """POLYGON((-124.7 48.4, -123 48.2, -122.8 49, -95 49, -89.6 48, -92 46.7, -88 47, -84.3 46.5, -82.5 43.5,
    -83.2 41.7, -81.5 41.5, -79 43.2, -76.3 43.5, -74.9 45, -71.3 45.1, -69.2 47.4, -67.8 47.1, -67 44.8, -70.5 43.3,
    -70.3 41.6, -74 40.5, -76 37, -75.8 35.3, -80.8 32, -81.4 30.5, -80 26.7, -80.5 25.2, -81.2 25.3, -82.8 27.9,
    -82.8 29.1, -84 30, -88.5 30.4, -90 29.1, -94 29.6, -97.2 27.8, -97.3 25.9, -99.1 26.4, -101.4 29.8, -103.2 29,
    -106.5 31.8, -108.2 31.8, -108.2 31.3, -111 31.3, -114.8 32.5, -117.1 32.5, -118.4 34, -120.6 34.6, -124.3 40.3,
    -124.4 43, -123.9 46, -124.7 48.4))"""
)
_NEAR_US = shapely.box(-150, 20, -50, 52)


def record_coverage(fires: pl.DataFrame, regions: Sequence[Region], has_no_gaps: bool) -> pl.DataFrame:
    """Rows of `fire_record_coverage`, from points spread evenly over each region."""
    samples = [_spread_over(region.shape) for region in regions]
    owner = np.repeat(np.arange(len(regions)), [len(points) for points in samples])
    places = np.concatenate(samples)
    located = fires["lon", "lat"].to_numpy()
    is_judged = np.full(len(places), not has_no_gaps)
    is_unrecorded = np.zeros(len(places), bool)
    is_elsewhere = is_judged.copy()
    if shapely.contains_xy(_US_LAND, located).mean() > 0.5:
        is_in_us = is_judged & shapely.contains_xy(_US_LAND, places)
        is_elsewhere &= ~shapely.contains_xy(_NEAR_US, places)
        is_judged = is_in_us | is_elsewhere
        is_unrecorded[is_in_us] = _in_gaps(places[is_in_us], _spread_over(_US_LAND), located)
    is_unrecorded[is_elsewhere] = _in_gaps(places[is_elsewhere], places[is_elsewhere], located)
    sets = np.array([region.region_set for region in regions])
    holder, place = shapely.STRtree(shapely.points(places)).query([region.shape for region in regions], "contains")
    is_shared = np.zeros(len(places), bool)
    is_shared[place[(holder != owner[place]) & (sets[holder] == sets[owner[place]])]] = True
    weights = np.cos(np.radians(places[:, 1]))

    def percent(is_counted: np.ndarray, is_among: np.ndarray | bool = True) -> np.ndarray:
        whole = np.bincount(owner, weights * is_among)
        return (100 * np.bincount(owner, weights * is_counted) / np.where(whole, whole, 1)).round(1)

    rows = pl.DataFrame({"region": [region.name for region in regions], "region_set": sets})
    rows = rows.with_columns(
        recorded_pct=(100 - percent(is_unrecorded, is_judged)).round(1), overlap_pct=percent(is_shared)
    )
    is_recorded = pl.col("recorded_pct") >= LEAST_RECORDED_PCT
    reason = pl.format("the fire record covers about {}% of it", pl.col("recorded_pct").floor().cast(int))
    return rows.with_columns(is_recorded=is_recorded, reason=pl.when(~is_recorded).then(reason))


def _spread_over(shape: shapely.Geometry) -> np.ndarray:
    """Longitude and latitude of a lattice inside a shape: about a hundred points, or one every half degree."""
    west, south, east, north = shape.bounds
    step = max(min(np.sqrt(shape.area / 100), 0.5), (east - west) / 300, (north - south) / 300)
    x, y = np.meshgrid(np.arange(west + step / 2, east, step), np.arange(south + step / 2, north, step))
    shapely.prepare(shape)
    inside = np.c_[x.ravel(), y.ravel()][shapely.contains_xy(shape, x, y).ravel()]
    return inside if len(inside) else shapely.get_coordinates(shape.point_on_surface())


def _in_space(places: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(places).T
    return _EARTH_RADIUS_KM * np.c_[np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]


def _in_gaps(places: np.ndarray, centres: np.ndarray, fires: np.ndarray) -> np.ndarray:
    """Whether each place lies in a fire-free disc, about one of `centres`, that is too large to be chance."""
    is_inside = np.zeros(len(places), bool)
    neighbours = min(_NEIGHBOURS, len(fires))
    if neighbours < _FEWEST_FIRES or not len(places):
        return is_inside
    centres = _in_space(centres[np.unique((2 * centres).round(), axis=0, return_index=True)[1]])
    tree, points = KDTree(_in_space(fires)), _in_space(places)
    distances, nearest = tree.query(centres, [1, neighbours])
    radius, ring = distances.T
    # The fires that the disc would hold, were it as dense as the ring that holds the next nearest ones.
    missing = neighbours * radius**2 / np.maximum(ring**2 - radius**2, 1)
    is_gap = (radius > _GAP_KM) & (missing > _GAP_FIRES)
    # The record may reach beyond its last fire by as much as fires lie apart there.
    margin = tree.query(tree.data[nearest[is_gap, 0]], [neighbours * 2 // 5])[0][:, 0]
    for centre, reach in zip(centres[is_gap], np.maximum(radius[is_gap] - margin, 0), strict=True):
        is_inside |= points @ centre > _EARTH_RADIUS_KM**2 - reach**2 / 2
    return is_inside
