"""The bias and spread of a forecast, from the errors that were known when it was made.

Errors in training give the spread by location, lead and time of year. The moving normal's errors in real time then say
how the recent past has differed, by season: in level, which is the bias, and in variance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import circulant

from firehorizon.models.vpd.forecast import TINY_HPA
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.outlook.cycle import NEARBY_MONTHS, calendar_sums
from firehorizon.models.vpd.outlook.neighbours import Neighbourhood
from firehorizon.models.vpd.outlook.trend import moving_normal

_FIRST_FIT_YEARS = 8
"""The shortest record that a trend is carried forward from."""
_MEMORY_MONTHS = 48
"""The weight of an error falls by e in this time."""
_COMMON_MEMORY_MONTHS = 96
_COMMON_PRIOR_YEARS = 2
"""The common bias is as if this many more years had shown none."""
_LEAST_SIGNAL_TO_NOISE = 1.5
"""Chance gives about 1. Up to this, a cell has no bias of its own."""
_MONTHS_PER_SAMPLE = 3
"""Errors in successive months are alike, so it takes about this many to make an independent one."""
_SPREAD_PRIOR_YEARS = 0.5
_SPREAD_FROM_NEIGHBOURS = 0.5
"""The rest is from all cells."""
_GROWTH_CARRIED_ON = 1.5
"""A mean of past errors lags a variance that is growing, so a ratio over 1 is raised to this power."""
_ADJACENT_MONTHS = circulant(np.array([2, 1, *9 * [0], 1], np.float32)) / 4
"""Relative variance peaks sharply in winter, so it is smoothed over no more than a month on either side."""
_MOST_RATIO = 10
"""So that one wild cell cannot rule its neighbours' forecasts."""
_WIDENING_LIMITS = (0.9, 3.0)
"""A calm decade is no promise of calm, so the variance may grow further than it may shrink."""


@dataclass(frozen=True)
class Parameters:
    """How many parameters a model spends, in effect, on one season of one location."""

    slope: float
    other: float

    def inflation(self, known: np.ndarray, times: np.ndarray) -> np.ndarray:
        """New squared errors at `times (fit, time)` over those in training, for fits to `known (fit, time)`.

        Errors in training are too small by what the fit absorbed. New ones are larger by the error of the fit, most
        of all where the trend is carried beyond the training years.
        """
        count, position = known.sum(axis=1, keepdims=True), np.arange(known.shape[1])[:, None]
        centre = known @ position / count
        distance_squared = (times - centre) ** 2 / (known @ position**2 / count - centre**2)
        years = count / 12
        return (years + self.other + self.slope * distance_squared) / np.maximum(years - self.other - self.slope, 1)


TREND_PARAMETERS = Parameters(slope=0.5, other=2)
"""The mean costs 1, and the error of the spread itself about as much. The slope is shrunk, and shared."""


