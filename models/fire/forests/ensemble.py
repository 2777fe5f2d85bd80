"""Averaging a region's trees and climate models, with equal or with posterior weights."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.forests.forest import Forest
from firehorizon.models.fire.forests.posterior import Weights

UNWEIGHTED, WEIGHTED = "pet_unweighted", "pet_bma"


def equal_weights(trees: int, models: int) -> Weights:
    return Weights(*(np.full((1, size), 1 / size) for size in (trees, trees, models)))


def bootstrap_weights(trees: int, models: int, draws: int, rng: np.random.Generator) -> Weights:
    """A Bayesian bootstrap of the members, which unlike the plain one never leaves a scenario without a model."""
    return Weights(*(rng.dirichlet(np.ones(size), draws) for size in (trees, trees, models)))


def hindcast(forests: tuple[Forest, Forest], x: xr.DataArray, weights: Weights) -> xr.Dataset:
    """Probabilities given the observed predictors `x`, with the first draw of the trees' weights."""
    large = weights.large[0] @ forests[0].predict(x.values)
    very_large = large * (weights.conditional[0] @ forests[1].predict(x.values))
    return xr.Dataset(
        {"p_large_fire": ("month", large), "p_very_large_fire": ("month", very_large)}, {"month": x.month}
    )


@dataclass(frozen=True)
class Ensemble:
    """Both forests' probabilities under one scenario, as `(tree, climate model, month)`; zero where `is_known` is not.

    It holds the climate models that have the scenario, whose places among all the region's are `places`.
    """

    large: np.ndarray
    conditional: np.ndarray
    is_known: xr.DataArray
    places: np.ndarray

    @classmethod
    def predict(cls, forests: tuple[Forest, Forest], climate: xr.DataArray) -> "Ensemble":
        """`climate` is `(predictor, climate_model, month)`."""
        is_known = climate.isel(predictor=0, drop=True).notnull()
        places, months = (np.flatnonzero(is_known.values.any(axis=axis)) for axis in (1, 0))
        x, is_known = climate.values[:, places][..., months], is_known[places, months]
        large, conditional = (forest.predict(x) for forest in forests)
        large[:, ~is_known.values] = conditional[:, ~is_known.values] = 0
        return cls(large, conditional, is_known, places)

    def shares(self, weights: Weights) -> np.ndarray:
        """The weights of this scenario's climate models, summing to one."""
        held = weights.models[:, self.places]
        return held / held.sum(axis=1, keepdims=True)

    def average(self, weights: Weights) -> tuple[xr.DataArray, xr.DataArray]:
        """The paper's two averages, of a large fire and of a very large one given that, as `(draw, month)`."""
        shares = self.shares(weights).astype(np.float32)
        present = shares @ self.is_known.values.astype(np.float32)

        def mixed(p: np.ndarray, trees: np.ndarray) -> xr.DataArray:
            pairs = trees.astype(np.float32)[:, :, None] * shares[:, None, :]
            return self._along_draws(pairs.reshape(len(pairs), -1) @ p.reshape(-1, p.shape[2]) / present)

        return mixed(self.large, weights.large), mixed(self.conditional, weights.conditional)

    def by_climate_model(self, weights: Weights) -> tuple[xr.DataArray, xr.DataArray]:
        """Probabilities of a large and of a very large fire under each climate model, with the first draw's trees."""
        large = np.tensordot(weights.large[0].astype(np.float32), self.large, 1)
        conditional = np.tensordot(weights.conditional[0].astype(np.float32), self.conditional, 1)
        return self._known(large), self._known(large * conditional)

    def members(self, weights: Weights, size: int, rng: np.random.Generator) -> xr.DataArray:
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
