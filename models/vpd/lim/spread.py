"""How far the paper's forecasts are likely to miss. The paper stops at the error covariance of Eq. 10."""

from collections.abc import Callable

import numpy as np

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.lim.fit import Lim
from firehorizon.models.vpd.lim.operator import Modes

_MONTHS_PER_SAMPLE = 3

type Predictor = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From `vpd (season, location)`, starts and leads to forecast anomalies, as `(start, lead, location)`."""


def error_variance(
    lim: Lim, predict: Predictor, modes: Modes | None, vpd: np.ndarray, centres: np.ndarray, leads: np.ndarray
) -> np.ndarray:
    """The variance of the error, as `(lead, calendar month forecast, location)`.

    Its seasonal shape is that of the errors in the training years, as a LIM knows no seasons. Its size is what the
    LIM expects when started from these `modes`. With None, the size too is that of the training errors.
    """
    anomalies = lim.state.baseline.anomalies(vpd)
    forecast = predict(vpd, np.arange(len(vpd)), leads)
    by_month = _training_errors(forecast, anomalies, lim.training, calendar_index(centres))
    if modes is None:
        return by_month
    operator, patterns = lim.operator, lim.state.patterns("vpd", vpd)
    filtered_out = operator.propagators(leads) - operator.propagators(leads, modes)
    covariance = operator.error_covariances(leads) + filtered_out @ operator.covariance @ filtered_out.mT
    within_eofs = ((covariance @ patterns) * patterns).sum(axis=1)
    outside_eofs = np.square(anomalies - lim.state.pcs @ patterns)[lim.training].mean(axis=0)
    # Akaike's final prediction error: a fit does worse on new years than on those it learned from.
    samples, terms = lim.training.sum() / _MONTHS_PER_SAMPLE, len(patterns)
    size = (within_eofs + outside_eofs) * (samples + terms) / max(samples - terms, 1)
    return by_month * (size / np.maximum(by_month.mean(axis=1), 1e-12))[:, None]


def _training_errors(
    forecast: np.ndarray, anomalies: np.ndarray, training: np.ndarray, calendar: np.ndarray
) -> np.ndarray:
    """Mean squared errors by lead and calendar month. Neighbouring months lend a little, as each has few years."""
    is_month = calendar == np.arange(12)[:, None]
    nearness = 2.0 * is_month + np.roll(is_month, 1, axis=0) + np.roll(is_month, -1, axis=0)
    errors = []
    for lead in range(1, forecast.shape[1] + 1):
        weights = nearness[:, lead:] * (training[:-lead] & training[lead:])
        squared = np.square(forecast[:-lead, lead - 1] - anomalies[lead:])
        errors.append(weights @ squared / weights.sum(axis=1, keepdims=True))
    return np.array(errors)
