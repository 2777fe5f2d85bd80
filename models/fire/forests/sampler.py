"""The built-in sampler of the posterior that the paper's Eqs. 3 to 5 define.

A month's likelihood is a mixture over trees and climate models. Each month carries a latent tree label, with the
tree weights integrated out (a Pólya urn), so proposing a label costs one look-up. Climate-model labels would tie 13
weights to 400 labels and mix slowly, so there are none: those weights are normalised gammas, slice-sampled one at a
time against the likelihood of the labelled trees.
"""

import numpy as np
from numba import njit

FIRST_DRAWS = 5000
_BURN_IN = 200
_SWEEPS = 2
# No likelihood is below 1e-7, so a run of them times a product that is not yet small stays within a double's range.
_RUN, _SMALL = 32, 1e-80


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _sweep_labels(
    likelihood: np.ndarray,
    urn: np.ndarray,
    gammas: np.ndarray,
    mixed: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Metropolis moves on one forest's labels. `urn` holds a label for each month, then one prior ball a tree."""
    months, _, models = likelihood.shape
    others = len(urn) - 1
    for month in range(months):
        # The whole part picks any ball but the month's own, and the fraction is a fresh uniform number.
        uniform = rng.random() * others
        ball = int(uniform)
        tree = urn[np.uint64(ball + (ball >= month))]
        proposed = 0.0
        for model in range(models):
            proposed += gammas[model] * likelihood[month, tree, model]
        if (uniform - ball) * mixed[month] < proposed:
            urn[month], mixed[month] = tree, proposed


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _log_likelihood(mixed: np.ndarray, own: np.ndarray, step: float, total: float) -> float:
    """The log likelihood once one model's gamma moves by `step`, which brings their sum to `total`."""
    result, product, keep, move = 0.0, 1.0, 1 / total, step / total
    for start in range(0, len(mixed), _RUN):
        run = 1.0
        for month in range(np.uint64(start), np.uint64(min(start + _RUN, len(mixed)))):  # unsigned, so it vectorises
            run *= keep * mixed[month] + move * own[month]
        product *= run
        if product < _SMALL:
            result, product = result + np.log(product), 1.0
    return result + np.log(product)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _slice_gammas(
    labelled: np.ndarray, gammas: np.ndarray, rates: np.ndarray, mixed: np.ndarray, rng: np.random.Generator
) -> None:
    """Slice-sample each gamma on the scale exp(-rate * gamma), where it is nearly uniform and needs no step size."""
    total = gammas.sum()
    current = _log_likelihood(mixed, labelled[0], 0.0, total)
    for model in range(len(gammas)):
        level = current + np.log(1 - rng.random())
        rate = rates[model]
        low, here, high = 0.0, np.exp(-rate * gammas[model]), 1.0
        while high - low > 1e-12 * here:
            there = high - rng.random() * (high - low)
            step = -np.log(there) / rate - gammas[model]
            tried = _log_likelihood(mixed, labelled[model], step, total + step)
            if tried + (rate - 1) * step >= level:  # with the prior and the change of scale
                gammas[model] += step
                total, current = total + step, tried
                for month in range(len(mixed)):
                    mixed[month] += step * labelled[model, month]
                break
            low, high = (there, high) if there < here else (low, there)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _advance(
    likelihoods: tuple[np.ndarray, np.ndarray],
    urns: tuple[np.ndarray, np.ndarray],
    gammas: np.ndarray,
    rates: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fill `weights` (the trees' gammas) and `shares` (the models'): with the present state, then a step a line."""
    months, (_, trees, models) = len(likelihoods[0]) + len(likelihoods[1]), likelihoods[0].shape
    # Each month's likelihood under its own tree: by climate model, and mixed by the gammas.
    labelled, mixed = np.empty((models, months)), np.zeros(months)
    for draw in range(len(weights)):
        first = 0
        for forest in range(2):
            likelihood, urn = likelihoods[forest], urns[forest]
            for _ in range(_SWEEPS if draw else 0):
                _sweep_labels(likelihood, urn, gammas, mixed[first:], rng)
            for month in range(len(likelihood)):
                tree, column = urn[month], np.uint64(first + month)
                for model in range(models):
                    labelled[model, column] = likelihood[month, tree, model]
            for tree in urn:  # given the labels, a tree's gamma is a sum of exponentials, one for each of its balls
                weights[draw, np.uint64(forest * trees + tree)] += rng.standard_exponential()
            first += len(likelihood)
        for _ in range(_SWEEPS if draw and models > 1 else 0):
            _slice_gammas(labelled, gammas, rates, mixed, rng)
        # The data say nothing about the gammas' sum, so it is drawn afresh.
        fresh = 0.0
        for _ in range(models):
            fresh -= np.log(1 - rng.random())
        scale = fresh / gammas.sum()
        mixed[:] = 0
        for model in range(models):
            gamma = shares[draw, model] = gammas[model] = scale * gammas[model]
            for month in range(months):
                mixed[month] += gamma * labelled[model, month]


class Chains:
    """Markov chains that start from the prior. `likelihoods` holds each forest's `(month, tree, climate model)`."""

    def __init__(self, likelihoods: tuple[np.ndarray, np.ndarray], chains: int, seed: int) -> None:
        self.likelihoods, self.rng = likelihoods, np.random.default_rng(seed)
        _, self.trees, self.models = likelihoods[0].shape
        self.gammas = self.rng.standard_exponential((chains, self.models))
        self.urns = [(self._urn(len(likelihoods[0])), self._urn(len(likelihoods[1]))) for _ in range(chains)]
        self.rates = np.ones(self.models)
        # Learnt in the burn-in and then fixed, so the posterior is exact whatever they are.
        self.rates = 1 / self.draw(_BURN_IN)[2][..., _BURN_IN // 2 :].mean(axis=(1, 2), dtype=float)

    def _urn(self, months: int) -> np.ndarray:
        labels = self.rng.choice(self.trees, months, p=self.rng.dirichlet(np.ones(self.trees)))
        return np.concatenate([labels, np.arange(self.trees)]).astype(np.uint32)

    def draw(self, draws: int) -> list[np.ndarray]:
        """Unnormalised weights of each forest's trees and of the climate models, as `(member, chain, draw)`."""
        weights = np.zeros((len(self.urns), draws + 1, 2 * self.trees), np.float32)
        shares = np.empty((len(self.urns), draws + 1, self.models), np.float32)
        for chain, urns in enumerate(self.urns):
            _advance(self.likelihoods, urns, self.gammas[chain], self.rates, self.rng, weights[chain], shares[chain])
        return [np.moveaxis(part, 2, 0) for part in (*np.split(weights[:, 1:], 2, axis=2), shares[:, 1:])]
