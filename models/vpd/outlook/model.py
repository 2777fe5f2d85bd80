"""The outlook, and the simple forecast that it has to beat."""

import numpy as np
from numpy.typing import ArrayLike

from firehorizon.models.verification.folds import OVERLAP, Fold
from firehorizon.models.vpd.forecast import TINY_HPA, Lognormal, once_per_fold
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.cycle import calendar_means, calendar_sums, smooth
from firehorizon.models.vpd.outlook.dynamics import forecast_departures
from firehorizon.models.vpd.outlook.predictors import fit_predictors, standardize
from firehorizon.models.vpd.outlook.spread import Parameters, calibrate, cases
from firehorizon.models.vpd.outlook.trend import least_squares_trend

_OUTLOOK_PARAMETERS = Parameters(slope=0.5, other=2.5)
"""The shrunk slope is shared between seasons; the mean costs 1, and the penalised regressions about 1.5."""
_BASELINE_PARAMETERS = Parameters(slope=1, other=1.5)


@once_per_fold
def outlook(observations: Observations, fold: Fold, options: VpdOptions) -> Lognormal:
    """The forecast to act on. It forecasts single months, so the observed months of a season count exactly."""
    max_lead, last = options.max_lead_months, cases(fold) + OVERLAP
    training_months = np.convolve(fold.training, np.ones(3)) > 0
    state = fit_predictors(observations, training_months)
    past, origins = np.split(last, [fold.training.sum()])
    months = forecast_departures(state, observations.area_shares, past, origins, max_lead)
    times = np.arange(len(observations.months) + max_lead)
    normal, scale = _single(state.normal.at(times), state.scale[state.normal.calendar(times)])
    observed = observations.vpd.values.astype(np.float32)

    def at_lead(lead: int) -> tuple[np.ndarray, np.ndarray]:
        months[:, lead - 1] = np.maximum(normal[last + lead] + scale[last + lead] * months[:, lead - 1], TINY_HPA)
        known = sum((observed[last - back] / 3 for back in range(3 - lead)), np.zeros_like(months[:, 0]))
        return known, unobserved_part(months, lead)

    return calibrate(observations, fold, map(at_lead, range(1, max_lead + 1)), _OUTLOOK_PARAMETERS)


def unobserved_part(months: np.ndarray, lead: int) -> np.ndarray:
    """What the months after a start, `(case, month, ...)`, add to the season at this lead."""
    return months[:, max(lead - 3, 0) : lead].sum(axis=1) / 3


@once_per_fold
def trend_persistence(observations: Observations, fold: Fold, options: VpdOptions) -> Lognormal:
    """Each season's least-squares line, plus the start's standardised departure from its own, damped.

    The damping is the cell's autocorrelation at that lead, from starts at about that time of year.
    """
    values, starts, max_lead = observations.seasonal["vpd"].values, cases(fold), options.max_lead_months
    times = np.arange(len(values) + max_lead)
    trend = least_squares_trend(values, observations.centres, fold.training)
    line, calendar = trend.at(times), trend.calendar(times)
    departures, past_calendar = values - line[: len(values)], trend.calendar(np.flatnonzero(fold.training))
    deviation = np.sqrt(calendar_means(departures[fold.training] ** 2, past_calendar))[calendar] + TINY_HPA
    line, deviation, departures = _single(line, deviation, standardize(departures, deviation[: len(values)]))
    past = departures * fold.training[:, None]
    years = np.bincount(past_calendar).astype(np.float32)[:, None]

    def at_lead(lead: int) -> tuple[np.ndarray, np.ndarray]:
        damping = smooth(calendar_sums(past[:-lead] * past[lead:], calendar[: len(values) - lead]) / years)
        mean = line[starts + lead] + deviation[starts + lead] * damping[calendar[starts]] * departures[starts]
        return np.zeros_like(mean), np.maximum(mean, TINY_HPA)

    return calibrate(observations, fold, map(at_lead, range(1, max_lead + 1)), _BASELINE_PARAMETERS)


def _single(*arrays: ArrayLike) -> list[np.ndarray]:
    """In single precision, which halves the work on the many cases."""
    return [np.asarray(array, np.float32) for array in arrays]
