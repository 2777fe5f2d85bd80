"""The bias and spread of a forecast, from the errors that were known when it was made.

Errors in training give the spread by location, lead and time of year. The trend's errors in real time then say how
the recent past has differed, by season: in level, which is the bias, and in variance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from firehorizon.models.vpd.forecast import TINY_HPA
from firehorizon.models.vpd.outlook.cycle import NEARBY_MONTHS, calendar_sums, smooth
from firehorizon.models.vpd.outlook.trend import Lines

_FIRST_FIT_YEARS = 8
"""The shortest record that a trend is carried forward from."""
_MEMORY_MONTHS = 48
"""The weight of an error falls by e in this time."""
_BIAS_PRIOR_YEARS = 5
"""The bias is as if this many more years had shown none. A mean of a few years is mostly weather."""
_SPREAD_PRIOR_YEARS = 6
_WIDENING_LIMITS = (0.8, 3.0)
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
    return np.square(smooth(np.sqrt(squared_error / (size + TINY_HPA**2))))


@dataclass(frozen=True)
class RealTimeErrors:
    """How a trend fared when each year of the record was forecast from the years before it.

    Only errors up to a forecast's origin count, so one record of them serves every fold.
    """

    calendar: np.ndarray
    """`(time,)`, for the whole record."""
    times: np.ndarray
    forecast: np.ndarray
    """`(time, location)`, at `times`."""
    observed: np.ndarray
    inflation: np.ndarray
    """`(time, 1)`: how much larger than in training these squared errors were expected to be."""

    def bias(self, origins: np.ndarray) -> np.ndarray:
        """What the trend has lately fallen short by, as a share of it: `(origin, calendar month, location)`."""
        weights = self._weights(origins)
        years = weights.sum(axis=2, keepdims=True)
        shortfall = weights @ (self.observed - self.forecast) / (weights @ self.forecast + TINY_HPA)
        return np.clip(shortfall, -1, 1) * years / (years + _BIAS_PRIOR_YEARS)

    def widening(self, origins: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Recent relative variance over that `expected (calendar month, location)` from training, shrunk towards 1.

        The result is `(origin, calendar month, location)`.
        """
        weights = self._weights(origins)
        years = weights.sum(axis=2, keepdims=True)
        found = weights @ (np.square(self.observed - self.forecast) / self.inflation)
        promised = weights @ (np.square(self.forecast) * expected[self.calendar[self.times]])
        ratio = (found + TINY_HPA**2) / (promised + TINY_HPA**2)
        return np.clip((years * ratio + _SPREAD_PRIOR_YEARS) / (years + _SPREAD_PRIOR_YEARS), *_WIDENING_LIMITS)

    def _weights(self, origins: np.ndarray) -> np.ndarray:
        """`(origin, calendar month, time)`: errors count if they were known, recent and near that time of year."""
        age = origins[:, None] - self.times
        recency = np.exp(-np.abs(age) / _MEMORY_MONTHS) * (age >= 0)
        return (recency[:, None] * NEARBY_MONTHS[:, self.calendar[self.times]]).astype(np.float32)


def real_time_errors(values: np.ndarray, fit: Callable[[np.ndarray], Lines]) -> RealTimeErrors:
    """Forecast each year of `values (time, location)` by the lines that `fit` draws through the years before it."""
    length = len(values)
    firsts = np.arange(12 * _FIRST_FIT_YEARS, length, 12)[:, None]
    known, years = np.arange(length) < firsts, firsts + np.arange(12)
    lines, is_observed = fit(known), years < length
    times, forecast = years[is_observed], lines.at(years)[is_observed]
    inflation = TREND_PARAMETERS.inflation(known, years)[is_observed, None]
    single = (array.astype(np.float32) for array in (forecast, values[times], inflation))
    return RealTimeErrors(lines.calendar(np.arange(length)), times, *single)
