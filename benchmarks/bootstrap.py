"""10,000-draw bounds of the anomaly correlation in 1,000 cells over 64 years, against plain NumPy."""

import numpy as np

from benchmarks.harness import Row, race, timed
from firehorizon.models.parallel import cores, thread_map
from firehorizon.models.verification.acc_bootstrap import Resamples
from firehorizon.models.verification.bootstrap import bounds, resample_counts, tail_draws
from firehorizon.models.verification.scores import moments

YEARS, CELLS, DRAWS = 64, 1000, 10_000
_PEER_CELLS = 10
"""Cells that the peer takes at once: about the quickest of 5 to 500, as its arrays stay in the cache."""


def ours(forecast: np.ndarray, observed: np.ndarray) -> np.ndarray:
    resamples = Resamples(YEARS, DRAWS, seed=0)

    def piece(cells: np.ndarray) -> np.ndarray:
        yearly = moments(forecast[None, :, cells], observed[:, cells], np.arange(YEARS), YEARS)
        return np.hstack([bounds(acc[0]) for acc in resamples.acc(yearly)])

    return np.hstack(thread_map(piece, np.array_split(np.arange(forecast.shape[1]), cores())))


def peer(forecast: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Counts times yearly sums in single precision, on every core. Two partitions are quicker than `np.quantile`."""
    weights = np.ascontiguousarray(resample_counts(YEARS, DRAWS, seed=1).T) / np.float32(YEARS)
    tail = tail_draws(DRAWS, 0.95)

    def piece(first: int) -> np.ndarray:
        f, o = (values[:, first : first + _PEER_CELLS].T for values in (forecast, observed))
        f, o, ff, oo, fo = (np.vstack([f, o, f * f, o * o, f * o]) @ weights).reshape(5, -1, DRAWS)
        acc = (fo - f * o) / np.sqrt((ff - f * f) * (oo - o * o))
        return np.array([np.partition(acc, rank)[:, rank] for rank in (tail, DRAWS - 1 - tail)])

    return np.hstack(thread_map(piece, range(0, forecast.shape[1], _PEER_CELLS)))


def measure() -> list[Row]:
    forecast, noise = np.random.default_rng(0).normal(size=(2, YEARS, CELLS)).astype(np.float32)
    observed = np.linspace(0, 1, CELLS, dtype=np.float32) * forecast + noise
    ours_compile, _ = timed(lambda: ours(forecast[:, :8], observed[:, :8]))
    sides = race({"ours": lambda: ours(forecast, observed), "peer": lambda: peer(forecast, observed)})
    (ours_seconds, mine), (peer_seconds, theirs) = sides.values()
    # The two draw different resamples. A 2.5% bound of 10,000 draws has a standard error of about 0.003.
    difference = np.abs(mine - theirs)
    if difference.mean() > 0.006 or difference.max() > 0.03:
        raise AssertionError(
            f"The bounds differ by {difference.mean():.4f} on average, {difference.max():.4f} at most."
        )
    agreement = f"bounds differ by {difference.mean():.4f} on average, which is Monte Carlo error"
    return [Row("bootstrap", ours_seconds, peer_seconds, "NumPy", agreement, False, ours_compile)]
