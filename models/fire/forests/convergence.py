"""Diagnostics of Markov chains. Draws are `(weight, chain, draw)`; a weight that never moves counts as converged."""

import numpy as np
from scipy import fft

from firehorizon.models.verification.selection import order_statistics

CENTRAL_90 = (0.05, 0.95)


def quantiles(draws: np.ndarray, levels: tuple[float, float]) -> np.ndarray:
    """`np.quantile` along the last axis, several times faster."""
    positions = np.array(levels) * (draws.shape[-1] - 1)
    below, above = (order_statistics(draws, side(positions).astype(int).tolist()) for side in (np.floor, np.ceil))
    return below + (above - below) * (positions % 1).reshape(-1, *[1] * (draws.ndim - 1))


def scale_reduction(draws: np.ndarray) -> np.ndarray:
    """Brooks and Gelman's (1998) factor: the pooled central 90% interval's length over the chains' mean length."""
    (low, high), (lows, highs) = quantiles(draws.reshape(len(draws), -1), CENTRAL_90), quantiles(draws, CENTRAL_90)
    return _ratio(high - low, (highs - lows).mean(axis=1))


def r_hat_and_effective_size(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split R-hat, and the effective sample size of the mean by Geyer's initial monotone sequence."""
    weights, chains, length = draws.shape
    half = length // 2
    halves = draws[..., length - 2 * half :].reshape(weights, 2 * chains, half)
    means = halves.mean(axis=2, keepdims=True)
    padded = fft.next_fast_len(2 * half, real=True)
    spectrum = fft.rfft(halves - means, padded)
    covariance = fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1), padded)[:, :half].astype(float) / half
    within = covariance[:, :1] * half / (half - 1)
    total = covariance[:, :1] + means.var(axis=1, ddof=1)
    correlation = 1 - _ratio(within - covariance, total)
    correlation[:, 0] = 1
    pairs = correlation[:, : half // 2 * 2].reshape(weights, -1, 2).sum(axis=2)
    lag = 2 * np.minimum.accumulate(pairs, axis=1).clip(min=0).sum(axis=1) - 1
    size = 2 * chains * half
    return np.sqrt(_ratio(total, within))[:, 0], size / lag.clip(min=1 / np.log10(size))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero over zero is one."""
    return (top + 1e-30) / (bottom + 1e-30)
