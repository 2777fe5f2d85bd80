"""The forecast distribution of a season's VPD, and how its width is found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr, ndtri

from firehorizon.models.verification.folds import Fold, calendar_index
from firehorizon.models.verification.probabilistic import crps_lognormal, lognormal_score
from firehorizon.models.vpd.outlook.cycle import calendar_sums, smooth
from firehorizon.models.vpd.outlook.record import MonthlyRecord
from firehorizon.models.vpd.outlook.trend import TINY_HPA
from firehorizon.models.vpd.record import with_regions


@dataclass(frozen=True)
class Distribution:
    """What is already `known` of a season, plus a lognormal rest: never negative, and skewed as VPD is."""

    known: np.ndarray
    rest: np.ndarray
    """The mean of the rest."""
    sigma: np.ndarray
    """The standard deviation of its logarithm."""

    @classmethod
    def of(cls, known: np.ndarray, rest: np.ndarray, relative_variance: np.ndarray) -> Self:
        """From the variance of the rest over its squared mean."""
        return cls(known, np.maximum(rest, TINY_HPA), np.sqrt(np.log1p(np.clip(relative_variance, 1e-8, 4))))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.known[index], self.rest[index], self.sigma[index])

    @property
    def mean(self) -> np.ndarray:
        return self.known + self.rest

    def quantile(self, level: float | np.ndarray) -> np.ndarray:
        z = np.asarray(ndtri(level), self.sigma.dtype)
        return self.known + self.rest * np.exp(self.sigma * (z - self.sigma / 2))

    def cdf(self, value: np.ndarray) -> np.ndarray:
        return ndtr(lognormal_score(value - self.known, self.rest, self.sigma))

    def crps(self, observed: np.ndarray) -> np.ndarray:
        return np.maximum(crps_lognormal(observed - self.known, self.rest, self.sigma), 0)


@dataclass(frozen=True)
class Parameters:
    """How many parameters a model spends, in effect, on one season of one place."""

    slope: float
    other: float

    def inflation(self, years: float, distance: np.ndarray) -> np.ndarray:
        """New squared errors over those in training, at this many standard deviations from the mean training time.

        Errors in training are too small by what the fit absorbed. New ones are larger by the error of the fit, most
        of all where the trend is carried beyond the training years.
        """
        return (years + self.other + self.slope * distance**2) / max(years - self.other - self.slope, 1)


def calibrate(
    record: MonthlyRecord, fold: Fold, by_lead: Iterable[tuple[np.ndarray, np.ndarray]], spent: Parameters
) -> Distribution:
    """Give a fold's forecasts the relative error that the model made in training, for their place, season and lead.

    `by_lead` gives what is known and the forecast of the rest, as `(case, cell)`, for the starts `cases(fold)`.
    A region's spread comes from the errors of its own mean.
    """
    past, shares = np.flatnonzero(fold.training), record.shares.astype(np.float32)
    calendar, observed, count = calendar_index(record.centres), record.places.astype(np.float32), len(past)
    found = []
    for lead, parts in enumerate(by_lead, 1):
        known, rest = (with_regions(part, shares) for part in parts)
        verified = np.flatnonzero(np.isin(past + lead, past, kind="table"))
        size = rest[verified]
        errors = observed[past[verified] + lead] - known[verified] - size
        error, size = (calendar_sums(np.square(values), calendar[past[verified]]) for values in (errors, size))
        relative = smooth(np.sqrt(error / (size + TINY_HPA**2)))[calendar[fold.starts]]
        inflation = spent.inflation(count / 12, (fold.starts + lead - past.mean()) / past.std())
        found.append(np.stack([known[count:], rest[count:], relative**2 * inflation[:, None]], dtype=np.float32))
    return Distribution.of(*np.stack(found, axis=2))


def cases(fold: Fold) -> np.ndarray:
    """The seasons to forecast from: those of the training, which show the size of errors, and then the starts."""
    return np.concatenate([np.flatnonzero(fold.training), fold.starts])
