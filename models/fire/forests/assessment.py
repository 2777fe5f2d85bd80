"""The paper's Section 2.5: observed counts of very-large-fire months among simulated ones."""

import numpy as np
import xarray as xr
from numba import njit

from firehorizon.models.fire.forests.change import CENTRAL_95


@njit(nogil=True, cache=True, fastmath=True)
def count_distribution(p: np.ndarray) -> np.ndarray:
    """The exact distribution of the number of events, given one line of `p`, `(draw, month)`, picked at random."""
    draws, months = p.shape
    total, before, after = np.zeros(months + 1), np.empty(months + 2), np.empty(months + 2)
    for draw in range(draws):
        # Place k + 1 holds the chance of k events. Counts from `reach` on are too unlikely to matter.
        before[:], after[:] = 0, 0
        before[1], reach = 1, 1
        for month in range(months):
            chance = p[draw, month]
            reach += before[reach] > 1e-18
            for k in range(reach):
                after[k + 1] = before[k + 1] + chance * (before[k] - before[k + 1])
            before, after = after, before
        for k in range(reach):
            total[k] += before[k + 1] / draws
    return total


def assess(
    p: xr.DataArray, had_very_large: xr.DataArray, simulations: int, rng: np.random.Generator
) -> tuple[xr.Dataset, xr.Dataset]:
    """The observed count beside quantiles of the simulated ones, and their histogram. `p` is `(draw, month)`.

    Drawing counts from their exact distribution is the same as tossing a coin for each month, and far faster.
    """
    p, had_very_large = xr.align(p, had_very_large)
    chances = count_distribution(np.ascontiguousarray(p.values))
    tally = rng.multinomial(simulations, chances / chances.sum())
    counts, at_most, observed = np.arange(len(tally)), tally.cumsum() / simulations, int(had_very_large.values.sum())
    low, median, high = np.searchsorted(at_most, [CENTRAL_95[0], 0.5, CENTRAL_95[1]])
    verdict = {
        "months": p.sizes["month"],
        "observed": observed,
        "simulated_mean": counts @ tally / simulations,
        "simulated_low": low,
        "simulated_median": median,
        "simulated_high": high,
        "observed_percentile": 100 * at_most[observed],
        "is_covered": low <= observed <= high,
    }
    name = "very_large_fire_months"
    return xr.Dataset(verdict), xr.Dataset({"simulations": (name, tally[tally > 0])}, {name: counts[tally > 0]})
