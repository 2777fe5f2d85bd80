"""The built-in sampler of the ensemble's weights.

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
# No likelihood is below 1e-7, so a product of this many stays within a double's range.
_RUN = 32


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
    result = -len(mixed) * np.log(total)
    for start in range(0, len(mixed), _RUN):
        product = 1.0
        for month in range(np.uint64(start), np.uint64(min(start + _RUN, len(mixed)))):  # unsigned, so it vectorises
            product *= mixed[month] + step * own[month]
        result += np.log(product)
    return result


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _slice_gammas(labelled: np.ndarray, gammas: np.ndarray, mixed: np.ndarray, rng: np.random.Generator) -> None:
    """Slice-sample each gamma on the scale exp(-gamma), where its prior is uniform and no step size is needed."""
    total = gammas.sum()
    current = _log_likelihood(mixed, labelled[0], 0.0, total)
    for model in range(len(gammas)):
        level = current + np.log(1 - rng.random())
        low, here, high = 0.0, np.exp(-gammas[model]), 1.0
        while high - low > 1e-12 * here:
            there = high - rng.random() * (high - low)
            step = -np.log(there) - gammas[model]
            tried = _log_likelihood(mixed, labelled[model], step, total + step)
            if tried >= level:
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
    rng: np.random.Generator,
    counts: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fill `counts` (the balls of each tree) and `shares` (the gammas): with the present state, then a step a line."""
    months, (_, trees, models) = len(likelihoods[0]) + len(likelihoods[1]), likelihoods[0].shape
    # Each month's likelihood under its own tree: by climate model, and mixed by the gammas.
    labelled, mixed = np.empty((models, months)), np.zeros(months)
    for draw in range(len(counts)):
        first = 0
        for forest in range(2):
            likelihood, urn = likelihoods[forest], urns[forest]
            for _ in range(_SWEEPS if draw else 0):
                _sweep_labels(likelihood, urn, gammas, mixed[first:], rng)
            for month in range(len(likelihood)):
                tree, column = urn[month], np.uint64(first + month)
                for model in range(models):
                    labelled[model, column] = likelihood[month, tree, model]
            for tree in urn:
                counts[draw, np.uint64(forest * trees + tree)] += 1
            first += len(likelihood)
        for _ in range(_SWEEPS if draw and models > 1 else 0):
            _slice_gammas(labelled, gammas, mixed, rng)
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
        self.draw(_BURN_IN)

    def _urn(self, months: int) -> np.ndarray:
        labels = self.rng.choice(self.trees, months, p=self.rng.dirichlet(np.ones(self.trees)))
        return np.concatenate([labels, np.arange(self.trees)]).astype(np.uint32)

    def draw(self, draws: int) -> list[np.ndarray]:
        """Unnormalised weights of each forest's trees and of the climate models, as `(member, chain, draw)`."""
        counts = np.zeros((len(self.urns), draws + 1, 2 * self.trees), np.float32)
        shares = np.empty((len(self.urns), draws + 1, self.models), np.float32)
        for chain, urns in enumerate(self.urns):
            _advance(self.likelihoods, urns, self.gammas[chain], self.rng, counts[chain], shares[chain])
        trees = self.rng.standard_gamma(counts[:, 1:], dtype=np.float32)
        return [np.moveaxis(part, 2, 0) for part in (*np.split(trees, 2, axis=2), shares[:, 1:])]
