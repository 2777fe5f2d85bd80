"""How far a forecast is likely to miss."""

import numpy as np

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.family import Family

_MONTHS_PER_SAMPLE = 3


def error_spread(family: Family, model: str, values: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """The standard deviation of the error, as `(lead, calendar month forecast, place)`.

    Its size is the LIM's error covariance plus the variance that the EOFs leave out. The LIM knows no seasons, so
    the seasonal shape is that of the errors in the training years. Models without a LIM take both from those errors.
    """
    fit, anomalies = family.fit_of(model), family.baseline(model).anomalies(values)
    variance = _training_errors(family, model, values, anomalies, leads)
    kept = None if model == "persistence" else family.modes_of(model)
    if kept is not None:
        patterns = fit.state.patterns("vpd", values)
        unused = fit.lim.propagators(leads) - fit.lim.propagators(leads, kept)
        covariance = fit.lim.error_covariances(leads) + unused @ fit.lim.covariance @ unused.mT
        left_out = np.square(anomalies - fit.state.pcs @ patterns)[fit.training].mean(axis=0)
        size = ((covariance @ patterns) * patterns).sum(axis=1) + left_out
        # Akaike's final prediction error: a fit does worse on new years than on those it learned from.
        samples, terms = fit.training.sum() / _MONTHS_PER_SAMPLE, len(patterns)
        size *= (samples + terms) / max(samples - terms, 1)
        variance *= (size / np.maximum(variance.mean(axis=1), 1e-12))[:, None]
    return np.sqrt(variance)


def _training_errors(
    family: Family, model: str, values: np.ndarray, anomalies: np.ndarray, leads: np.ndarray
) -> np.ndarray:
    """Mean squared errors by calendar month. Neighbouring months lend a little, as each has few years."""
    training, calendar = family.fit_of(model).training, calendar_index(family.months)
    forecast = family.predict(model, values, np.arange(len(training)), leads)
    errors = []
    for index, lead in enumerate(leads):
        member = (calendar[lead:] == np.arange(12)[:, None]) & training[:-lead] & training[lead:]
        member = 2 * member + np.roll(member, 1, axis=0) + np.roll(member, -1, axis=0)
        squared = np.square(forecast[:-lead, index] - anomalies[lead:])
        errors.append(member / member.sum(axis=1, keepdims=True) @ squared)
    return np.array(errors)
