"""The forecast distribution of a season's VPD, and how its width is found."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr, ndtri

from models.verification.folds import calendar_index
from models.verification.probabilistic import crps_lognormal, lognormal_score
from models.vpd.anomalies import at_leads
from models.vpd.outlook.cycle import calendar_sums, smooth
from models.vpd.outlook.record import MonthlyRecord
from models.vpd.outlook.trend import TINY_HPA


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
        return crps_lognormal(observed - self.known, self.rest, self.sigma)


def calibrate(
    record: MonthlyRecord, training: np.ndarray, cases: np.ndarray, known: np.ndarray, rest: np.ndarray, fitted: float
) -> Distribution:
    """Give forecasts the relative error that the model made in training, for their place, season and lead.

    `cases` are the starts of `known` and `rest (case, lead, place)`: every training season, then the real forecasts,
    which are the ones returned. `fitted` is how many parameters the model spends on one season of one place.
    """
    count, leads = int(training.sum()), rest.shape[1]
    past, starts, calendar = cases[:count], cases[count:], calendar_index(record.centres[cases])
    is_learned = at_leads(training.astype(np.float32), past, leads)[..., None] == 1
    errors = at_leads(record.places.astype(np.float32), past, leads) - known[:count] - rest[:count]
    squared_error, squared_size = (
        calendar_sums(np.where(is_learned, np.square(values), 0), calendar[:count]) for values in (errors, rest[:count])
    )
    relative = smooth(np.sqrt(squared_error / (squared_size + TINY_HPA**2)))[calendar[count:]]
    # Errors in training are too small by what the fit absorbed. New ones are larger by the error of the fit, most of
    # all where the trend is carried beyond the training years.
    leverage = np.square((starts[:, None] + np.arange(1, leads + 1) - past.mean()) / past.std())
    inflation = (count / 12 + fitted - 1 + leverage) / max(count / 12 - fitted, 1)
    return Distribution.of(known[count:], rest[count:], relative**2 * inflation[..., None].astype(np.float32))
