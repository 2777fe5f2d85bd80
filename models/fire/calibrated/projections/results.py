"""Every projection and return period of one set of regions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.fit import Fit, fit
from firehorizon.models.fire.calibrated.projections import change, record, risk
from firehorizon.models.fire.calibrated.projections.ensemble import Ensemble
from firehorizon.models.fire.calibrated.projections.regions import RegionSet
from firehorizon.models.fire.calibrated.projections.responses import CENTRAL, fit_responses
from firehorizon.models.fire.calibrated.projections.today import at_one_level
from firehorizon.models.fire.options import RiskOptions
from firehorizon.models.parallel import thread_map

type Results = Iterator[tuple[str, xr.Dataset]]
type Seeds = Callable[..., int]


def project_land(sets: Sequence[RegionSet], options: RiskOptions, seed: Seeds) -> Results:
    """The results of sets of regions that cover the same land, each under the name of what it holds."""
    fits = [fit(regions.record, regions.weather) for regions in sets]
    for regions, model in zip(at_one_level(sets, fits), fits, strict=True):
        own_seed = partial(seed, "risk", regions.name)
        both = _today(regions, model, options, own_seed), _future(regions, options, own_seed)
        for kind, rows in chain(*thread_map(list, both)):
            yield kind, rows.assign_coords(region_set=regions.name)


def _today(regions: RegionSet, model: Fit, options: RiskOptions, seed: Seeds) -> Results:
    """What needs no climate model."""
    random = np.random.default_rng(seed("present"))
    levels, by_year = risk.present_risk(regions.shifted(model), regions, options.risk_years, random)
    yield "risk", levels.assign_coords(scenario="present")
    yield "by_year", by_year.assign_coords(scenario="present")
    yield "effects", record.effects(model, regions.cutoff_ha).sel(region=regions.names)
    for rows in record.backtest(regions, np.random.default_rng(seed("backtest"))):
        yield "backtest", rows


def _future(regions: RegionSet, options: RiskOptions, seed: Seeds) -> Results:
    """The results under each scenario, from fits on the variables that the observations and all runs share."""
    if not regions.runs:
        return
    shared = [name for name in regions.weather if all(name in runs for runs in regions.runs.values())]
    regions = replace(regions, weather=regions.weather[shared])
    responses = fit_responses(regions.record, regions.weather)
    ensemble = Ensemble(responses, regions, options)
    past = record.observed_and_modelled(responses[CENTRAL].fit, regions)
    for scenario, runs in regions.runs.items():
        random = np.random.default_rng(seed(scenario))
        for group in _sharing_models(runs[shared]):
            has_total = regions.has_total and group.sizes["region"] == len(regions.names)
            members = ensemble.run(group, random)
            totals = change.with_total(members) if has_total else members
            rows, sources = change.summarise(totals, options, random)
            yield "change", rows.assign(past).assign_coords(scenario=scenario)
            yield "sources", sources.assign_coords(scenario=scenario)
            yield "by_year", change.by_year(totals).assign_coords(scenario=scenario)
            for levels in risk.future_risk(ensemble.central.fit, members, totals, options.risk_years, random):
                yield "risk", levels.assign_coords(scenario=scenario)


def _sharing_models(runs: xr.Dataset) -> list[xr.Dataset]:
    """The runs of each group of regions that have the same climate models. Most often that is all of them."""
    groups = defaultdict(list)
    for region, has_model in enumerate(runs["tas_c"].notnull().any("month").transpose("region", ...).values):
        groups[tuple(np.flatnonzero(has_model))].append(region)
    return [runs.isel(region=own, climate_model=list(models)) for models, own in groups.items()]
