"""The paper's six forecasts: two LIMs, three dynamical filters of them (Sect. 2.2.3), and persistence."""

from functools import cache, partial

import numpy as np

from firehorizon.models.verification.folds import Fold, calendar_index
from firehorizon.models.vpd.anomalies import at_leads, fit_baseline
from firehorizon.models.vpd.forecast import Model, Normal
from firehorizon.models.vpd.lim.fit import Lim
from firehorizon.models.vpd.lim.operator import Modes
from firehorizon.models.vpd.lim.pair import fit_pair
from firehorizon.models.vpd.lim.spread import Predictor, error_variance
from firehorizon.models.vpd.lim.trend import find_trend, linear_trend
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions

_BLOCK = 100
"""Locations whose errors from every start are held at once."""


def with_trend(observations: Observations, fold: Fold, options: VpdOptions) -> Normal:
    """The LIM of every field, trend included."""
    lim = fit_pair(observations, fold, options).with_trend
    return _forecast(observations, fold, options, lim, lim.predict, modes=True)


def trend_only(observations: Observations, fold: Fold, options: VpdOptions) -> Normal:
    """That LIM, started from its trend mode alone. A record with no such mode extends its straight line."""
    lim = fit_pair(observations, fold, options).with_trend
    if (mode := find_trend(lim, options).mode) is not None:
        modes = np.arange(len(lim.operator.rates)) == mode
        return _forecast(observations, fold, options, lim, partial(lim.predict, modes=modes), modes)
    training = lim.state.baseline.training
    line = linear_trend(training)

    def extend(vpd: np.ndarray, starts: np.ndarray, leads: np.ndarray) -> np.ndarray:
        slope = fit_baseline(observations.centres, training, line.series).coefficients(vpd)[-1]
        return np.multiply.outer(line.carried_forward(starts, leads), slope)

    return _forecast(observations, fold, options, lim, extend, modes=None)


def persistence(observations: Observations, fold: Fold, options: VpdOptions) -> Normal:
    """The starting season's untruncated anomaly, at every lead."""
    lim = fit_pair(observations, fold, options).with_trend

    def persist(vpd: np.ndarray, starts: np.ndarray, leads: np.ndarray) -> np.ndarray:
        return np.repeat(lim.state.baseline.anomalies(vpd)[starts, None], len(leads), axis=1)

    return _forecast(observations, fold, options, lim, persist, modes=None)


def detrended(observations: Observations, fold: Fold, options: VpdOptions, subspace: str = "all") -> Normal:
    """The detrended LIM, started from one subspace of its modes (Eq. 8).

    The baseline holds the trend: as it was observed, or carried forward beyond the record, which adds to the error.
    """
    pair, leads = fit_pair(observations, fold, options), np.arange(1, options.max_lead_months + 1)
    lim, modes = pair.detrended, pair.subspaces[subspace]
    forecast = _forecast(observations, fold, options, lim, partial(lim.predict, modes=modes), modes)
    pattern = lim.state.baseline.coefficients(observations.seasonal_vpd)[-1]
    observed = at_leads(pair.trend.series, fold.starts, len(leads))
    is_future = np.isnan(observed)
    series = np.where(is_future, pair.trend.carried_forward(fold.starts, leads), observed)
    trend = np.multiply.outer(series, pattern)

    def spread(locations: slice) -> np.ndarray:
        trend_error = np.multiply.outer(is_future * pair.trend.forward_error(leads), pattern[locations])
        return np.hypot(forecast.spread(locations), trend_error)

    return Normal(forecast.mean + trend, spread, forecast.baseline + trend)


def _forecast(
    observations: Observations, fold: Fold, options: VpdOptions, lim: Lim, predict: Predictor, modes: Modes | None
) -> Normal:
    """The anomalies that `predict` gives, added to the seasonal means of the LIM's baseline."""
    vpd, leads = observations.seasonal_vpd, np.arange(1, options.max_lead_months + 1)
    calendar = calendar_index(observations.valid_months(fold.starts, len(leads)))
    baseline = lim.state.baseline.coefficients(vpd)[calendar]

    @cache
    def spread(locations: slice) -> np.ndarray:
        blocks = np.array_split(vpd[:, locations], 1 + vpd[:, locations].shape[1] // _BLOCK, axis=1)
        variance = np.dstack([error_variance(lim, predict, modes, b, observations.centres, leads) for b in blocks])
        return np.maximum(np.sqrt(variance[leads - 1, calendar]), 1e-6)

    return Normal(baseline + predict(vpd, fold.starts, leads), spread, baseline)


DETRENDED_MODELS: dict[str, Model] = {
    "lim_detrended": detrended,
    "lim_sst_coupled": partial(detrended, subspace="sst_coupled"),
    "lim_vpd_only": partial(detrended, subspace="vpd_only"),
}
PAPER_MODELS = {"lim": with_trend, "lim_trend_only": trend_only, "persistence": persistence, **DETRENDED_MODELS}
