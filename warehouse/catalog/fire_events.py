"""Fires that the calibrated model simulates, and how they compare with those that burned."""

from firehorizon.warehouse.catalog.columns import FIRE_MODEL, MONTH, REGION, REGION_SET, YEAR
from firehorizon.warehouse.catalog.fire import TRAINED_THROUGH
from firehorizon.warehouse.catalog.fire_inputs import LARGE_FIRES
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS

FIRE_AREAS = Table(
    "fire_areas",
    "The regions that the calibrated model covers.",
    (REGION,),
    (
        *FIRE_REGIONS.pick("region_set", "area_km2", "lat", "lon"),
        Column("set_overlaps", "BOOLEAN", "Whether regions of its set overlap, so that they cannot be added up."),
        Column("mapped_through", "DATE", "December of the last mapped year. Verification needs no later weather."),
    ),
    is_published=False,
)
FIRE_SURROUNDINGS = Table(
    "fire_surroundings",
    "Large fires within 150 km of each region of a small set, and in none of its regions. The fit leans on them.",
    LARGE_FIRES.pick("region", "fire_id"),
    LARGE_FIRES.pick("month", "area_ha"),
    may_be_empty=True,
    is_published=False,
)

_EVENT_KEY = (
    REGION_SET,
    Column("draw", "INTEGER", "One of `event_draws` equally likely outcomes for all regions and months.", low=1),
    REGION,
    MONTH.but(meaning="The month in which the fire starts."),
    Column("nth", "INTEGER", "Numbers the fires of one draw, region and month.", low=1),
)
_SIZE = (Column("area_ha", "FLOAT", "The fire's final size.", "ha", low=0),)
_SIMULATED = (
    "These fires are simulated. A draw with no fire in a region or month has no row, so divide by `event_draws`. "
    "Sets of regions are drawn apart and may overlap: never add them up."
)
FIRE_OUTLOOK_EVENTS = Table(
    "fire_outlook_events",
    "Every large fire in joint draws of the 12 months of `vlf_outlook`.",
    _EVENT_KEY,
    _SIZE,
    _SIMULATED,
    may_be_empty=True,
    purpose="decision",
)
FIRE_HINDCAST_EVENTS = Table(
    "fire_hindcast_events",
    "Every large fire in joint draws of the testing years, given their weather, from a fit on the years before.",
    _EVENT_KEY,
    _SIZE,
    _SIMULATED,
    may_be_empty=True,
)

_MODEL = FIRE_MODEL.but(allowed=("no_weather", "calibrated"))


def _skill(score: str) -> Column:
    return Column(f"{score}_skill", "DOUBLE", f"One minus `{score}` over that of `no_weather`.", high=1, nullable=True)


FIRE_COUNT_SKILL = Table(
    "fire_count_skill",
    "How well simulated counts and sizes match the testing years, given their weather, in all regions of a set.",
    (_MODEL, REGION_SET),
    (
        TRAINED_THROUGH,
        count("months", "Number of months scored, summed over the regions."),
        Column("count_log_score", "DOUBLE", "Summed log probability of the counts. Higher is better.", "nats", high=0),
        Column("count_crps", "DOUBLE", "Mean continuous ranked probability score of the count. Lower is better."),
        _skill("count_crps"),
        Column("log_area_crps", "DOUBLE", "The same score of log(1 + area in hectares / 404)."),
        _skill("log_area_crps"),
        probability(
            "largest_fire_coverage",
            "Share of months with a fire whose largest was inside the central 99% of the draws that had one.",
            nullable=True,
        ),
    ),
    "Two or three testing years say little.",
)


def _with_percentiles(name: str, meaning: str, unit: str | None = None) -> list[Column]:
    observed = Column(name.format(""), "DOUBLE", f"Observed {meaning}.", unit, low=0)
    percentiles = [
        observed.but(name=name.format(f"_p{percent:02}"), meaning=f"The {percent}th percentile of the simulated one.")
        for percent in (5, 50, 95)
    ]
    return [observed, *percentiles]


FIRE_HINDCAST_TOTALS = Table(
    "fire_hindcast_totals",
    "Each testing year's fires in all regions of a set, beside the range that was simulated given its weather.",
    (_MODEL, REGION_SET, YEAR),
    (*_with_percentiles("fires{}", "number of large fires"), *_with_percentiles("area{}_ha", "area of them", "ha")),
    "Where the regions of a set overlap, a fire counts once for each.",
)
