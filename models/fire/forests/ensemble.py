"""The multi-model averages of Eqs. 1 and 2. A member is one tree driven by one climate model."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.forests.forest import Forest
from firehorizon.models.fire.forests.posterior import MemberWeights

UNWEIGHTED, WEIGHTED = "pet_unweighted", "pet_bma"


def equal_weights(trees: int, models: int) -> MemberWeights:
    """The weights of the unweighted average, as a single draw."""
    return MemberWeights(*(np.full((1, size), 1 / size) for size in (trees, trees, models)))


def bootstrap_weights(trees: int, models: int, draws: int, rng: np.random.Generator) -> MemberWeights:
    """A Bayesian bootstrap of the members, which unlike the plain one never leaves a scenario without a model."""
    return MemberWeights(*(rng.dirichlet(np.ones(size), draws) for size in (trees, trees, models)))


@dataclass(frozen=True)
class Members:
    """The paper's p_LF and p_VLF under one scenario, as `(tree, climate model, month)`; zero where a run has a gap.

    Only climate models that have the scenario are held. `model_indices` finds them among all those of the region.
    """

    x: np.ndarray
    large: np.ndarray
    conditional: np.ndarray
    is_known: xr.DataArray
    model_indices: np.ndarray

    @classmethod
    def predict(cls, forests: tuple[Forest, Forest], climate: xr.DataArray) -> "Members":
        """Drive every tree with the predictors `climate`, which are `(predictor, climate_model, month)`."""
        is_known = climate.isel(predictor=0, drop=True).notnull()
        model_indices, months = (np.flatnonzero(is_known.values.any(axis=axis)) for axis in (1, 0))
        x, is_known = climate.values[:, model_indices][..., months], is_known[model_indices, months]
        large, conditional = (forest.predict(x) for forest in forests)
        large[:, ~is_known.values] = conditional[:, ~is_known.values] = 0
        return cls(x, large, conditional, is_known, model_indices)

    def outside_range(self, training: np.ndarray) -> xr.DataArray:
        """1 where any predictor is outside its range in the `(predictor, month)` of `training`, else 0."""
        low, high = training.min(axis=1)[:, None, None], training.max(axis=1)[:, None, None]
        return self._known(((self.x < low) | (self.x > high)).any(axis=0))

    def shares(self, weights: MemberWeights) -> np.ndarray:
        """The weights of this scenario's climate models, summing to one."""
        held = weights.models[:, self.model_indices]
        return held / held.sum(axis=1, keepdims=True)

    def average(self, weights: MemberWeights) -> tuple[xr.DataArray, xr.DataArray]:
        """Eqs. 1 and 2: the probability of a large fire, and of a very large one given that, as `(draw, month)`."""
        shares = self.shares(weights).astype(np.float32)
        present = shares @ self.is_known.values.astype(np.float32)

        def mixed(p: np.ndarray, trees: np.ndarray) -> xr.DataArray:
            pairs = trees.astype(np.float32)[:, :, None] * shares[:, None, :]
            return self._along_draws(pairs.reshape(len(pairs), -1) @ p.reshape(-1, p.shape[2]) / present)

        return mixed(self.large, weights.large), mixed(self.conditional, weights.conditional)

    def by_climate_model(self, weights: MemberWeights) -> tuple[xr.DataArray, xr.DataArray]:
        """Probabilities of a large and of a very large fire under each climate model, with the first draw's trees."""
        large = np.tensordot(weights.large[0].astype(np.float32), self.large, 1)
        conditional = np.tensordot(weights.conditional[0].astype(np.float32), self.conditional, 1)
        return self._known(large), self._known(large * conditional)

    def sample(self, weights: MemberWeights, size: int, rng: np.random.Generator) -> xr.DataArray:
        """Probabilities of a very large fire from single members (a tree of each forest and a climate model)."""
        first, second, model = (
            rng.choice(w.shape[1], size, p=w[0] / w[0].sum())
            for w in (weights.large, weights.conditional, self.shares(weights))
        )
        p = self.large[first, model] * self.conditional[second, model]
        return self._along_draws(np.where(self.is_known.values[model], p, np.nan))

    def paired_trees(self) -> xr.DataArray:
        """Probabilities of a very large fire from the trees of the same number: `(tree, climate_model, month)`."""
        p = np.where(self.is_known.values, self.large * self.conditional, np.nan)
        return xr.DataArray(p, self.is_known.coords, ("tree", *self.is_known.dims))

    def _known(self, p: np.ndarray) -> xr.DataArray:
        return self.is_known.copy(data=np.where(self.is_known.values, p, np.nan))

    def _along_draws(self, p: np.ndarray) -> xr.DataArray:
        return xr.DataArray(p, {"month": self.is_known["month"].variable}, ("draw", "month"))
