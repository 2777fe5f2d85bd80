"""The fire outlook as a BI tool can chart it."""

from firehorizon.warehouse.catalog.columns import REGION, REGION_SET
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK, VLF_OUTLOOK_SKILL
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS

_REGION = REGION.but(meaning="Name of the region. `All regions` adds up a set whose regions do not overlap.")
_OBSERVED_THROUGH = Column("observed_through", "DATE", "The last month of observations that the forecast uses.")
_MONTHS_AHEAD = Column("months_ahead", "INTEGER", "1 if the row starts with the first unobserved month.", low=1)
_PERCENTILES = {10: "a 10% chance of less", 50: "an even chance of more", 90: "a 10% chance of more"}


def _of_one_region(*columns: Column) -> tuple[Column, ...]:
    return tuple(c.but(meaning=f"{c.meaning} Null for `All regions`.", nullable=True) for c in columns)


def _areas(unit: str) -> list[Column]:
    meanings = {
        "area_expected": "Mean area of the large fires that start then. A few bad draws lift it above the median.",
        **{f"area_p{percent}": f"Their area, with {chance}." for percent, chance in _PERCENTILES.items()},
        "usual_area": "Mean area by the no-weather model. Compare it with the mean, not with the median.",
        "largest_fire_p90": "The largest of the fires has a 10% chance of being larger than this.",
    }
    return [Column(f"{name}_{unit}", "DOUBLE", meaning, unit, low=0) for name, meaning in meanings.items()]


_TOTALS = (
    probability("p_large_fire", "Probability that at least one large fire starts then."),
    probability("p_very_large_fire", "Probability that at least one starts that grows past its region's cutoff."),
    *VLF_OUTLOOK.pick("usual_p_large_fire", "usual_p_very_large_fire", "fires_expected"),
    *(count(f"fires_p{percent}", f"Their number, with at most {chance}.") for percent, chance in _PERCENTILES.items()),
    *VLF_OUTLOOK.pick("usual_fires"),
    Column(
        "weather_factor", "DOUBLE", "`fires_expected` over `usual_fires`. Under a tenth either way says little.", low=0
    ),
    *_areas("ha"),
    *_areas("acres"),
    count("draws", "Number of draws in `fire_outlook_events`, which the percentiles come from."),
)
_POINT = _of_one_region(*FIRE_REGIONS.pick("lat", "lon"))
_TRACK_RECORD = Column(
    "track_record",
    "VARCHAR",
    "For very large fires at this lead, in real time, against the no-weather model: `too few events` under 10 such "
    "months, `none shown` if the interval of the Brier skill reaches 0, else `slight`, or `useful` from 0.1.",
    allowed=("useful", "slight", "none shown", "too few events", "not scored"),
)
(_BRIER_SKILL,) = VLF_OUTLOOK_SKILL.pick("brier_skill")
_WARNING = (
    "A fire counts, with its final size, in the month and region where it starts. Means add up, and percentiles do "
    "not. Leave `All regions` out of any sum."
)

MART_FIRE_OUTLOOK = Table(
    "mart_fire_outlook",
    "How many large fires, and how much area, in each of the next 12 months, with the outlook's own track record.",
    (REGION_SET, _REGION, *VLF_OUTLOOK.pick("lead_months")),
    (
        _OBSERVED_THROUGH,
        *VLF_OUTLOOK.pick("valid_month"),
        _MONTHS_AHEAD,
        *_TOTALS,
        *_of_one_region(*VLF_OUTLOOK.pick("climatology_p_large_fire", "climatology_p_very_large_fire", "cutoff_ha")),
        *_of_one_region(Column("cutoff_acres", "DOUBLE", "`cutoff_ha` in acres.", "acres", low=0)),
        _TRACK_RECORD,
        _TRACK_RECORD.but(name="large_fire_track_record", meaning="`track_record` for months with any large fire."),
        _BRIER_SKILL.but(
            name="large_fire_brier_skill",
            meaning="Real-time Brier skill over the no-weather model for large-fire months. For `All regions`, skill "
            "and track records are those of its regions' own forecasts, pooled.",
        ),
        _BRIER_SKILL.but(name="very_large_fire_brier_skill", meaning="The same for very-large-fire months."),
        *_POINT,
    ),
    _WARNING,
    purpose="decision",
)
MART_FIRE_SEASON = Table(
    "mart_fire_season",
    "How many large fires, and how much area, over the coming months together.",
    (
        REGION_SET,
        _REGION,
        Column(
            "season",
            "VARCHAR",
            "`fire season` is the four months in a row with the most usual area: what is left of it, or else the next.",
            allowed=("next 3 months", "next 6 months", "next 12 months", "fire season"),
        ),
    ),
    (
        _OBSERVED_THROUGH,
        Column("first_month", "DATE", "The first month of the total."),
        Column("last_month", "DATE", "Its last month."),
        _MONTHS_AHEAD,
        *_TOTALS,
        *_POINT,
    ),
    _WARNING,
    purpose="decision",
)
