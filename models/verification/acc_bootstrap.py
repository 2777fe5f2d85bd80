"""The anomaly correlation of every cell in every resample of whole years.

Resamples come in families of eight. The years are dealt at random into eight hands, and a family is one draw with
the hands exchanged in eight ways, so that each hand takes each place once (a balanced bootstrap). Every member is
an ordinary resample, and members are all but uncorrelated. But a Walsh-Hadamard transform over the hands gives the
sums of all eight for the price of one, and those sums are most of the cost of verifying a gridded forecast.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.linalg import hadamard

from firehorizon.models.verification.bootstrap import resample_counts
from firehorizon.models.verification.scores import Moments

_HANDS = 8
_WIDTH = 64
"""Families that are worked on together: few enough to stay in the processor's first cache."""
_BLOCK = 80_000
"""Cells times draws to return at once."""
_HADAMARD = hadamard(_HANDS, np.float32)


class Resamples:
    """`draws` resamples of `years` years.

    Empty years fill the hands to equal size, so a resample holds `years` real years on average, not always.
    """

    def __init__(self, years: int, draws: int, seed: int) -> None:
        held, tiles = -(-years // _HANDS), -(-draws // (_HANDS * _WIDTH))
        self.years, self.draws = years, draws
        self._hand, self._place = np.divmod(np.random.default_rng([seed, 1]).permutation(_HANDS * held)[:years], held)
        drawn = resample_counts(_HANDS * held, tiles * _WIDTH, seed).reshape(tiles, _WIDTH, _HANDS, held)
        members = np.stack([drawn[:, :, self._hand ^ member, self._place] for member in range(_HANDS)], axis=1)
        self.counts = members.reshape(-1, years)[:draws]
        """How often each year is drawn, as `(draw, year)`."""
        padded = np.pad(drawn, [(0, 0), (0, 0), (0, 0), (0, -held % 8)])
        transformed = np.einsum("gh,twhp->tgpw", _HADAMARD / _HANDS, padded)
        self._basis = np.ascontiguousarray(transformed).reshape(tiles, _HANDS, -1, 8 * _WIDTH)

    def acc(self, yearly: Moments) -> Iterator[tuple[slice, np.ndarray]]:
        """For one block of cells after another: their correlations, as `(model, cell, draw)`; 0 where none exists."""
        per_o, per_f = yearly.pooled().scales
        per_model = np.stack([per_f, per_f**2, per_f * per_o], axis=1).reshape(-1, per_o.shape[1])
        # In standard deviations, and per case, the sums are near 1 and single precision is enough.
        total = max(yearly.cases.sum(), 1)
        scaled = (yearly.sums * (np.vstack([per_o, per_o**2, per_model]) / total)).astype(np.float32)
        transform = np.zeros((self.years, _HANDS, 8 * self._basis.shape[2]), np.float32)
        transform[np.arange(self.years), :, self._place] = _HADAMARD[self._hand]
        sums = np.tensordot(scaled.T, transform, axes=1).reshape(*scaled.T.shape[:2], _HANDS, -1, 8)
        cases = self.counts @ (yearly.cases / total).astype(np.float32)
        step = max(1, _BLOCK // self.draws)
        for first in range(0, len(sums), step):
            yield slice(first, first + step), _resample(sums[first : first + step], self._basis, cases)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _resample(sums: np.ndarray, basis: np.ndarray, cases: np.ndarray) -> np.ndarray:
    cells, moments = sums.shape[:2]
    acc = np.empty((moments // 3, cells, len(cases)), np.float32)
    drawn = np.zeros((moments, _HANDS * _WIDTH), np.float32)
    for tile in range(len(basis)):
        first, last = tile * _HANDS * _WIDTH, (tile + 1) * _HANDS * _WIDTH
        n = cases[first:last]
        for cell in range(cells):
            _multiply(sums[cell], basis[tile], drawn)
            _untransform(drawn)
            o, oo = drawn[0], drawn[1]
            for model in range(moments // 3):
                f, ff, fo = drawn[2 + 3 * model], drawn[3 + 3 * model], drawn[4 + 3 * model]
                out = acc[model, cell, first:last]
                for d in range(len(n)):
                    spread = (n[d] * oo[d] - o[d] * o[d]) * (n[d] * ff[d] - f[d] * f[d])
                    r = (n[d] * fo[d] - f[d] * o[d]) / np.sqrt(max(spread, np.float32(1e-6)))
                    out[d] = min(max(r, np.float32(-1)), np.float32(1))
    return acc


@njit(inline="always")
def _multiply(sums: np.ndarray, basis: np.ndarray, drawn: np.ndarray) -> None:
    """Each hand's sums times its counts, eight years at a time so that they stay in registers."""
    for hand in range(_HANDS):
        for part in range(basis.shape[1]):
            counts = basis[hand, part]
            for moment in range(len(sums)):
                years, out = sums[moment, hand, part], drawn[moment, hand * _WIDTH :]
                for d in range(_WIDTH):
                    total = out[d] if part else np.float32(0)
                    for year in range(8):
                        total += years[year] * counts[year * _WIDTH + d]
                    out[d] = total


@njit(inline="always")
def _untransform(drawn: np.ndarray) -> None:
    """The Walsh-Hadamard transform over the eight hands, in place."""
    w = _WIDTH
    for moment in range(len(drawn)):
        x = drawn[moment]
        for d in range(w):
            a, b = x[d] + x[w + d], x[d] - x[w + d]
            c, e = x[2 * w + d] + x[3 * w + d], x[2 * w + d] - x[3 * w + d]
            f, g = x[4 * w + d] + x[5 * w + d], x[4 * w + d] - x[5 * w + d]
            h, i = x[6 * w + d] + x[7 * w + d], x[6 * w + d] - x[7 * w + d]
            a, b, c, e, f, g, h, i = a + c, b + e, a - c, b - e, f + h, g + i, f - h, g - i
            x[d], x[w + d], x[2 * w + d], x[3 * w + d] = a + f, b + g, c + h, e + i
            x[4 * w + d], x[5 * w + d], x[6 * w + d], x[7 * w + d] = a - f, b - g, c - h, e - i


def pool_acc(resamples: Resamples, yearly: Moments, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Regional means of the correlations, as `(model, region, draw)`; and by `(model, cell)`, the draws not above 0."""
    models = yearly.sums.shape[1] // 3
    means = np.zeros((models, shares.shape[1], resamples.draws), np.float32)
    failures = np.empty((len(shares), models), np.int32)
    shares = np.ascontiguousarray(shares, np.float32)
    for block, acc in resamples.acc(yearly):
        _pool(acc, shares[block], means, failures[block])
    return means, failures.T


@njit(nogil=True, cache=True)
def _pool(acc: np.ndarray, shares: np.ndarray, means: np.ndarray, failures: np.ndarray) -> None:
    models, cells, draws = acc.shape
    for model in range(models):
        for cell in range(cells):
            row, count = acc[model, cell], 0
            for d in range(draws):
                count += row[d] <= 0
            failures[cell, model] = count
            for region in range(shares.shape[1]):
                share, mean = shares[cell, region], means[model, region]
                if share != 0:
                    for d in range(draws):
                        mean[d] += share * row[d]