def relative_variance(forecast: np.ndarray, error: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """Squared `error (case, location)` over the squared forecast, smoothed, as `(calendar month, location)`."""
    squared_error, size = (calendar_sums(np.square(values), calendar) for values in (error, forecast))
    return np.square(_ADJACENT_MONTHS @ np.sqrt(squared_error / (size + TINY_HPA**2)))


class RealTimeErrors:
    """How the moving normal fared when each year of the record was forecast from the years before it.

    Only errors up to a forecast's origin count, so one record of them serves every fold.
    """

    def __init__(self, observations: Observations) -> None:
        vpd, self.nearby = observations.vpd.values, Neighbourhood(observations.vpd)
        self.area_shares = observations.area_shares.astype(np.float32)
        firsts = np.arange(12 * _FIRST_FIT_YEARS, len(vpd), 12)[:, None]
        known, years = np.arange(len(vpd)) < firsts, firsts + np.arange(12)
        normal, is_observed = moving_normal(vpd, observations.months, known, self.nearby), years < len(vpd)
        self.times = years[is_observed]
        self.calendar = normal.calendar(self.times)
        self.forecast = normal.at(years)[is_observed].astype(np.float32)
        """`(time, cell)`."""
        self.error = vpd[self.times].astype(np.float32) - self.forecast
        self.inflation = TREND_PARAMETERS.inflation(known, years)[is_observed, None].astype(np.float32)
        """How much larger than in training these squared errors were expected to be."""

    def bias(self, origins: np.ndarray) -> np.ndarray:
        """What the normal has fallen short by, as a share of it: `(origin, calendar month, cell)`.

        One part is common to all cells and months, and so is well measured. The rest is a cell's own in that season.
        It is shrunk by its signal-to-noise ratio: its square over its sampling variance, among the cells nearby.
        """
        # The errors of a short fit are mostly those of its slope, which later fits no longer have.
        trust = self.inflation[:, 0] ** -2
        weights = self._weights(origins, _COMMON_MEMORY_MONTHS).sum(axis=1) * trust
        years = weights.sum(axis=1) / 12
        by_cell = np.clip(weights @ self.error / (weights @ self.forecast + TINY_HPA), -1, 1)
        common = (by_cell @ self.area_shares * years / (years + _COMMON_PRIOR_YEARS))[:, None, None]

        weights = NEARBY_MONTHS @ self._weights(origins, _MEMORY_MONTHS) * trust
        size = np.tensordot(weights, self.forecast, axes=1) + TINY_HPA
        own = np.clip(np.tensordot(weights, self.error, axes=1) / size, -1, 1) - common
        noise = _MONTHS_PER_SAMPLE * np.tensordot(weights**2, self.error**2, axes=1) / size**2
        signal_to_noise = self.nearby.mean(np.minimum(own**2 / (noise + 1e-12), _MOST_RATIO))
        return common + own * (1 - _LEAST_SIGNAL_TO_NOISE / np.maximum(signal_to_noise, _LEAST_SIGNAL_TO_NOISE))

    def widening(self, origins: np.ndarray, expected: np.ndarray, span: int) -> np.ndarray:
        """The recent relative variance of means of `span` months over that `expected` from training, shrunk to 1.

        `expected` is `(calendar month, cell)`, by the span's last month. The result is that for each origin.
        """
        weights = self._weights(origins, _MEMORY_MONTHS)[..., span - 1 :]
        years = weights.sum(axis=2, keepdims=True)
        error, forecast, inflation = (trailing_means(v, span) for v in (self.error, self.forecast, self.inflation))
        found = np.tensordot(weights, np.square(error) / inflation, axes=1)
        promised = np.tensordot(weights, np.square(forecast), axes=1) * expected
        own = np.minimum((found + TINY_HPA**2) / (promised + TINY_HPA**2), _MOST_RATIO)
        # A few years of one place say little of its variance, and a change in the data or the climate is widespread.
        everywhere = (own @ self.area_shares)[..., None]
        pooled = _SPREAD_FROM_NEIGHBOURS * self.nearby.mean(own) + (1 - _SPREAD_FROM_NEIGHBOURS) * everywhere
        ratio = (years * pooled + _SPREAD_PRIOR_YEARS) / (years + _SPREAD_PRIOR_YEARS)
        return np.clip(np.maximum(ratio, ratio**_GROWTH_CARRIED_ON), *_WIDENING_LIMITS)

    def _weights(self, origins: np.ndarray, memory_months: float) -> np.ndarray:
        """`(origin, calendar month, time)`: the errors of that month that were known, the recent ones most."""
        age = origins[:, None] - self.times
        recency = np.exp(-np.abs(age) / memory_months) * (age >= 0)
        return (recency[:, None] * (self.calendar == np.arange(12)[:, None])).astype(np.float32)


def trailing_means(values: np.ndarray, span: int) -> np.ndarray:
    """The means of each `span` successive rows."""
    return np.mean([values[first : len(values) - span + 1 + first] for first in range(span)], axis=0)
