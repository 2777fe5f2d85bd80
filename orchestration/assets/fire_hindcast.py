"""Hindcasts of every fire model given the observed weather, and their skill."""

from itertools import chain

import polars as pl
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.calibrated.hindcast import CalibratedForecaster
from firehorizon.models.fire.calibrated.options import FireBootstrapOptions, RollingOptions
from firehorizon.models.fire.forests.posterior import COMPONENTS, MemberWeights
from firehorizon.models.fire.hindcast import NO_TESTING_YEARS, Fold, hindcast, rolling_folds, score, testing_fold
from firehorizon.models.fire.options import ForestOptions, SizeOptions
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.binary import Verifier
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog.fire import VLF_HINDCAST
from firehorizon.warehouse.catalog.fire_ensemble import BMA_WEIGHTS
from firehorizon.warehouse.catalog.fire_events import FIRE_AREAS
from firehorizon.warehouse.catalog.fire_inputs import (
    CLIMATE_PREDICTORS,
    FIRE_OCCURRENCE,
    FIRE_PREDICTORS,
    FIRE_REGION_STATUS,
)
from firehorizon.warehouse.catalog.fire_outlook import VLF_RELIABILITY, VLF_ROLLING_HINDCAST, VLF_SKILL
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY
from firehorizon.warehouse.fire_forests import RegionSeries, region_series, tree_ensemble
from firehorizon.warehouse.fire_record_sets import RECORD_TABLES, Land, lands
from firehorizon.warehouse.steps import Outputs, Run, step

_VALUES = ["p_large_fire", "p_very_large_fire", "had_large_fire", "had_very_large_fire"]
type Hindcasts = list[tuple[Fold, xr.Dataset]]


@step(
    "fire",
    "outlook",
    whole_years=[FIRE_AREAS, WEATHER_MONTHLY, FIRE_PREDICTORS],
    reads=RECORD_TABLES,
    may_read=[FIRE_OCCURRENCE, FIRE_PREDICTORS, FIRE_REGION_STATUS, CLIMATE_PREDICTORS, BMA_WEIGHTS],
    writes=[VLF_HINDCAST, VLF_ROLLING_HINDCAST],
    options=[RollingOptions, ForestOptions, SizeOptions],
    is_seeded=True,
)
def hindcast_fire_models(run: Run) -> Outputs:
    """Fits every fire model on the years before the testing period, and before each block of years."""
    all_lands, options = lands(run), run.options(RollingOptions)
    record = min((land.record for land in all_lands), key=lambda own: own.sizes["month"])
    testing, rolling = testing_fold(record), rolling_folds(record, options.rolling_blocks, options.rolling_block_years)
    if testing is None:
        raise TooLittleData(NO_TESTING_YEARS)
    made = [*_calibrated(run, all_lands, [testing, *rolling]), *_forests(run, testing, rolling)]
    periods = pl.DataFrame({"month": record["month"].values.astype("M8[D]"), "period": list(record["period"].values)})
    return {
        VLF_HINDCAST: [to_frame(rows).join(periods.drop_nulls(), "month") for fold, rows in made if fold == testing],
        VLF_ROLLING_HINDCAST: [rows for fold, rows in made if fold != testing],
    }


def _calibrated(run: Run, all_lands: list[Land], folds: list[Fold]) -> Hindcasts:
    made: Hindcasts = []
    for land in all_lands:
        cutoff_ha = land.cutoff_ha(run.options(SizeOptions))
        found = hindcast(CalibratedForecaster(cutoff_ha), land.with_outcomes(cutoff_ha), land.weather, folds)
        made += [
            (fold, rows.reset_coords()[_VALUES].sel(region=land.regions).assign(trained_through=fold.trained_through))
            for fold, _, rows in found
        ]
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
    """Scores every fire model against the no-weather model, on the testing years and by rolling origin."""
    verifier = Verifier(run.options(FireBootstrapOptions).bootstrap_draws, run.seed("fire skill"))
    held_out = {
        "testing": run.read(VLF_HINDCAST).filter(period="testing"),
        "rolling_origin": run.read(VLF_ROLLING_HINDCAST),
    }
    skill, reliability = [], []
    for validation, forecasts in held_out.items():
        for (name,), rows in forecasts.group_by("region_set"):
            scores, bins = score(to_dataset(rows, ["model", "region", "month"], _VALUES), verifier)
            skill.append(scores.assign_coords(validation=validation, region_set=name))
            reliability.append(bins.assign_coords(validation=validation, region_set=name))
    return {VLF_SKILL: skill, VLF_RELIABILITY: reliability}
