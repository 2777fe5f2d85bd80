"""What the VPD outlook adds to the tables that all VPD models share."""

from firehorizon.warehouse.catalog.columns import (
    INIT_MONTH,
    LEAD_MONTHS,
    REGION,
    REGION_SET,
    SEASON,
    VALID_MONTH,
    VALIDATION,
    VPD_MODEL,
)
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability
from firehorizon.warehouse.catalog.vpd import LEANING, OVERLAPS_START, VPD_FORECAST

_TERCILE = Column(
    "tercile",
    "VARCHAR",
    "The third of the base period that the season's VPD is in. `above` is drier than normal.",
    allowed=("below", "normal", "above"),
)
_VPD = Column("vpd_hpa", "FLOAT", "Three-month mean VPD.", "hPa", 0, 1000)


def _with_bounds(name: str, meaning: str, low: float | None = None) -> list[Column]:
    score = Column(name, "FLOAT", meaning, low=low, high=1)
    about = f"bound (95% by default) of `{name}`, from resampling whole years."
    return [
        score,
        score.but(name=f"{name}_low", meaning=f"Lower {about}"),
        score.but(name=f"{name}_high", meaning=f"Upper {about}"),
    ]


_SCORES = (
    *_with_bounds("mse_skill", "1 less the ratio of squared error to climatology's."),
    *_with_bounds("crps_skill", "1 less the ratio of the continuous ranked probability score to climatology's."),
    *_with_bounds("rps_skill", "1 less the ratio of the terciles' ranked probability score to equal odds'."),
    *_with_bounds("coverage", "Share of observations between the 10th and 90th percentile; 0.8 is right.", 0),
    *_with_bounds("above_p90_share", "Share of observations above the 90th percentile; 0.1 is right.", 0),
    *(
        column.but(nullable=True)
        for column in _with_bounds("skill_over_trend", "1 less the ratio of squared error to the pooled trend's.")
    ),
)
MONTHS_AHEAD = Column(
    "months_ahead",
    "INTEGER",
    "Months from the last observed month to the first month of the row. 1 is the first unobserved month, or the season "
    "that starts with it. Seasons at 0 and -1 are partly observed.",
    "months",
    low=-1,
)
VPD_DECILES = (
    Column("vpd_p10_hpa", "DOUBLE", "VPD has a 10% chance of being below this.", "hPa", low=0),
    Column("vpd_p90_hpa", "DOUBLE", "VPD has a 10% chance of being above this.", "hPa", low=0),
)
_OBSERVED_THROUGH = Column("observed_through", "DATE", "The last month of observations that the forecast uses.")
_MONTH = VALID_MONTH.but(meaning="The single month that is forecast.")
_MONTHLY_VPD = Column("vpd_hpa", "DOUBLE", "Forecast mean VPD of the month.", "hPa", 0, 200)
_ODDS = VPD_FORECAST.pick("p_below", "p_normal", "p_above")
_NINO = Column(
    "nino34_c",
    "DOUBLE",
    "Niño 3.4 anomaly of the last three observed months, about the record's mean. Null if the SST grid lacks the box.",
    "°C",
    nullable=True,
)
_DRIVERS = (
    Column("ocean_hpa", "DOUBLE", "The part of `departure_hpa` from the present SST, ENSO included.", "hPa"),
    Column("soil_hpa", "DOUBLE", "The part from the present soil moisture; 0 if none is given.", "hPa"),
    Column("recent_hpa", "DOUBLE", "The part from recent VPD, with any observed months of a season.", "hPa"),
    _NINO,
)

