"""Results of the very-large-fire method: hindcasts, projections and their assessment."""

from firehorizon.warehouse.catalog.columns import (
    CALENDAR_MONTH,
    CLIMATE_MODEL,
    FIRE_MODEL,
    MONTH,
    P_LARGE_FIRE,
    P_VERY_LARGE_FIRE,
    REGION,
    REGION_SET,
    YEAR,
)
from firehorizon.warehouse.catalog.fire_ensemble import COMPONENT
from firehorizon.warehouse.catalog.fire_inputs import FUTURE_SCENARIO, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE, PERIOD
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability

MONTHS_NOT_FIRES = "These are months with at least one very large fire, not numbers of fires."
TRAINED_THROUGH = Column("trained_through", "INTEGER", "The last year of fires that the model learnt from.")
PET_MODEL = FIRE_MODEL.but(
    allowed=("pet_unweighted", "pet_bma"), meaning="The paper's ensemble, with equal or with posterior weights."
)


def _rate(name: str, meaning: str) -> Column:
    return Column(name, "DOUBLE", meaning, "months a decade", 0, 120)


def _change(name: str, meaning: str) -> Column:
    return _rate(name, meaning).but(low=-120)


_RATES = (
    _rate("historical_months_per_decade", "Expected very-large-fire months in the historical years."),
    _rate("future_months_per_decade", "Expected very-large-fire months in the future years."),
    _change("change_mean", "Future less historical months."),
)
_CHANGE_INTERVAL = (
    _change("change_low", "Lower end of the 95% interval of the ensemble's mean change."),
    _change("change_high", "Upper end of the 95% interval of the ensemble's mean change."),
)

VLF_HINDCAST = Table(
    "vlf_hindcast",
    "Each model's probabilities given the observed weather, beside what happened.",
    (FIRE_MODEL, REGION, MONTH),
    (REGION_SET, PERIOD, P_LARGE_FIRE, P_VERY_LARGE_FIRE, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE, TRAINED_THROUGH),
    warning="Only the `testing` period is held out: the other months helped to fit the models.",
)
VLF_PROJECTION = Table(
    "vlf_projection",
    "The change in very-large-fire months from the historical to the future years (by default 1956-2005 to 2050-2099).",
    (FIRE_MODEL, REGION, FUTURE_SCENARIO),
    (
        REGION_SET,
        *_RATES,
        *_CHANGE_INTERVAL,
        _change("member_change_low", "The 2.5th percentile of the change across single members."),
        _change("member_change_high", "The 97.5th percentile of the change across single members."),
        count("future_decade_low", "Lower end of the 95% predictive interval for one future decade's months."),
        count("future_decade_high", "Upper end of the 95% predictive interval for one future decade's months."),
        count("climate_models", "Number of climate models that have this scenario."),
        count("climate_models_agreeing", "How many of them give a change of the same sign as `change_mean`."),
        probability("outside_training_share", "Share of future months with a predictor outside its training range."),
        probability("historical_outside_training_share", "The same share in the historical years, for comparison."),
        _change("change_unguarded", "For `calibrated`, the change without its limit on the effect of weather.").but(
            nullable=True
        ),
        TRAINED_THROUGH,
    ),
    warning=f"{MONTHS_NOT_FIRES} `change_low` and `change_high` bound only the ensemble's mean: plan with the "
    "member spread and the decade interval, which are far wider. For `calibrated` both ranges are those of "
    "`fire_projection`.",
)

_KEY = (PET_MODEL, REGION, FUTURE_SCENARIO)
_MEAN_ONLY = f"{MONTHS_NOT_FIRES} Intervals bound the ensemble's mean, not what may happen."
VLF_PROJECTION_BY_MONTH = Table(
    "vlf_projection_by_month",
    "The projected change in each calendar month. The twelve add up to `vlf_projection`.",
    (*_KEY, CALENDAR_MONTH),
    (REGION_SET, *_RATES, *_CHANGE_INTERVAL),
    warning=_MEAN_ONLY,
    purpose="paper",
)


def _yearly(name: str, meaning: str) -> Column:
    return Column(name, "DOUBLE", meaning, "months", 0, 12)


