"""Fire months and their predictors, made in SQL from the staged inputs."""

import polars as pl

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.fire.options import PeriodOptions, PredictorOptions, SizeOptions, WindowOptions
from firehorizon.models.fire.periods import FEWEST_MONTHS, Period, fire_periods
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
from firehorizon.warehouse.catalog.fire_records import (
    FIRE_RECORD_COVERAGE,
    FIRE_RECORD_REGIONS,
    FIRE_RECORD_SPAN,
    FIRE_RECORDS,
)
from firehorizon.warehouse.catalog.staged import (
    CLIMATE_MONTHLY,
    FIRE_REGIONS,
    WEATHER_MONTHLY,
)
from firehorizon.warehouse.sources.options import Replay
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "fire",
    "fire",
    reads=[FIRE_RECORDS, FIRE_RECORD_REGIONS, FIRE_RECORD_SPAN, FIRE_RECORD_COVERAGE],
    writes=[FIRE_PERIODS, LARGE_FIRES, FIRE_OCCURRENCE, FIRE_REGION_SUMMARY],
    leaves_out=True,
    options=[PeriodOptions, SizeOptions, Replay],
)
def count_fire_months(run: Run) -> Outputs:
    """Filters the fires, sets each region's cutoff, and marks every fully mapped month by what burned in it."""
    records = run.read(FIRE_RECORDS)
    first, last, why = run.read(FIRE_RECORD_SPAN).row(0)
    is_replay = run.options(Replay).as_of is not None
    record = Period("record", first, last)
    periods = pl.DataFrame(fire_periods(record, why, run.options(PeriodOptions), run.say, is_replay))
    sizes = run.options(SizeOptions)
    filters = sizes.model_dump(mode="json", include={"fire_types", "large_fire_ha"})
    screened = run.query("staging/fire_screening", {"fire_periods": periods}, **filters)
    left_out = run.query("staging/fires_left_out", {"fire_screening": screened})
    if not (records["fire_type"].is_in(sizes.fire_types) & (records["area_ha"] > sizes.large_fire_ha)).any():
        reasons = "; ".join(f"{n:,} are {why}" for why, n in left_out.select("reason", "count").sort("reason").rows())
        raise InputError(
            f"No fire of `fire.fires` counts: {reasons}. Check `fire.fire_types` and `fire.large_fire_ha`."
        )
    run.leave_out(left_out)
    large = screened.filter(pl.col("reason").is_null())
    cutoff = sizes.model_dump(include={"cutoff_ha", "cutoff_percentile"})
    occurrence = run.query("staging/fire_occurrence", {"fire_periods": periods, "large_fires": large}, **cutoff)
    summary = run.query("staging/fire_region_summary", {"fire_occurrence": occurrence})
    no_cutoff = TooLittleData("No region of `fire.regions` has a large fire in the tuning or training years.")
    return {
        FIRE_PERIODS: periods,
        LARGE_FIRES: large,
        FIRE_OCCURRENCE: occurrence if len(occurrence) else no_cutoff,
        FIRE_REGION_SUMMARY: summary if len(occurrence) else no_cutoff,
    }


@step(
    "fire",
    "fire",
    whole_years=[WEATHER_MONTHLY],
    reads=[CLIMATE_MONTHLY],
    writes=[CLIMATE_RUNS, CLIMATE_BIAS, CLIMATE_CORRECTED, CLIMATE_PREDICTORS],
    options=[PredictorOptions, WindowOptions],
)
def correct_climate_runs(run: Run) -> Outputs:
    """Chooses the usable climate runs, corrects their bias, and derives the paper's predictors from them."""
    options, windows = run.options(PredictorOptions), run.options(WindowOptions)
    historical = dict(zip(("historical_first", "historical_last"), windows.historical_years, strict=True))
    weather = run.read(WEATHER_MONTHLY)
    fire_series.require_climatology(weather, options.base_years, "base_years")
    if options.bias_correction:
        fire_series.require_climatology(weather, windows.historical_years, "historical_years")
    runs, timelines = _usable_runs(run, historical, windows.future_years)
    timelines = fire_series.shared_variables(timelines, weather)
    bias = run.query("staging/climate_bias", {"climate_timelines": timelines}, **historical)
    corrected = run.query("staging/climate_corrected", {"climate_timelines": timelines, "climate_bias": bias})
    predictors = fire_series.predictors(run, corrected if options.bias_correction else timelines, options.base_years)
    uncorrected = TooLittleData("`fire.weather` has none of `fire.historical_years` to correct the climate runs by.")
    return {
        CLIMATE_RUNS: runs,
        CLIMATE_BIAS: bias,
        CLIMATE_CORRECTED: corrected if len(corrected) else uncorrected,
        CLIMATE_PREDICTORS: predictors,
    }


def _usable_runs(run: Run, historical: dict[str, int], future: tuple[int, int]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The verdict on every run, and the weather of those that are used."""
    timelines = run.query("staging/climate_timelines")
    frames = {"climate_timelines": timelines}
    runs = run.query("staging/climate_runs", frames, future_first=future[0], future_last=future[1], **historical)
    unused = runs.filter(~pl.col("is_used")).select("climate_model", "scenario", "reason").unique(maintain_order=True)
    notes = [f"{model} {scenario}: {reason}" for model, scenario, reason in unused.rows()]
    if not runs["is_used"].any():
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
    reads=[WEATHER_MONTHLY],
    may_read=[CLIMATE_PREDICTORS],
    writes=[FIRE_PREDICTORS],
    options=[PredictorOptions],
)
def derive_fire_predictors(run: Run) -> Outputs:
    """Derives the paper's predictors from observed weather, but for any that a climate run lacks."""
    weather, base_years = run.read(WEATHER_MONTHLY), run.options(PredictorOptions).base_years
    fire_series.require_climatology(weather, base_years, "base_years")
    shared = fire_series.shared_variables(weather, run.read(CLIMATE_PREDICTORS))
    return {FIRE_PREDICTORS: fire_series.predictors(run, shared, base_years)}


@step(
    "fire",
    "fire",
    reads=[FIRE_REGIONS, FIRE_RECORD_COVERAGE],
    may_read=[FIRE_OCCURRENCE, FIRE_PREDICTORS, CLIMATE_RUNS],
    writes=[FIRE_REGION_STATUS],
)
def choose_fire_regions(run: Run) -> Outputs:
    """Decides which regions the paper's method can model and project, and gives the reason for the rest."""
    used = fire_series.used_predictors(run.read(FIRE_PREDICTORS)) if run.has(FIRE_PREDICTORS) else []
    status = run.query(
        "staging/fire_region_status", predictors=", ".join(used), fewest_months=FEWEST_MONTHS["training"]
    )
    if lacking := len(status.filter(~pl.col("is_projected" if run.has(CLIMATE_RUNS) else "is_modelled"))):
        run.say(
            f"The paper's method leaves out {lacking} of {len(status)} fire regions; `fire_region_status` says why."
        )
    return {FIRE_REGION_STATUS: status}
