"""Effective samples of the worst weight per CPU second, against NumPyro's NUTS and JAGS.

The built-in sampler is charged for its burn-in and its convergence checks; the peers only for the draws they keep.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np
import numpyro
from arviz_stats.base import array_stats
from numpyro.distributions import Dirichlet
from numpyro.infer import MCMC, NUTS
from numpyro.infer.hmc import HMCState

from benchmarks.fire_sample import sample_regions
from benchmarks.harness import Row, timed
from firehorizon.models.fire.forests import jags
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.forests.posterior import likelihoods, normalised, sample_posterior
from firehorizon.models.fire.options import ForestOptions, SamplerOptions
from firehorizon.warehouse.fire_forests import predictor_dataset

type Likelihoods = tuple[np.ndarray, np.ndarray]

NUTS_DRAWS = 4000
_ALL_LABELS = """
    X ~ ddirch(tree_prior)
    for (t in 1:length(seen_X)) {
        tree_X[t] ~ dcat(X)
        model_X[t] ~ dcat(v)
        seen_X[t] ~ dbern(likelihood_X[t, tree_X[t], model_X[t]])
    }
"""
_ALL_GAMMAS = """
    for (i in 1:length(tree_prior)) { g_X[i] ~ dgamma(tree_prior[i], 1) }
    X <- g_X / sum(g_X)
    for (t in 1:length(seen_X)) { seen_X[t] ~ dbern(inprod(X, likelihood_X[t, , ] %*% v)) }
"""


def _model(climate: str, forest: str) -> str:
    return "model {" + climate + forest.replace("X", "u") + forest.replace("X", "w") + "}"


# Each with its number of steps. The slower ones get short runs, which flatter them.
FORMULATIONS = {
    "tree labels and gammas": (jags.MODEL, 1000),
    "labels alone": (_model("v ~ ddirch(model_prior)", _ALL_LABELS), 300),
    "gammas alone": (
        _model("for (j in 1:length(model_prior)) { g[j] ~ dgamma(1, 1) }  v <- g / sum(g)", _ALL_GAMMAS),
        150,
    ),
}


class Sample(NamedTuple):
    """`means` and `errors` are each weight's posterior mean and its Monte Carlo standard error."""

    rate: float
    means: np.ndarray
    errors: np.ndarray
    setup_seconds: float


def _measured(draw: Callable[[], np.ndarray], setup_seconds: float) -> Sample:
    started = time.process_time()
    draws = draw()
    seconds, draws = time.process_time() - started, draws.astype(float)
    effective = array_stats.ess(draws, method="bulk")
    return Sample(effective.min() / seconds, draws.mean((1, 2)), draws.std((1, 2)) / np.sqrt(effective), setup_seconds)


def ours(data: Likelihoods) -> Sample:
    """The median of nine seeds: one run is under a second, so a first touch of memory can double it."""
    setup, _ = timed(lambda: sample_posterior(data, SamplerOptions(max_draws=100), 0))
    runs = [_measured(lambda s=seed: sample_posterior(data, SamplerOptions(), s).draws, setup) for seed in range(9)]
    return sorted(runs, key=lambda run: run.rate)[len(runs) // 2]


def nuts(data: Likelihoods) -> Sample:
    _, trees, models = data[0].shape

    def model() -> None:
        v = numpyro.sample("v", Dirichlet(np.ones(models)))
        for name, likelihood in zip("uw", data, strict=True):
            # With months last, XLA runs the double sum faster than as an einsum or with either weight last.
            by_tree = likelihood.transpose(1, 2, 0).reshape(trees, -1)
            mixed = v @ (numpyro.sample(name, Dirichlet(np.ones(trees))) @ by_tree).reshape(models, -1)
            numpyro.factor(f"seen_{name}", jax.numpy.log(mixed).sum())

    kernel = NUTS(model)
    chain = MCMC(kernel, num_warmup=500, num_samples=1, progress_bar=False)

    # `MCMC.run` compiles anew on every call, so the kernel is stepped in a loop that is compiled once.
    def step(state: HMCState, _: None) -> tuple[HMCState, dict[str, jax.Array]]:
        state = kernel.sample(state, (), {})
        return state, kernel.postprocess_fn((), {})(state.z)

    def prepare() -> Callable[[HMCState], dict[str, jax.Array]]:
        chain.warmup(jax.random.key(0))
        return jax.jit(lambda state: jax.lax.scan(step, state, length=NUTS_DRAWS)[1]).lower(chain.last_state).compile()

    def draw() -> np.ndarray:
        samples = run(chain.last_state)
        return normalised([np.asarray(samples[name]).T[:, None] for name in "uwv"])

    setup, run = timed(prepare)
    return _measured(draw, setup)


def by_jags(data: Likelihoods, code: str, steps: int) -> Sample:
    options = SamplerOptions(chains=2, jags_adapt=steps // 5, jags_burn_in=steps // 10, jags_thin=1)
    setup, chains = timed(lambda: jags.Chains(data, options, 0, code))
    return _measured(lambda: normalised(chains.draw(steps)), setup)


def region_likelihoods() -> Likelihoods:
    region = sample_regions(3)[0]
    training, tuning = (
        [rows[name].to_numpy() for name in ("had_large_fire", "had_very_large_fire")]
        for rows in (region.training, region.tuning)
    )
    forests = fit_forests(predictor_dataset(region.training).to_dataarray().values, *training, ForestOptions(), 0)
    return likelihoods(forests, region.climate.sel(month=region.tuning["month"].to_numpy()).values, *tuning)


def _row(name: str, mine: Sample, peer: Sample, peer_name: str) -> Row:
    scores = (mine.means - peer.means) / np.hypot(mine.errors, peer.errors)
    size = np.sqrt(np.mean(scores**2))
    if size > 1.5:
        raise AssertionError(f"{peer_name}: posterior means differ by {size:.2f} standard errors.")
    agreement = f"posterior means differ by {size:.2f} Monte Carlo standard errors, root mean square"
    return Row(name, mine.rate, peer.rate, peer_name, agreement, True, mine.setup_seconds, peer.setup_seconds)


def measure() -> list[Row]:
    data = region_likelihoods()
    mine = ours(data)
    samples = {name: by_jags(data, *formulation) for name, formulation in FORMULATIONS.items()}
    best = max(samples, key=lambda name: samples[name].rate)
    others = ", ".join(f"{name} {sample.rate:.1f}/s" for name, sample in samples.items() if name != best)
    return [
        _row("posterior_nuts", mine, nuts(data), "NumPyro NUTS"),
        _row("posterior_jags", mine, samples[best], f"JAGS with {best} ({others})"),
    ]
