"""The bootstrap over whole years.

A resample is a row of counts: how often each year is drawn. Any statistic that is built from sums over years is
then resampled by one matrix product, `counts @ yearly_sums`, without copying the data.
"""

import numpy as np

from firehorizon.models.verification.selection import order_statistics


def resample_counts(years: int, draws: int, seed: int) -> np.ndarray:
    """How often each year is drawn in each resample, as `(draw, year)`."""
    drawn = np.random.default_rng(seed).integers(years, size=(draws, years))
    drawn += years * np.arange(draws)[:, None]
    return np.bincount(drawn.ravel(), minlength=draws * years).reshape(draws, years).astype(np.float32)


def tail_draws(draws: int, confidence: float) -> int:
    """How many draws lie beyond each bound."""
    return int(round(draws * (1 - confidence) / 2, 6))


def bounds(resampled: np.ndarray, confidence: float = 0.95) -> np.ndarray:
    """Percentile bounds along the last axis, as `(2, ...)`. Each is one of the draws, found without a full sort."""
    draws = resampled.shape[-1]
    tail = tail_draws(draws, confidence)
    return order_statistics(resampled, [tail, draws - 1 - tail])
