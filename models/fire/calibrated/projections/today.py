"""Today's climate: the weather of the last 30 whole years, at today's level of fire."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.fit import Fit
from firehorizon.models.fire.calibrated.predictors import NORMAL_YEARS
from firehorizon.models.fire.calibrated.projections.expectation import todays_forecast
from firehorizon.models.fire.calibrated.projections.regions import RegionSet
from firehorizon.models.fire.calibrated.sets import reconciled
from firehorizon.models.fire.months import years_of


def recent_response(fit: Fit, weather: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Those years, and what their weather adds to the log rate as `(region, year, calendar month)`."""
    held, months = np.unique(years_of(weather), return_counts=True)
    years = held[months == 12][-NORMAL_YEARS:]
    response = fit.response(fit.predictors(weather))[:, np.isin(years_of(weather), years)]
    return years, response.reshape(len(response), -1, 12)


def at_one_level(sets: Sequence[RegionSet], fits: Sequence[Fit]) -> list[RegionSet]:
    """Sets that cover the same land, each with the shifts that make them expect the same totals of today's climate."""
    if len(sets) == 1:
        return list(sets)
    own = [todays_forecast(fit, recent_response(fit, one.weather)[1]) for one, fit in zip(sets, fits, strict=True)]
    named = [np.arange(len(one.cutoff_ha)) < len(one.names) for one in sets]
    shifted = []
    for one, before, after, regions in zip(sets, own, reconciled(own, named), named, strict=True):
        fires_before, fires_after = (np.exp(forecast.log_mean[regions]).sum() for forecast in (before, after))
        scale_shift = np.average(after.scale_shift, weights=after.expected_area_ha()[regions].sum(axis=0))
        shifted.append(replace(one, rate_shift=np.log(fires_after / fires_before), scale_shift=float(scale_shift)))
    return shifted
