"""The calibrated model's return periods and projections."""

from firehorizon.warehouse.catalog.columns import REGION, REGION_SET, SCENARIO, YEAR
from firehorizon.warehouse.catalog.fire import MONTHS_NOT_FIRES, TRAINED_THROUGH, VLF_PROJECTION
from firehorizon.warehouse.catalog.fire_inputs import CUTOFF_HA, FUTURE_SCENARIO
from firehorizon.warehouse.catalog.fire_outlook import EVENT
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS

_PLACE = REGION_SET, REGION.but(meaning="Name of the region, or `All regions` for the total of its set.")
_POINT = tuple(column.but(nullable=True) for column in FIRE_REGIONS.pick("lat", "lon"))
_CLIMATE = SCENARIO.but(meaning="`present` for observed weather, else the emission scenario, such as `rcp45`.")
_QUANTITY = Column(
    "quantity",
    "VARCHAR",
    "What is counted: months with a very large fire, large fires, or their area in hectares.",
    allowed=("very_large_fire_months", "fires", "area_ha"),
)
_TODAYS_LEVEL = "Every climate burns at today's level: ignitions, suppression and land use do not change."


def _year(name: str, meaning: str) -> Column:
    return Column(name, "INTEGER", meaning)


def _amount(name: str, meaning: str, unit: str | None = None, *, nullable: bool = False) -> Column:
    return Column(name, "DOUBLE", meaning, unit, low=0, nullable=nullable)


def _change(name: str, meaning: str, unit: str | None = None) -> Column:
    return Column(name, "DOUBLE", meaning, unit)


def _span(name: str, what: str) -> tuple[Column, Column]:
    return _year(f"{name}_first_year", f"The first of {what}."), _year(f"{name}_last_year", f"The last of {what}.")


_OBSERVED_YEARS = _span("observed", "the fully mapped years")
_AGREEMENT = VLF_PROJECTION.pick("climate_models", "climate_models_agreeing")
_DECADE = tuple(column.but(nullable=True) for column in VLF_PROJECTION.pick("future_decade_low", "future_decade_high"))
_RANGE = "end of the range that holds, for every response to heat and fuel, 95% of climate models and fits."

FIRE_PROJECTION = Table(
    "fire_projection",
    "The calibrated model's change in each quantity from the historical to the future years. All rates are a decade.",
    (*_PLACE, FUTURE_SCENARIO, _QUANTITY),
    (
        *_OBSERVED_YEARS,
        _amount("observed_per_decade", "What the fully mapped years had."),
        _amount("modelled_per_decade", "What the model expects of those years, from their weather and their level."),
        _amount("historical_per_decade", "Expected in the climate models' historical years, at today's level."),
        _amount("future_per_decade", "Expected in their future years."),
        _change("change_mean", "Future less historical: the central estimate."),
        _change("member_change_low", f"Lower {_RANGE}"),
        _change("member_change_high", f"Upper {_RANGE}"),
        _change("change_low", "Lower end of the same range for the climate models' mean, in place of one model."),
        _change("change_high", "Its upper end."),
        _change("change_unguarded", "For months, the change with no limit on heat or fuel.").but(nullable=True),
        *_DECADE,
        *_AGREEMENT,
        *VLF_PROJECTION.pick("outside_training_share", "historical_outside_training_share"),
        CUTOFF_HA.but(nullable=True),
    ),
    _TODAYS_LEVEL,
)
FIRE_PROJECTION_BY_YEAR = Table(
    "fire_projection_by_year",
    "What the calibrated model expects of each year's weather: the central estimate.",
    (*_PLACE, _CLIMATE, YEAR),
    (
        _amount("very_large_fire_months", "Expected months with a very large fire.", "months"),
        _amount("fires", "Expected large fires."),
        _amount("area_ha", "Their expected area.", "ha"),
    ),
    f"{_TODAYS_LEVEL} A climate model's years are not the observed years: read the trend, not one year.",
)
FIRE_PROJECTION_SOURCES = Table(
    "fire_projection_sources",
    "How much each source of uncertainty adds to the range of the projected change. Changes are a decade.",
    (
        *_PLACE,
        FUTURE_SCENARIO,
        _QUANTITY,
        Column(
            "source",
            "VARCHAR",
            "The response to heat, fuel running short, the climate model, or the fit's error and a run's luck.",
            allowed=("heat_response", "fuel", "climate_model", "fit"),
        ),
    ),
    (
        _change("change_low", "The least change when only this source varies; for `fit`, the 2.5th percentile."),
        _change("change_high", "The greatest; for `fit`, the 97.5th percentile."),
        probability("variance_share", "The source's share of the variance of the change. The four add up to 1."),
    ),
    "With under five climate models, `climate_model` includes the spread that more of them would have shown.",
    purpose="decision",
)
FIRE_PROJECTION_BACKTEST = Table(
    "fire_projection_backtest",
    "What a fit on the first half of the fire record expects of the second, given its weather. Rates are a decade.",
    (*_PLACE, Column("heat_response", "VARCHAR", "How heat enters the model."), _QUANTITY),
    (
        TRAINED_THROUGH,
        _year("first_year", "The first year of the second half."),
        _year("last_year", "Its last year."),
        _amount("before_per_decade", "Observed in the first half."),
        _amount("observed_per_decade", "Observed in the second half."),
        _amount("expected_per_decade", "Expected of the second half."),
        _amount("expected_low", "Lower end of the 95% predictive interval of `observed_per_decade`."),
        _amount("expected_high", "Its upper end."),
    ),
    "Both halves use the cutoffs of the main tables.",
    purpose="decision",
)

