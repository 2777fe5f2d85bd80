"""The simple forecasts that the outlook has to beat."""

from functools import partial

import numpy as np

from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.forecast import TINY_HPA, Lognormal, once_per_fold
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.calibration import TREND_PARAMETERS, Parameters, relative_variance
from firehorizon.models.vpd.outlook.cycle import calendar_means, calendar_sums, smooth
from firehorizon.models.vpd.outlook.predictors import standardize
from firehorizon.models.vpd.outlook.trend import known_at, own_lines, pooled_lines

_PERSISTENCE_PARAMETERS = Parameters(slope=1, other=1.5)


@once_per_fold
def pooled_trend(observations: Observations, fold: Fold, options: VpdOptions) -> Lognormal:
    """The best forecast that needs no knowledge of the year: the pooled trend of each cell's and region's seasons."""
    return carry_trend(observations.seasonal_vpd, observations.centres, fold, options.max_lead_months)


def carry_trend(values: np.ndarray, months: np.ndarray, fold: Fold, max_lead: int) -> Lognormal:
    """The pooled trend of `values (time, location)`, refitted at every start, as `(start, lead, location)`."""
    fit, past = partial(pooled_lines, values, months), np.flatnonzero(fold.training)
    known, valid = known_at(fold.training, fold.starts), fold.starts[:, None] + np.arange(1, max_lead + 1)
    mean = fit(known).at(valid).astype(np.float32)

    trained = fit(fold.training[None])
    fitted = trained.at(past[None])[0]
    variance = relative_variance(fitted, values[past] - fitted, trained.calendar(past)).astype(np.float32)
    inflation = TREND_PARAMETERS.inflation(known, valid).astype(np.float32)
    return Lognormal.of(np.zeros_like(mean), mean, variance[trained.calendar(valid)] * inflation[..., None])


@once_per_fold
def trend_persistence(observations: Observations, fold: Fold, options: VpdOptions) -> Lognormal:
    """Each season's least-squares line, plus the start's standardised departure from its own, damped.

    The damping is the cell's autocorrelation at that lead, from starts at about that time of year.
    """
    observed, past = observations.seasonal_vpd.astype(np.float32), np.flatnonzero(fold.training)
    values, leads = observed[:, observations.cells], np.arange(1, options.max_lead_months + 1)
    times = np.arange(len(values) + leads[-1])
    lines = own_lines(observations.seasonal_vpd[:, observations.cells], observations.centres, fold.training[None])
    line, calendar = lines.at(times[None])[0].astype(np.float32), lines.calendar(times)
    departures = values - line[: len(values)]
    deviation = np.sqrt(calendar_means(departures[past] ** 2, calendar[past])).astype(np.float32)[calendar] + TINY_HPA
    departures = standardize(departures, deviation[: len(values)])
    years = np.bincount(calendar[past]).astype(np.float32)[:, None]

    def at_lead(lead: int) -> tuple[np.ndarray, np.ndarray]:
        pairs = past[np.isin(past + lead, past, kind="table")]
        damping = smooth(calendar_sums(departures[pairs] * departures[pairs + lead], calendar[pairs]) / years)

        def forecast(starts: np.ndarray) -> np.ndarray:
            persisted = deviation[starts + lead] * damping[calendar[starts]] * departures[starts]
            return observations.with_regions(np.maximum(line[starts + lead] + persisted, TINY_HPA))

        fitted = forecast(pairs)
        variance = relative_variance(fitted, observed[pairs + lead] - fitted, calendar[pairs])
        return forecast(fold.starts), variance[calendar[fold.starts]]

    mean, variance = np.stack([at_lead(lead) for lead in leads.tolist()], axis=2)
    inflation = _PERSISTENCE_PARAMETERS.inflation(fold.training[None], fold.starts[:, None] + leads)
    return Lognormal.of(np.zeros_like(mean), mean, variance * inflation[..., None].astype(np.float32))
