"""Latitude-longitude grids, and the exact area of each cell that a polygon or a coarser cell covers."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

_RADIUS_KM, _ECCENTRICITY = 6378.137, 0.08181919084  # WGS 84
_TURNS = (-360.0, 0.0, 360.0)


def _zone_area(lat: np.ndarray) -> np.ndarray:
    """Square kilometres between the equator and `lat`, for each degree of longitude."""
    sine = _ECCENTRICITY * np.sin(np.radians(lat))
    scale = _RADIUS_KM**2 * (1 - _ECCENTRICITY**2) / (2 * _ECCENTRICITY) * np.pi / 180
    return scale * (sine / (1 - sine**2) + np.arctanh(sine))


def signed_longitude(lon: np.ndarray) -> np.ndarray:
    return np.round((lon + 180) % 360 - 180, 4)


def _checksum(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"|".join(array.tobytes() for array in arrays)).hexdigest()


def _is_ordered(axis: np.ndarray) -> bool:
    return bool((np.diff(axis) > 0).all() or (np.diff(axis) < 0).all())


def _edges(centres: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Midway between centres; evenly spaced where only rounding makes them uneven.

    A single row or column has square cells, and a single point next to no size.
    """
    if len(centres) == 1:
        return centres + np.array([-0.5, 0.5]) * (abs(other[1] - other[0]) if len(other) > 1 else 1e-3)
    even = np.linspace(centres[0], centres[-1], len(centres))
    if np.abs(even - centres).max() < 2e-4:
        centres = even
    padded = np.r_[2 * centres[0] - centres[1], centres, 2 * centres[-1] - centres[-2]]
    return (padded[:-1] + padded[1:]) / 2


@dataclass(frozen=True, eq=False)
class Grid:
    """Cell centres and edges in the file's own order. Either axis may descend; longitudes do not wrap round."""

    lat: np.ndarray
    lon: np.ndarray
    lat_edges: np.ndarray
    lon_edges: np.ndarray

    @classmethod
    def of_centres(cls, lat: np.ndarray, lon: np.ndarray) -> Grid:
        """Raises `ValueError` with the cause if these are not the axes of a grid."""
        lat, lon = np.asarray(lat, float), np.asarray(lon, float)
        if not _is_ordered(lon):
            lon = np.unwrap(lon, period=360)
        if not (lat.size and lon.size and np.abs(lat).max() <= 90.001 and np.ptp(lon) <= 360.001):
            raise ValueError("its coordinates are not degrees of latitude and longitude")
        if not (_is_ordered(lat) and _is_ordered(lon)):
            raise ValueError("its latitudes or longitudes are repeated or out of order")
        lon_edges = _edges(lon, lat)
        # A column that repeats the first one, a full turn later, gets no width.
        lon_edges = np.clip(lon_edges, lon_edges[0] - 360, lon_edges[0] + 360)
        return cls(lat, lon, np.clip(_edges(lat, lon), -90, 90), lon_edges)

    @classmethod
    def of_edges(cls, lat: np.ndarray, lon: np.ndarray) -> Grid:
        return cls((lat[:-1] + lat[1:]) / 2, (lon[:-1] + lon[1:]) / 2, lat, lon)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lat), len(self.lon)

    @cached_property
    def key(self) -> str:
        return _checksum(self.lat_edges, self.lon_edges)

    @property
    def spacing(self) -> float:
        """The side of a square cell of the same size, in degrees."""
        return float(np.sqrt(np.abs(np.median(np.diff(self.lat_edges)) * np.median(np.diff(self.lon_edges)))))

    @property
    def is_broken(self) -> bool:
        """Whether an axis skips a stretch, as a Pacific grid does from -180 to 180. The cells beside it seem huge."""
        return any((np.abs(np.diff(np.log(np.abs(np.diff(axis))))) > 1).any() for axis in (self.lat, self.lon))

    @cached_property
    def cell_areas(self) -> np.ndarray:
        return np.abs(np.outer(np.diff(_zone_area(self.lat_edges)), np.diff(self.lon_edges).round(9)))

    def matches(self, other: Grid) -> bool:
        """Whether the same index means the same cell."""
        return self.shape == other.shape and all(
            np.abs(signed_longitude(a - b)).max() < 1e-3 for a, b in ((self.lat, other.lat), (self.lon, other.lon))
        )

    def covered(self, polygon: shapely.Geometry) -> np.ndarray:
        """Square kilometres of each cell inside the polygon."""
        y, x = np.sort(self.lat_edges), np.sort(self.lon_edges)
        start, end = _segments(polygon)
        shares = np.zeros(self.shape)
        west, _, east, _ = polygon.bounds
        for turn in _TURNS:
            if west + turn < x[-1] and east + turn > x[0]:
                _add_shares(shares, start + np.array([turn, 0]), end + np.array([turn, 0]), x, y)
        flips = [axis for axis, centres in enumerate((self.lat, self.lon)) if centres[0] > centres[-1]]
        shares = np.flip(shares, tuple(flips))
        return np.multiply(shares, self.cell_areas, out=shares)


