"""What the VPD outlook adds to the tables that all VPD models share."""

from firehorizon.warehouse.catalog.columns import (
    INIT_MONTH,
    LAT,
    LEAD_MONTHS,
    LON,
    REGION,
    REGION_SET,
    SEASON,
    VALID_MONTH,
    VALIDATION,
    VPD_MODEL,
)
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability
from firehorizon.warehouse.catalog.vpd import OVERLAPS_START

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


VPD_OUTLOOK_SKILL = Table(
    "vpd_outlook_skill",
    "Skill of the forecast distributions of `outlook` and `trend_persistence` over the climatology of the training "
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
        *_with_bounds("mse_skill", "1 less the ratio of squared error to climatology's."),
        *_with_bounds("crps_skill", "1 less the ratio of the continuous ranked probability score to climatology's."),
        *_with_bounds("rps_skill", "1 less the ratio of the terciles' ranked probability score to equal odds'."),
        *_with_bounds("coverage", "Share of observations between the 10th and 90th percentile; 0.8 is right.", 0),
    ),
    "Where VPD has a trend, much skill comes from it. The lead of `outlook` over `trend_persistence` is the rest.",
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
VPD_OUTLOOK_REAL_TIME_GRID = Table(
    "vpd_outlook_real_time_grid",
    "The mean of `outlook` from every start after the first ten years, each made from its own past alone.",
    (INIT_MONTH, LEAD_MONTHS, LAT, LON),
    (
        VALID_MONTH,
        _VPD,
        Column("anomaly_hpa", "FLOAT", "VPD less the season's mean in the years before the start.", "hPa", -150, 150),
    ),
    is_published=False,
)
