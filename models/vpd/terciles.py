"""What is normal: the mean and terciles of a base period."""

from dataclasses import replace

import numpy as np

from firehorizon.models.verification.folds import calendar_index, years_of
from firehorizon.models.vpd.forecast import TINY_HPA, Lognormal
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.outlook.cycle import calendar_means, smooth

TERCILES = ("below", "normal", "above")


def base_period(months: np.ndarray, base_years: tuple[int, int]) -> np.ndarray:
    """Which of these seasons make the normal: those of `base_years`, or the nearest as many years that exist."""
    first, last = base_years
    length = 12 * (last - first + 1)
    before = int((years_of(months) < first).sum())
    start = max(0, min(before, len(months) - length))
    return (np.arange(len(months)) >= start) & (np.arange(len(months)) < start + length)


def climatology(values: np.ndarray, months: np.ndarray) -> Lognormal:
    """The lognormal with each calendar month's mean and variance in `values (time, location)`."""
    calendar = calendar_index(months)
    mean = calendar_means(values, calendar)
    variance = calendar_means(np.square(values - mean[calendar]), calendar)
    return Lognormal.of(np.zeros_like(mean), mean, variance / np.square(mean + TINY_HPA))


def normals(values: np.ndarray, months: np.ndarray, base_years: tuple[int, int]) -> np.ndarray:
    """The mean, lower tercile and upper tercile of `values (time, location)`, as `(3, calendar month, location)`.

    The terciles of 30 values are noisy, and can both lie on one side of the mean. So they are those of a lognormal,
    whose relative spread is smoothed through the year. The cap keeps a constant month constant.
    """
    in_base = base_period(months, base_years)
    usual = climatology(values[in_base], months[in_base])
    usual = replace(usual, sigma=np.minimum(smooth(usual.sigma), 2 * usual.sigma))
    return np.stack([usual.mean, usual.quantile(1 / 3), usual.quantile(2 / 3)])


def latest_normals(observations: Observations, options: LeadOptions) -> np.ndarray:
    """The `normals` of the seasons after the record, as `(3, lead, location)`."""
    valid = observations.valid_months(observations.latest.starts, options.max_lead_months)[0]
    by_month = normals(observations.seasonal_vpd, observations.centres, options.tercile_base_years)
    return by_month[:, calendar_index(valid)]


def tercile_shares(cumulative: np.ndarray) -> np.ndarray:
    """The three probabilities, from those of lying under the lower and the upper tercile, `(2, ...)`."""
    return np.diff(cumulative, axis=0, prepend=0, append=1).clip(0, 1)


def leaning(departure: np.ndarray, below: np.ndarray, normal: np.ndarray, above: np.ndarray) -> np.ndarray:
    """A forecast in words. A side is named only if the odds of the terciles and the departure both point to it."""
    is_drier = (departure > 0) & (above >= np.maximum(0.4, normal)) & (above >= below + 0.1)
    is_moister = (departure < 0) & (below >= np.maximum(0.4, normal)) & (below >= above + 0.1)
    return np.select([is_drier, is_moister], ["drier", "moister"], "no clear lean")
