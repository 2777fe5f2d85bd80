"""Telling land from sea. Masks give 1 to either, or use codes, so their sense is read from the map itself."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids.area_weights import Grid, cell_weights, signed_longitude
from firehorizon.warehouse.sources.grids.recognition import at_surface, first_map
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.quantities import words

# West, south, east and north of places that are nearly all land, and nearly all open sea.
_INLAND = (
    *((-122, 38, -90, 49), (-118, 34.5, -78, 38), (-90, 38, -77, 41), (-112, 32, -82, 34.5), (-108, 26, -99, 32)),
    *((-125, 54, -96, 66), (-158, 62, -125, 68), (-70, -25, -49, -4), (-8, 8, 32, 29), (16, -28, 32, 8)),
    *((5, 47.5, 40, 52), (-7, 38, -1, 42.5), (60, 30, 115, 65), (75, 15, 80, 28), (120, -30, 146, -21)),
)
_OPEN_SEA = (
    *((-180, 5, -125, 48), (-125, 5, -118, 31), (-125, 31, -121.5, 34), (-96, 22.5, -85, 28), (-74, 24, -20, 34)),
    *((-70, 34, -12, 40.5), (-50, 40, -12, 58), (-180, -60, -85, 5), (-30, -60, 5, 0), (55, -55, 95, 3)),
    (145, 5, 180, 40),
)
_HIGH_IS_LAND = r"lsm|land|sftlf|frland|land_?(binary_)?mask|land_?(area_)?frac(tion)?"
_HIGH_IS_SEA = r"sftof|frocean|(sea|ocean|water)_?(binary_)?mask|(sea|ocean)_?(area_)?frac(tion)?"
_MOST_CODES = 12


def grid_of(cells: pl.DataFrame) -> tuple[Grid, np.ndarray, np.ndarray]:
    """A grid that has these cells, with the row and column of each."""
    lat, lon = (np.unique(cells.select(pair).to_numpy()) for pair in (["south", "north"], ["west", "east"]))
    row = lat.searchsorted((cells["south"] + cells["north"]) / 2) - 1
    return Grid.of_edges(lat, lon), row, lon.searchsorted((cells["west"] + cells["east"]) / 2) - 1


def land_share(
    cells: pl.DataFrame,
    variables: Sequence[Variable],
    context: Context,
    or_gaps_in: Sequence[str] = ("soil_moisture", "sst"),
) -> np.ndarray | None:
    """How much of each cell is land: by a land mask, else where soil has data, else where the sea has none."""
    found = at_surface(variables, context)
    grid, row, column = grid_of(cells)
    masks = [("land", mask) for mask in found.get("land", [])]
    for name, variable in masks + [(name, found[name][0]) for name in or_gaps_in if name in found]:
        if variable.grid.spacing > 2.1 * grid.spacing:
            if name == "land":
                context.ignore({f"`{variable.name}`": "its cells are too coarse to show the land"})
            continue
        values = first_map(variable, context)
        is_land = _by_mask(variable, values, context) if name == "land" else np.isnan(values) == (name == "sst")
        if is_land.any() and not is_land.all():
            weights = cell_weights(variable.grid, grid, np.ones(grid.shape, bool))
            so_far = np.pad(np.cumsum(is_land, axis=1), ((0, 0), (1, 0)))
            land = weights.area * (so_far[weights.row, weights.stop] - so_far[weights.row, weights.start])
            whole = weights.area * (weights.stop - weights.start)
            land, whole = (np.bincount(weights.target, km2, weights.targets) for km2 in (land, whole))
            with np.errstate(invalid="ignore"):
                return (land / whole).reshape(grid.shape)[row, column]
        if name == "land":
            context.ignore({f"`{variable.name}`": "it does not tell land from sea"})
    return None


def _commonest(values: np.ndarray, grid: Grid, boxes: Sequence[tuple[float, float, float, float]]) -> float | None:
    lat, lon = grid.lat[:, None], signed_longitude(grid.lon)
    is_inside = np.any([(w <= lon) & (lon <= e) & (s <= lat) & (lat <= n) for w, s, e, n in boxes], axis=0)
    found, counts = np.unique(values[is_inside], return_counts=True)
    return float(found[counts.argmax()]) if len(found) else None


def _by_mask(mask: Variable, values: np.ndarray, context: Context) -> np.ndarray:
    """Whether each cell is land: by CF's flags, else by known land and sea, else by the name, else by either place."""
    values = np.nan_to_num(values, nan=-1 if (values == 0).any() else 0)
    codes = np.unique(values)
    is_coded = len(codes) <= _MOST_CODES and (codes == codes.round()).all() and codes.max() < 100
    flags, meanings = mask.flag_values, mask.attrs.get("flag_meanings", "").lower().split()
    seas = [
        flag for flag, text in zip(flags, meanings, strict=False) if re.fullmatch(r"(open_)?(sea|ocean|water)", text)
    ]
    if seas and len(flags) == len(meanings):
        return ~np.isin(values, seas)
    land, sea = _commonest(values, mask.grid, _INLAND), _commonest(values, mask.grid, _OPEN_SEA)
    is_high = values > (0 if is_coded else codes.max() / 2)
    if land is None or sea is None or land == sea:
        names = [words(mask.name), words(mask.attrs.get("standard_name", ""))]
        if mask.name in context.variable_names or any(re.fullmatch(_HIGH_IS_LAND, name) for name in names):
            return is_high
        if any(re.fullmatch(_HIGH_IS_SEA, name) for name in names):
            return ~is_high
    if len(codes) == 1 or (land is not None and land == sea):
        return np.zeros_like(is_high)
    if sea is not None:
        return values != sea if is_coded else is_high == (sea <= codes.max() / 2)
    if land is not None:
        return values == land if is_coded else is_high == (land > codes.max() / 2)
    raise InputError(
        f"{mask} is a mask, but nothing shows which of its values is land. Give it CF's `flag_values` and "
        '`flag_meanings`, such as `[0, 1]` and "sea land".'
    )
