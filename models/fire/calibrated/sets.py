"""Sets of regions that cover the same land, such as states and ecoregions.

Each set is fitted on its own, since they hold the same fires. Their forecasts of the land's total then differ by
chance, so each is moved to the mean of them all: month by month, first the number of fires and then their area.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.ahead import forecast_ahead
from firehorizon.models.fire.calibrated.fit import fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.predictors import PREDICTORS


class Fits:
    """A fit for each set of a record whose sets cover the same land. The regions of a set lie together."""

    def __init__(self, record: xr.Dataset, weather: xr.Dataset, predictors: Collection[str] = PREDICTORS) -> None:
        sets = record["region_set"].values
        self._members = [sets == name for name in dict.fromkeys(sets)]
        self._counted = [~record["is_surroundings"].values[own] for own in self._members]
        self.fits = [fit(record.isel(region=own), weather.isel(region=own), predictors) for own in self._members]

    def given(self, weather: xr.Dataset, months: np.ndarray) -> list[Forecast]:
        """Each set's forecast for those `months` of observed weather."""
        pairs = zip(self.fits, self._members, strict=True)
        return reconciled([Forecast.given(one, weather.isel(region=own), months) for one, own in pairs], self._counted)

    def ahead(self, weather: xr.Dataset, starts: int = 1) -> list[Forecast]:
        """Each set's forecast of the 12 months after each of the last `starts` months of `weather`."""
        pairs = zip(self.fits, self._members, strict=True)
        return reconciled([forecast_ahead(one, weather.isel(region=own), starts) for one, own in pairs], self._counted)


def reconciled(forecasts: Sequence[Forecast], counted: Sequence[np.ndarray]) -> list[Forecast]:
    """Forecasts of the same months and land, made to expect the same totals in their `counted` regions."""
    if len(forecasts) == 1:
        return list(forecasts)

    def to_mean(values: list[np.ndarray]) -> np.ndarray:
        """The logarithm of the mean total over each set's own, as `(set, month)`."""
        totals = np.array([own[regions].sum(0) for own, regions in zip(values, counted, strict=True)])
        return np.log(totals.mean(0) / totals)

    shifts = to_mean([np.exp(forecast.log_mean) for forecast in forecasts])
    moved = [replace(one, response=one.response + shift) for one, shift in zip(forecasts, shifts, strict=True)]
    # Mean size grows about as exp(1.6 η), so two steps leave well under a percent.
    for _ in range(2):
        shifts = to_mean([forecast.expected_area_ha() for forecast in moved]) / 1.6
        moved = [replace(one, scale_shift=one.scale_shift + shift) for one, shift in zip(moved, shifts, strict=True)]
    return moved


def summary(forecasts: Sequence[Forecast], cutoff_ha: np.ndarray) -> xr.Dataset:
    """`Forecast.summary` of each set in turn, along `region`."""
    cutoffs = np.split(cutoff_ha, np.cumsum([len(forecast.fit.regions) for forecast in forecasts])[:-1])
    parts = [forecast.summary(own) for forecast, own in zip(forecasts, cutoffs, strict=True)]
    return xr.concat(parts, "region", join="override")
