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
_BATCH = 6
"""Years of a hand whose sums are held in registers together."""
_TILE = _HANDS * _WIDTH
_BLOCK = 64
_HADAMARD = hadamard(_HANDS, np.float32)


class Resamples:
    """`draws` resamples of `years` years. `counts (draw, year)` says how often each year is drawn.

    Empty years fill the hands to equal size, so a resample holds `years` real years on average, not always.
    """

    def __init__(self, years: int, draws: int, seed: int) -> None:
        self.years, self.draws = years, draws
        held, tiles = -(-years // _HANDS), -(-draws // _TILE)
        hand, position = np.divmod(np.random.default_rng([seed, 1]).permutation(_HANDS * held)[:years], held)
        drawn = resample_counts(_HANDS * held, tiles * _WIDTH, seed).reshape(tiles, _WIDTH, _HANDS, held)
        members = np.stack([drawn[:, :, hand ^ member, position] for member in range(_HANDS)], axis=1)
        self.counts = members.reshape(-1, years)[:draws]
        # Both the counts and the yearly sums are transformed over the hands, and laid out in batches of years.
        drawn = np.pad(drawn, [(0, 0), (0, 0), (0, 0), (0, -held % _BATCH)])
        self._counts = _aligned_zeros(tiles, _HANDS, drawn.shape[3] // _BATCH, _BATCH * _WIDTH)
        transformed = np.einsum("gh,twhp->tgpw", _HADAMARD / _HANDS, drawn, optimize=True)
        self._counts[:] = transformed.reshape(self._counts.shape)
        self._transform = np.zeros((years, _HANDS, drawn.shape[3]), np.float32)
        self._transform[np.arange(years), :, position] = _HADAMARD[hand]

    def mean_acc(self, yearly: Moments, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Means of the cells' correlations under `shares (cell, region)`, as `(model, region, draw)`.

        Also, by `(model, cell)`, the number of draws whose correlation is not above 0. One that does not exist is 0.
        """
        sums = np.tensordot(yearly.standardized(), self._transform, axes=(0, 0))
        series, cells = len(sums) // 3, len(shares)
        sums = sums.reshape(series, 3, cells, _HANDS, -1, _BATCH)
        means = _aligned_zeros(series - 1, shares.shape[1], len(self._counts) * _TILE)
        cell, region = map(np.ascontiguousarray, np.nonzero(shares))
        first_share, share = np.searchsorted(cell, np.arange(cells + 1)), shares[cell, region].astype(np.float32)
        work = _aligned_zeros(7 * _TILE)
        failures = _correlate(sums, self._counts, self.draws, first_share, region, share, means, work)
        return means[..., : self.draws], failures

    def acc(self, yearly: Moments) -> Iterator[np.ndarray]:
        """The correlations of one block of cells after another, as `(model, cell, draw)`."""
        for sums in np.split(yearly.sums, range(_BLOCK, yearly.sums.shape[2], _BLOCK), axis=2):
            yield self.mean_acc(Moments(yearly.cases, sums), np.eye(sums.shape[2]))[0]


def _aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line. Vector instructions are slower on an array that does not."""
    room = np.zeros(np.prod(shape) + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: np.prod(shape)].reshape(shape)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _correlate(
    sums: np.ndarray,
    counts: np.ndarray,
    draws: int,
    first_share: np.ndarray,
    region: np.ndarray,
    share: np.ndarray,
    means: np.ndarray,
    work: np.ndarray,
) -> np.ndarray:
    """Pearson's r = (n Σfo - Σf Σo) / √((n Σo² - (Σo)²) (n Σf² - (Σf)²)), added into `means`.

    A cell's entries of `region` and `share` start at its `first_share`.
    """
    models, cells, least = len(means), sums.shape[2], np.float32(1e-4)
    failures = np.zeros((models, cells), np.int32)
    o, oo, n = work, work[_TILE:], work[2 * _TILE :]
    f, ff, fo, r = work[3 * _TILE :], work[4 * _TILE :], work[5 * _TILE :], work[6 * _TILE :]
    per_o = oo  # It takes the place of the sum that it is made from.
    for tile in range(len(counts)):
        for cell in range(cells):
            _resample(sums[0, :, cell], counts[tile], o)
            for d in range(_TILE):
                per_o[d] = np.float32(1) / np.sqrt(max(n[d] * oo[d] - o[d] * o[d], least))
            for model in range(models):
                _resample(sums[1 + model, :, cell], counts[tile], f)
                failed = np.float32(0)
                for d in range(min(_TILE, draws - tile * _TILE)):
                    r[d] = (n[d] * fo[d] - f[d] * o[d]) * per_o[d] / np.sqrt(max(n[d] * ff[d] - f[d] * f[d], least))
                    failed += np.float32(1) if r[d] <= 0 else np.float32(0)
                failures[model, cell] += int(failed)
                for index in range(first_share[cell], first_share[cell + 1]):
                    weight, mean = share[index], means[model, region[index], tile * _TILE :]
                    for d in range(_TILE):
                        mean[d] += weight * r[d]
    return failures


@njit(inline="always")
def _resample(sums: np.ndarray, counts: np.ndarray, drawn: np.ndarray) -> None:
    """Three sums in each draw of a tile, one after another in `drawn`."""
    for hand in range(_HANDS):
        out = drawn[hand * _WIDTH :]
        for batch in range(counts.shape[1]):
            x, y, z = _batch(sums[0, hand, batch]), _batch(sums[1, hand, batch]), _batch(sums[2, hand, batch])
            times = counts[hand, batch]
            for d in range(_WIDTH):
                a = b = c = np.float32(0)
                if batch:
                    a, b, c = out[d], out[_TILE + d], out[2 * _TILE + d]
                for year in range(_BATCH):
                    count = times[year * _WIDTH + d]
                    a, b, c = a + count * x[year], b + count * y[year], c + count * z[year]
                out[d], out[_TILE + d], out[2 * _TILE + d] = a, b, c
    for moment in range(3):
        _walsh_hadamard(drawn[moment * _TILE :])


@njit(inline="always")
def _batch(years: np.ndarray) -> tuple[float, ...]:
    return years[0], years[1], years[2], years[3], years[4], years[5]


@njit(inline="always")
def _walsh_hadamard(x: np.ndarray) -> None:
    """The transform over the eight hands, in place."""
    w = _WIDTH
    for d in range(w):
        a, b = x[d] + x[w + d], x[d] - x[w + d]
        c, e = x[2 * w + d] + x[3 * w + d], x[2 * w + d] - x[3 * w + d]
        f, g = x[4 * w + d] + x[5 * w + d], x[4 * w + d] - x[5 * w + d]
        h, i = x[6 * w + d] + x[7 * w + d], x[6 * w + d] - x[7 * w + d]
        a, b, c, e, f, g, h, i = a + c, b + e, a - c, b - e, f + h, g + i, f - h, g - i
        x[d], x[w + d], x[2 * w + d], x[3 * w + d] = a + f, b + g, c + h, e + i
        x[4 * w + d], x[5 * w + d], x[6 * w + d], x[7 * w + d] = a - f, b - g, c - h, e - i
