"""The calibrated fire model, climatology, and the skill of every fire model."""

from itertools import chain

import polars as pl
import xarray as xr

from firehorizon.models.fire.calibrated.hindcast import hindcasts, rolling_blocks, score
from firehorizon.models.fire.calibrated.options import FireBootstrapOptions, RollingOptions
from firehorizon.models.fire.calibrated.projection import project_runs
from firehorizon.models.fire.calibrated.rolling_forests import forest_block
from firehorizon.models.fire.options import ForestOptions, ProjectionOptions
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.binary import Verifier
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog.fire import VLF_HINDCAST, VLF_PROJECTION
from firehorizon.warehouse.catalog.fire_inputs import (
    CLIMATE_BIAS,
    CLIMATE_PREDICTORS,
    FIRE_OCCURRENCE,
    FIRE_PREDICTORS,
    FIRE_REGION_STATUS,
)
from firehorizon.warehouse.catalog.fire_outlook import (
    VLF_CALIBRATED_EFFECTS,
    VLF_RELIABILITY,
    VLF_ROLLING_HINDCAST,
    VLF_SKILL,
)
from firehorizon.warehouse.catalog.staged import CLIMATE_MONTHLY, WEATHER_MONTHLY
from firehorizon.warehouse.fire_series import predictor_array
from firehorizon.warehouse.fire_sets import fire_sets, weather_array
from firehorizon.warehouse.steps import Outputs, Run, step

HINDCAST, ROLLING, PROJECTION = (t.part("calibrated") for t in (VLF_HINDCAST, VLF_ROLLING_HINDCAST, VLF_PROJECTION))
ROLLING_FORESTS = VLF_ROLLING_HINDCAST.part("pet")
_RECORD = (FIRE_OCCURRENCE, FIRE_REGION_STATUS, WEATHER_MONTHLY)


@step("fire", "outlook", reads=_RECORD, writes=[HINDCAST, ROLLING], options=[RollingOptions])
def hindcast_calibrated(run: Run) -> Outputs:
    """Fits the calibrated model and climatology on the years before the testing period, and before each block."""
    occurrence, options = run.read(FIRE_OCCURRENCE), run.options(RollingOptions)
    periods = occurrence.select("month", "period").drop_nulls().unique()
    before_testing = periods.filter(period="testing")["month"].dt.year().sort()[0] - 1
    fixed, rolling = [], []
    for regions in fire_sets(run):
        rows, *blocks = hindcasts(regions.record(occurrence), regions.weather, before_testing, options)
        fixed.append(to_frame(rows.sel(region=regions.modelled)).join(periods, on="month"))
        rolling += [block.sel(region=regions.modelled) for block in blocks]
    return {HINDCAST: fixed, ROLLING: rolling}


@step(
    "fire",
    "outlook",
    reads=[*_RECORD, FIRE_PREDICTORS, CLIMATE_PREDICTORS],
    writes=[ROLLING_FORESTS],
    options=[RollingOptions, ForestOptions],
    is_seeded=True,
)
def roll_fire_forests(run: Run) -> Outputs:
    """Grows and weights the paper's forests anew before each block of the rolling-origin validation."""
    occurrence, observed = run.read(FIRE_OCCURRENCE), run.read(FIRE_PREDICTORS)
    climate = run.read(CLIMATE_PREDICTORS).filter(pl.col("month").is_in(occurrence["month"].unique().implode()))
    training_years = occurrence.filter(period="training")["month"].dt.year().n_unique()

    def roll(record: xr.Dataset) -> list[xr.Dataset]:
        region = record["region"].item()
        x, runs = predictor_array(observed.filter(region=region)), climate.filter(region=region)
        modelled = predictor_array(runs, "scenario", "climate_model") if len(runs) else None
        blocks = rolling_blocks(record, run.options(RollingOptions))
        options, seed = run.options(ForestOptions), run.seed("rolling forests", region)
        return [*chain(*(forest_block(record, x, modelled, b, training_years, options, seed) for b in blocks))]

    records = [(regions.record(occurrence), regions.modelled) for regions in fire_sets(run)]
    return {ROLLING_FORESTS: [*chain(*thread_map(roll, [all_.sel(region=r) for all_, own in records for r in own]))]}


@step(
    "fire",
    "outlook",
    reads=[*_RECORD, CLIMATE_MONTHLY, CLIMATE_BIAS],
    writes=[PROJECTION, VLF_CALIBRATED_EFFECTS],
    options=[ProjectionOptions],
    is_seeded=True,
)
def project_calibrated(run: Run) -> Outputs:
    """Refits the calibrated model on all complete years, and drives it with the bias-corrected climate runs."""
    climate = run.query("staging/climate_corrected", {"climate_timelines": run.query("staging/climate_timelines")})
    if climate.is_empty():
        run.say("`calibrated` makes no projection: `fire.weather` has none of `fire.historical_years` to correct by.")
    runs = {key: weather_array(rows, "climate_model") for key, rows in climate.group_by("region", "scenario")}
    options, occurrence = run.options(ProjectionOptions), run.read(FIRE_OCCURRENCE)
    rows, effects = [], []
    for regions in fire_sets(run):
        own = {key: weather for key, weather in runs.items() if key[0] in regions.projected}
        learnt, changes = project_runs(regions.record(occurrence), regions.weather, own, options, run.seed)
        rows += changes
        effects.append(learnt.sel(region=regions.modelled))
    return {PROJECTION: rows, VLF_CALIBRATED_EFFECTS: effects}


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
            scores, bins = score(to_dataset(rows, ["model", "region", "month"], values), verifier)
            skill.append(scores.assign_coords(validation=validation, region_set=name))
            reliability.append(bins.assign_coords(validation=validation, region_set=name))
    return {VLF_SKILL: skill, VLF_RELIABILITY: reliability}
