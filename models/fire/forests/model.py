"""The paper's model of one region: two forests, and the weights of their trees."""

from typing import Any, Self

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.models.fire.forests.ensemble import UNWEIGHTED, WEIGHTED, equal_weights
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.forests.posterior import MemberWeights, likelihoods, sample_posterior
from firehorizon.models.fire.months import years_of
from firehorizon.models.fire.options import ForestOptions, SamplerOptions

# A prediction needs only the weights' mean, and averages it over a hundred trees, so short chains are enough.
_SHORT_CHAINS = SamplerOptions.model_validate({"chains": 2, "max_draws": 100})


class TreeEnsemble:
    """Forests of probability estimation trees for the months with a large and a very large fire in one region.

    Trees grow on the months whose `period` is `training`, if the fires have that variable; else on the last
    `training_years` years; else on all months. `climate` holds the predictors of climate-model runs over
    `(scenario, climate_model, month)`. With it, the years before the training years weight the trees by Bayesian model
    averaging, provided that they had a large fire. `weights` gives such weights, if they are known already.
    `settings` are the keys of `[fire]` that shape the trees: `trees`, `min_leaf_cases` and `leaf_smoothing`.
    """

    def __init__(
        self,
        *,
        training_years: int | None = None,
        climate: xr.Dataset | None = None,
        weights: MemberWeights | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self.training_years, self.climate, self.given_weights, self.seed = training_years, climate, weights, seed
        self.options = ForestOptions(**settings)

    def fit(self, fires: xr.Dataset, weather: xr.Dataset) -> Self:
        """Grow the forests. `fires` has `had_large_fire` and `had_very_large_fire`; `weather` has the predictors."""
        years = years_of(fires)
        if "period" in fires:
            is_training = fires["period"].values == "training"
        else:
            is_training = years > years[-1] - (self.training_years or len(years))
        training, weather = xr.align(fires.isel(month=is_training), weather)
        if not weather.sizes["month"]:
            raise InputError("The weather covers none of the training months of the fires.")
        self.predictors = list(map(str, weather))
        self.x, self.outcomes = self.stacked(weather), _outcomes(training)
        self.forests = fit_forests(self.x, *self.outcomes, self.options, self.seed)
        self.weights = {UNWEIGHTED: equal_weights(self.options.trees, 1)}
        if self.given_weights is not None:
            self.weights[WEIGHTED] = self.given_weights
        elif self.climate is not None:
            tuning = self.likelihoods(fires.isel(month=years < years[is_training][0]), self.climate)
            if len(tuning[1]):
                self.weights[WEIGHTED] = sample_posterior(tuning, _SHORT_CHAINS, self.seed).mean()
        return self

    def predict(self, weather: xr.Dataset) -> xr.Dataset:
        """`p_large_fire` and `p_very_large_fire` of `pet_unweighted`, and of `pet_bma` if the trees are weighted.

        These are Eqs. 1 and 2 with `weather` as the only climate. A month that lacks a predictor is NaN.
        """
        x = self.stacked(weather)
        each_large, each_conditional = (forest.predict(x) for forest in self.forests)
        large = np.array([np.tensordot(w.large[0], each_large, 1) for w in self.weights.values()])
        conditional = np.array([np.tensordot(w.conditional[0], each_conditional, 1) for w in self.weights.values()])
        dims = ("model", *weather[self.predictors[0]].dims)
        variables = {"p_large_fire": (dims, large), "p_very_large_fire": (dims, large * conditional)}
        return xr.Dataset(variables, {**weather.coords, "model": list(self.weights)})

    def likelihoods(self, fires: xr.Dataset, climate: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Eqs. 3 and 4 for each member, in those months of `fires` that every climate model covers."""
        climate, fires = xr.align(climate, fires)
        x = self.stacked(climate)
        is_covered = ~np.isnan(x[0]).all(axis=0).any(axis=0)
        return likelihoods(self.forests, x[..., is_covered], *(had[is_covered] for had in _outcomes(fires)))

    def stacked(self, weather: xr.Dataset) -> np.ndarray:
        """The fitted predictors of `weather`, along a new first axis."""
        return np.array([weather.variables[name].values for name in self.predictors], np.float32)


def _outcomes(fires: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    return fires["had_large_fire"].values.astype(bool), fires["had_very_large_fire"].values.astype(bool)
