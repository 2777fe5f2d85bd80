"""The two models. Each learns from a fold's training seasons, and forecasts every place from the fold's starts."""

import numpy as np

from models.verification.folds import OVERLAP, Fold
from models.vpd.outlook.distribution import Distribution, calibrate
from models.vpd.outlook.dynamics import forecast_departures
from models.vpd.outlook.record import MonthlyRecord, training_months
from models.vpd.outlook.state import fit_state
from models.vpd.outlook.trend import TINY_HPA, least_squares_trend
from models.vpd.record import with_regions

_LINE_PARAMETERS = 2.0
_DYNAMICS_PARAMETERS = 1.5
"""What the penalised regressions cost on top of a season's mean and slope, judged by their errors on unseen years."""


def outlook(record: MonthlyRecord, fold: Fold, max_lead: int) -> Distribution:
    """`(start, lead, place)`. Single months are forecast, so the months of a season that are observed count exactly."""
    state = fit_state(record, training_months(fold.training))
    cases = _cases(fold)
    last = cases + OVERLAP
    ahead = last[:, None] + np.arange(1, max_lead + 1)
    months = forecast_departures(state, record.area, last[: fold.training.sum()], fold.starts + OVERLAP, max_lead)
    months *= state.scale.astype(np.float32)[state.normal.calendar(ahead)]
    months += state.normal.at(np.arange(ahead.max() + 1)).astype(np.float32)[ahead]
    rest = with_regions(season_parts(np.maximum(months, TINY_HPA, out=months)), record.shares.astype(np.float32))
    observed, known = with_regions(record.vpd.values, record.shares) / 3, np.zeros_like(rest)
    known[:, 0], known[:, 1] = observed[last - 1] + observed[last], observed[last]
    return calibrate(record, fold.training, cases, known, rest, _LINE_PARAMETERS + _DYNAMICS_PARAMETERS)


def season_parts(months: np.ndarray) -> np.ndarray:
    """What the months after a start, `(case, month, ...)`, add to the season at each lead."""
    parts = months.copy()
    parts[:, 1:] += months[:, :-1]
    parts[:, 2:] += months[:, :-2]
    parts /= 3
    return parts


def trend_persistence(record: MonthlyRecord, fold: Fold, max_lead: int) -> Distribution:
    """Each season's least-squares line, plus the start's departure damped by the cell's autocorrelation."""
    values, leads, cases = record.seasons.values, np.arange(1, max_lead + 1), _cases(fold)
    trend = least_squares_trend(values, record.centres, fold.training).at(np.arange(len(values) + max_lead))
    departures = (values - trend[: len(values)]).astype(np.float32)
    learned = departures * fold.training[:, None]
    lagged = np.stack([np.einsum("tc,tc->c", learned[:-lead], learned[lead:]) for lead in leads])
    mean = departures[cases, None] * (lagged / (np.square(learned).sum(axis=0) + TINY_HPA**2))
    mean += trend.astype(np.float32)[cases[:, None] + leads]
    rest = with_regions(np.maximum(mean, TINY_HPA, out=mean), record.shares.astype(np.float32))
    return calibrate(record, fold.training, cases, np.zeros_like(rest), rest, _LINE_PARAMETERS)


def _cases(fold: Fold) -> np.ndarray:
    return np.concatenate([np.flatnonzero(fold.training), fold.starts])


MODELS = {"outlook": outlook, "trend_persistence": trend_persistence}
