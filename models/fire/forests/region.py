"""The paper's method for one region, from its forests to its projections."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.models.fire.forests import breakdown, change, ensemble, posterior
from firehorizon.models.fire.forests.assessment import assess
from firehorizon.models.fire.forests.ensemble import UNWEIGHTED, WEIGHTED, Ensemble
from firehorizon.models.fire.forests.forest import Forest
from firehorizon.models.fire.forests.posterior import Weights
from firehorizon.models.fire.options import AssessmentOptions, ProjectionOptions, SamplerOptions

FEWEST_TUNING_MONTHS = 24

type Results = Iterator[tuple[str, xr.Dataset]]


@dataclass(frozen=True)
class Region:
    """`fires` has `period`, `had_large_fire` and `had_very_large_fire` along `month`.

    `observed` is `(predictor, month)`, and `climate`, if any model covers the region, is
    `(predictor, scenario, climate_model, month)`.
    """

    name: str
    forests: tuple[Forest, Forest]
    fires: xr.Dataset
    observed: xr.DataArray
    climate: xr.DataArray | None

    def period(self, name: str) -> xr.Dataset:
        return self.fires.isel(month=self.fires["period"].values == name)


@dataclass(frozen=True)
class Method:
    """Its results are datasets, each under the name of what it holds."""

    sampling: SamplerOptions
    projecting: ProjectionOptions
    assessing: AssessmentOptions

    def apply(self, region: Region, seed: int) -> Results:
        trees, draws, rng = len(region.forests[0].nodes), self.projecting.projection_draws, np.random.default_rng(seed)
        models = 1 if region.climate is None else region.climate.sizes["climate_model"]
        resampled = ensemble.bootstrap_weights(trees, models, draws, rng)
        weights = {UNWEIGHTED: _joined(ensemble.equal_weights(trees, models), resampled)}
        if region.climate is not None:
            likelihoods = tuning_likelihoods(region, region.climate)
            fitted = posterior.sample_posterior(likelihoods, self.sampling, int(rng.integers(2**31)))
            yield "weights", posterior.summarise(fitted, list(region.climate["climate_model"].values), self.sampling)
            weights[WEIGHTED] = _joined(fitted.mean(), fitted.thinned(draws))
            for climate in region.climate.transpose("scenario", ...):
                for name, result in self._scenario(region, climate.drop_vars("scenario"), weights, rng):
                    yield name, result.assign_coords(scenario=climate["scenario"].item())
        for model, values in weights.items():
            hindcast = ensemble.hindcast(region.forests, region.observed, values)
            yield "hindcast", hindcast.merge(region.fires, join="inner").assign_coords(model=model)

    def _scenario(
        self, region: Region, climate: xr.DataArray, weights: dict[str, Weights], rng: np.random.Generator
    ) -> Results:
        members = Ensemble.predict(region.forests, climate)
        outside = change.is_outside(climate, region.observed.sel(month=region.period("training")["month"]))
        yield "variance", breakdown.variance_shares(members.paired_trees(), self.projecting)
        large, very_large = members.by_climate_model(weights[WEIGHTED])
        yield "monthly", xr.Dataset({"p_large_fire": large, "p_very_large_fire": very_large})
        for model, values in weights.items():
            for name, result in self._averaged(region, members, values, outside, rng):
                yield name, result.assign_coords(model=model)

    def _averaged(
        self, region: Region, members: Ensemble, weights: Weights, outside: xr.DataArray, rng: np.random.Generator
    ) -> Results:
        options = self.projecting
        large, conditional = members.average(weights)
        p, each_model = large * conditional, members.by_climate_model(weights)[1]
        singles = members.members(weights, options.projection_draws, rng)
        yield "projection", change.projection(p[0], p[1:], singles, each_model, outside, options, rng)
        yield "by_month", breakdown.by_month(p, options)
        yield "by_year", breakdown.by_year(large, p, options)
        yield "by_climate_model", breakdown.by_climate_model(each_model, members.shares(weights)[0], options)
        yield "by_component", breakdown.by_component(large, conditional, p, options)
        for period in ("tuning", "training", "testing"):
            happened = region.period(period)["had_very_large_fire"]
            verdict, counts = assess(p[1:], happened, self.assessing.simulations, rng)
            if verdict["months"]:
                yield "assessment", verdict.assign_coords(period=period)
                yield "counts", counts.assign_coords(period=period)


def tuning_likelihoods(region: Region, climate: xr.DataArray) -> tuple[np.ndarray, np.ndarray]:
    """The likelihoods of the tuning months that every climate model covers."""
    is_covered = climate[0].notnull().any("scenario").all("climate_model")
    climate, fires = xr.align(climate.isel(month=is_covered.values), region.period("tuning"))
    if fires.sizes["month"] < FEWEST_TUNING_MONTHS or not fires["had_large_fire"].any():
        raise InputError(
            f"In {region.name}, the runs of `fire.climate_models` share too few months of `fire.tuning_years` to be "
            "weighted by them. Give runs that cover those years, or change the years."
        )
    outcomes = fires["had_large_fire"].values, fires["had_very_large_fire"].values
    return posterior.likelihoods(region.forests, climate.values, *outcomes)


def _joined(estimate: Weights, draws: Weights) -> Weights:
    """The estimate as the first draw."""
    return Weights(*map(np.concatenate, zip(estimate, draws, strict=True)))
