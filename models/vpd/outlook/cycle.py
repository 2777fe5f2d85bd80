"""Quantities that vary smoothly through the year."""

import numpy as np
from scipy.linalg import circulant

NEARBY_MONTHS = circulant(np.array([3, 2, 1, *7 * [0], 1, 2], np.float32)) / 9
"""`(calendar month, calendar month)`: weights that average a month with the two on either side."""


def harmonics(count: int) -> np.ndarray:
    """`(calendar month, term)`: a constant, then the cosine and sine of each harmonic, all of mean square 1."""
    angles = 2 * np.pi / 12 * np.outer(np.arange(12), np.arange(1, count + 1))
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(12, -1)
    return np.column_stack([np.ones(12), np.sqrt(2) * waves])


def smooth(values: np.ndarray) -> np.ndarray:
    """`values (calendar month, ...)` averaged with those of the two months on either side."""
    return np.tensordot(NEARBY_MONTHS, values, axes=1)


def calendar_sums(values: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """`values (case, ...)` summed by each case's calendar index, as `(calendar month, ...)`."""
    return np.tensordot((calendar == np.arange(12)[:, None]).astype(values.dtype), values, axes=1)


def calendar_means(values: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """As `calendar_sums`, for `values (case, place)`."""
    return calendar_sums(values, calendar) / np.bincount(calendar, minlength=12)[:, None]