VPD_MONTHLY_FORECAST = Table(
    "vpd_monthly_forecast",
    "Regional mean VPD of single months by `outlook`, from the first unobserved one, and what drives it.",
    (REGION, _MONTH),
    (
        *(REGION_SET, _OBSERVED_THROUGH, MONTHS_AHEAD, _MONTHLY_VPD, *VPD_DECILES),
        Column("normal_hpa", "DOUBLE", "Mean VPD of the calendar month in the base period.", "hPa", 0, 150),
        Column("departure_hpa", "DOUBLE", "Forecast less normal VPD. Positive is drier.", "hPa"),
        *(*_ODDS, LEANING),
        Column(
            "trend_hpa",
            "DOUBLE",
            "The part of `departure_hpa` from the trend since the base period, corrected by its errors in recent "
            "years. It and the three other parts add up to the departure.",
            "hPa",
        ),
        *_DRIVERS,
    ),
    "The parts are the model's own accounting. Soil, ocean and recent VPD move together, so they are not causes.",
    purpose="decision",
)
VPD_SEASONAL_DRIVERS = Table(
    "vpd_seasonal_drivers",
    "What drives each season of the latest `outlook`, besides the trend.",
    (REGION, LEAD_MONTHS),
    _DRIVERS,
    is_published=False,
)
VPD_SIMILAR_YEARS = Table(
    "vpd_similar_years",
    "The past years most like this one by the outlook's own state, and the VPD that followed.",
    (REGION, Column("rank", "INTEGER", "1 for the closest year.", low=1)),
    (
        *(REGION_SET, _OBSERVED_THROUGH),
        Column("similar_month", "DATE", "The same calendar month as `observed_through`, in the similar year."),
        Column(
            "distance_hpa",
            "DOUBLE",
            "How unlike now it was: the root mean square, over six months, of the differences in what ocean, soil and "
            "recent VPD add to the outlook.",
            "hPa",
            low=0,
        ),
        _NINO.but(meaning="Niño 3.4 anomaly of the three months to `similar_month`."),
        Column("first_month", "DATE", "The first of the six months that followed."),
        Column("last_month", "DATE", "The last of them."),
        _MONTHLY_VPD.but(meaning="Their observed mean VPD."),
        Column("departure_from_trend_hpa", "DOUBLE", "That less the trend line of the time. Positive is drier.", "hPa"),
    ),
    is_published=False,
)
VPD_MONTHLY_HINDCAST = Table(
    "vpd_monthly_hindcast",
    "Forecasts of past single months by `outlook` and the pooled trend, beside what was observed.",
    (VALIDATION, REGION, _OBSERVED_THROUGH, MONTHS_AHEAD),
    (
        *(REGION_SET, _MONTH),
        *(column.but(type="FLOAT") for column in (_MONTHLY_VPD.but(high=None), *VPD_DECILES, *_ODDS)),
        Column("pooled_trend_hpa", "FLOAT", "The pooled trend of the region's single months.", "hPa", low=0),
        Column("observed_hpa", "FLOAT", "Observed mean VPD of the month.", "hPa"),
    ),
    "Terciles are those of each fold's training years.",
    may_be_empty=True,
)
VPD_TRACK_RECORD = Table(
    "vpd_track_record",
    "Scores of `outlook` for the regional mean in every single month and season, and the label that they earn. "
    "A time of year at which the region never varies has no row.",
    (
        *(VALIDATION, REGION),
        Column("period", "VARCHAR", "A single `month`, or a three-month `season`.", allowed=("month", "season")),
        Column("time_of_year", "VARCHAR", "What is forecast, such as `Jul` or `JJA`, or `ALL`."),
        MONTHS_AHEAD,
    ),
    (
        REGION_SET,
        Column(
            "track_record",
            "VARCHAR",
            "On held-out years. `slight`: it beat the long-term mean, and the interval of `skill_over_trend` is above "
            "0. `useful`: that skill is also 0.2 or more, and no baseline did better. `trend only`: it beat the "
            "long-term mean, but was not shown to add to the trend. Otherwise `none shown`.",
            allowed=("useful", "slight", "trend only", "none shown", "partly observed"),
        ),
        *_SCORES,
        Column("pooled_trend_mse_skill", "FLOAT", "`mse_skill` of the pooled trend.", high=1, nullable=True),
    ),
    "A row for one time of year rests on one case a year, so its bounds are wide and about 1 in 40 passes by chance.",
    may_be_empty=True,
)
VPD_OUTLOOK_SKILL = Table(
    "vpd_outlook_skill",
    "Skill of the forecast distributions of `outlook` and its baselines over the climatology of the training "
    "years, for DJF, MAM, JJA, SON and all twelve seasons together. 0 is no skill and 1 is perfect. "
    "A season in which the region never varies has no row.",
    (
        VPD_MODEL,
        VALIDATION,
        REGION,
        Column(
            "scale",
            "VARCHAR",
            "What is scored: the `regional_mean`, or the region's `cells` by area, as in `vpd_skill`.",
            allowed=("regional_mean", "cells"),
        ),
        SEASON,
        LEAD_MONTHS,
    ),
    (
        REGION_SET,
        OVERLAPS_START,
        *_SCORES,
    ),
    "Where VPD has a trend, much skill over climatology comes from it. `skill_over_trend` is the rest.",
    may_be_empty=True,
)
VPD_OUTLOOK_RELIABILITY = Table(
    "vpd_outlook_reliability",
    "How often each tercile of the regional mean occurred, by the probability that the hindcasts gave it. "
    "Terciles are those of each fold's training years.",
    (
        VPD_MODEL,
        VALIDATION,
        REGION,
        LEAD_MONTHS,
        _TERCILE,
        probability("probability_from", "Lower edge of the bin of forecast probabilities, which is 0.1 wide."),
    ),
    (
        REGION_SET,
        OVERLAPS_START,
        count("forecasts", "Hindcasts in the bin."),
        probability("mean_probability", "Their mean probability of the tercile."),
        probability("observed_frequency", "The share of them that it followed; reliable if near `mean_probability`."),
    ),
    "Neighbouring starts are not independent, so a bin is noisier than its count suggests. Pool bins by `forecasts`.",
    may_be_empty=True,
)
VPD_OUTLOOK_ENSEMBLE = Table(
    "vpd_outlook_ensemble",
    "Equally likely futures of the latest `outlook`, from a stochastic LIM. A member is one future for all regions and "
    "leads, so count members for the odds of events such as two dry seasons running.",
    (REGION, LEAD_MONTHS, Column("member", "INTEGER", "Number of the member.", low=1)),
    (REGION_SET, INIT_MONTH, VALID_MONTH, OVERLAPS_START, _VPD, _TERCILE),
    "Seasons under three leads apart share months. A group's member is close to the mean of its regions', not equal.",
)
