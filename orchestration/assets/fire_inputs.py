"""Fire months and their predictors, made in SQL from the staged inputs."""

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import PeriodOptions, PredictorOptions, SizeOptions, WindowOptions
from firehorizon.models.fire.periods import FEWEST_MONTHS, fire_periods
from firehorizon.warehouse import fire_series
from firehorizon.warehouse.catalog.fire_inputs import (
    CLIMATE_BIAS,
    CLIMATE_CORRECTED,
    CLIMATE_PREDICTORS,
    CLIMATE_RUNS,
    FIRE_OCCURRENCE,
    FIRE_PERIODS,
    FIRE_PREDICTORS,
    FIRE_REGION_STATUS,
    FIRE_REGION_SUMMARY,
    LARGE_FIRES,
)
from firehorizon.warehouse.catalog.staged import (
    CLIMATE_MONTHLY,
    FIRE_RECORD_REGIONS,
    FIRE_RECORDS,
    FIRE_REGIONS,
    WEATHER_MONTHLY,
)
from firehorizon.warehouse.sources.options import Replay
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "fire",
    "fire",
    reads=[FIRE_RECORDS, FIRE_RECORD_REGIONS],
    writes=[FIRE_PERIODS, LARGE_FIRES, FIRE_OCCURRENCE, FIRE_REGION_SUMMARY],
    leaves_out=True,
    options=[PeriodOptions, SizeOptions, Replay],
)
def count_fire_months(run: Run) -> Outputs:
    """Filters the fires, sets each region's cutoff, and marks every fully mapped month by what burned in it."""
    ignitions = run.read(FIRE_RECORDS)["ignition_date"].to_list()
    is_replay = run.options(Replay).as_of is not None
    periods = pl.DataFrame(fire_periods(ignitions, run.options(PeriodOptions), run.say, is_replay))
    filters = run.options(SizeOptions).model_dump(mode="json", include={"fire_types", "large_fire_ha"})
    screened = run.query("staging/fire_screening", {"fire_periods": periods}, **filters)
    left_out = run.query("staging/fires_left_out", {"fire_screening": screened})
    large = screened.filter(pl.col("reason").is_null())
    occurrence = fire_series.occurrence(run, frames={"fire_periods": periods, "large_fires": large})
    if occurrence.is_empty():
        reasons = "; ".join(f"{n:,} are {why}" for why, n in left_out.select("reason", "count").sort("reason").rows())
        raise InputError(
            f"No fire of `fire.fires` counts in the tuning or training years: {reasons}. "
            "Check `fire.fire_types`, `fire.large_fire_ha` and `fire.regions`."
        )
    run.leave_out(left_out)
    return {
        FIRE_PERIODS: periods,
        LARGE_FIRES: large,
        FIRE_OCCURRENCE: occurrence,
        FIRE_REGION_SUMMARY: run.query("staging/fire_region_summary", {"fire_occurrence": occurrence}),
    }


@step(
    "fire",
    "fire",
    reads=[WEATHER_MONTHLY, CLIMATE_MONTHLY],
    writes=[CLIMATE_RUNS, CLIMATE_BIAS, CLIMATE_CORRECTED, FIRE_PREDICTORS, CLIMATE_PREDICTORS],
    options=[PredictorOptions, WindowOptions],
)
def derive_fire_predictors(run: Run) -> Outputs:
    """Corrects the climate runs' bias, and derives the same predictors from them and from observed weather."""
    options, windows = run.options(PredictorOptions), run.options(WindowOptions)
    historical = dict(zip(("historical_first", "historical_last"), windows.historical_years, strict=True))
    weather = run.read(WEATHER_MONTHLY)
    fire_series.require_climatology(weather, options.base_years, "base_years")
    runs, timelines = _usable_runs(run, historical, windows.future_years)
    unused = {column.name: pl.lit(None, pl.Float64) for column in (*weather, *timelines) if column.has_nulls()}
    weather, timelines = weather.with_columns(**unused), timelines.with_columns(**unused)
    bias = run.query("staging/climate_bias", {"climate_timelines": timelines}, **historical)
    if options.bias_correction and len(timelines):
        fire_series.require_climatology(weather, windows.historical_years, "historical_years")
    corrected = run.query("staging/climate_corrected", {"climate_timelines": timelines, "climate_bias": bias})
    return {
        CLIMATE_RUNS: runs,
        CLIMATE_BIAS: bias,
        CLIMATE_CORRECTED: corrected,
        FIRE_PREDICTORS: fire_series.predictors(run, weather, options.base_years),
        CLIMATE_PREDICTORS: fire_series.predictors(
            run, corrected if options.bias_correction else timelines, options.base_years
        ),
    }


def _usable_runs(run: Run, historical: dict[str, int], future: tuple[int, int]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The verdict on every run, and the weather of those that are used."""
    timelines = run.query("staging/climate_timelines")
    frames = {"climate_timelines": timelines}
    runs = run.query("staging/climate_runs", frames, future_first=future[0], future_last=future[1], **historical)
    unused = runs.filter(~pl.col("is_used")).select("climate_model", "scenario", "reason").unique(maintain_order=True)
    notes = [f"{model} {scenario}: {reason}" for model, scenario, reason in unused.rows()]
    if len(runs) and not runs["is_used"].any():
        raise InputError(
            f"No run of `fire.climate_models` can be used ({'; '.join(notes[:3])}). "
            "Give each model a historical and a scenario run, or change those years."
        )
    for note in notes:
        run.say(f"Left out {note}.")
    return runs, timelines.join(
        runs.filter("is_used"), on=["region", "climate_model", "scenario"], how="semi", maintain_order="left"
    )


@step(
    "fire",
    "fire",
    reads=[FIRE_REGIONS, FIRE_OCCURRENCE, FIRE_PREDICTORS, CLIMATE_RUNS],
    writes=[FIRE_REGION_STATUS],
)
def choose_fire_regions(run: Run) -> Outputs:
    """Decides which regions can be modelled and projected, and gives the reason for the rest."""
    predictors = ", ".join(fire_series.used_predictors(run.read(FIRE_PREDICTORS)))
    status = run.query("staging/fire_region_status", predictors=predictors, fewest_months=FEWEST_MONTHS["training"])
    reasons = [
        f"{region}: {why}" for region, why in status.select("region", "reason").drop_nulls().sort("region").rows()
    ]
    if status["climate_models"].sum() and not status["is_projected"].any():
        raise InputError(
            f"No region of `fire.regions` can be projected ({'; '.join(reasons[:5])}). "
            "Use larger regions, a lower cutoff, other years, or inputs that cover them."
        )
    if reasons:
        run.say(f"{len(reasons)} of {len(status)} fire regions are not projected; `fire_region_status` says why.")
    return {FIRE_REGION_STATUS: status}