MART_FIRE_RISK = Table(
    "mart_fire_risk",
    "How bad a year comes once in so many: large fires, their area and the largest one, today and in future climates.",
    (
        *_PLACE,
        _CLIMATE,
        _year("first_year", "The first of the years whose weather is used, most often 30."),
        Column("return_years", "INTEGER", "A year exceeds the row's values once in this many.", "years", 2, 200),
    ),
    (
        _year("last_year", "The last of those years."),
        _amount("fires", "Large fires in such a year."),
        _amount("area_ha", "Area of the large fires in such a year.", "ha"),
        _amount("area_acres", "The same in acres.", "acres"),
        _amount("area_low_ha", "`area_ha` under the mildest response to heat and fuel.", "ha", nullable=True),
        _amount("area_high_ha", "Under the severest. Both are null for `present`.", "ha", nullable=True),
        _amount("largest_fire_ha", "The largest fire of such a year; 0 if it has none.", "ha"),
        _amount("largest_fire_acres", "The same in acres.", "acres"),
        _amount("mean_fires", "Large fires in the mean simulated year."),
        _amount("mean_area_ha", "Their area.", "ha"),
        count("simulated_years", "How many simulated years stand behind the row."),
        *_POINT,
    ),
    f"Each column is ranked apart, and regions do not add up to `All regions`: their bad years differ. {_TODAYS_LEVEL}",
    purpose="decision",
)


def _yearly(name: str, what: str, unit: str) -> tuple[Column, ...]:
    return (
        _amount(f"observed_{name}_per_year", f"{what} in the fully mapped years.", unit),
        _amount(f"modelled_{name}_per_year", "What the model expects of those same years.", unit),
        _amount(f"historical_{name}_per_year", f"{what} that the historical climate would bring today.", unit),
        _amount(f"future_{name}_per_year", f"{what} in the future years.", unit),
        _change(f"{name}_change_low", f"Future less historical: the lower {_RANGE}", unit),
        _change(f"{name}_change_high", "Its upper end.", unit),
    )


_MONTHS = "months a decade"
MART_FIRE_PROJECTION = Table(
    "mart_fire_projection",
    "How much will burn late in the century by the calibrated model, beside the observed past and the paper's method.",
    (*_PLACE, FUTURE_SCENARIO),
    (
        *_OBSERVED_YEARS,
        *_span("historical", "`historical_years`"),
        *_span("future", "`future_years`"),
        _amount("observed_months_per_decade", "Very-large-fire months in the fully mapped years.", _MONTHS),
        _amount("modelled_months_per_decade", "What the model expects of those same years.", _MONTHS),
        _amount("historical_months_per_decade", "Those that the historical climate would bring today.", _MONTHS),
        _amount("future_months_per_decade", "Expected very-large-fire months in the future years.", _MONTHS),
        *VLF_PROJECTION.pick("future_decade_low", "future_decade_high"),
        _change("change_mean", "Future less historical months.", _MONTHS),
        _change("member_change_low", f"Lower {_RANGE}", _MONTHS),
        _change("member_change_high", f"Upper {_RANGE}", _MONTHS),
        Column(
            "direction",
            "VARCHAR",
            "The sign of that whole range, or `unclear` if it holds zero.",
            allowed=("increase", "decrease", "unclear"),
        ),
        *_AGREEMENT,
        Column("is_agreed", "BOOLEAN", "Whether there are five or more climate models, and 80% agree on the sign."),
        *VLF_PROJECTION.pick("outside_training_share"),
        *_yearly("fires", "Large fires", "fires a year"),
        *_yearly("area_ha", "Area of large fires", "ha a year"),
        _amount("historical_area_acres_per_year", "`historical_area_ha_per_year` in acres.", "acres a year"),
        _amount("future_area_acres_per_year", "`future_area_ha_per_year` in acres.", "acres a year"),
        *(
            c.but(name=f"pet_bma_{c.name}", meaning=f"`{c.name}` of the paper's method.", nullable=True)
            for c in VLF_PROJECTION.pick("change_mean", "member_change_low", "member_change_high")
        ),
        Column(
            "brier_skill",
            "DOUBLE",
            "Brier skill over no weather for very-large-fire months on held-out years, given the weather.",
            high=1,
            nullable=True,
        ),
        CUTOFF_HA.but(nullable=True),
        *_POINT,
    ),
    f"{MONTHS_NOT_FIRES} {_TODAYS_LEVEL}",
    purpose="decision",
)

VLF_CALIBRATED_EFFECTS = Table(
    "vlf_calibrated_effects",
    "How an anomaly of about one standard deviation moves fire in the `calibrated` model, against normal weather.",
    (EVENT, REGION, Column("predictor", "VARCHAR", "A weather anomaly. Numbers give the months before that it spans.")),
    (
        REGION_SET,
        TRAINED_THROUGH,
        _change("log_rate", "Change in the logarithm of the number of large fires; the same for both events."),
        _change("log_odds", "Change in the log odds that a month of the year has the event."),
        _change("log_odds_low", "Lower end of the 95% interval of `log_odds`."),
        _change("log_odds_high", "Upper end of the 95% interval of `log_odds`."),
    ),
    "Predictors are correlated, so these are not causal effects: the water deficit moves with heat and rain.",
)
