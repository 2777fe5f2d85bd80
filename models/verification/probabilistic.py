"""Scores of probabilistic forecasts, and skill with bounds from resampling whole years."""

import numpy as np
from scipy.special import ndtr

from firehorizon.models.verification.bootstrap import bounds

_NEGLIGIBLE = 1e-7


def lognormal_score(value: np.ndarray, mean: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """The standard normal score of `value` in the lognormal with this mean, and `sigma` in its logarithm."""
    return np.log(np.maximum(value / mean, 1e-30)) / sigma + sigma / 2


def crps_lognormal(observed: np.ndarray, mean: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """The continuous ranked probability score, in closed form and in the unit of `observed`."""
    score = lognormal_score(observed, mean, sigma)
    return observed * (2 * ndtr(score) - 1) - 2 * mean * (ndtr(score - sigma) - ndtr(-sigma * 0.5**0.5))


def crps_normal(observed: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The same for a normal forecast."""
    z = (observed - mean) / spread
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return spread * (z * (2 * ndtr(z) - 1) + 2 * density - 1 / np.sqrt(np.pi))


def ranked_probability_score(cumulative: np.ndarray, is_under: np.ndarray) -> np.ndarray:
    """From the probability of lying under each edge between categories, `(edge, ...)`, and whether that happened."""
    return np.square(cumulative - is_under).sum(axis=0)


def ratio_with_bounds(
    top: np.ndarray, bottom: np.ndarray, year: np.ndarray, counts: np.ndarray, confidence: float
) -> np.ndarray:
    """The sum of `top (..., case)` over that of `bottom`, then its lower and upper bound, as `(3, ...)`.

    `year (case,)` indexes the resamples `counts (draw, year)`. The ratio is NaN where `bottom` is only round-off.
    """
    member = (year[:, None] == np.arange(counts.shape[1])).astype(np.float32)
    top, bottom = top @ member, bottom @ member
    resampled = np.tensordot(top.astype(np.float32), counts, axes=(-1, 1))
    resampled /= np.tensordot(bottom.astype(np.float32), counts, axes=(-1, 1)) + 1e-20
    total = np.where(bottom.sum(axis=-1) > _NEGLIGIBLE * len(year), bottom.sum(axis=-1), np.nan)
    return np.stack([top.sum(axis=-1) / total, *(bounds(resampled, confidence) + 0 * total)])


def reliability(probability: np.ndarray, happened: np.ndarray, bins: int) -> np.ndarray:
    """The count, mean probability and observed frequency of `(case, ...)` in equal bins, as `(3, bin, ...)`.

    Cases whose probability is NaN are left out, and an empty bin is NaN throughout.
    """
    index = np.minimum(np.floor(probability * bins), bins - 1)
    terms = (np.ones_like(probability), probability, happened)
    sums = np.array([[term.sum(axis=0, where=index == b, dtype=float) for b in range(bins)] for term in terms])
    count = np.where(sums[0] > 0, sums[0], np.nan)
    return np.stack([count, *(sums[1:] / count)])
