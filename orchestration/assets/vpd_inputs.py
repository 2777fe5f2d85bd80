"""What the steps of every VPD model read."""

from firehorizon.models.vpd.observations import Observations
from firehorizon.warehouse.adapter import to_cells, to_weights
from firehorizon.warehouse.catalog.staged import SOIL_MOISTURE_GRID, SST_GRID, VPD_GRID, VPD_REGION_CELLS
from firehorizon.warehouse.steps import Run

GRIDS = {"sst": SST_GRID, "soil_moisture": SOIL_MOISTURE_GRID, "vpd": VPD_GRID}
INPUTS = (VPD_GRID, SST_GRID, SOIL_MOISTURE_GRID, VPD_REGION_CELLS)


def read_observations(run: Run) -> Observations:
    """The monthly fields and the regions. Soil moisture is absent if none is given."""
    frames = ((name, table, run.read(table)) for name, table in GRIDS.items())
    fields = {name: to_cells(frame, "month", table.values[0].name) for name, table, frame in frames if len(frame)}
    return Observations(fields, to_weights(run.read(VPD_REGION_CELLS), fields["vpd"]))
