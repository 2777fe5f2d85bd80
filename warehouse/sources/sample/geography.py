"""Invented regions inside a rough outline of the contiguous US, and the grids laid over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

type Regions = dict[str, shapely.Geometry]

OUTLINE = shapely.from_wkt(
    "POLYGON ((-124.6 48.4, -123 49, -95 49, -89.5 48, -84.5 46.5, -82.5 45, -83 42, -79 43.2, -75 45, -71.5 45,"
    " -69.2 47.3, -67.8 47, -67.1 44.8, -70.6 43, -70.2 41.7, -74 40.5, -75.9 37.2, -75.6 35.4, -81.3 31.3,"
    " -80.1 26.8, -80.6 25.2, -82.7 27.7, -82.9 29.2, -84.2 30, -88.8 30.3, -89.6 29.1, -94 29.6, -97.2 27.8,"
    " -97.3 25.9, -99.1 26.5, -101.4 29.7, -103.2 29, -106.5 31.8, -111 31.3, -114.8 32.5, -117.1 32.6, -118.4 34,"
    " -120.6 34.6, -124.3 40.3, -124 46.2, -124.6 48.4))"
)
_COLOURS = "Amber Cobalt Ivory Jade Ochre Russet Slate Umber Coral Indigo Olive Saffron Teal Violet Pearl Sable"
VPD_LANDFORMS = ("Basin", "Plain", "Mesa", "Valley", "Flats")
FIRE_LANDFORMS = ("Hills", "Woods", "Ridge", "Heath", "Downs")


def invent_regions(count: int, landforms: tuple[str, ...]) -> Regions:
    """Compact regions that tile the outline, from west to east. They are smaller in the west, as real ones are."""
    land = Grid.over_us(0.4)
    points = np.column_stack(land.cells[::-1])[land.is_land]
    weights = np.where(points[:, 0] < -104, 6.0, 1.0)
    centres = np.random.default_rng(count).choice(points, count, replace=False, p=weights / weights.sum())
    for _ in range(20):  # Lloyd's algorithm
        nearest = (points @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        centres = np.array([np.average(points[nearest == i], 0, weights[nearest == i]) for i in range(count)])
    sites = shapely.multipoints(centres[centres[:, 0].argsort()])
    tiles = (
        shapely.get_parts(shapely.voronoi_polygons(sites, extend_to=OUTLINE, ordered=True)) if count > 1 else OUTLINE
    )
    shapes = np.atleast_1d(shapely.segmentize(shapely.intersection(tiles, OUTLINE), 0.5))
    return {_name(index, landforms): shape for index, shape in enumerate(shapes)}


def _name(index: int, landforms: tuple[str, ...]) -> str:
    colours = _COLOURS.split()
    name = f"{colours[index % len(colours)]} {landforms[index % len(landforms)]}"
    repeat = index // (len(colours) * len(landforms))
    return f"{name} {repeat + 1}" if repeat else name


def region_groups(regions: Regions) -> dict[str, list[str]]:
    """The two groups that the VPD paper reports on, made of the invented regions that lie there."""
    centres = {name: shape.centroid for name, shape in regions.items()}
    west = [name for name, centre in centres.items() if centre.x < -104] or list(regions)[:1]
    from_south = sorted(west, key=lambda name: centres[name].y)
    return {"Western US": west, "Southern California and Southwest": from_south[: (len(west) + 1) // 2]}


@dataclass(frozen=True, eq=False)
class Grid:
    """Cell centres, south to north and west to east. Fields are arrays of (time, cell), row by row."""

    lat: np.ndarray
    lon: np.ndarray
    degrees: float

    @classmethod
    def over_us(cls, degrees: float) -> "Grid":
        return cls(np.arange(25, 49.5, degrees) + degrees / 2, np.arange(-125, -67, degrees) + degrees / 2, degrees)

    @classmethod
    def over_globe(cls, degrees: float) -> "Grid":
        rows = 89 // degrees
        return cls(np.arange(-rows, rows + 1) * degrees, np.arange(360 // degrees) * degrees, degrees)

    @cached_property
    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Latitude and longitude of each cell."""
        return np.repeat(self.lat, len(self.lon)), np.tile(self.lon, len(self.lat))

    @cached_property
    def boxes(self) -> np.ndarray:
        lat, lon = self.cells
        half = self.degrees / 2
        return shapely.box(lon - half, lat - half, lon + half, lat + half)

    @cached_property
    def is_land(self) -> np.ndarray:
        """Whether each cell touches the outline."""
        shapely.prepare(OUTLINE)
        return shapely.intersects(OUTLINE, self.boxes)

    def weights(self, regions: Regions) -> np.ndarray:
        """The matrix of (cell, region) that turns a field into regional means."""
        pieces = shapely.intersection(self.boxes[:, None], np.array(list(regions.values())))
        areas = shapely.area(pieces)
        is_shared = areas > 0
        areas[is_shared] *= np.cos(np.radians(shapely.get_y(shapely.centroid(pieces[is_shared]))))
        return areas / areas.sum(axis=0)
