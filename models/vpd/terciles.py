"""What is normal: the mean and terciles of a base period."""

import numpy as np

from firehorizon.models.verification.folds import calendar_index, years_of
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import LeadOptions

TERCILES = ("below", "normal", "above")


def base_period(months: np.ndarray, base_years: tuple[int, int]) -> np.ndarray:
    """Which of these seasons make the normal: those of `base_years`, or the nearest as many years that exist."""
    first, last = base_years
    length = 12 * (last - first + 1)
    before = int((years_of(months) < first).sum())
    start = max(0, min(before, len(months) - length))
    return (np.arange(len(months)) >= start) & (np.arange(len(months)) < start + length)


def normals(values: np.ndarray, months: np.ndarray, base_years: tuple[int, int]) -> np.ndarray:
    """The mean, lower tercile and upper tercile of `values (season, ...)`, as `(3, calendar month, ...)`."""
    in_base, calendar = base_period(months, base_years), calendar_index(months)
    samples = [values[in_base & (calendar == index)] for index in range(12)]
    return np.stack([[s.mean(axis=0), *np.quantile(s, [1 / 3, 2 / 3], axis=0)] for s in samples], axis=1)


def latest_normals(observations: Observations, options: LeadOptions) -> np.ndarray:
    """The `normals` of the seasons after the record, as `(3, lead, location)`."""
    valid = observations.valid_months(observations.latest.starts, options.max_lead_months)[0]
    by_month = normals(observations.seasonal_vpd, observations.centres, options.tercile_base_years)
    return by_month[:, calendar_index(valid)]


def tercile_shares(cumulative: np.ndarray) -> np.ndarray:
    """The three probabilities, from those of lying under the lower and the upper tercile, `(2, ...)`."""
    return np.diff(cumulative, axis=0, prepend=0, append=1).clip(0, 1)
