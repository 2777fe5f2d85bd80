"""What the steps of every VPD model read."""

from firehorizon.models.errors import InputError
from firehorizon.models.vpd.observations import Observations
from firehorizon.warehouse.adapter import to_cells, to_weights
from firehorizon.warehouse.catalog.staged import SOIL_MOISTURE_GRID, SST_GRID, VPD_GRID, VPD_REGION_CELLS
from firehorizon.warehouse.steps import Run

GRIDS = {"sst": SST_GRID, "soil_moisture": SOIL_MOISTURE_GRID, "vpd": VPD_GRID}
INPUTS = (VPD_GRID, SST_GRID, SOIL_MOISTURE_GRID, VPD_REGION_CELLS)
MOST_REGIONS = 500
"""Each region has about 180,000 hindcasts for 40 years of record, which are held in memory."""


def read_observations(run: Run) -> Observations:
    """The monthly fields and the regions. Soil moisture is absent if none is given."""
    region_cells = run.read(VPD_REGION_CELLS)
    if (regions := region_cells["region"].n_unique()) > MOST_REGIONS:
        raise InputError(
            f"`vpd.regions` has {regions:,} regions with data, groups included, and the limit is {MOST_REGIONS}. "
            "Give fewer or larger ones. `vpd_forecast_grid` has the forecast in every cell, for any smaller area."
        )
    frames = ((name, table, run.read(table)) for name, table in GRIDS.items())
    fields = {name: to_cells(frame, "month", table.values[0].name) for name, table, frame in frames if len(frame)}
    return Observations(fields, to_weights(region_cells, fields["vpd"]))
