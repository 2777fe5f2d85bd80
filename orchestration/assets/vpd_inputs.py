"""What the steps of every VPD model read."""

import polars as pl
import xarray as xr

from firehorizon.models.vpd.record import common_months
from firehorizon.warehouse.adapter import to_cells, to_frame, to_weights
from firehorizon.warehouse.catalog.staged import SOIL_MOISTURE_GRID, SST_GRID, VPD_GRID, VPD_REGION_CELLS
from firehorizon.warehouse.catalog.vpd import VPD_SFO
from firehorizon.warehouse.steps import Run

GRIDS = {"sst": SST_GRID, "soil_moisture": SOIL_MOISTURE_GRID, "vpd": VPD_GRID}
INPUTS = (*GRIDS.values(), VPD_REGION_CELLS)


def read_fields(run: Run) -> dict[str, xr.DataArray]:
    """The monthly `(month, cell)` fields over their common months. Soil moisture is absent if none is given."""
    frames = ((name, table, run.read(table)) for name, table in GRIDS.items())
    return common_months({name: to_cells(f, "month", table.values[0].name) for name, table, f in frames if len(f)})


def read_weights(run: Run, vpd: xr.DataArray) -> xr.DataArray:
    """The area of each cell in each region, as `(region, cell)`."""
    return to_weights(run.read(VPD_REGION_CELLS), vpd)


def with_sfo(run: Run, forecast: xr.Dataset) -> pl.DataFrame:
    """A regional forecast with `is_sfo`, which belongs to the start and so is the same for every model."""
    key = [column.name for column in VPD_SFO.key]
    rows = to_frame(forecast).cast({"lead_months": pl.Int32})
    return rows.join(run.read(VPD_SFO).select(*key, "is_sfo"), on=key, how="left")
