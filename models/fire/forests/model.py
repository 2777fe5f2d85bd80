"""The paper's model of one region: two forests, and the weights of their trees."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.fire.forests.ensemble import UNWEIGHTED, WEIGHTED, equal_weights
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.forests.posterior import MemberWeights, likelihoods, sample_posterior
from firehorizon.models.fire.months import by_month, years_of
from firehorizon.models.fire.options import ForestOptions, SamplerOptions

# A prediction needs only the weights' mean, and averages it over a hundred trees, so short chains are enough.
_SHORT_CHAINS = SamplerOptions.model_validate({"chains": 2, "max_draws": 100})


class TreeEnsemble:
    """Forests of probability estimation trees for the months with a large and a very large fire in one region.

    Data lie along `time` or `month`, one value a month. Every variable of the weather is a predictor.

    Trees grow on the months whose `period` is `training`, if the fires have that variable; else on the last
    `training_years` years; else on all months. `climate` holds the predictors of climate-model runs over
    `(scenario, climate_model, month)`. With it, the years before the training years weight the trees by Bayesian model
    averaging, provided that they had a large fire. `weights` gives such weights, if they are known already.
    `settings` are the keys of `[fire]` that shape the trees: `trees`, `min_leaf_cases` and `leaf_smoothing`.

    >>> import numpy as np, xarray as xr
    >>> from firehorizon import TreeEnsemble
    >>> time = xr.date_range("1984-01-01", periods=360, freq="MS")
    >>> heat, rain, noise = (xr.DataArray(x, {"time": time}) for x in np.random.default_rng(0).normal(size=(3, 360)))
    >>> danger = heat - rain + noise
    >>> fires = xr.Dataset({"had_large_fire": danger > 0, "had_very_large_fire": danger > 2})
    >>> model = TreeEnsemble(trees=50).fit(fires, xr.Dataset({"heat": heat, "rain": rain}))
    >>> cases = xr.Dataset({"heat": ("case", [-2, 2]), "rain": ("case", [2, -2])})
    >>> model.predict(cases)["p_large_fire"].sel(model="pet_unweighted").round().values
    array([0., 1.])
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
        """Grow the forests. `fires` has `had_large_fire` and `had_very_large_fire`. Months with a NaN are skipped."""
        fires, weather = by_month(fires, "fires"), by_month(weather, "weather")
        years, self.predictors = years_of(fires), list(map(str, weather))
        if "period" in fires:
            is_training = fires["period"].values == "training"
        else:
            is_training = years > years[-1] - (self.training_years or years[-1])
        training, weather = xr.align(fires.isel(month=is_training), weather)
        x, outcomes = self.stacked(weather), _outcomes(training)
        if x.ndim != 2 or outcomes.ndim != 2:
            raise InputError("TreeEnsemble fits one region: give fires and weather no dimension but time.")
        is_known = np.isfinite(x).all(axis=0) & ~np.isnan(outcomes).any(axis=0)
        if not is_known.any():
            raise TooLittleData("No training month has both its fires and every predictor of the weather.")
        self.x, self.outcomes = x[:, is_known], outcomes[:, is_known] > 0
        self.forests = fit_forests(self.x, self.outcomes[0], self.outcomes[1], self.options, self.seed)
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
        dims = ("model", *self._sizes(weather))
        variables = {"p_large_fire": (dims, large), "p_very_large_fire": (dims, large * conditional)}
        return xr.Dataset(variables, {**weather.coords, "model": list(self.weights)})

    def likelihoods(self, fires: xr.Dataset, climate: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Eqs. 3 and 4 for each member, in those months of `fires` that every climate model covers."""
        climate, fires = xr.align(by_month(climate, "climate").transpose("scenario", "climate_model", "month"), fires)
        x, outcomes = self.stacked(climate), _outcomes(fires)
        is_covered = ~np.isnan(x[0]).all(axis=0).any(axis=0) & ~np.isnan(outcomes).any(axis=0)
        return likelihoods(self.forests, x[..., is_covered], *(outcomes[:, is_covered] > 0))

    def stacked(self, weather: xr.Dataset) -> np.ndarray:
        """The predictors of `weather`, each over all its dimensions, along a new first axis."""
        sizes = self._sizes(weather)
        return np.array([v.set_dims(sizes).values for v in _variables(weather, self.predictors)], np.float32)

    def _sizes(self, weather: xr.Dataset) -> dict[Hashable, int]:
        return {dim: size for v in _variables(weather, self.predictors) for dim, size in v.sizes.items()}


def _outcomes(fires: xr.Dataset) -> np.ndarray:
    """Whether each month had a large and a very large fire, as `(2, month)`; NaN where that is unknown."""
    large, very_large = (v.values.astype(float) for v in _variables(fires, ["had_large_fire", "had_very_large_fire"]))
    if ((very_large > 0) & (large == 0)).any():
        raise InputError("A month has `had_very_large_fire` without `had_large_fire`. A very large fire is both.")
    return np.array([large, very_large])


def _variables(data: xr.Dataset, names: list[str]) -> list[xr.Variable]:
    if missing := [name for name in names if name not in data]:
        raise InputError(f"The variables {missing} are missing; the dataset has {list(data)}.")
    return [data.variables[name] for name in names]
