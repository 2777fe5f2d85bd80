"""Anomaly correlation and squared error of gridded forecasts, from sums that can be resampled by year."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

_CONSTANT = 1e-10
"""A variance below this is round-off."""
_BLOCK = 160_000
"""Cells times draws to resample at once."""


@dataclass(frozen=True)
class YearSums:
    """Sums of forecasts and observations within each year, about their means and in their standard deviations."""

    cases: np.ndarray
    """`(year,)`."""
    sums: np.ndarray
    """`(cell, moment, year)`: o and o², then f, f² and fo for each model."""
    varies: np.ndarray
    """`(cell,)`: whether the observations do. Elsewhere no correlation exists."""
    acc: np.ndarray
    """`(model, cell)`; 0 for a forecast that never changes."""
    mse: np.ndarray
    """`(model, cell)`."""
    variance: np.ndarray
    """`(cell,)`, of the observations."""
    mean_square: np.ndarray
    """`(cell,)`, of the observations: the error of forecasting no anomaly."""


def year_sums(forecast: np.ndarray, observed: np.ndarray, year: np.ndarray, years: int) -> YearSums:
    """Sum `forecast (model, case, cell)` and `observed (case, cell)` by `year (case,)`, which counts from 0."""
    member = (year == np.arange(years)[:, None]).astype(np.float32)
    (o, variance), (f, _) = _standardize(observed), _standardize(forecast)
    moments = [o, o * o, *(moment for one in f for moment in (one, one * one, one * o))]
    sums = np.stack([member @ moment for moment in moments]).transpose(2, 0, 1).copy()
    acc = np.clip(sums[:, 4::3].sum(axis=2, dtype=float).T / len(year), -1, 1)
    mse, mean_square = np.square(forecast - observed).mean(axis=1), np.square(observed).mean(axis=0)
    return YearSums(member.sum(axis=1), sums, variance > _CONSTANT, acc, mse, variance, mean_square)


def correlation(forecast: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `(model, cell)` anomaly correlation, 0 for a forecast that never changes; and where the observations vary."""
    (o, variance), (f, _) = _standardize(observed), _standardize(forecast)
    return np.clip((f * o).mean(axis=1), -1, 1), variance > _CONSTANT


def _standardize(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Single precision is enough for sums of values that are centred and scaled."""
    centred = values - values.mean(axis=-2, keepdims=True, dtype=float).astype(values.dtype)
    variance = np.square(centred).mean(axis=-2, keepdims=True)
    centred *= (variance > _CONSTANT) / np.sqrt(np.maximum(variance, _CONSTANT))
    return centred.astype(np.float32, copy=False), variance.squeeze(-2)


def resampled_acc(sums: YearSums, counts: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """For one block of cells after another: their correlation in every resample, as `(model, cell, draw)`."""
    shares = np.ascontiguousarray(counts.T / np.maximum(counts @ sums.cases, 1))
    step = max(1, _BLOCK // len(counts))
    for first in range(0, len(sums.sums), step):
        block = sums.sums[first : first + step]
        means = (block.reshape(-1, block.shape[2]) @ shares).reshape(*block.shape[:2], -1)
        yield slice(first, first + step), _correlate(means)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _correlate(means: np.ndarray) -> np.ndarray:
    cells, moments, draws = means.shape
    acc = np.empty((moments // 3, cells, draws), np.float32)
    for cell in range(cells):
        o, oo = means[cell, 0], means[cell, 1]
        for model in range(moments // 3):
            f, ff, fo = means[cell, 2 + 3 * model], means[cell, 3 + 3 * model], means[cell, 4 + 3 * model]
            out = acc[model, cell]
            for d in range(draws):
                spread = (oo[d] - o[d] * o[d]) * (ff[d] - f[d] * f[d])
                r = (fo[d] - f[d] * o[d]) / np.sqrt(max(spread, np.float32(1e-6)))
                out[d] = min(max(r, np.float32(-1)), np.float32(1))
    return acc
