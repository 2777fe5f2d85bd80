"""Trends through each calendar month or season: its own line, the pooled trend, and the outlook's moving normal.

A fit is a row of `known (fit, time)`, which says what it may learn from. Time is the position in the record.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.forecast import TINY_HPA
from firehorizon.models.vpd.outlook.neighbours import Neighbourhood

_SLOPE_KEPT = 0.8
"""A slope fitted to a few decades is partly noise."""
_FROM_NEIGHBOURS = 0.5


@dataclass(frozen=True)
class Lines:
    """A straight line through each calendar month, or season, of a record that starts in the month `first`."""

    first: int
    mean: np.ndarray
    """`(fit, calendar month, location)`, in hPa."""
    slope: np.ndarray
    """The same, as a share of `mean` a month."""
    centre: np.ndarray
    """`(fit, calendar month)`: the mean time of the cases, where the line passes through `mean`."""
    leverage: np.ndarray
    """`(fit, calendar month)`: the sum of their squared times from `centre`, which is the weight of the slope."""

    def calendar(self, times: np.ndarray) -> np.ndarray:
        return (times + self.first) % 12

    def at(self, times: np.ndarray) -> np.ndarray:
        """Each fit's lines at its `times (fit, time)`, which may lie beyond the record, as `(fit, time, location)`."""
        line = np.arange(len(times))[:, None], self.calendar(times)
        elapsed = times - self.centre[line]
        return np.maximum(self.mean[line] * (1 + self.slope[line] * elapsed[..., None]), TINY_HPA)

    def shared_slope(self) -> np.ndarray:
        """The least-squares relative slope of all twelve lines together, as `(fit, 1, location)`."""
        weights = self.leverage / self.leverage.sum(axis=1, keepdims=True)
        return weights[:, None] @ self.slope

    def with_slope(self, slope: np.ndarray) -> Self:
        """The same means with other slopes. A month that has never changed stays level."""
        return replace(self, slope=np.where(np.abs(self.slope) > 1e-12, slope, 0))


def own_lines(values: np.ndarray, months: np.ndarray, known: np.ndarray) -> Lines:
    """Each calendar month's least-squares line through `values (time, location)`."""
    calendar, by_month = calendar_index(months), []
    for month in range(12):
        times = np.flatnonzero(calendar == month)
        shares = known[:, times] / known[:, times].sum(axis=1, keepdims=True)
        centre = shares @ times
        elapsed = known[:, times] * (times - centre[:, None])
        leverage = np.square(elapsed).sum(axis=1)
        mean, slope = np.stack([shares, elapsed / leverage[:, None]]) @ values[times]
        by_month.append((mean, slope / np.maximum(mean, TINY_HPA), centre, leverage))
    return Lines(int(calendar[0]), *(np.stack(part, axis=1) for part in zip(*by_month, strict=True)))


def pooled_lines(values: np.ndarray, months: np.ndarray, known: np.ndarray) -> Lines:
    """The pooled trend: each calendar month's mean, times one relative slope for all of them, shrunk."""
    lines = own_lines(values, months, known)
    return lines.with_slope(_SLOPE_KEPT * lines.shared_slope())


def moving_normal(values: np.ndarray, months: np.ndarray, known: np.ndarray, nearby: Neighbourhood) -> Lines:
    """The pooled trend of `values (time, cell)`, pooled further: half of a cell's slope is its neighbours'."""
    lines = own_lines(values, months, known)
    own = lines.shared_slope()
    return lines.with_slope(_SLOPE_KEPT * ((1 - _FROM_NEIGHBOURS) * own + _FROM_NEIGHBOURS * nearby.mean(own)))


def known_at(training: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """`(origin, time)`: a forecast may use its fold's training, and all that was observed up to its origin."""
    return training | (np.arange(len(training)) <= origins[:, None])