VLF_PROJECTION_BY_YEAR = Table(
    "vlf_projection_by_year",
    "Expected fire months in each year from the first historical to the last future one.",
    (*_KEY, YEAR),
    (
        REGION_SET,
        _yearly("expected_large_fire_months", "Expected months with a large fire."),
        _yearly("expected_very_large_fire_months", "Expected months with a very large fire."),
        _yearly("expected_low", "Lower end of the 95% interval of the expected very-large-fire months."),
        _yearly("expected_high", "Upper end of the 95% interval of the expected very-large-fire months."),
    ),
    warning=f"{_MEAN_ONLY} A climate model's years are not the observed years: read the trend, not one year.",
    purpose="paper",
)
VLF_PROJECTION_BY_CLIMATE_MODEL = Table(
    "vlf_projection_by_climate_model",
    "The projected change under each climate model alone.",
    (*_KEY, CLIMATE_MODEL),
    (REGION_SET, *_RATES, probability("weight", "The climate model's weight among those that have the scenario.")),
    warning="The weighted mean of these is close to `vlf_projection`, but not equal: the paper averages the two "
    "probabilities over climate models before it multiplies them.",
    purpose="paper",
)


def _difference(name: str, meaning: str) -> Column:
    return probability(name, meaning).but(low=-1)


VLF_PROJECTION_BY_COMPONENT = Table(
    "vlf_projection_by_component",
    "The projected change, split into more large-fire months and more of them turning very large.",
    (*_KEY, COMPONENT),
    (
        REGION_SET,
        probability("historical_probability", "The component's mean monthly probability in the historical years."),
        probability("future_probability", "The same in the future years."),
        _difference("probability_change", "Future less historical probability."),
        _difference("probability_change_low", "Lower end of its 95% interval."),
        _difference("probability_change_high", "Upper end of its 95% interval."),
        _change("change_months_per_decade", "The component's part of `change_mean`. The two parts add up to it."),
    ),
    warning=_MEAN_ONLY,
    purpose="paper",
)
VLF_PROBABILITIES = Table(
    "vlf_probabilities",
    "Monthly probabilities under each climate run, with the posterior mean weights of the trees.",
    (REGION, FUTURE_SCENARIO, CLIMATE_MODEL, MONTH),
    (REGION_SET, P_LARGE_FIRE.but(type="FLOAT"), P_VERY_LARGE_FIRE.but(type="FLOAT")),
    warning="A climate model's years are not the observed years: only its statistics mean anything.",
    purpose="paper",
)
VLF_VARIANCE = Table(
    "vlf_variance",
    "How the variance among unweighted members, where there is any, splits between trees and climate models.",
    (
        REGION,
        FUTURE_SCENARIO,
        Column(
            "quantity",
            "VARCHAR",
            "What varies: each future month's probability of a very large fire, the future rate, or its change.",
            allowed=("monthly_probability", "future_months_per_decade", "change"),
        ),
    ),
    (
        REGION_SET,
        probability("tree_share", "Share of the variance that is between trees."),
        probability("climate_model_share", "Share that is between climate models."),
        probability("interaction_share", "Share from trees answering differently to each model."),
    ),
    may_be_empty=True,
    purpose="paper",
)

VLF_ASSESSMENT = Table(
    "vlf_assessment",
    "The observed number of very-large-fire months among numbers simulated from the climate models' weather.",
    (*_KEY, PERIOD),
    (
        REGION_SET,
        count("months", "Months of the period that the climate runs cover."),
        count("observed", "Observed very-large-fire months among them."),
        Column("simulated_mean", "DOUBLE", "Mean of the simulated numbers.", "months", low=0),
        count("simulated_low", "Their 2.5th percentile."),
        count("simulated_median", "Their median."),
        count("simulated_high", "Their 97.5th percentile."),
        Column("observed_percentile", "DOUBLE", "Share of simulations at or below the observed number.", "%", 0, 100),
        Column("is_covered", "BOOLEAN", "Whether the central 95% of the simulations holds the observed number."),
    ),
    warning="Only the `testing` period is held out, and it is short.",
    purpose="paper",
)
VLF_ASSESSMENT_COUNTS = Table(
    "vlf_assessment_counts",
    "The simulations behind `vlf_assessment`, as a histogram.",
    (*_KEY, PERIOD, count("very_large_fire_months", "A simulated number of very-large-fire months in the period.")),
    (REGION_SET, count("simulations", "How many simulations gave that number.")),
    purpose="paper",
)
