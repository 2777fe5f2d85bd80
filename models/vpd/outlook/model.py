"""The two models. Each learns from a fold's training seasons, and forecasts every place from the fold's starts."""

import numpy as np
from numpy.typing import ArrayLike

from firehorizon.models.verification.folds import OVERLAP, Fold
from firehorizon.models.vpd.outlook.cycle import calendar_means, calendar_sums, smooth
from firehorizon.models.vpd.outlook.distribution import Distribution, Parameters, calibrate, cases
from firehorizon.models.vpd.outlook.dynamics import forecast_departures
from firehorizon.models.vpd.outlook.record import MonthlyRecord, training_months
from firehorizon.models.vpd.outlook.state import fit_state, standardize
from firehorizon.models.vpd.outlook.trend import TINY_HPA, least_squares_trend

_OUTLOOK_PARAMETERS = Parameters(slope=0.5, other=2.5)
"""The shrunk slope is shared between seasons; the mean costs 1, and the penalised regressions about 1.5."""
_BASELINE_PARAMETERS = Parameters(slope=1, other=1.5)


def outlook(record: MonthlyRecord, fold: Fold, max_lead: int) -> Distribution:
    """`(start, lead, place)`. Single months are forecast, so the months of a season that are observed count exactly."""
    state, last = fit_state(record, training_months(fold.training)), cases(fold) + OVERLAP
    months = forecast_departures(state, record.area, last[: fold.training.sum()], fold.starts + OVERLAP, max_lead)
    times = np.arange(len(record.months) + max_lead)
    normal, scale, observed = _single(state.normal.at(times), state.scale[state.normal.calendar(times)], record.vpd)

    def at_lead(lead: int) -> tuple[np.ndarray, np.ndarray]:
        months[:, lead - 1] = np.maximum(normal[last + lead] + scale[last + lead] * months[:, lead - 1], TINY_HPA)
        known = sum((observed[last - back] / 3 for back in range(3 - lead)), np.zeros_like(months[:, 0]))
        return known, unobserved_part(months, lead)

    return calibrate(record, fold, map(at_lead, range(1, max_lead + 1)), _OUTLOOK_PARAMETERS)


def unobserved_part(months: np.ndarray, lead: int) -> np.ndarray:
    """What the months after a start, `(case, month, ...)`, add to the season at this lead."""
    return months[:, max(lead - 3, 0) : lead].sum(axis=1) / 3


def trend_persistence(record: MonthlyRecord, fold: Fold, max_lead: int) -> Distribution:
    """Each season's least-squares line, plus the start's standardised departure from its own, damped.

    The damping is the cell's autocorrelation at that lead, from starts at about that time of year.
    """
    values, starts, times = record.seasons.values, cases(fold), np.arange(len(record.centres) + max_lead)
    trend = least_squares_trend(values, record.centres, fold.training)
    line, calendar = trend.at(times), trend.calendar(times)
    departures, learned_calendar = values - line[: len(values)], trend.calendar(np.flatnonzero(fold.training))
    deviation = np.sqrt(calendar_means(departures[fold.training] ** 2, learned_calendar))[calendar] + TINY_HPA
    line, deviation, departures = _single(line, deviation, standardize(departures, deviation[: len(values)]))
    learned = departures * fold.training[:, None]
    years = np.bincount(learned_calendar).astype(np.float32)[:, None]

    def at_lead(lead: int) -> tuple[np.ndarray, np.ndarray]:
        damping = smooth(calendar_sums(learned[:-lead] * learned[lead:], calendar[: len(values) - lead]) / years)
        mean = line[starts + lead] + deviation[starts + lead] * damping[calendar[starts]] * departures[starts]
        return np.zeros_like(mean), np.maximum(mean, TINY_HPA)

    return calibrate(record, fold, map(at_lead, range(1, max_lead + 1)), _BASELINE_PARAMETERS)


def _single(*arrays: ArrayLike) -> list[np.ndarray]:
    """In single precision, which halves the work on the many cases."""
    return [np.asarray(array, np.float32) for array in arrays]


MODELS = {"outlook": outlook, "trend_persistence": trend_persistence}
