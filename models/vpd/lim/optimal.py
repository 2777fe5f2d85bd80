"""Optimal growth in the detrended LIM (Eq. 13), and how much the starts of opportunities resemble it (Fig. 15)."""

import numpy as np
import xarray as xr
from numba import njit

from firehorizon.models.verification.bootstrap import bounds, resample_counts
from firehorizon.models.verification.folds import years_of
from firehorizon.models.vpd.lim.operator import Operator
from firehorizon.models.vpd.options import VpdOptions

_LEVELS = {"median": 0.5, "p95": 0.95}


def optimal_growth(operator: Operator, max_months: int) -> xr.Dataset:
    """The two greatest amplifications of the state's variance over each period, and their patterns at the best one."""
    periods, pattern = np.arange(1, max_months + 1), np.arange(2)
    propagators = operator.propagators(periods)
    # The eigenvectors of GᵀG are the right singular vectors of G, and its eigenvalues the squared singular values.
    _, singular, vectors = np.linalg.svd(propagators)
    best = singular[:, :2].argmax(axis=0)
    initial = vectors[best, pattern]
    initial *= np.sign(initial[pattern, np.abs(initial).argmax(axis=1)])[:, None]
    variables = {
        "amplification": (("growth_months", "pattern"), np.square(singular[:, :2])),
        "is_peak": (("growth_months", "pattern"), periods[:, None] == periods[best]),
        "initial": (("pattern", "component"), initial),
        "evolved": (("pattern", "component"), np.einsum("pij,pj->pi", propagators[best], initial)),
    }
    return xr.Dataset(variables, {"growth_months": periods, "pattern": pattern + 1})


def project(pcs: np.ndarray, months: np.ndarray, growth: xr.Dataset) -> xr.Dataset:
    """Every season's state on the optimal initial conditions."""
    projection = (("init_month", "pattern"), pcs @ growth["initial"].values.T)
    return xr.Dataset({"projection": projection}, {"init_month": months, "pattern": growth["pattern"]})


def compare_projections(projections: xr.Dataset, is_sfo: xr.DataArray, options: VpdOptions, seed: int) -> xr.Dataset:
    """Median and 95th percentile of the projections' size, with bounds, for SFO starts and for the others."""
    is_sfo = is_sfo.isel(lead_months=np.isin(is_sfo["lead_months"], options.sfo_map_leads))
    flags = is_sfo.transpose("region", "lead_months", "init_month").values
    sizes = np.abs(projections["projection"].sel(init_month=is_sfo["init_month"]).values.T)
    year = years_of(is_sfo["init_month"].values)
    year -= year[0]
    counts = resample_counts(year[-1] + 1, options.bootstrap_draws, seed)
    with_sample = np.vstack([np.ones_like(counts[0]), counts])
    scores = np.full((len(_LEVELS), 3, *flags.shape[:2], 2, 2), np.nan)
    for region, lead, pattern, kind in np.ndindex(scores.shape[2:]):
        chosen = np.flatnonzero(flags[region, lead] == kind)
        chosen = chosen[np.argsort(-sizes[pattern, chosen])]
        if len(chosen):
            found = _quantiles(sizes[pattern, chosen], year[chosen], with_sample, np.array([*_LEVELS.values()]))
            limits = bounds(found[:, 1:], options.confidence)
            scores[:, :, region, lead, pattern, kind] = np.column_stack([found[:, 0], *limits])
    dims = ("region", "lead_months", "pattern", "is_sfo")
    variables = {
        f"{name}{suffix}": (dims, scores[level, side])
        for level, name in enumerate(_LEVELS)
        for side, suffix in enumerate(("", "_low", "_high"))
    }
    labels = {"region": is_sfo["region"], "lead_months": is_sfo["lead_months"], "pattern": projections["pattern"]}
    return xr.Dataset(variables, {**labels, "is_sfo": [False, True]})


@njit(nogil=True, cache=True)
def _quantiles(descending: np.ndarray, year: np.ndarray, counts: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Quantiles in each resample, as `(level, draw)`, by counting down the sorted values."""
    found = np.empty((len(levels), len(counts)))
    per_year = np.zeros(counts.shape[1])
    for y in year:
        per_year[y] += 1
    for draw in range(len(counts)):
        total = 0.0
        for y in range(len(per_year)):
            total += counts[draw, y] * per_year[y]
        for level in range(len(levels)):
            index, above = 0, counts[draw, year[0]]
            while above <= (1 - levels[level]) * total + 1e-9 and index < len(year) - 1:
                index += 1
                above += counts[draw, year[index]]
            found[level, draw] = descending[index]
    return found
