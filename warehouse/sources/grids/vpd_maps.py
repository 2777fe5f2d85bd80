"""Monthly maps for the VPD model: sea surface temperature, VPD and soil moisture, on grids of a workable size."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import shapely

from firehorizon.models.errors import InputError
from firehorizon.models.vpd import humidity
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids import scheduling
from firehorizon.warehouse.sources.grids.area_weights import Grid, cell_weights, signed_longitude
from firehorizon.warehouse.sources.grids.joining import Series, combine, shared_months
from firehorizon.warehouse.sources.grids.monthly_means import USUAL_SHARE, Job
from firehorizon.warehouse.sources.grids.recognition import (
    as_fields,
    at_surface,
    first_map,
    missing,
    quantity_of,
    require_unbroken,
)
from firehorizon.warehouse.sources.grids.time_axis import as_dates, month_name
from firehorizon.warehouse.sources.grids.variables import Variable

_COARSE_DEGREES = (0.05, 0.1, 0.125, 0.25, 0.5, 1, 1.25, 2, 2.5, 5, 10, 20, 45)
_LEAST_CELL_SHARE = 0.25
_FREEZING_SEA_C = -2.5
_LARGEST_ANOMALY = 15
_ANOMALY = re.compile(r"anom|ssta", re.I)
_VPD_RECIPES: tuple[tuple[tuple[str, ...], Callable[..., np.ndarray] | None], ...] = (
    (("vpd",), None),
    (("tas", "hurs"), humidity.vpd_from_relative_humidity),
    (("tas", "dew_point"), humidity.vpd_from_dew_point),
    (("tas", "huss", "ps"), humidity.vpd_from_specific_humidity),
)
_ERA5_LAYERS_CM = {"1": 7.0, "2": 21.0, "3": 72.0, "4": 189.0}


@dataclass(frozen=True)
class Maps:
    """`values` is `(month, cell)`, with no gaps. `cells` has each cell's centre, edges and `data_km2`."""

    month: np.ndarray
    values: np.ndarray
    cells: pl.DataFrame
    is_masked: bool
    """Whether the file itself left cells out, such as the sea."""

    def keep(self, is_kept: np.ndarray, reason: str, context: Context) -> Maps:
        context.leave_out(int((~is_kept).sum()), "cells", reason)
        if not is_kept.any():
            raise InputError(f"{context.setting}: no cell is left, as {reason}. Check the files.")
        return (
            self if is_kept.all() else replace(self, values=self.values[:, is_kept], cells=self.cells.filter(is_kept))
        )

    def rows(self, column: str) -> pl.DataFrame:
        """In order of month, latitude and longitude."""
        months, cells = self.values.shape
        return pl.DataFrame(
            {
                "month": pl.Series(as_dates(self.month)).gather(np.repeat(np.arange(months, dtype=np.uint32), cells)),
                "lat": np.tile(self.cells["lat"].to_numpy(), months),
                "lon": np.tile(self.cells["lon"].to_numpy(), months),
                column: self.values.ravel(),
            }
        )


