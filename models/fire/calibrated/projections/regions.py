"""One set of regions, with what its projections learn from."""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.fit import Fit
from firehorizon.models.fire.calibrated.sizes import SIZE_PRIORS

ALL_REGIONS = "All regions"
QUANTITIES = {"very_large_fire_months": "p_very_large_fire", "fires": "fires_expected", "area_ha": "area_expected_ha"}
"""What is projected, and its name in `Forecast.summary`."""


@dataclass(frozen=True)
class RegionSet:
    """`record`, `weather` and `cutoff_ha` hold the regions `names`, then any that only help the fit."""

    name: str
    names: list[str]
    has_total: bool
    record: xr.Dataset
    weather: xr.Dataset
    runs: dict[str, xr.Dataset]
    """Each scenario's bias-corrected weather by `(region, climate_model, month)`, in the regions that it covers."""
    cutoff_ha: np.ndarray
    rate_shift: float = 0
    scale_shift: float = 0
    """What brings today's log rate, and the sizes' scale, into line with other sets that cover the same land."""

    def shifted(self, fit: Fit) -> Fit:
        """`fit` with both shifts added."""
        scales = fit.scales.best.copy()
        scales[:, list(SIZE_PRIORS).index("level")] += self.scale_shift
        return replace(fit, offset=fit.offset + self.rate_shift, scales=replace(fit.scales, best=scales))

    def labelled(self, values: np.ndarray, *dims: str) -> xr.DataArray:
        """`(quantity, region, *dims)` in the named regions, and their sum as one more region if the set has a total."""
        values, names = values[:, : len(self.names)], self.names
        if self.has_total:
            values, names = np.concatenate([values, values.sum(axis=1, keepdims=True)], axis=1), [*names, ALL_REGIONS]
        return xr.DataArray(values, {"quantity": list(QUANTITIES), "region": names}, ("quantity", "region", *dims))
