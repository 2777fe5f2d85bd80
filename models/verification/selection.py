"""A few order statistics of many random draws.

NumPy's `sort` and `partition` are several times slower on some processors with AVX-512 (AMD's Zen 4). This only
compares and counts, which is quick on all of them.
"""

from collections.abc import Sequence

import numpy as np
from numba import int32, njit

_BLOCK = 128


def order_statistics(draws: np.ndarray, ranks: Sequence[int]) -> np.ndarray:
    """`np.sort(draws)[..., rank]` for each rank, as `(rank, ...)`. Sorted draws would take quadratic time."""
    rows = np.ascontiguousarray(draws.reshape(-1, draws.shape[-1]), np.result_type(draws, np.float32))
    return _select_all(rows, np.array(ranks)).reshape(len(ranks), *draws.shape[:-1])


@njit(nogil=True, cache=True)
def _select_all(rows: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    found = np.empty((len(ranks), len(rows)), rows.dtype)
    for row in range(len(rows)):
        for index, rank in enumerate(ranks):
            found[index, row] = _select(rows[row], rank)
    return found


@njit
def _select(row: np.ndarray, rank: int) -> float:
    """Each draw that lies between the bounds so far is ranked, and becomes one of them: about 2 ln n draws in all."""
    low = high = row.dtype.type(np.nan)
    for start in range(0, len(row), _BLOCK):
        block = row[start : start + _BLOCK]
        if _count_between(block, low, high):
            for pivot in block:
                if _is_between(pivot, low, high):
                    if _count_up_to(row, pivot) > rank:
                        high = pivot
                    else:
                        low = pivot
    return high


@njit
def _is_between(value: float, low: float, high: float) -> bool:
    """A NaN bound is no bound, and a NaN value is never between."""
    return (value == value) & (not value <= low) & (not value >= high)


# Counts of 32 bits fill the same vector lanes as the values.
@njit(locals={"count": int32})
def _count_between(values: np.ndarray, low: float, high: float) -> int:
    count = 0
    for index in range(len(values)):
        count += _is_between(values[index], low, high)
    return count


@njit(locals={"count": int32})
def _count_up_to(values: np.ndarray, limit: float) -> int:
    count = 0
    for index in range(len(values)):
        count += values[index] <= limit
    return count