def _layout(grid: Grid, area: shapely.Geometry, most_cells: int) -> tuple[Grid, np.ndarray]:
    """The grid itself, or else the finest of round degrees with few enough cells; and which cells are in the area."""
    wanted = grid.covered(area) > 0
    degrees_squared = wanted.sum() * grid.spacing**2
    if wanted.sum() <= most_cells:
        return grid, wanted
    size = next(s for s in _COARSE_DEGREES if degrees_squared / s**2 <= most_cells or s == _COARSE_DEGREES[-1])
    lat, lon = (np.arange(e.min() // size, -(-e.max() // size) + 1) * size for e in (grid.lat_edges, grid.lon_edges))
    coarse = Grid.of_edges(np.unique(lat.clip(-90, 90)), lon[: round(360 / size) + 1])
    return coarse, coarse.covered(area) > 0


def _cells(grid: Grid, wanted: np.ndarray) -> pl.DataFrame:
    row, column = np.nonzero(wanted)
    lon = signed_longitude(grid.lon[column])
    south, north = np.sort([grid.lat_edges[row], grid.lat_edges[row + 1]], axis=0)
    west, east = np.sort([grid.lon_edges[column], grid.lon_edges[column + 1]], axis=0)
    turn = np.round((lon - grid.lon[column]) / 360) * 360
    columns = {
        "lat": grid.lat[row],
        "lon": lon,
        "south": south,
        "north": north,
        "west": west + turn,
        "east": east + turn,
    }
    return pl.DataFrame({name: values.round(4) + 0.0 for name, values in columns.items()})


def _read(layers: Sequence[tuple[list[Job], float]], area: shapely.Geometry, most_cells: int, context: Context) -> Maps:
    """The weighted mean of the layers, in the cells that have every month."""
    every = [job for layer, _ in layers for job in layer]
    first = every[0].fields[0]
    onto, wanted = _layout(first.variable.grid, area, most_cells)
    if onto is not first.variable.grid:
        require_unbroken(first.variable)
    if not wanted.any():
        raise InputError(f"{first} has no cell in the domain or the regions. Check its extent, and `domain`.")
    for field in (job.fields[0] for job in every):
        if abs(field.variable.grid.spacing / first.variable.grid.spacing - 1) > 0.01:
            raise InputError(f"{first} and {field} are on different grids. Use one product for the whole record.")
    results = scheduling.run(every, lambda grid: cell_weights(grid, onto, wanted), context)
    series = [combine(layer, results, context) for layer, _ in layers]
    months, total = shared_months(series, context), sum(weight for _, weight in layers)
    parts = [
        s.mean[s.during(months)] * np.float32(weight / total) for s, (_, weight) in zip(series, layers, strict=True)
    ]
    data_km2 = np.min([s.area for s in series], axis=0)
    cells = _cells(onto, wanted).with_columns(data_km2=data_km2.round(3)).with_row_index().sort("lat", "lon")
    order = cells["index"].to_numpy()
    has_data = (data_km2 >= _LEAST_CELL_SHARE * onto.cell_areas[wanted])[order]
    if not has_data.any():
        raise InputError(f"{first} has next to no data in the domain or the regions. Check its extent, and `domain`.")
    context.leave_out(int((~has_data).sum()), "cells", "they have no data")
    values = sum(parts[1:], parts[0]).take(order[has_data], axis=1)
    maps = Maps(months, values, cells.drop("index").filter(has_data), not has_data.all())
    return _without_gaps(maps, series[0], context)


def _without_gaps(maps: Maps, series: Series, context: Context) -> Maps:
    """Scattered gaps cost their cells. A last month with many more is unfinished; half a map is a gap in time."""
    is_gap = np.isnan(maps.values)
    gaps, cells = is_gap.sum(axis=1), is_gap.shape[1]
    if len(gaps) > 1 and gaps[-1] > gaps[:-1].max() + (1 - USUAL_SHARE) * cells:
        context.leave_out_month(maps.month[-1])
        return _without_gaps(replace(maps, month=maps.month[:-1], values=maps.values[:-1]), series, context)
    if gaps.max() > cells / 2:
        month = month_name(maps.month[gaps.argmax()])
        raise InputError(f"{series.source} has a gap in time: most cells are missing in {month}. Add the missing data.")
    is_whole = ~is_gap.any(axis=0)
    if not is_whole.all():
        context.say(f"{context.setting}: {(~is_whole).sum():,} of {len(is_whole):,} cells lack some month; left out.")
    return maps.keep(is_whole, "they lack some month", context)


def land_share(cells: pl.DataFrame, variables: Sequence[Variable], context: Context) -> np.ndarray | None:
    """How much of each cell is land: by a land mask, else where soil has data, else where the sea has none."""
    found = at_surface(variables, context)
    grid, row, column = grid_of(cells)
    for name in ("land", "soil_moisture", "sst"):
        if name not in found or found[name][0].grid.spacing > 2.1 * grid.spacing:
            continue
        variable = found[name][0]
        values = first_map(variable, context)
        is_land = values > np.nanmax(values) / 2 if name == "land" else np.isnan(values) == (name == "sst")
        if is_land.any() and not is_land.all():
            weights = cell_weights(variable.grid, grid, np.ones(grid.shape, bool))
            so_far = np.pad(np.cumsum(is_land, axis=1), ((0, 0), (1, 0)))
            land = weights.area * (so_far[weights.row, weights.stop] - so_far[weights.row, weights.start])
            whole = weights.area * (weights.stop - weights.start)
            land, whole = (np.bincount(weights.target, km2, weights.targets) for km2 in (land, whole))
            with np.errstate(invalid="ignore"):
                return (land / whole).reshape(grid.shape)[row, column]
    return None


def grid_of(cells: pl.DataFrame) -> tuple[Grid, np.ndarray, np.ndarray]:
    """A grid that has these cells, with the row and column of each."""
    lat, lon = (np.unique(cells.select(pair).to_numpy()) for pair in (["south", "north"], ["west", "east"]))
    row = lat.searchsorted((cells["south"] + cells["north"]) / 2) - 1
    return Grid.of_edges(lat, lon), row, lon.searchsorted((cells["west"] + cells["east"]) / 2) - 1


def read_sst(variables: Sequence[Variable], soil: Sequence[Variable], most_cells: int, context: Context) -> Maps:
    """Sea surface temperature in °C, or its anomaly. A surface temperature stands in over open water."""
    found, globe = at_surface(variables, context), shapely.box(-180, -90, 180, 90)
    name = "sst" if "sst" in found else "skin"
    if name not in found:
        raise missing("sea surface temperature (`sst`)", variables, context)
    fields = as_fields([v for v in found[name] if not _ANOMALY.search(v.name)] or found[name], name)
    if 0 < np.nanmax(np.abs(first_map(fields[0].variable, context)), initial=0) < _LARGEST_ANOMALY:
        # An anomaly is a difference, so kelvins are degrees Celsius as they are.
        fields = [replace(f, offset=0.0) for f in fields]
    maps = _read([(scheduling.plan([fields]), 1)], globe, most_cells, context)
    if name == "sst":
        return maps
    land = land_share(maps.cells, [*variables, *soil], context)
    if land is None or np.isnan(land).any():
        raise InputError(
            f"{fields[0]} is a temperature of land as well as sea, and nothing tells them apart. "
            f"Add a land mask to `{context.setting}`, or soil moisture of the same extent."
        )
    maps = maps.keep(land < 0.01, "they hold land", context)
    return maps.keep(maps.values.min(axis=0) > _FREEZING_SEA_C, "they hold sea ice in some month", context)


def read_vpd(variables: Sequence[Variable], area: shapely.Geometry, most_cells: int, context: Context) -> Maps:
    """VPD in hPa. Where it is derived, that is done for each cell and step, before any averaging."""
    found = at_surface(variables, context)
    for names, formula in _VPD_RECIPES:
        if all(name in found for name in names):
            planned = scheduling.plan([as_fields(found[name], name) for name in names], formula)
            maps = _read([(planned, 1)], area, most_cells, context)
            return replace(maps, values=maps.values.clip(0, None))
    if "tas" not in found:
        raise missing("vapor pressure deficit (`vpd`) or air temperature (`tas`)", variables, context)
    if "huss" in found:
        raise missing("surface pressure (`ps`), which specific humidity needs,", variables, context)
    raise missing("relative humidity (`hurs`), dew point or specific humidity", variables, context)


def read_soil(variables: Sequence[Variable], area: shapely.Geometry, most_cells: int, context: Context) -> Maps:
    """Soil moisture in the file's own unit: the mean of its layers, by thickness where that is known."""
    found = at_surface(variables, context).get("soil_moisture", [])
    if not found and len({v.name for v in variables}) == 1 and not quantity_of(variables[0], context):
        found = list(variables)  # a drought index, under any name
    if not found:
        raise missing("soil moisture (`soil_moisture`)", variables, context)
    if other := next((v for v in found if v.attrs.get("units") != found[0].attrs.get("units")), None):
        raise InputError(f"{found[0]} and {other} have different units. Use one product for the whole record.")
    layers = defaultdict(list)
    for variable in found:
        layers[_layer(variable)].append(variable)
    is_known = all(thickness for _, thickness in layers)
    planned = [
        (scheduling.plan([as_fields(layer, "soil_moisture")]), thickness if is_known else 1)
        for (_, thickness), layer in sorted(layers.items(), key=lambda item: item[0])
    ]
    maps = _read(planned, area, most_cells, context)
    is_sea = (np.abs(maps.values) < 1e-4).all(axis=0)
    return maps.keep(~is_sea, "they are always zero, as over the sea", context)


def _layer(variable: Variable) -> tuple[str, float]:
    """A label for the variable's soil layer, and its thickness in centimetres (0 if unknown)."""
    if era5 := re.search(r"swvl?_?([1-4])$", variable.name, re.I):
        return era5[1], _ERA5_LAYERS_CM[era5[1]]
    labels = " ".join(value for dim, value in variable.labels.items() if dim != "expver")
    text = " ".join([labels, variable.attrs.get("level_desc", ""), variable.file_name])
    if depths := re.search(r"([\d.]*\d)-([\d.]+) ?cm", text):
        return depths[0].replace(" ", ""), float(depths[2]) - float(depths[1])
    return labels, 0
