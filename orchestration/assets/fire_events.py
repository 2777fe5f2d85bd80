"""The calibrated model's simulated fires in the testing years, and their scores."""

import polars as pl

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.calibrated.hindcast import CalibratedForecaster
from firehorizon.models.fire.calibrated.options import EventOptions
from firehorizon.models.fire.calibrated.scores import Totals, count_scores, yearly_totals
from firehorizon.models.fire.hindcast import NO_TESTING_YEARS, hindcast, testing_fold
from firehorizon.models.fire.options import SizeOptions
from firehorizon.warehouse.catalog.fire_events import (
    FIRE_AREAS,
    FIRE_COUNT_SKILL,
    FIRE_HINDCAST_EVENTS,
    FIRE_HINDCAST_TOTALS,
)
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY
from firehorizon.warehouse.fire_record_sets import RECORD_TABLES, event_rows, lands, simulated
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "fire",
    "outlook",
    whole_years=[FIRE_AREAS, WEATHER_MONTHLY],
    reads=RECORD_TABLES,
    writes=[FIRE_HINDCAST_EVENTS, FIRE_COUNT_SKILL, FIRE_HINDCAST_TOTALS],
    options=[SizeOptions, EventOptions],
    is_seeded=True,
)
def simulate_fire_hindcast(run: Run) -> Outputs:
    """Draws the single fires of the testing years, given their weather, and scores them against no weather."""
    draws = run.options(EventOptions).event_draws
    published, scores, years = [], [], []
    for land in lands(run):
        fold = testing_fold(land.record)
        if fold is None:
            raise TooLittleData(NO_TESTING_YEARS)
        cutoff_ha = land.cutoff_ha(run.options(SizeOptions))
        ((_, fitted, _),) = hindcast(
            CalibratedForecaster(cutoff_ha), land.with_outcomes(cutoff_ha), land.weather, [fold]
        )
        months = land.record["month"].values[land.record["period"].values == "testing"]
        for model, fits in fitted.models.items():
            for one, forecast in zip(land.sets, fits.given(land.weather, months), strict=True):
                labels = {"model": model, "region_set": one.name, "trained_through": fold.trained_through}
                drawn = simulated(run, one, forecast)
                totals, observed = Totals(drawn, (*forecast.log_mean.shape, draws)), one.record.sel(month=months)
                scores.append(labels | count_scores(forecast, totals, observed))
                years.append(yearly_totals(totals, observed).assign_coords(labels))
                if model == "calibrated":
                    published.append((one, forecast))

    def skill(score: str) -> pl.Expr:
        reference = pl.col(score).filter(model="no_weather").first().over("region_set")
        return (1 - pl.col(score) / pl.when(reference > 0).then(reference)).alias(f"{score}_skill")

    return {
        FIRE_HINDCAST_EVENTS: event_rows(run, published),
        FIRE_COUNT_SKILL: pl.DataFrame(scores).with_columns(skill("count_crps"), skill("log_area_crps")),
        FIRE_HINDCAST_TOTALS: years,
    }
