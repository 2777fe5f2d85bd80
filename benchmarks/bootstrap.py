"""10,000-draw bounds of the anomaly correlation in 1,000 cells over 64 years, against xskillscore."""

import numpy as np
import xarray as xr
import xskillscore as xs

from benchmarks.harness import Row, timed
from firehorizon.models.parallel import cores, thread_map
from firehorizon.models.verification.acc_bootstrap import Resamples
from firehorizon.models.verification.bootstrap import bounds
from firehorizon.models.verification.scores import moments

YEARS, CELLS, DRAWS = 64, 1000, 10_000
_PEER_CELLS = 100
"""The peer holds every resample in memory, 2.5 GB a field for all cells, so it works on pieces."""


def ours(forecast: np.ndarray, observed: np.ndarray) -> np.ndarray:
    resamples = Resamples(YEARS, DRAWS, seed=0)

    def piece(cells: np.ndarray) -> np.ndarray:
        yearly = moments(forecast[None, :, cells], observed[:, cells], np.arange(YEARS), YEARS)
        return np.hstack([bounds(acc[0]) for _, acc in resamples.acc(yearly)])

    return np.hstack(thread_map(piece, np.array_split(np.arange(forecast.shape[1]), cores())))


def peer(forecast: np.ndarray, observed: np.ndarray) -> np.ndarray:
    pairs = xr.DataArray(np.stack([forecast, observed]), {"year": np.arange(YEARS)}, ("side", "year", "cell"))

    def piece(first: int) -> np.ndarray:
        drawn = xs.resample_iterations_idx(pairs.isel(cell=slice(first, first + _PEER_CELLS)), DRAWS, "year")
        acc = xs.pearson_r(drawn.isel(side=0), drawn.isel(side=1), dim="year")
        return acc.quantile([0.025, 0.975], "iteration", skipna=False).values

    return np.hstack(thread_map(piece, range(0, forecast.shape[1], _PEER_CELLS)))


def measure() -> list[Row]:
    forecast, noise = np.random.default_rng(0).normal(size=(2, YEARS, CELLS)).astype(np.float32)
    observed = np.linspace(0, 1, CELLS, dtype=np.float32) * forecast + noise
    few = forecast[:, :8], observed[:, :8]
    (ours_compile, _), (peer_compile, _) = timed(lambda: ours(*few)), timed(lambda: peer(*few))
    ours_seconds, mine = timed(lambda: ours(forecast, observed), repeats=3)
    peer_seconds, theirs = timed(lambda: peer(forecast, observed))
    # The two draw different resamples. A 2.5% bound of 10,000 draws has a standard error of about 0.003.
    difference = np.abs(mine - theirs)
    if difference.mean() > 0.006 or difference.max() > 0.03:
        raise AssertionError(
            f"The bounds differ by {difference.mean():.4f} on average, {difference.max():.4f} at most."
        )
    agreement = f"bounds differ by {difference.mean():.4f} on average, which is Monte Carlo error"
    return [Row("bootstrap", ours_seconds, peer_seconds, "xskillscore", agreement, False, ours_compile, peer_compile)]
