"""Fire probabilities for months whose weather has not happened yet.

The calibrated model adds a weather response to the log odds. Part of a coming month's response is already fixed by
the weather so far, and is found by continuing that weather with normal months. The rest is regressed on recent
warmth and on the VPD outlook, with one regression for each lead that all regions share. Probabilities are averaged
over that regression's error.
"""

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from firehorizon.models.fire.calibrated.model import Fit
from firehorizon.models.fire.calibrated.weather import MEMORY_MONTHS, NORMAL_YEARS, monthly_means, series_of
from firehorizon.models.fire.months import calendar_of

LEADS = np.arange(1, 13)
_WARMTH_MONTHS = (1, 12, 120)
_RIDGE = 100.0
"""A prior of about 0.1 in log odds for each standard deviation of a regressor, against errors of about 1."""


def probabilities_ahead(fit: Fit, weather: xr.Dataset, dryness: np.ndarray, starts: int) -> np.ndarray:
    """Forecasts from each of the last `starts` months of `weather`, as `(event, region, start, lead)`.

    `dryness` is the VPD outlook's anomaly as `(region, month of weather, lead)`, NaN where there is none.
    The regressions learn only from months up to the first of these starts.
    """
    series, calendar = series_of(weather), calendar_of(weather)
    predictors = fit.normals.predictors(series, calendar)
    first = len(calendar) - starts
    inits = np.arange(max(MEMORY_MONTHS - 1, first - 12 * NORMAL_YEARS), len(calendar))
    fixed = _fixed_response(fit, series, calendar, inits)
    warmth = _trailing_means(predictors[..., fit.normals.names.index("temperature")])
    response = fit.response(predictors)
    baseline = fit.latest_baseline()
    dryness = _standardised(dryness, first)

    forecasts = []
    for lead in LEADS:
        known = inits[inits + lead <= first]
        regressors = np.dstack([warmth, dryness[..., lead - 1]])[:, inits]
        rest = response[..., known + lead] - fixed[..., : len(known), lead - 1]
        expected, error = _regress(rest, regressors, calendar[inits])
        log_odds = baseline[..., (calendar[inits] + lead) % 12] + fixed[..., lead - 1] + expected
        forecasts.append(_mean_probability(log_odds[..., -starts:], error))
    return np.stack(forecasts, axis=-1)


def _fixed_response(fit: Fit, series: dict[str, np.ndarray], calendar: np.ndarray, inits: np.ndarray) -> np.ndarray:
    """The response at each lead if normal weather follows each start, as `(event, region, start, lead)`."""
    months = (calendar[inits, None] + np.arange(1 - MEMORY_MONTHS, len(LEADS) + 1)) % 12
    continued = {}
    for name, normal in fit.normals.weather.items():
        past = sliding_window_view(series[name], MEMORY_MONTHS, axis=-1)[:, inits + 1 - MEMORY_MONTHS]
        continued[name] = np.concatenate([past, normal[:, months[:, MEMORY_MONTHS:]]], axis=-1)
    return fit.response(fit.normals.predictors(continued, months, skip=MEMORY_MONTHS))


def _standardised(dryness: np.ndarray, first: int) -> np.ndarray:
    """In units of each region's outlooks up to the month `first`. Zero, which says nothing, where there are none."""
    past = dryness[:, : first + 1]
    mean_square = np.nansum(past**2, axis=(1, 2)) / np.isfinite(past).sum(axis=(1, 2)).clip(1)
    return np.nan_to_num(dryness) / np.where(mean_square > 0, np.sqrt(mean_square), np.inf)[:, None, None]


def _trailing_means(anomalies: np.ndarray) -> np.ndarray:
    """Means over the last month, year and decade, or as much of them as there is, along a new last axis."""
    totals = np.pad(anomalies.cumsum(-1), [(0, 0), (1, 0)])
    ends = np.arange(1, totals.shape[1])[:, None]
    begins = (ends - _WARMTH_MONTHS).clip(0)
    return (totals[:, ends] - totals[:, begins]) / (ends - begins)


def _regress(target: np.ndarray, regressors: np.ndarray, calendar: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The expected target at every start, and its error by event and region. Only the first starts have a target."""
    known = target.shape[-1]
    usual = monthly_means(target, calendar[:known])[..., calendar]
    anomalies = target - usual[..., :known]
    centred = regressors - regressors[:, :known].mean(1, keepdims=True)
    design = centred[:, :known].reshape(-1, centred.shape[-1])
    gram = design.T @ design + _RIDGE * np.eye(design.shape[1])
    slopes = np.linalg.solve(gram, design.T @ anomalies.reshape(len(target), -1).T)
    explained = np.einsum("rsj,je->ers", centred, slopes)
    return usual + explained, (anomalies - explained[..., :known]).std(-1, keepdims=True)


def _mean_probability(log_odds: np.ndarray, error: np.ndarray) -> np.ndarray:
    """The mean probability when the log odds have a Gaussian error, by Gauss-Hermite quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    return expit(log_odds[..., None] + error[..., None] * nodes) @ (weights / weights.sum())
