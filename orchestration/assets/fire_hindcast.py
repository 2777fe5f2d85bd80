"""Hindcasts of every fire model given the observed weather, and their skill."""

from itertools import chain

import xarray as xr

from firehorizon.models.fire.calibrated.hindcast import CalibratedForecaster
from firehorizon.models.fire.calibrated.options import FireBootstrapOptions, RollingOptions
from firehorizon.models.fire.forests.posterior import COMPONENTS, MemberWeights
from firehorizon.models.fire.hindcast import Fold, hindcast, rolling_folds, score, testing_fold
from firehorizon.models.fire.options import ForestOptions
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.binary import Verifier
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog.fire import VLF_HINDCAST
from firehorizon.warehouse.catalog.fire_ensemble import BMA_WEIGHTS
from firehorizon.warehouse.catalog.fire_inputs import CLIMATE_PREDICTORS, FIRE_OCCURRENCE, FIRE_REGION_STATUS
from firehorizon.warehouse.catalog.fire_outlook import VLF_RELIABILITY, VLF_ROLLING_HINDCAST, VLF_SKILL
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY
from firehorizon.warehouse.fire_forests import FOREST_INPUTS, RegionSeries, region_series, tree_ensemble
from firehorizon.warehouse.fire_sets import fire_sets
from firehorizon.warehouse.steps import Outputs, Run, step

type Hindcasts = list[tuple[Fold, xr.Dataset]]


@step(
    "fire",
    "outlook",
    whole_years=[*FOREST_INPUTS, WEATHER_MONTHLY],
    reads=[FIRE_REGION_STATUS],
    may_read=[CLIMATE_PREDICTORS, BMA_WEIGHTS],
    writes=[VLF_HINDCAST, VLF_ROLLING_HINDCAST],
    options=[RollingOptions, ForestOptions],
    is_seeded=True,
)
def hindcast_fire_models(run: Run) -> Outputs:
    """Fits every fire model on the years before the testing period, and before each block of years."""
    periods = run.read(FIRE_OCCURRENCE).select("month", "period").unique().sort("month")
    record, options = xr.Dataset(coords={c.name: ("month", c.to_numpy()) for c in periods}), run.options(RollingOptions)
    testing, rolling = testing_fold(record), rolling_folds(record, options.rolling_blocks, options.rolling_block_years)
    made = [*_calibrated(run, [testing, *rolling]), *_forests(run, testing, rolling)]
    return {
        VLF_HINDCAST: [to_frame(rows).join(periods.drop_nulls(), "month") for fold, rows in made if fold == testing],
        VLF_ROLLING_HINDCAST: [rows for fold, rows in made if fold != testing],
    }


def _calibrated(run: Run, folds: list[Fold]) -> Hindcasts:
    made: Hindcasts = []
    for regions in fire_sets(run):
        fires = regions.record(run.read(FIRE_OCCURRENCE))
        found = hindcast(CalibratedForecaster(), fires, regions.weather.sel(region=fires["region"]), folds)
        made += [(fold, rows.sel(region=regions.modelled)) for fold, _, rows in found]
    return made


def _forests(run: Run, testing: Fold, rolling: list[Fold]) -> Hindcasts:
    """The published forests and weights in the testing fold; in the others, forests of as many training years."""
    posterior = run.read(BMA_WEIGHTS).sort("tree").partition_by("region", "component", as_dict=True)
    occurrence = run.read(FIRE_OCCURRENCE)
    years = occurrence.filter(period="training")["month"].dt.year().n_unique()

    def of_region(series: RegionSeries) -> Hindcasts:
        name, weights = series.name, None
        if (name, COMPONENTS[0]) in posterior:
            weights = MemberWeights(*(posterior[name, part]["weight"].to_numpy()[None] for part in COMPONENTS))
        published = tree_ensemble(run, name, weights=weights)
        regrown = tree_ensemble(run, name, "rolling forests", training_years=years, climate=series.climate)
        found = chain(
            hindcast(published, series.fires, series.observed, [testing]),
            hindcast(regrown, series.fires.drop_vars("period"), series.observed, rolling),
        )
        return [(fold, rows) for fold, _, rows in found]

    climate = run.read(CLIMATE_PREDICTORS).join(occurrence, ["region", "month"], "semi")
    return [*chain(*thread_map(of_region, region_series(run, climate)))]


@step(
    "fire",
    "outlook",
    reads=[VLF_HINDCAST, VLF_ROLLING_HINDCAST],
    writes=[VLF_SKILL, VLF_RELIABILITY],
    options=[FireBootstrapOptions],
    is_seeded=True,
)
def score_fire_models(run: Run) -> Outputs:
    """Scores every fire model against climatology, on the testing years and by rolling origin."""
    verifier = Verifier(run.options(FireBootstrapOptions).bootstrap_draws, run.seed("fire skill"))
    held_out = {
        "testing": run.read(VLF_HINDCAST).filter(period="testing"),
        "rolling_origin": run.read(VLF_ROLLING_HINDCAST),
    }
    values = ["p_large_fire", "p_very_large_fire", "had_large_fire", "had_very_large_fire"]
    skill, reliability = [], []
    for validation, forecasts in held_out.items():
        for (name,), rows in forecasts.group_by("region_set"):
            scores, bins = score(to_dataset(rows, ["model", "region", "month"], values), verifier, "climatology")
            skill.append(scores.assign_coords(validation=validation, region_set=name))
            reliability.append(bins.assign_coords(validation=validation, region_set=name))
    return {VLF_SKILL: skill, VLF_RELIABILITY: reliability}
