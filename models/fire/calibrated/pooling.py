"""How regions borrow from each other, and the terms that need no weather.

Each coefficient of a region is the sum of five parts with Gaussian priors: one that all regions share, one that
follows its wetness, one that follows its warmth, one that varies smoothly over the map, and its own.
"""

from dataclasses import dataclass

import numpy as np

from firehorizon.models.fire.calibrated.predictors import Normals
from firehorizon.models.fire.calibrated.solver import Design, Likelihood, Mode

type Terms = dict[str, np.ndarray]
"""Groups of terms that share their priors, each as `(month, term)` or `(region, month, term)`."""
type Priors = dict[str, tuple[float, float, float, float, float]]
"""For each group, the standard deviations of the shared, wetness, warmth, smooth and own parts."""

_EARTH_RADIUS_KM = 6371.0
_SMOOTH_RANGE_KM = 1400.0
_SMOOTH_PATTERNS = 14
_DRIFT_STEP_YEARS = 4
_PRIOR_DRAWS = 96


def distances_km(lat: np.ndarray, lon: np.ndarray, to_lat: np.ndarray, to_lon: np.ndarray) -> np.ndarray:
    """Straight-line distances from each of the first points to each of the second."""
    lat, to_lat = np.radians(lat)[:, None], np.radians(to_lat)
    cosine = np.sin(lat) * np.sin(to_lat) + np.cos(lat) * np.cos(to_lat) * np.cos(np.radians(lon[:, None] - to_lon))
    return _EARTH_RADIUS_KM * np.sqrt((2 - 2 * cosine).clip(0))


def loadings(distances: np.ndarray, normals: Normals) -> np.ndarray:
    """`(region, pattern)`: one, wetness, warmth, then the leading modes of a Gaussian process over the map."""
    variances, modes = np.linalg.eigh(np.exp(-((distances / _SMOOTH_RANGE_KM) ** 2)))
    modes = modes * np.where(modes.sum(0) < 0, -1, 1)
    smooth = (modes * np.sqrt(variances.clip(0)))[:, -_SMOOTH_PATTERNS:]
    return np.column_stack([np.ones(len(distances)), normals.wetness, normals.warmth, smooth])


def calendar_terms(months: np.ndarray, trained: tuple[int, int]) -> Terms:
    """The level, four harmonics of the year, a trend in decades, and a random walk in four-year linear steps.

    The trend and the walk are zero from the last training year on, so neither is extrapolated.
    """
    years, calendar = np.divmod(months.astype("datetime64[M]").astype(int)[:, None], 12)
    since = years + 1970 - trained[1]
    angle = calendar * np.pi / 6
    waves = {f"wave_{k}": np.hstack([np.sin(k * angle), np.cos(k * angle)]) for k in (1, 2, 3, 4)}
    trend = since.clip(trained[0] - trained[1], 0) / 10
    knots = np.arange(0, trained[0] - trained[1], -_DRIFT_STEP_YEARS)
    drift = ((since - knots) / _DRIFT_STEP_YEARS).clip(-1, 0)
    return {"level": np.ones_like(angle), **waves, "trend": trend, "drift": drift}


def stacked(terms: Terms, priors: Priors, regions: int) -> np.ndarray:
    """The groups that have priors, in their order, as `(region, month, term)`."""
    groups = [np.broadcast_to(terms[name], (regions, *terms[name].shape[-2:])) for name in priors]
    return np.concatenate(groups, axis=-1)


def design(terms: Terms, priors: Priors, patterns: np.ndarray) -> Design:
    """The pooled regression on `terms`. `patterns` comes from `loadings`."""
    by_term = np.repeat(np.array(list(priors.values())), [terms[name].shape[-1] for name in priors], axis=0)
    shared, wetness, warmth, smooth, own = by_term.T
    shared_sd = np.array([shared, wetness, warmth, *[smooth] * (patterns.shape[1] - 3)])
    return Design(stacked(terms, priors, len(patterns)), patterns, shared_sd, own)


@dataclass(frozen=True)
class Coefficients:
    """Fitted coefficients with their uncertainty."""

    best: np.ndarray
    """`(region, term)`"""
    errors: np.ndarray
    """`(region, term, factor)`. Times standard normal factors, it is one joint draw of the fit's error."""

    @classmethod
    def at(cls, mode: Mode, regression: Design, likelihood: Likelihood, years: np.ndarray) -> "Coefficients":
        """With a sandwich estimate of the error, clustered by year, plus the part that only the prior holds.

        Regions and months of one year burn together, which the likelihood's own curvature would ignore.
        """
        scores = regression.terms * likelihood(mode.predictor)[1][..., None]
        firsts = np.unique(years, return_index=True)[1]
        yearly = regression.gradient(np.add.reduceat(scores, firsts, axis=1).mT)
        yearly -= yearly.mean(1, keepdims=True)
        prior = np.random.default_rng(0).standard_normal((regression.size, _PRIOR_DRAWS)) / np.sqrt(_PRIOR_DRAWS)
        return cls(mode.coefficients, regression.coefficients(mode.curvature.solve(np.hstack([yearly, prior]))))

    def predictor(self, terms: np.ndarray) -> np.ndarray:
        """The linear predictor of `(region, month, term)`."""
        return (terms @ self.best[..., None])[..., 0]

    def variance(self, terms: np.ndarray) -> np.ndarray:
        """The variance of its error."""
        return np.einsum("rmj,rmj->rm", terms @ (self.errors @ self.errors.mT), terms)

    def draw_errors(self, terms: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """Its error as `(region, month, draw)`, given standard normal `(factor, draw)`."""
        return terms @ (self.errors @ factors)
