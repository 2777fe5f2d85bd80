import sys

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats

from firehorizon.models.errors import InputError
from firehorizon.models.fire.forests import convergence, sampler
from firehorizon.models.fire.forests.posterior import normalised, sample_posterior, summarise
from firehorizon.models.fire.options import SamplerOptions


def simulate(rng, trees, models, months):
    """Weights from the prior, and the likelihoods of outcomes drawn with them."""
    u, w, v = (rng.dirichlet(np.ones(size)) for size in (trees, trees, models))
    found = []
    for weights, size in (u, months), (w, months // 2):
        logit = sum(2 * rng.normal(size=shape) for shape in ((size, trees, 1), (size, 1, models)))
        p = 1 / (1 + np.exp(-logit))
        happened = rng.random(size) < p @ v @ weights
        found.append(np.where(happened[:, None, None], p, 1 - p).astype(np.float32))
    return np.concatenate([u, w, v]), tuple(found)


def errors(draws):
    return draws.std(axis=(1, 2)) / np.sqrt(convergence.r_hat_and_effective_size(draws)[1])


def test_the_sampler_matches_an_exactly_integrated_case():
    # Two trees and two models leave three free weights, and a polynomial that Gauss-Legendre integrates exactly.
    _, likelihoods = simulate(np.random.default_rng(3), 2, 2, 40)
    points, masses = np.polynomial.legendre.leggauss(40)
    pairs = np.column_stack([1 + points, 1 - points]) / 2
    first, second = (np.einsum("tij,ai,cj->tac", each.astype(float), pairs, pairs).prod(axis=0) for each in likelihoods)
    density = np.einsum("ac,bc,a,b,c->abc", first, second, masses, masses, masses)
    marginals = np.array([density.sum(axis=axes) for axes in ((1, 2), (0, 2), (0, 1))]) / density.sum()
    draws = normalised(sampler.Chains(likelihoods, 3, seed=0).draw(30_000))[::2].astype(float)
    assert np.abs(marginals @ pairs[:, 0] - 0.5).max() > 0.15
    for power in (1, 2, 4):
        difference = (draws**power).mean(axis=(1, 2)) - marginals @ pairs[:, 0] ** power
        assert (np.abs(difference) < 3.5 * errors(draws**power)).all()


def test_simulation_based_calibration():
    rng, ranks = np.random.default_rng(0), []

    def log_likelihood(weights, likelihoods):
        u, w, v = np.split(weights, [4, 8])
        return sum(np.log(np.einsum("tij,id,jd->td", p, x, v)).sum(0) for p, x in zip(likelihoods, (u, w), strict=True))

    for seed in range(500):
        truth, likelihoods = simulate(rng, 4, 3, 60)
        draws = normalised(sampler.Chains(likelihoods, 1, seed).draw(9 * 40))[:, 0, ::40]
        weights = np.column_stack([truth, draws])
        # Weights alone would pass a sampler that ignored the data; the likelihood's rank would not.
        quantities = np.vstack([weights, log_likelihood(weights, likelihoods)])
        ranks.append((quantities[:, 1:] < quantities[:, :1]).sum(axis=1))
    for column in np.transpose(ranks):
        assert stats.chisquare(np.bincount(column, minlength=10)).pvalue > 0.001


@pytest.mark.parametrize("models", [4, 1])
def test_jags_agrees_within_monte_carlo_error(models):
    pytest.importorskip("pyjags")
    _, likelihoods = simulate(np.random.default_rng(1), 5, models, 60)
    options = SamplerOptions(engine="jags", jags_adapt=200, jags_burn_in=200, jags_thin=1, jags_draws=2500)
    ours, theirs = sample_posterior(likelihoods, SamplerOptions(), 0), sample_posterior(likelihoods, options, 0)
    assert max(ours.scale_reduction.max(), theirs.scale_reduction.max()) < 1.01
    for power in (1, 2):
        a, b = ours.draws.astype(float) ** power, theirs.draws.astype(float) ** power
        assert (np.abs(a.mean(axis=(1, 2)) - b.mean(axis=(1, 2))) <= 3.5 * np.hypot(errors(a), errors(b))).all()


def test_jags_is_asked_for_by_name_when_absent(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyjags", None)
    with pytest.raises(InputError, match="extra `jags`"):
        sample_posterior(simulate(np.random.default_rng(0), 2, 2, 10)[1], SamplerOptions(engine="jags"), 0)


def test_sampling_goes_on_in_batches_until_the_limit_or_the_last_draw():
    _, likelihoods = simulate(np.random.default_rng(2), 8, 3, 40)
    strict = SamplerOptions(scale_reduction_limit=1.001)
    posterior = sample_posterior(likelihoods, strict, 0)
    assert posterior.scale_reduction.max() < 1.001
    assert convergence.scale_reduction(posterior.draws[..., : -strict.batch_draws]).max() >= 1.001
    short = SamplerOptions(scale_reduction_limit=1.001, max_draws=150)
    summary = summarise(sample_posterior(likelihoods, short, 0), list("abc"), short)
    assert summary["draws"] == 450
    assert not summary["is_converged"].all()


def test_a_dominant_climate_model_does_not_stall_the_chains():
    likelihood = np.full((264, 10, 13), 1e-7, np.float32)
    likelihood[:, :, 5] = 0.9
    posterior = sample_posterior((likelihood, likelihood[:100]), SamplerOptions(), 0)
    assert posterior.scale_reduction.max() < 1.01
    assert posterior.mean().models[0, 5] == pytest.approx(365 / 377, abs=0.001)


def test_diagnostics_agree_with_arviz_and_the_definition():
    draws = signal.lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=(6, 3, 3000)))
    draws[0, 0] += 0.15
    draws[1, 0] += 3
    r_hat, effective = convergence.r_hat_and_effective_size(draws)
    assert r_hat == pytest.approx(array_stats.rhat(draws, method="split"))
    assert effective == pytest.approx(array_stats.ess(draws, method="mean"), rel=0.02)
    pooled, each = (np.ptp(np.quantile(draws, [0.05, 0.95], axis=axis), axis=0) for axis in ((1, 2), 2))
    assert convergence.scale_reduction(draws) == pytest.approx(pooled / each.mean(axis=1))
    assert convergence.scale_reduction(draws)[1] > 1.3
