"""How fire may answer to lasting heat and to its own burning."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.fit import Fit, fit
from firehorizon.models.fire.calibrated.predictors import NORMAL_YEARS, PREDICTORS
from firehorizon.models.vpd.humidity import saturation_vapor_pressure


class HeatResponse(NamedTuple):
    """One reading of what the record's hot months say about a hotter climate."""

    predictors: tuple[str, ...]
    headroom: float
    """The weather's effect on the log rate stops at this multiple of its range in training."""
    has_moving_normal: bool = False
    """Whether heat counts against the 30 years before it, as if vegetation and people adjusted."""


HEAT_RESPONSES = {
    "saturating": HeatResponse(PREDICTORS, headroom=1),
    "rising": HeatResponse(PREDICTORS, headroom=1.5),
    "water_deficit": HeatResponse(tuple(name for name in PREDICTORS if "temperature" not in name), headroom=1.5),
    "moving_normal": HeatResponse(PREDICTORS, headroom=1.5, has_moving_normal=True),
}
CENTRAL = "saturating"
"""The response of the hindcasts and the outlook. It gives the central estimates, and the others widen their range."""
FUEL_FEEDBACKS = {"constant": 0.0, "limited": 2.0}
"""Shares of the burnable land lost for each share of the region that burns: 2 if half of the region can burn."""
RECOVERY_YEARS = 30
_MOST_LAND_OUT = 0.8
"""At most this share is out of fuel today. Land that burns faster than that allows must also recover faster."""


def trailing_mean(values: np.ndarray, length: int) -> np.ndarray:
    """The mean of the last `length` values along the last axis. Until there are so many, that of the first `length`."""
    length = min(length, values.shape[-1])
    totals = np.cumulative_sum(values, axis=-1, dtype=float, include_initial=True)
    means = (totals[..., length:] - totals[..., :-length]) / length
    return np.concatenate([means[..., :1].repeat(length - 1, axis=-1), means], axis=-1)


def warmed(weather: xr.Dataset, warming_c: np.ndarray | xr.DataArray) -> xr.Dataset:
    """The same weather, so much warmer and at the same relative humidity."""
    result = weather.assign(tas_c=weather["tas_c"] + warming_c)
    if "huss_g_per_kg" in weather:
        before, after = (xr.apply_ufunc(saturation_vapor_pressure, data["tas_c"]) for data in (weather, result))
        result["huss_g_per_kg"] = weather["huss_g_per_kg"] * after / before
    return result


def _against_moving_normal(weather: xr.Dataset, normal_c: np.ndarray) -> xr.Dataset:
    """`(region, month)` weather whose mean temperature of the last 30 years is always each region's `normal_c`."""
    return warmed(weather, normal_c[:, None] - trailing_mean(weather["tas_c"].values, 12 * NORMAL_YEARS))


@dataclass(frozen=True)
class FittedResponse:
    """The calibrated model, fitted with one response to heat."""

    heat: HeatResponse
    fit: Fit
    normal_c: np.ndarray
    """Each region's mean temperature in the last 30 years of training."""

    def predictors(self, weather: xr.Dataset, regions: np.ndarray) -> np.ndarray:
        """`(series, month, predictor)`. Row `i` of the weather is from the fit's region `regions[i]`."""
        if self.heat.has_moving_normal:
            weather = _against_moving_normal(weather, self.normal_c[regions])
        normals = self.fit.normals
        mean, spread = ({name: v[regions] for name, v in part.items()} for part in (normals.mean, normals.spread))
        normals = replace(normals, mean=mean, spread=spread)
        return normals.predictors(normals.anomalies(weather))

    def guarded(self, response: np.ndarray, regions: np.ndarray) -> np.ndarray:
        """A `(region, ...)` response, held within the headroom."""
        low, high = self.heat.headroom * self.fit.response_range[:, regions].reshape(2, -1, *[1] * (response.ndim - 1))
        return response.clip(low.astype(response.dtype), high.astype(response.dtype))


def fit_responses(record: xr.Dataset, weather: xr.Dataset) -> dict[str, FittedResponse]:
    """Each of `HEAT_RESPONSES`, fitted to the whole of `record`. Later weather is not looked at."""
    weather = weather.sel(month=slice(None, record["month"].values[-1])).transpose("region", "month")
    normal_c = weather["tas_c"].values[:, -12 * NORMAL_YEARS :].mean(axis=1)

    @cache
    def fitted(predictors: tuple[str, ...], has_moving_normal: bool) -> Fit:
        return fit(record, _against_moving_normal(weather, normal_c) if has_moving_normal else weather, predictors)

    return {
        name: FittedResponse(heat, fitted(heat.predictors, heat.has_moving_normal), normal_c)
        for name, heat in HEAT_RESPONSES.items()
    }


def log_fuel_left(burned_share: np.ndarray, today: int, feedback: float) -> np.ndarray:
    """The logarithm of each year's fuel over today's, from the share that would burn on constant fuel.

    Land that burns is out for τ years. If a share f would burn each year on today's fuel, against f0 today, then the
    fuel that is left settles at 1 / (1 + g τ (f - f0)) of today's, where g is `feedback`. Both f and f0 are means of
    the last τ years. Years lie along the last axis, and none up to the position `today` is changed.
    """
    recent = trailing_mean(burned_share, RECOVERY_YEARS)
    excess = (recent - recent[..., [today]]).clip(0) * (np.arange(recent.shape[-1]) > today)
    loss = np.minimum(feedback * RECOVERY_YEARS, _MOST_LAND_OUT / recent[..., [today]])
    return -np.log1p(loss * excess)
