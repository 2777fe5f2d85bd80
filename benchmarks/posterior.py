"""Effective samples of the worst weight per CPU second, against NUTS (NumPyro and nutpie) and JAGS.

The built-in sampler is charged for its burn-in and its convergence checks; the peers only for the draws they keep.
Chains run apart, so a rate per CPU second is the rate per core for each side.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from arviz_stats.base import array_stats

from benchmarks.fire_sample import sample_regions
from benchmarks.harness import REPEATS, Row, timed
from benchmarks.nuts import Likelihoods, Sampler, by_numpyro, by_nutpie
from firehorizon.models.fire.forests import jags
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.forests.posterior import likelihoods, normalised, sample_posterior
from firehorizon.models.fire.options import ForestOptions, SamplerOptions
from firehorizon.warehouse.fire_forests import predictor_dataset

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


def _charged(draw: Callable[[int], np.ndarray]) -> Sampler:
    def sample(seed: int) -> tuple[np.ndarray, float]:
        started = time.process_time()
        return draw(seed), time.process_time() - started

    return sample


def ours(data: Likelihoods) -> Sampler:
    sample_posterior(data, SamplerOptions(max_draws=100), 0)
    return _charged(lambda seed: sample_posterior(data, SamplerOptions(), seed).draws)


def by_jags(data: Likelihoods, code: str, steps: int) -> Sampler:
    options = SamplerOptions(chains=2, jags_adapt=steps // 5, jags_burn_in=steps // 10, jags_thin=1)
    chains = jags.Chains(data, options, 0, code)
    return _charged(lambda _: normalised(chains.draw(steps)))


def median_sample(prepare: Callable[[Likelihoods], Sampler], data: Likelihoods) -> Sample:
    """Of `REPEATS` runs, the one with the median rate. The best would reward a lucky estimate of effective size."""
    setup_seconds, sampler = timed(lambda: prepare(data))
    runs = []
    for seed in range(REPEATS):
        draws, seconds = sampler(seed)
        draws = draws.astype(float)
        effective = array_stats.ess(draws, method="bulk")
        errors = draws.std((1, 2)) / np.sqrt(effective)
        runs.append(Sample(effective.min() / seconds, draws.mean((1, 2)), errors, setup_seconds))
    return sorted(runs, key=lambda run: run.rate)[len(runs) // 2]


def region_likelihoods() -> Likelihoods:
    region = sample_regions(3)[0]
    training, tuning = (
        [rows[name].to_numpy() for name in ("had_large_fire", "had_very_large_fire")]
        for rows in (region.training, region.tuning)
    )
    forests = fit_forests(predictor_dataset(region.training).to_dataarray().values, *training, ForestOptions(), 0)
    return likelihoods(forests, region.climate.sel(month=region.tuning["month"].to_numpy()).values, *tuning)


def _row(name: str, mine: Sample, peers: dict[str, Sample]) -> Row:
    """Against the fastest of the peers."""
    best = max(peers, key=lambda name: peers[name].rate)
    peer = peers[best]
    scores = (mine.means - peer.means) / np.hypot(mine.errors, peer.errors)
    size = np.sqrt(np.mean(scores**2))
    if size > 1.5:
        raise AssertionError(f"{best}: posterior means differ by {size:.2f} standard errors.")
    agreement = f"posterior means differ by {size:.2f} Monte Carlo standard errors, root mean square"
    others = "; ".join(f"{name} {sample.rate:,.1f}/s" for name, sample in peers.items() if name != best)
    return Row(
        name, mine.rate, peer.rate, f"{best} ({others})", agreement, True, mine.setup_seconds, peer.setup_seconds
    )


def measure() -> list[Row]:
    data = region_likelihoods()
    mine = median_sample(ours, data)
    nuts = {"NumPyro": median_sample(by_numpyro, data), "nutpie": median_sample(by_nutpie, data)}
    gibbs = {
        f"JAGS with {name}": median_sample(partial(by_jags, code=code, steps=steps), data)
        for name, (code, steps) in FORMULATIONS.items()
    }
    return [_row("posterior_nuts", mine, nuts), _row("posterior_jags", mine, gibbs)]
