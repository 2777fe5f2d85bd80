"""Monthly maps for the VPD model: sea surface temperature, VPD and soil moisture, on grids of a workable size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import shapely

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids import scheduling
from firehorizon.warehouse.sources.grids.area_weights import Grid, cell_weights, signed_longitude
from firehorizon.warehouse.sources.grids.choosing import Layer, choose_soil, choose_sst, choose_vpd, unused
from firehorizon.warehouse.sources.grids.joining import Series, combine, shared_months
from firehorizon.warehouse.sources.grids.land import land_share
from firehorizon.warehouse.sources.grids.monthly_means import USUAL_SHARE
from firehorizon.warehouse.sources.grids.recognition import (
    observed,
    require_unbroken,
)
from firehorizon.warehouse.sources.grids.time_axis import as_dates, month_name
from firehorizon.warehouse.sources.grids.value_checks import require_plausible_vpd
from firehorizon.warehouse.sources.grids.variables import Variable

_COARSE_DEGREES = (0.05, 0.1, 0.125, 0.25, 0.5, 1, 1.25, 2, 2.5, 5, 10, 20, 45)
_LEAST_CELL_SHARE = 0.25
_FREEZING_SEA_C = -2.5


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


def _read(
    layers: Sequence[Layer], variables: Sequence[Variable], area: shapely.Geometry, most_cells: int, context: Context
) -> Maps:
    """The weighted sum of the layers, in the cells that have every month."""
    every = [job for layer, _ in layers for job in layer]
    context.ignore(unused(variables, every, context))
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
    months = shared_months(series, context)
    parts = [s.mean[s.during(months)] * np.float32(weight) for s, (_, weight) in zip(series, layers, strict=True)]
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


def read_sst(variables: Sequence[Variable], soil: Sequence[Variable], most_cells: int, context: Context) -> Maps:
    """Sea surface temperature in °C, or its anomaly. A surface temperature stands in over open water."""
    layers = choose_sst(variables, context)
    maps = _read(layers, variables, shapely.box(-180, -90, 180, 90), most_cells, context)
    first = layers[0].jobs[0].fields[0]
    if first.quantity.name == "sst":
        # Some products fill the land with made-up values, and give a mask to remove them.
        land = land_share(maps.cells, variables, context, or_gaps_in=())
        return maps if land is None else maps.keep(~np.greater(land, 0.5), "they hold land", context)
    land = land_share(maps.cells, [*variables, *soil], context)
    if land is None or np.isnan(land).any():
        raise InputError(
            f"{first} is a temperature of land as well as sea, and nothing tells them apart. "
            f"Add a land mask to `{context.setting}`, or soil moisture of the same extent."
        )
    maps = maps.keep(land < 0.01, "they hold land", context)
    return maps.keep(maps.values.min(axis=0) > _FREEZING_SEA_C, "they hold sea ice in some month", context)


def read_vpd(variables: Sequence[Variable], area: shapely.Geometry, most_cells: int, context: Context) -> Maps:
    """VPD in hPa. Where it is derived, that is done for each cell and step, before any averaging."""
    layers = choose_vpd(variables, context)
    maps = _read(layers, variables, area, most_cells, context)
    require_plausible_vpd(str(layers[0].jobs[0].fields[0]), maps.month, maps.values, maps.cells["lat"].to_numpy())
    return replace(maps, values=maps.values.clip(0, None))


def read_soil(variables: Sequence[Variable], area: shapely.Geometry, most_cells: int, context: Context) -> Maps | None:
    """Soil moisture in the file's own unit, if any has been observed."""
    if not observed(variables, context):
        return None
    maps = _read(choose_soil(variables, context), variables, area, most_cells, context)
    if (land := land_share(maps.cells, variables, context, or_gaps_in=())) is not None:
        maps = maps.keep(land != 0, "they hold no land", context)
    is_sea = (np.abs(maps.values) < 1e-4).all(axis=0)
    return maps.keep(~is_sea, "they are always zero, as over the sea", context)
