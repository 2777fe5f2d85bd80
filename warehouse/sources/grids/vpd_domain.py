"""Where the VPD model lives, and which of its cells lie in which region."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely

from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids.land import grid_of, land_share
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.grids.vpd_maps import Maps
from firehorizon.warehouse.sources.options import CONTIGUOUS_US, Box
from firehorizon.warehouse.sources.regions.polygons import Region, coverage_pct


def model_area(domain: Box | None, regions: Sequence[Region]) -> shapely.Geometry:
    """The domain if one is set. Else the regions, with the paper's domain if any of them is in it."""
    if domain:
        return shapely.box(*domain)
    box, shapes = shapely.box(*CONTIGUOUS_US), [region.shape for region in regions if not region.is_group]
    outside = [shape for shape in shapes if not box.contains(shape)]
    return shapely.union_all([box, *outside] if shapely.intersects(box, shapes).any() else outside)


def around(area: shapely.Geometry, cells: pl.DataFrame) -> shapely.Geometry:
    """The part of the area within the cells' extent."""
    box = shapely.box(*cells.select(pl.min("west"), pl.min("south"), pl.max("east"), pl.max("north")).row(0))
    parts = shapely.get_parts(shapely.intersection(area, box))
    return shapely.multipolygons(parts[shapely.area(parts) > 0])


def region_cells(cells: pl.DataFrame, regions: Sequence[Region]) -> pl.DataFrame:
    """The area of each cell inside each region, and `data_km2`, as much of that as can have data."""
    grid, row, column = grid_of(cells)
    found = [
        cells.with_columns(
            region=pl.lit(region.name),
            region_set=pl.lit(region.region_set),
            area_km2=grid.covered(region.shape)[row, column],
        ).filter(pl.col("area_km2") > 0)
        for region in regions
    ]
    return pl.concat(found).with_columns(data_km2=pl.min_horizontal("data_km2", "area_km2"))


def covered_km2(cells_of_regions: pl.DataFrame) -> dict[str, float]:
    return dict(cells_of_regions.group_by("region").agg(pl.sum("data_km2")).rows())


def on_land(maps: Maps, cells_of_regions: pl.DataFrame, variables: Sequence[Variable], context: Context) -> Maps:
    """Drop cells that are known to be mostly sea, but none in a region. A grid with its own mask is left alone."""
    land = None if maps.is_masked else land_share(maps.cells, variables, context)
    if land is None:
        return maps
    centre = pl.struct("lat", "lon")
    is_in_region = maps.cells.select(centre.is_in(cells_of_regions.select(centre).to_series().implode())).to_series()
    return maps.keep(~np.less(land, 0.5) | is_in_region.to_numpy(), "they are mostly sea, and in no region", context)


def well_covered(cells_of_regions: pl.DataFrame, regions: Sequence[Region], least_pct: float) -> pl.DataFrame:
    covered = covered_km2(cells_of_regions)
    names = [region.name for region in regions if coverage_pct(region, covered.get(region.name, 0)) >= least_pct]
    return cells_of_regions.filter(pl.col("region").is_in(names))
