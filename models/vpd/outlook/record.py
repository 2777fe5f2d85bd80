"""What every fit of the outlook shares. None of it is learned, so it is prepared once for all folds."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from firehorizon.models.vpd.eofs import Field
from firehorizon.models.vpd.outlook.places import Neighbourhood, at_nearest
from firehorizon.models.vpd.record import area_shares, region_shares, three_month_means, with_regions


class MonthlyRecord:
    """The observed months, and the seasons that they make: season `i` is months `i` to `i + 2`.

    A `place` is a cell or a region, the cells first.
    """

    def __init__(self, fields: Mapping[str, xr.DataArray], weights: xr.DataArray) -> None:
        self.vpd, self.weights = fields["vpd"], weights
        self.months = self.vpd["month"].values
        self.cells = self.vpd.sizes["cell"]
        self.area, self.shares = area_shares(self.vpd), region_shares(weights)
        self.neighbourhood = Neighbourhood(self.vpd)
        self.drivers = {name: Field(name, field) for name, field in fields.items() if name != "vpd"}
        self.soil = at_nearest(fields["soil_moisture"], self.vpd) if "soil_moisture" in fields else None
        self.seasons = three_month_means(self.vpd)
        self.centres = self.seasons["month"].values
        self.places = with_regions(self.seasons.values, self.shares)


def training_months(training: np.ndarray) -> np.ndarray:
    """Whether each month is part of a training season."""
    return np.convolve(training, np.ones(3)) > 0
