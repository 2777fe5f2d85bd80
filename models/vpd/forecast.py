"""What a VPD model is: a function that learns from a fold's training seasons, and forecasts from its starts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Protocol, Self

import numpy as np
from scipy.special import ndtr, ndtri

from firehorizon.models.verification.folds import Fold
from firehorizon.models.verification.probabilistic import crps_lognormal, crps_normal, lognormal_score
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions

TINY_HPA = 1e-4
"""Stands in for zero wherever VPD divides or has its logarithm taken."""
EVERYWHERE = slice(None)

type OfFold[R] = Callable[[Observations, Fold, VpdOptions], R]
type Model = OfFold[Forecast]


class Forecast(Protocol):
    """The distribution of three-month mean VPD in hPa, as `(start, lead, location)`."""

    @property
    def mean(self) -> np.ndarray: ...

    @property
    def baseline(self) -> np.ndarray | None:
        """What anomalies are measured from; None for the climatology of the training seasons."""

    def interval(self, locations: slice) -> np.ndarray:
        """The 10th and the 90th percentile at these locations, as `(2, ...)`."""

    def cdf(self, value: np.ndarray) -> np.ndarray: ...

    def crps(self, observed: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Normal:
    """A forecast with normal errors."""

    mean: np.ndarray
    spread: Callable[[slice], np.ndarray]
    """The standard deviation at some locations. It is worked out on demand, as hindcasts need it only for regions."""
    baseline: np.ndarray | None = None

    def interval(self, locations: slice) -> np.ndarray:
        return self.mean[..., locations] + np.multiply.outer(ndtri([0.1, 0.9]), self.spread(locations))

    def cdf(self, value: np.ndarray) -> np.ndarray:
        return ndtr((value - self.mean) / self.spread(EVERYWHERE))

    def crps(self, observed: np.ndarray) -> np.ndarray:
        return crps_normal(observed, self.mean, self.spread(EVERYWHERE))


@dataclass(frozen=True)
class Lognormal:
    """What is already `known` of a season, plus a lognormal rest: never negative, and skewed as VPD is."""

    known: np.ndarray
    rest: np.ndarray
    """The mean of the rest."""
    sigma: np.ndarray
    """The standard deviation of its logarithm."""
    baseline = None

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

    def interval(self, locations: slice) -> np.ndarray:
        return np.stack([self[..., locations].quantile(level) for level in (0.1, 0.9)])

    def cdf(self, value: np.ndarray) -> np.ndarray:
        return ndtr(lognormal_score(value - self.known, self.rest, self.sigma))

    def crps(self, observed: np.ndarray) -> np.ndarray:
        return np.maximum(crps_lognormal(observed - self.known, self.rest, self.sigma), 0)


def baseline_of(forecast: Forecast, observations: Observations, fold: Fold) -> np.ndarray:
    """What the forecast's anomalies are measured from, as `(start, lead, location)`."""
    return observations.climatology(fold, forecast.mean.shape[1]) if forecast.baseline is None else forecast.baseline


def once_per_fold[R](fit: OfFold[R]) -> OfFold[R]:
    """Keep the results of `fit` with the observations, so that several models can share one fit."""

    @wraps(fit)
    def shared(observations: Observations, fold: Fold, options: VpdOptions) -> R:
        key = (fit, fold.starts.tobytes(), fold.training.tobytes(), fold.is_operator_only, options)
        if key not in observations.fits:
            observations.fits[key] = fit(observations, fold, options)
        return observations.fits[key]

    return shared
