"""Bayesian model averaging: the posterior of the weights, from the likelihood and prior of Eqs. 3 to 5."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import xarray as xr

from firehorizon.models.fire.forests import convergence, jags, sampler
from firehorizon.models.fire.forests.change import CENTRAL_95, along
from firehorizon.models.fire.forests.forest import Forest
from firehorizon.models.fire.options import SamplerOptions

COMPONENTS = ("large_fire", "very_large_given_large", "climate_model")
_LEAST_LIKELIHOOD = 1e-7


class MemberWeights(NamedTuple):
    """The paper's u_LF and u_VLF (of the two forests' trees) and v (of the climate models), each `(draw, member)`."""

    large: np.ndarray
    conditional: np.ndarray
    models: np.ndarray

    def followed_by(self, draws: "MemberWeights") -> "MemberWeights":
        """These weights and then `draws`, along `draw`."""
        return MemberWeights(*map(np.concatenate, zip(self, draws, strict=True)))


@dataclass(frozen=True)
class Posterior:
    """`draws` is `(weight, chain, draw)`: the weights of both forests' `trees`, then those of the climate models."""

    draws: np.ndarray
    trees: int
    scale_reduction: np.ndarray

    def mean(self) -> MemberWeights:
        """The posterior mean, as a single draw."""
        return self._split(self.draws.mean(axis=(1, 2), dtype=float)[None])

    def thinned(self, size: int) -> MemberWeights:
        """This many draws, evenly spread over the chains."""
        pooled = self.draws.reshape(len(self.draws), -1)
        return self._split(pooled[:, np.linspace(0, pooled.shape[1] - 1, size).astype(int)].T)

    def _split(self, weights: np.ndarray) -> MemberWeights:
        return MemberWeights(*np.split(weights, [self.trees, 2 * self.trees], axis=1))


def likelihoods(
    forests: tuple[Forest, Forest], climate: np.ndarray, had_large: np.ndarray, had_very_large: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Eqs. 3 and 4: the probability of what happened, as each forest's `(month, tree, climate model)`.

    `climate` is `(predictor, scenario, climate model, month)`. Where a model's scenarios differ, they are averaged.
    """

    def likelihood(forest: Forest, x: np.ndarray, happened: np.ndarray) -> np.ndarray:
        p = np.nanmean(forest.predict(x), axis=1)
        return np.ascontiguousarray(np.where(happened, p, 1 - p).clip(min=_LEAST_LIKELIHOOD).transpose(2, 0, 1))

    return (
        likelihood(forests[0], climate, had_large),
        likelihood(forests[1], climate[..., had_large], had_very_large[had_large]),
    )


def sample_posterior(likelihoods: tuple[np.ndarray, np.ndarray], options: SamplerOptions, seed: int) -> Posterior:
    """Sample in batches until every weight's scale reduction factor is below the limit, or draws run out."""
    chains: jags.Chains | sampler.Chains
    if options.engine == "jags":
        chains, first = jags.Chains(likelihoods, options, seed), options.jags_draws
    else:
        chains, first = sampler.Chains(likelihoods, options.chains, seed), sampler.FIRST_DRAWS
    draws = normalised(chains.draw(min(first, options.max_draws)))
    while True:
        factor, room = convergence.scale_reduction(draws), options.max_draws - draws.shape[2]
        if factor.max() < options.scale_reduction_limit or room == 0:
            return Posterior(draws, likelihoods[0].shape[1], factor)
        draws = np.concatenate([draws, normalised(chains.draw(min(options.batch_draws, room)))], axis=2)


def normalised(components: list[np.ndarray]) -> np.ndarray:
    """The components as one array of weights, each summing to one."""
    return np.ascontiguousarray(np.concatenate([part / part.sum(axis=0) for part in components]), np.float32)


def summarise(posterior: Posterior, climate_models: list[str], options: SamplerOptions) -> xr.Dataset:
    """Each weight's mean, interval and diagnostics."""
    draws, trees = posterior.draws, np.tile(np.arange(1, posterior.trees + 1), 2)
    low, high = convergence.quantiles(draws.reshape(len(draws), -1), CENTRAL_95)
    r_hat, effective = convergence.r_hat_and_effective_size(draws)
    columns = {
        "component": np.repeat(COMPONENTS, [posterior.trees, posterior.trees, len(climate_models)]),
        "member": [*map(str, trees), *climate_models],
        "tree": np.append(trees, np.full(len(climate_models), np.nan)),
        "weight": np.concatenate(posterior.mean(), axis=1)[0],
        "weight_low": low,
        "weight_high": high,
        "r_hat": r_hat,
        "scale_reduction": posterior.scale_reduction,
        "effective_draws": effective,
        "is_converged": posterior.scale_reduction < options.scale_reduction_limit,
    }
    return along("row", columns).assign(draws=draws[0].size, engine=options.engine)
