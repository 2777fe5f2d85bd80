"""The skill of every fire model, what the calibrated model has learnt, and the seasonal fire outlook."""

from firehorizon.warehouse.catalog.columns import (
    FIRE_MODEL,
    INIT_MONTH,
    LEAD_MONTHS,
    MONTH,
    P_LARGE_FIRE,
    P_VERY_LARGE_FIRE,
    REGION,
    REGION_SET,
    VALID_MONTH,
)
from firehorizon.warehouse.catalog.fire import TRAINED_THROUGH
from firehorizon.warehouse.catalog.fire_inputs import CUTOFF_HA, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability

EVENT = Column(
    "event",
    "VARCHAR",
    "A month with at least one large fire, or with at least one very large fire.",
    allowed=("large_fire", "very_large_fire"),
)
_VALIDATION = Column(
    "validation",
    "VARCHAR",
    "`testing` scores the testing years. `rolling_origin` scores blocks of years, each with fits on earlier years.",
    allowed=("testing", "rolling_origin"),
)
_SCORED_REGION = REGION.but(nullable=True, meaning="Name of the region; null for all regions of the set pooled.")


def _with_interval(column: Column) -> tuple[Column, ...]:
    ends = {"low": "Lower", "high": "Upper"}
    meaning = "{} end of the 95% interval of `{}` from resampling whole years; null for under five years."
    return column, *(
        column.but(name=f"{column.name}_{end}", meaning=meaning.format(word, column.name), nullable=True)
        for end, word in ends.items()
    )


_SCORES = (
    count("regions", "Number of regions scored."),
    count("years", "Number of years scored."),
    count("months", "Number of months scored, summed over the regions."),
    count("event_months", "How many of them had the event."),
    Column("expected_event_months", "DOUBLE", "How many the probabilities add up to.", low=0),
    probability("brier_score", "Mean squared error of the probabilities. Lower is better."),
    *_with_interval(
        Column(
            "brier_skill",
            "DOUBLE",
            "One minus the Brier score over that of the `no_weather` model: 0 is no better, 1 is perfect.",
            high=1,
            nullable=True,
        )
    ),
    *_with_interval(
        Column(
            "brier_skill_over_climatology",
            "DOUBLE",
            "The same over each calendar month's plain frequency, which is easy to beat. Null if that made no error.",
            nullable=True,
        )
    ),
    Column("log_score", "DOUBLE", "Mean of minus the log probability of what happened, floored at 0.001.", "nats", 0),
    *_with_interval(Column("log_skill", "DOUBLE", "One minus the log score over that of `no_weather`.", high=1)),
)

VLF_ROLLING_HINDCAST = Table(
    "vlf_rolling_hindcast",
    "Each model's probabilities given the observed weather, in blocks of years, each from a fit on earlier years.",
    (FIRE_MODEL, REGION, MONTH),
    (REGION_SET, TRAINED_THROUGH, P_LARGE_FIRE, P_VERY_LARGE_FIRE, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE),
    warning="Cutoffs, the forests' base years and the climate models' bias correction are the same in every block.",
    may_be_empty=True,
)
VLF_SKILL = Table(
    "vlf_skill",
    "How well each fire model does on held-out years, given the observed weather, against the no-weather model.",
    (FIRE_MODEL, _VALIDATION, EVENT, REGION_SET, _SCORED_REGION),
    (
        *_SCORES,
        *_with_interval(
            Column(
                "gain_over_pet_bma",
                "DOUBLE",
                "Brier skill less that of `pet_bma`, on the months that both have; null if there are none.",
                nullable=True,
            )
        ),
    ),
    warning="This is skill with the month's weather known; `vlf_outlook_skill` has that of forecasts. Two or three "
    "testing years say little. `pet_bma` is pooled over only the regions that have climate models.",
)
VLF_RELIABILITY = Table(
    "vlf_reliability",
    "How often the event happened on held-out years, for each range of a fire model's probability.",
    (
        FIRE_MODEL,
        _VALIDATION,
        EVENT,
        REGION_SET,
        _SCORED_REGION,
        probability("bin_low", "The range holds probabilities from this up."),
    ),
    (
        probability("bin_high", "The range ends below this, or at 1."),
        count("months", "Number of months in the range, summed over the regions."),
        probability("mean_probability", "Mean probability of those months."),
        *_with_interval(probability("observed_frequency", "Share of them that had the event.")),
    ),
)

_INIT = INIT_MONTH.but(meaning="The last observed month that the forecast uses.")
_LEAD = LEAD_MONTHS.but(meaning="Months from `init_month` to `valid_month`; 1 is the first unobserved month.", high=12)
_FORECAST = (
    REGION_SET,
    VALID_MONTH.but(meaning="The single month that is forecast."),
    P_LARGE_FIRE,
    P_VERY_LARGE_FIRE,
    Column("fires_expected", "DOUBLE", "Mean number of large fires that start.", low=0),
    Column("area_expected_ha", "DOUBLE", "Mean area of those fires.", "ha", low=0),
    probability("usual_p_large_fire", "`p_large_fire` by the no-weather model: the season and today's level alone."),
    probability("usual_p_very_large_fire", "`p_very_large_fire` by the no-weather model."),
    Column("usual_fires", "DOUBLE", "`fires_expected` by the no-weather model.", low=0),
    Column("usual_area_ha", "DOUBLE", "`area_expected_ha` by the no-weather model.", "ha", low=0),
    probability("climatology_p_large_fire", "Share of past years in which this month had a large fire."),
    probability("climatology_p_very_large_fire", "Share of past years in which this month had a very large fire."),
    Column("is_large_fire_climatology", "BOOLEAN", "Always false: the outlook never falls back to climatology."),
    Column("is_very_large_fire_climatology", "BOOLEAN", "Always false."),
    probability("large_fire_model_weight", "Always 1: the outlook is not blended with climatology."),
    probability("very_large_fire_model_weight", "Always 1."),
    Column("has_vpd_outlook", "BOOLEAN", "Whether the region's VPD up to the start helped to forecast its weather."),
    CUTOFF_HA,
    TRAINED_THROUGH,
)
VLF_OUTLOOK = Table(
    "vlf_outlook",
    "Large fires in each of the 12 months after the last that the weather, and any VPD input, covers.",
    (REGION, _INIT, _LEAD),
    _FORECAST,
    warning="A climatology of 0 means that the record has no such month, not that none can come.",
    purpose="decision",
)
VLF_OUTLOOK_HINDCAST = Table(
    "vlf_outlook_hindcast",
    "The fire outlook as it would have been issued in the past, beside what happened.",
    (REGION, _INIT, _LEAD),
    (
        *_FORECAST,
        HAD_LARGE_FIRE,
        HAD_VERY_LARGE_FIRE,
        count("fires", "Number of large fires that started in `valid_month`."),
        Column("area_ha", "DOUBLE", "Their area.", "ha", low=0),
    ),
    warning="Cutoffs come from the fires known at each start, so outcomes can differ from `fire_occurrence`.",
    may_be_empty=True,
)
VLF_OUTLOOK_SKILL = Table(
    "vlf_outlook_skill",
    "How well the fire outlook did in real time, against the no-weather model as it stood at each start.",
    (EVENT, REGION_SET, _SCORED_REGION, _LEAD),
    _SCORES,
    warning="Among hundreds of regions and leads, a few intervals exclude zero by chance.",
    may_be_empty=True,
)
