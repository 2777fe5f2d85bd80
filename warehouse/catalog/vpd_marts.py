"""The VPD outlook as a BI tool can chart it: one model, one validation, no joins."""

from firehorizon.warehouse.catalog.columns import SEASON, VALIDATION
from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.catalog.staged import VPD_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST, VPD_SKILL
from firehorizon.warehouse.catalog.vpd_outlook import (
    MONTHS_AHEAD,
    VPD_MONTHLY_FORECAST,
    VPD_SIMILAR_YEARS,
    VPD_TRACK_RECORD,
)

_POINT = VPD_REGIONS.pick("lat", "lon")
_ACC, _MSE_SKILL = (column.but(nullable=True) for column in VPD_SKILL.pick("acc", "mse_skill"))
_BASELINE_SKILL = _MSE_SKILL.but(
    name="trend_persistence_mse_skill", meaning="`mse_skill` of each season's own trend plus damped persistence."
)
_LABEL, *_SKILL = VPD_TRACK_RECORD.pick(
    "track_record", "skill_over_trend", "skill_over_trend_low", "skill_over_trend_high"
)
_TRACK_RECORD = (_LABEL.but(allowed=(*_LABEL.allowed, "not scored")), *(c.but(nullable=True) for c in _SKILL))
_TREND_COUNTS = (
    "`acc` and `mse_skill` score the region's cells against the long-term mean, so the trend counts towards them. "
    "`skill_over_trend` and `track_record` score the regional mean against the trend."
)

MART_VPD_SKILL = Table(
    "mart_vpd_skill",
    "Skill of the VPD outlook by region, season and lead, beside its baselines' and the paper's LIM's.",
    VPD_SKILL.pick("region", "season", "lead_months"),
    (
        *VPD_SKILL.pick("region_set"),
        MONTHS_AHEAD,
        Column("season_number", "INTEGER", "Centre month of the season, to sort by; null for `ALL`.", nullable=True),
        *VPD_SKILL.pick("overlaps_start"),
        VALIDATION.but(name="held_out_by"),
        *_TRACK_RECORD,
        *VPD_SKILL.pick("acc", "acc_low", "acc_high", "mse_skill"),
        _MSE_SKILL.but(name="pooled_trend_mse_skill", meaning="`mse_skill` of the pooled trend: the bar to clear."),
        _BASELINE_SKILL,
        _ACC.but(name="lim_acc", meaning="`acc` of the paper's LIM."),
        _MSE_SKILL.but(name="lim_mse_skill", meaning="`mse_skill` of the paper's LIM."),
    ),
    _TREND_COUNTS,
    may_be_empty=True,
    purpose="decision",
)
MART_VPD_OUTLOOK = Table(
    "mart_vpd_outlook",
    "How dry the air will be, and why: the latest outlook of three-month mean VPD, with its own track record.",
    VPD_FORECAST.pick("region", "lead_months"),
    (
        *VPD_MONTHLY_FORECAST.pick("region_set", "observed_through"),
        MONTHS_AHEAD,
        *VPD_FORECAST.pick("valid_month"),
        SEASON.but(meaning="The season that is forecast, such as `JJA`.", allowed=()),
        Column("first_month", "DATE", "The season's first month."),
        Column("last_month", "DATE", "Its last month."),
        *VPD_FORECAST.pick("overlaps_start", "vpd_hpa"),
        *VPD_MONTHLY_FORECAST.pick("vpd_p10_hpa", "vpd_p90_hpa"),
        *VPD_FORECAST.pick("normal_hpa"),
        *VPD_MONTHLY_FORECAST.pick("departure_hpa", "p_below", "p_normal", "p_above", "leaning"),
        *VPD_MONTHLY_FORECAST.pick("trend_hpa", "ocean_hpa", "soil_hpa", "recent_hpa", "nino34_c"),
        *VPD_FORECAST.pick("is_sfo"),
        *_TRACK_RECORD,
        _ACC,
        _MSE_SKILL,
        _BASELINE_SKILL,
        *_POINT,
    ),
    _TREND_COUNTS,
    purpose="decision",
)
MART_VPD_MONTHLY_OUTLOOK = Table(
    "mart_vpd_monthly_outlook",
    "How dry the air will be in each single month, and why, with the outlook's own track record.",
    VPD_MONTHLY_FORECAST.key,
    (*VPD_MONTHLY_FORECAST.values, *_TRACK_RECORD, *_POINT),
    VPD_MONTHLY_FORECAST.warning,
    purpose="decision",
)

_UNKNOWN = "Null if no fire region has this name and area, or the fire record lacks some of those months."
_FIRES = Column("large_fires", "INTEGER", f"Large fires that started in those months. {_UNKNOWN}", low=0, nullable=True)
_AREA = Column("burned_area_ha", "DOUBLE", "Their area.", "ha", low=0, nullable=True)
MART_SIMILAR_YEARS = Table(
    "mart_similar_years",
    "The five past years most like this one by the VPD outlook's own state, and the six months that followed each.",
    VPD_SIMILAR_YEARS.key,
    (
        Column("similar_year", "INTEGER", "The year of `similar_month`."),
        *VPD_SIMILAR_YEARS.values,
        _FIRES,
        _AREA,
        _FIRES.but(name="usual_large_fires", type="DOUBLE", meaning="Their mean number over the fire record's years."),
        _AREA.but(name="usual_burned_area_ha", meaning="Their mean area over those years."),
    ),
    "Five years illustrate what can follow. They are no forecast, and they ignore the trend.",
    purpose="decision",
)