def _segments(polygon: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Short pieces of the outline, anticlockwise around land and clockwise around holes."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shapely.segmentize(polygon, 0.05))))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    same = ring[:-1] == ring[1:]
    return points[:-1][same], points[1:][same]


def area_km2(polygon: shapely.Geometry) -> float:
    start, end = _segments(polygon)
    return float(np.sum((start[:, 0] + end[:, 0]) / 2 * (_zone_area(end[:, 1]) - _zone_area(start[:, 1]))))


def _spread(first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every `(i, n)` with `first[i] <= n < last[i]`."""
    counts = np.maximum(last - first, 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts - first, counts)


def _add_shares(shares: np.ndarray, start: np.ndarray, end: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    """Green's theorem: cut the outline at every cell edge; each piece adds the strip of its row to its west."""
    segments, cuts = [np.arange(len(start))] * 2, [np.zeros(len(start)), np.ones(len(start))]
    for axis, edges in enumerate((x, y)):
        a, b = start[:, axis], end[:, axis]
        segment, edge = _spread(edges.searchsorted(np.minimum(a, b), "right"), edges.searchsorted(np.maximum(a, b)))
        segments.append(segment)
        cuts.append((edges[edge] - a[segment]) / (b - a)[segment])
    segment, cut = np.concatenate(segments), np.concatenate(cuts)
    order = np.lexsort((cut, segment))
    segment = segment[order]
    points = start[segment] + cut[order, None] * (end - start)[segment]
    middle = (points[:-1] + points[1:]) / 2
    keep = (segment[:-1] == segment[1:]) & (middle[:, 1] > y[0]) & (middle[:, 1] < y[-1])
    if not keep.any():
        return
    row = y.searchsorted(middle[keep, 1]) - 1
    column = np.clip(x.searchsorted(middle[keep, 0]) - 1, 0, len(x) - 2)
    height = np.diff(_zone_area(points[:, 1]))[keep] / np.diff(_zone_area(y))[row]
    reach = np.clip((middle[keep, 0] - x[column]) / np.maximum(np.diff(x)[column], 1e-12), 0, 1)
    window = shares[row.min() : row.max() + 1, column.min() : column.max() + 1]
    cell = np.ravel_multi_index((row - row.min(), column - column.min()), window.shape)
    whole, unreached = (np.bincount(cell, w, window.size).reshape(window.shape) for w in (height, height * (1 - reach)))
    window += (np.cumsum(whole[:, ::-1], axis=1)[:, ::-1] - unreached).round(9)


@dataclass(frozen=True, eq=False)
class Weights:
    """A sparse matrix from cells to targets, as runs: cells `start:stop` of `row` each give `area` to `target`."""

    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    target: np.ndarray
    area: np.ndarray
    targets: int

    @cached_property
    def key(self) -> str:
        return _checksum(self.row, self.start, self.stop, self.target, self.area, np.array(self.targets))

    def within(self, rows: slice, columns: slice) -> tuple[Weights, slice]:
        """The runs inside a window, counted from its corner and its first target; and which targets those are."""
        start, stop = np.maximum(self.start, columns.start), np.minimum(self.stop, columns.stop)
        keep = (self.row >= rows.start) & (self.row < rows.stop) & (start < stop)
        start, stop, target = start[keep] - columns.start, stop[keep] - columns.start, self.target[keep]
        first, last = (int(target.min()), int(target.max()) + 1) if len(target) else (0, 0)
        runs = Weights(self.row[keep] - rows.start, start, stop, target - first, self.area[keep], last - first)
        return runs, slice(first, last)


def _runs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Row, start, stop and value of each stretch of equal, positive values."""
    changes = np.ones((len(matrix), matrix.shape[1] + 1), bool)
    changes[:, 1:-1] = matrix[:, 1:] != matrix[:, :-1]
    row, column = np.divmod(np.flatnonzero(changes), changes.shape[1])
    same = row[:-1] == row[1:]
    row, start, stop = row[:-1][same], column[:-1][same], column[1:][same]
    keep = matrix[row, start] > 0
    return row[keep], start[keep], stop[keep], matrix[row, start][keep]


def polygon_weights(grid: Grid, polygons: Sequence[shapely.Geometry]) -> Weights:
    """One target for each polygon."""
    runs = [_runs(grid.covered(polygon)) for polygon in polygons]
    row, start, stop, area = map(np.concatenate, zip(*runs, strict=True))
    target = np.repeat(np.arange(len(runs)), [len(run[0]) for run in runs])
    return Weights(row, start, stop, target, area, len(polygons))


def _overlaps(targets: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The length that each target interval shares with each cell, given the edges of both."""
    a, b = (np.sort([edges[:-1], edges[1:]], axis=0) for edges in (targets, cells))
    shared = np.minimum(a[1][:, None], b[1]) - np.maximum(a[0][:, None], b[0])
    return np.where(shared > 1e-3 * np.minimum((a[1] - a[0])[:, None], b[1] - b[0]), shared, 0).round(9)


def cell_weights(grid: Grid, onto: Grid, wanted: np.ndarray) -> Weights:
    """One target for each wanted cell of `onto`, in row order: conservative averaging, or a plain selection."""
    heights = _overlaps(_zone_area(onto.lat_edges), _zone_area(grid.lat_edges))
    widths = np.sum([_overlaps(onto.lon_edges + turn, grid.lon_edges) for turn in _TURNS], axis=0)
    to_row, row = np.nonzero(heights)
    to_column, start, stop, width = _runs(widths)
    i, j = np.nonzero(wanted[np.ix_(to_row, to_column)])
    target = (np.cumsum(wanted) - 1).reshape(wanted.shape)[to_row[i], to_column[j]]
    return Weights(row[i], start[j], stop[j], target, heights[to_row, row][i] * width[j], int(wanted.sum()))
