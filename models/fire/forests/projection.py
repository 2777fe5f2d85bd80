"""The paper's Sections 2.4 and 2.5 for one region: weight the ensemble, project it, and assess it."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.forests import breakdown, change, posterior
from firehorizon.models.fire.forests.assessment import assess
from firehorizon.models.fire.forests.ensemble import UNWEIGHTED, WEIGHTED, Members, bootstrap_weights, equal_weights
from firehorizon.models.fire.forests.model import TreeEnsemble
from firehorizon.models.fire.forests.posterior import MemberWeights
from firehorizon.models.fire.options import EnsembleOptions

FEWEST_TUNING_MONTHS = 24

type Results = Iterator[tuple[str, xr.Dataset]]


def project(
    model: TreeEnsemble, fires: xr.Dataset, climate: xr.Dataset, options: EnsembleOptions, seed: int
) -> Results:
    """Every result of the fitted `model`, each under the name of what it holds.

    `fires` has the outcomes and `period` by month. `climate` has the predictors by `(scenario, climate_model, month)`.
    """
    rng = np.random.default_rng(seed)
    trees, climate_models = model.options.trees, list(climate["climate_model"].values)
    periods = {name: fires.isel(month=fires["period"].values == name) for name in ("tuning", "training", "testing")}
    likelihoods = model.likelihoods(periods["tuning"], climate)
    if len(likelihoods[0]) < FEWEST_TUNING_MONTHS or not len(likelihoods[1]):
        raise TooLittleData(
            f"In {fires['region'].item()}, the runs of `fire.climate_models` share too few months of "
            "`fire.tuning_years` to be weighted by them. Give runs that cover those years, or change the years."
        )
    resampled = bootstrap_weights(trees, len(climate_models), options.projection_draws, rng)
    sampled = posterior.sample_posterior(likelihoods, options, int(rng.integers(2**31)))
    yield "weights", posterior.summarise(sampled, climate_models, options)
    weights = {
        UNWEIGHTED: equal_weights(trees, len(climate_models)).followed_by(resampled),
        WEIGHTED: sampled.mean().followed_by(sampled.thinned(options.projection_draws)),
    }
    for scenario in climate["scenario"].values:
        members = Members.predict(model.forests, climate.sel(scenario=scenario, drop=True).to_dataarray("predictor"))
        outside = members.outside_range(model.x)
        large, very_large = members.by_climate_model(weights[WEIGHTED])
        monthly = xr.Dataset({"p_large_fire": large, "p_very_large_fire": very_large})
        yield "monthly", monthly.assign_coords(scenario=scenario)
        yield "variance", breakdown.variance_shares(members.paired_trees(), options).assign_coords(scenario=scenario)
        for name, own in weights.items():
            for kind, result in _summaries(members, own, outside, periods, options, rng):
                yield kind, result.assign_coords(scenario=scenario, model=name)


def _summaries(
    members: Members,
    weights: MemberWeights,
    outside: xr.DataArray,
    periods: dict[str, xr.Dataset],
    options: EnsembleOptions,
    rng: np.random.Generator,
) -> Results:
    """The results of one scenario under one weighting. The first of `weights` is the estimate; the rest are draws."""
    large, conditional = members.average(weights)
    p = large * conditional
    each_climate_model = members.by_climate_model(weights)[1]
    singles = members.sample(weights, options.projection_draws, rng)
    yield "projection", change.projection(p[0], p[1:], singles, each_climate_model, outside, options, rng)
    yield "by_month", breakdown.by_month(p, options)
    yield "by_year", breakdown.by_year(large, p, options)
    yield "by_climate_model", breakdown.by_climate_model(each_climate_model, members.shares(weights)[0], options)
    yield "by_component", breakdown.by_component(large, conditional, p, options)
    for period, fires in periods.items():
        verdict, counts = assess(p[1:], fires["had_very_large_fire"], options.simulations, rng)
        if verdict["months"]:
            yield "assessment", verdict.assign_coords(period=period)
            yield "counts", counts.assign_coords(period=period)
