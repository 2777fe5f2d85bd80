"""Years simulated from the paper's model for one set of regions, which share their weather and part of their noise.

A month burns when a standard normal number falls below the quantile of its probability. That number has a part
common to all regions for the year, one for the month, and one of its own: a Gaussian copula, which leaves each
region's own odds as they are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import xarray as xr
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, roots_hermitenorm

from firehorizon.models.fire.months import in_years
from firehorizon.models.fire.options import SimulationOptions

OUTCOMES = ("none", "large", "very_large")
_MOST_CORRELATION = 0.9
# Axes of `(region, year, calendar month)` that a count of regions runs over.
_SPANS = {"month": (0,), "year": (0, 2)}


class Dependence(NamedTuple):
    """Latent correlations of two regions in one month, and of any two different months in one year."""

    month: float
    year: float

    def uniforms(self, regions: int, years: int, rng: np.random.Generator) -> np.ndarray:
        """Correlated uniform numbers as `(region, year, calendar month)`."""
        return ndtr(
            np.sqrt(self.year) * rng.standard_normal((years, 1))
            + np.sqrt(self.month - self.year) * rng.standard_normal((years, 12))
            + np.sqrt(1 - self.month) * rng.standard_normal((regions, years, 12))
        )


def _folded(series: xr.DataArray) -> np.ndarray:
    """The whole series as `(region, year, calendar month)`."""
    first, last = series["month"].dt.year.values[[0, -1]]
    return in_years(series, (first, last))


def _residuals(hindcast: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities and outcomes less them. Each period is scaled to its own total: bias is not dependence."""
    p, happened = hindcast["p_very_large_fire"].fillna(0).copy(), hindcast["had_very_large_fire"].fillna(0)
    for period in np.unique(hindcast["period"]):
        months = hindcast["period"].values == period
        p.values[:, months] *= happened.values[:, months].sum() / p.values[:, months].sum()
    chances = np.nan_to_num(_folded(p)).clip(max=0.999)
    return chances, np.nan_to_num(_folded(happened)) - chances


def _pair_sum(residuals: np.ndarray, span: str) -> float:
    """The sum of the products of every two different residuals that fall in one span."""
    return (residuals.sum(axis=_SPANS[span]) ** 2).sum() - (residuals**2).sum()


def fit_dependence(hindcast: xr.Dataset) -> Dependence:
    """The correlations under which counts over regions stray from the `(region, month)` hindcast as far as they did."""
    p, residuals = _residuals(hindcast)
    limits, (points, weights) = ndtri(p), roots_hermitenorm(24)

    def solve(moment: Callable[[np.ndarray], float]) -> float:
        def excess(correlation: float) -> float:
            given = (ndtr((limits - np.sqrt(correlation) * z) / np.sqrt(1 - correlation)) - p for z in points)
            return np.average([moment(shift) for shift in given], weights=weights) - moment(residuals)

        if excess(0) >= -1e-9:
            return 0.0
        return _MOST_CORRELATION if excess(_MOST_CORRELATION) <= 0 else brentq(excess, 0, _MOST_CORRELATION, xtol=1e-4)

    year = solve(lambda values: _pair_sum(values, "year") - _pair_sum(values, "month"))
    return Dependence(max(solve(lambda values: _pair_sum(values, "month")), year), year)


@dataclass(frozen=True)
class Simulator:
    """`hindcast` is `(region, month)`, and `model_weights` are the odds of drawing each climate model."""

    hindcast: xr.Dataset
    model_weights: xr.DataArray
    dependence: Dependence
    options: SimulationOptions

    @classmethod
    def fit(cls, hindcast: xr.Dataset, weights: xr.DataArray, options: SimulationOptions) -> "Simulator":
        """One world has one climate, so the regions' own `weights` of the climate models are averaged."""
        return cls(hindcast, weights.fillna(0).mean("region", skipna=False), fit_dependence(hindcast), options)

    def simulate(self, scenario: str, odds: xr.Dataset, rng: np.random.Generator) -> xr.Dataset | None:
        """Independent years, each under one climate model's weather of one year in all regions.

        `odds` has both probabilities as `(region, climate_model, month)`. None if no model covers every region.
        `severity` is the place of each month's outcome in `OUTCOMES`.
        """
        years = self.options.historical_years if scenario == "historical" else self.options.future_years
        large, very_large = (in_years(odds[name], years) for name in ("p_large_fire", "p_very_large_fire"))
        is_whole = ~np.isnan(large).any(axis=(0, 3))
        if not is_whole.any():
            return None
        model, year = np.nonzero(is_whole)
        chances = self.model_weights.values[model] / is_whole.sum(axis=1)[model]
        picked = rng.choice(len(model), self.options.simulated_years, p=chances / chances.sum())
        large, very_large = (p[:, model[picked], year[picked]] for p in (large, very_large))
        uniforms = self.dependence.uniforms(len(large), len(picked), rng)
        dims = "region", "simulated_year", "calendar_month"
        return xr.Dataset(
            {
                "severity": (dims, (uniforms < large).astype(np.int8) + (uniforms < very_large)),
                "p_very_large_fire": (dims, very_large),
                "climate_model": ("simulated_year", odds["climate_model"].values[model[picked]]),
                "climate_year": ("simulated_year", years[0] + year[picked]),
            },
            dict(zip(dims, (odds["region"].values, np.arange(len(picked)) + 1, np.arange(1, 13)), strict=True)),
        )

    def spread(self, simulated: xr.Dataset) -> list[xr.Dataset]:
        """Counts of very-large-fire months over all regions: in the observed tuning years, and in `simulated` ones."""
        p, residuals = _residuals(self.hindcast)
        observed = _folded(self.hindcast["had_very_large_fire"].where(self.hindcast["period"] == "tuning"))
        events, odds = simulated["severity"].values == 2, simulated["p_very_large_fire"].values.astype(float)
        rows = []
        for span, axes in _SPANS.items():
            seen, counts = observed.sum(axis=axes), events.sum(axis=axes)
            seen = seen[~np.isnan(seen)]
            values = {
                "latent_correlation": getattr(self.dependence, span),
                "residual_variance_ratio": (residuals.sum(axis=axes) ** 2).sum() / (p * (1 - p)).sum(),
                "observed_mean": seen.mean() if len(seen) else np.nan,
                "observed_variance": seen.var(ddof=1) if len(seen) > 1 else np.nan,
                "simulated_mean": counts.mean(),
                "simulated_variance": counts.var(ddof=1),
                "independent_variance": odds.sum(axis=axes).var() + (odds * (1 - odds)).sum(axis=axes).mean(),
            }
            rows.append(xr.Dataset(values, {"span": span}))
        return rows


def scenarios(odds: xr.Dataset) -> dict[str, xr.Dataset]:
    """Each scenario's odds, and as `historical` those of each climate model's first scenario."""
    each = {str(name): odds.sel(scenario=name, drop=True) for name in odds["scenario"].values}
    return {"historical": reduce(xr.Dataset.fillna, each.values()), **each}
