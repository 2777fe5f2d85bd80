"""The number of large fires in a region and month.

    count ~ negative binomial with mean m exp(z - s²/2) and shape k = k0 m^a,   z ~ normal(0, s²)

log m is a pooled regression. The shock z is shared with other regions and months (`shocks.py`). The negative
binomial holds what is local: fires that one storm lights together.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

from firehorizon.models.fire.calibrated.pooling import Priors
from firehorizon.models.fire.calibrated.solver import Likelihood

# In log rate: shared, for each unit of wetness, of warmth, smooth over the map, and the region's own.
COUNT_PRIORS: Priors = {
    "weather": (0.2, 0.2, 0.05, 0.03, 0.04),
    "level": (3, 1, 1, 1.2, 0.9),
    "wave_1": (1, 0.5, 0.5, 1, 0.3),
    "wave_2": (0.5, 0.3, 0.3, 0.5, 0.15),
    "wave_3": (0.2, 0.1, 0.1, 0.3, 0.2),
    "wave_4": (0.1, 0, 0, 0.15, 0.15),
    "trend": (0.3, 0.15, 0, 0.2, 0.05),
    "drift": (0.03, 0, 0, 0, 0.1),
}
USUAL_FIRES_PER_KM2 = 3e-6
"""A month's large fires in the contiguous US as a whole, roughly. It centres the wide prior of the level."""
WORKING_SHAPE = 1.0
"""The shape that weights the regression. Its coefficients hardly depend on it."""

# Mean and standard deviation of the priors of log k0, a, log s², and the slope of log s² with wetness.
_SCATTER_PRIOR = np.array([[1.0, 0.8, -0.8, 0.0], [1.0, 0.2, 0.7, 0.5]])
_SCATTER_BOUNDS = [(-3, 6), (0, 1), (-5, 1), (-1, 1)]


def normal_nodes(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Hermite nodes and weights for the mean over a standard normal."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()


def negative_binomial(counts: np.ndarray, offset: np.ndarray, shape: float = WORKING_SHAPE) -> Likelihood:
    """The likelihood of `counts` whose log mean is the predictor plus `offset`, without its constant."""

    def likelihood(predictor: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_mean = predictor + offset
        mean = np.exp(log_mean)
        share = mean / (shape + mean)
        value = np.sum(counts * log_mean - (counts + shape) * np.log(shape + mean))
        return value, counts - (counts + shape) * share, (counts + shape) * share * (1 - share)

    return likelihood


def log_probability(counts: np.ndarray, mean: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The negative binomial's log probability of `counts`."""
    ways = gammaln(counts + shape) - gammaln(shape) - gammaln(counts + 1)
    return ways + counts * np.log(mean / shape) - (counts + shape) * np.log1p(mean / shape)


def stratified(counts: np.ndarray, cdf: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draws of counts along the last axis, with the small ones made as frequent as their `cdf` says.

    Each draw keeps its rank, with ties broken at random, so only a few draws change and dependence is kept.
    """
    draws, small = counts.shape[-1], cdf.shape[-1]
    order = np.argsort(counts + random.random(counts.shape))
    at_most = (cdf * draws + random.random((*cdf.shape[:-1], 1))).astype(np.int32)
    by_rank = np.zeros(counts.shape, np.int8)
    for count in range(small):
        by_rank += np.arange(draws, dtype=np.int32) >= at_most[..., count, None]
    evened = np.empty_like(by_rank)
    np.put_along_axis(evened, order, by_rank, axis=-1)
    return np.where(evened < small, evened, np.maximum(counts, small))


@dataclass(frozen=True)
class Scatter:
    """How counts scatter about their mean m."""

    log_k0: float
    power: float
    shock_variance: np.ndarray
    """s², as `(region, 1)`."""

    def shape(self, log_mean: np.ndarray) -> np.ndarray:
        """k = k0 m^a."""
        return np.exp(self.log_k0 + self.power * log_mean)


def fit_scatter(counts: np.ndarray, log_mean: np.ndarray, wetness: np.ndarray) -> tuple[Scatter, np.ndarray]:
    """The most probable scatter of `(region, month)` counts, and the expected shock z - s²/2 given each count."""
    nodes, weights = normal_nodes(11)
    z, wet = nodes[:, None, None], wetness[:, None]
    burned = counts > 0
    centre, width = _SCATTER_PRIOR

    def scatter(parameters: np.ndarray) -> Scatter:
        return Scatter(parameters[0], parameters[1], np.exp(parameters[2] + parameters[3] * wet))

    def at_nodes(trial: Scatter) -> tuple[np.ndarray, ...]:
        """The shock, the mean over the shape and log(1 + that) at each node; the node's posterior; the evidence."""
        shock = np.sqrt(trial.shock_variance) * z - trial.shock_variance / 2
        shape = trial.shape(log_mean)
        ratio = np.exp(log_mean) / shape * np.exp(shock)
        log1p = np.log1p(ratio)
        varying = counts * shock - (counts + shape) * log1p
        peak = varying.max(0)
        joint = weights[:, None, None] * np.exp(varying - peak)
        return shock, ratio, log1p, joint / joint.sum(0), np.log(joint.sum(0)) + peak

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        trial = scatter(parameters)
        shape = trial.shape(log_mean)
        shock, ratio, log1p, posterior, evidence = at_nodes(trial)
        n, k = counts[burned], shape[burned]
        value = evidence.sum() + np.sum(gammaln(n + k) - gammaln(k) - n * np.log(k))

        by_log_mean = posterior * (counts - (counts + shape) * ratio / (1 + ratio))
        by_log_shape = -by_log_mean.sum(0) - shape * (posterior * log1p).sum(0)
        by_log_shape[burned] += k * (digamma(n + k) - digamma(k))
        by_log_variance = (by_log_mean.sum(2, keepdims=True) * (shock - trial.shock_variance / 2) / 2).sum(0)
        slopes = [by_log_shape, by_log_shape * log_mean, by_log_variance, by_log_variance * wet]

        away = (parameters - centre) / width
        return away @ away / 2 - value, away / width - np.array([slope.sum() for slope in slopes])

    best = scatter(minimize(cost, centre, jac=True, bounds=_SCATTER_BOUNDS, options={"ftol": 1e-6}).x)
    shock, _, _, posterior, _ = at_nodes(best)
    return best, (posterior * shock).sum(0)
