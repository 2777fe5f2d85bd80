"""Anomaly correlation and squared error of gridded forecasts, from sums that can be pooled and resampled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

_CONSTANT = 1e-10
"""A variance below this is round-off."""


@dataclass(frozen=True)
class Moments:
    """Sums over the cases of each group. Scores come as `(..., model, cell)`, with one model for the observations."""

    cases: np.ndarray
    """`(...)`."""
    sums: np.ndarray
    """`(..., moment, cell)`: o and o², then f, f² and fo of each model."""

    def pooled(self) -> "Moments":
        """All the groups as one."""
        return Moments(self.cases.sum(axis=0), self.sums.sum(axis=0))

    @cached_property
    def _means(self) -> list[np.ndarray]:
        means = self.sums / np.maximum(self.cases, 1)[..., None, None]
        return [means[..., part, :] for part in (np.s_[:1], np.s_[1:2], np.s_[2::3], np.s_[3::3], np.s_[4::3])]

    @property
    def variance(self) -> np.ndarray:
        """Of the observations; NaN where they never change, as no score means anything there."""
        o, oo, *_ = self._means
        return np.where(oo - o * o > _CONSTANT, oo - o * o, np.nan)

    @property
    def mean_square(self) -> np.ndarray:
        """The error of forecasting no anomaly."""
        return self._means[1]

    @property
    def mse(self) -> np.ndarray:
        _, oo, _, ff, fo = self._means
        return np.maximum(ff - 2 * fo + oo, 0)

    @property
    def scales(self) -> tuple[np.ndarray, np.ndarray]:
        """One over the standard deviation of the observations and of the forecasts; 0 for what never changes."""
        o, oo, f, ff, _ = self._means
        first, second = ((v > _CONSTANT) / np.sqrt(np.maximum(v, _CONSTANT)) for v in (oo - o * o, ff - f * f))
        return first, second

    def standardized(self) -> np.ndarray:
        """Each group's o, o² and cases, then f, f² and fo of each model, as `(group, moment, cell)`.

        They are in standard deviations and per case, so they add up to about 1 and single precision is enough.
        """
        per_o, per_f = self.pooled().scales
        per_model = np.stack([per_f, per_f**2, per_f * per_o], axis=1).reshape(-1, per_o.shape[1])
        total = max(self.cases.sum(), 1)
        scaled = (self.sums * (np.vstack([per_o, per_o**2, per_model]) / total)).astype(np.float32)
        return np.insert(scaled, 2, self.cases[:, None] / total, axis=1)

    @property
    def acc(self) -> np.ndarray:
        """Pearson's correlation: 0 if the forecast never changes, NaN if the observations never do."""
        (o, _, f, _, fo), (per_o, per_f) = self._means, self.scales
        return np.where(per_o > 0, np.clip((fo - f * o) * per_o * per_f, -1, 1), np.nan)

    @property
    def uncentred_acc(self) -> np.ndarray:
        """The same about zero anomaly, for groups whose shared mean is itself what is forecast."""
        _, oo, _, ff, fo = self._means
        return np.where(oo > _CONSTANT, np.clip(fo / np.sqrt(np.maximum(oo * ff, _CONSTANT**2)), -1, 1), np.nan)


def moments(forecast: np.ndarray, observed: np.ndarray, group: np.ndarray, groups: int) -> Moments:
    """Sum `forecast (model, case, cell)` and `observed (case, cell)` by each case's group. Group -1 is left out."""
    group = np.ascontiguousarray(group, np.int64)
    sums = _sum_groups(np.ascontiguousarray(forecast), np.ascontiguousarray(observed), group, int(groups))
    return Moments(np.bincount(group + 1, minlength=groups + 1)[1:], sums)


@njit(nogil=True, cache=True)
def _sum_groups(forecast: np.ndarray, observed: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    models, cases, cells = forecast.shape
    sums = np.zeros((groups, 2 + 3 * models, cells))
    for case in range(cases):
        if group[case] < 0:
            continue
        into = sums[group[case]]
        for cell in range(cells):
            o = np.float64(observed[case, cell])
            into[0, cell] += o
            into[1, cell] += o * o
        for model in range(models):
            for cell in range(cells):
                f = np.float64(forecast[model, case, cell])
                into[2 + 3 * model, cell] += f
                into[3 + 3 * model, cell] += f * f
                into[4 + 3 * model, cell] += f * observed[case, cell]
    return sums


def defined_shares(shares: np.ndarray, score: np.ndarray) -> np.ndarray:
    """`(cell, region)` weights over the cells where `score (cell,)` is not NaN; NaN for a region with none."""
    kept = shares * ~np.isnan(score)[:, None]
    total = kept.sum(axis=0)
    return kept / np.where(total > 0, total, np.nan)
