"""Fires in months whose weather has not happened yet.

The weather adds a response to the log rate. Part of a coming month's response is fixed by the weather so far, and is
found by continuing that weather with normal months. The rest is regressed on recent warmth, rain and VPD, with one
regression for each lead that all regions share. That regression's errors in past years give the joint spread.
"""

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from firehorizon.models.fire.calibrated.fit import Fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.predictors import (
    MEMORY_MONTHS,
    NORMAL_YEARS,
    Series,
    monthly_means,
    water_balance,
)
from firehorizon.models.fire.months import calendar_of

LEADS = np.arange(1, 13)
# Each regressor is the mean anomaly of a series over so many months up to the start.
_REGRESSORS = (("tas_c", 1), ("tas_c", 12), ("tas_c", 120), ("pr_mm", 3), ("vpd_hpa", 1), ("vpd_hpa", 3))
_RIDGE = 100.0
"""A prior of about 0.1 in log rate for each standard deviation of a regressor, against errors of about 1."""


def forecast_ahead(fit: Fit, weather: xr.Dataset, starts: int = 1) -> Forecast:
    """The 12 months after each of the last `starts` months of `weather`, start by start.

    `weather` may hold `vpd_hpa`, with gaps. The regressions learn only from months up to the first of the starts.
    """
    calendar, regions = calendar_of(weather), len(fit.regions)
    first = len(calendar) - starts
    months = (weather["month"].values.astype("datetime64[M]")[first:, None] + LEADS.astype("timedelta64[M]")).ravel()
    if not fit.normals.names:
        return Forecast(fit, months, np.empty((regions, len(months), 0)), np.zeros((regions, len(months))))

    anomalies = fit.normals.anomalies(weather)
    inits = np.arange(max(0, first - 12 * (NORMAL_YEARS + 1) + 1), len(calendar))
    fixed, predictors = _with_normal_weather(fit, weather, anomalies, inits, starts)

    past = inits[inits + LEADS[-1] <= first]
    happened = fit.response(fit.normals.predictors(anomalies))[:, past[:, None] + LEADS]
    recent = anomalies | {"vpd_hpa": _vpd_anomalies(weather, first)}
    regressors = np.stack([_trailing_mean(recent[name], span)[:, inits] for name, span in _REGRESSORS], axis=-1)
    rest, errors = _regress(happened - fixed[:, : len(past)], regressors, calendar[inits])

    # One factor for each past year: its errors at all leads and in all regions, from a start in the same month.
    years = len(past) // 12
    same_month = [errors[:, calendar[past] == month][:, -years:] for month in calendar[first:]]
    factors = np.concatenate(same_month, axis=2).mT / np.sqrt(years - 1)
    response = (fixed + rest)[:, -starts:].reshape(regions, -1)
    return Forecast(fit, months, predictors.reshape(regions, len(months), -1), response, factors)


def _with_normal_weather(
    fit: Fit, weather: xr.Dataset, anomalies: Series, inits: np.ndarray, starts: int
) -> tuple[np.ndarray, np.ndarray]:
    """If normal weather follows each start: the response as `(region, start, lead)`, and the last starts' predictors.

    Predictors are linear in the anomalies, so a matrix takes the months around a start to those of every lead.
    """
    coming = (calendar_of(weather)[inits, None] + LEADS) % 12
    water_mm = water_balance(weather["tas_c"].values, weather["pr_mm"].values)[1][:, inits]
    usual = fit.normals.weather
    deficit = water_balance(usual["tas_c"][:, coming], usual["pr_mm"][:, coming], water_mm)[0]
    slopes, impulses = fit.rates.best[:, : len(fit.normals.names)], np.eye(MEMORY_MONTHS + len(LEADS))

    response, predictors = np.zeros(deficit.shape), np.zeros((len(slopes), starts, len(LEADS), slopes.shape[1]))
    for source, values in anomalies.items():
        so_far = sliding_window_view(np.pad(values, [(0, 0), (MEMORY_MONTHS - 1, 0)]), MEMORY_MONTHS, axis=-1)
        ahead = fit.normals.standardised(source, deficit, coming) if source == "deficit" else np.zeros_like(deficit)
        around = np.concatenate([so_far[:, inits[0] :], ahead], axis=-1)
        matrix = fit.normals.predictors({name: impulses * (name == source) for name in anomalies}, skip=MEMORY_MONTHS)
        response += around @ np.tensordot(slopes, matrix, (1, 2))
        predictors += np.tensordot(around[:, -starts:], matrix, 1)
    return response.clip(*fit.response_range[..., None]), predictors


def _vpd_anomalies(weather: xr.Dataset, first: int) -> np.ndarray:
    """In standard deviations of each calendar month up to the month `first`. Zero, which says nothing, if unknown."""
    if "vpd_hpa" not in weather:
        return np.zeros(weather["tas_c"].shape)
    calendar, vpd = calendar_of(weather), weather["vpd_hpa"].values
    is_known = np.isfinite(vpd)

    def usual(values: np.ndarray) -> np.ndarray:
        total, known = (monthly_means(x[:, : first + 1], calendar[: first + 1]) for x in (values, is_known))
        return (total / known.clip(1e-9))[:, calendar]

    anomalies = np.where(is_known, vpd - usual(np.nan_to_num(vpd)), 0)
    spread = np.sqrt(usual(anomalies**2))
    return (anomalies / np.where(spread > 0, spread, np.inf)).clip(-4, 4)


def _trailing_mean(values: np.ndarray, span: int) -> np.ndarray:
    """The mean of the last `span` months, or of as many as there are."""
    totals = np.pad(values.cumsum(-1), [(0, 0), (1, 0)])
    ends = np.arange(1, totals.shape[1])
    begins = (ends - span).clip(0)
    return (totals[:, ends] - totals[:, begins]) / (ends - begins)


def _regress(target: np.ndarray, regressors: np.ndarray, calendar: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The expected `(region, start, lead)` target at every start, and its errors at the first ones, which have one."""
    known = target.shape[1]
    usual = monthly_means(target.mT, calendar[:known])[..., calendar].mT
    centred = regressors - monthly_means(regressors[:, :known].mT, calendar[:known])[..., calendar].mT
    design = centred[:, :known].reshape(-1, centred.shape[-1])
    anomalies = (target - usual[:, :known]).reshape(len(design), -1)
    slopes = np.linalg.solve(design.T @ design + _RIDGE * np.eye(design.shape[1]), design.T @ anomalies)
    expected = usual + centred @ slopes
    return expected, target - expected[:, :known]
