"""The climates that drive a projection: the models' runs, and where they are few, copies that stand for the others."""

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.projections.responses import warmed
from firehorizon.models.fire.months import in_years, years_of
from firehorizon.models.fire.options import WindowOptions

ENOUGH_CLIMATE_MODELS = 5
"""Fewer cannot show how far climate models differ, or that they agree."""

# Standard deviations among 13 CMIP5 models on the US West Coast, from 1956-2005 to 2050-2099.
_WARMING_SD = 0.22
"""Of the logarithm of warming."""
_PRECIPITATION_SD_PER_C = 0.025
"""Of the change in the logarithm of precipitation, for each °C of warming."""
# Five equally likely normal values with unit variance, in two uncorrelated orders.
_WARMING_STEPS = xr.DataArray([-1.463, -0.599, 0, 0.599, 1.463], dims="copy")
_PRECIPITATION_STEPS = _WARMING_STEPS[[3, 0, 2, 4, 1]]


def climates(runs: xr.Dataset, windows: WindowOptions) -> xr.Dataset:
    """Weather as `(region, climate_model, copy, month)`, from runs over `(region, climate_model, month)`.

    M models with the standard deviation s show a variance of s² (M - 1) / M about their mean, while one more model
    would differ from that mean by s² (M + 1) / M. Where M is small, five copies of each run make up the missing
    2 s² / M. They warm more or less and turn wetter or drier, steadily from the end of the historical years.
    """
    models = runs.sizes["climate_model"]
    if models >= ENOUGH_CLIMATE_MODELS:
        return runs.expand_dims("copy").transpose("region", "climate_model", "copy", "month")
    tas_c = runs["tas_c"].transpose("region", "climate_model", "month")
    past, future = (in_years(tas_c, years) for years in (windows.historical_years, windows.future_years))
    change_c = np.mean(np.nanmean(future, axis=-2) - np.nanmean(past, axis=-2), axis=-1)
    start = windows.historical_years[1]
    progress = (years_of(runs) - start).clip(0) / (np.mean(windows.future_years) - start)
    warming_c = tas_c.copy(data=change_c[..., None] * progress)
    missing = np.sqrt(2 / models)
    copies = warmed(runs, warming_c * missing * _WARMING_SD * _WARMING_STEPS)
    copies["pr_mm"] = runs["pr_mm"] * np.exp(warming_c * missing * _PRECIPITATION_SD_PER_C * _PRECIPITATION_STEPS)
    return xr.broadcast(copies)[0].transpose("region", "climate_model", "copy", "month")
