"""Tables that a BI tool can chart as they are: one model, one validation, no joins."""

from firehorizon.warehouse.catalog.columns import VALIDATION
from firehorizon.warehouse.catalog.fire import MONTHS_NOT_FIRES, VLF_PROJECTION
from firehorizon.warehouse.catalog.fire_inputs import CUTOFF_HA
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK, VLF_SKILL
from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.catalog.staged import VPD_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST, VPD_HINDCAST, VPD_SFO, VPD_SKILL

_POINT = VPD_REGIONS.pick("lat", "lon")
_OBSERVED_THROUGH = Column("observed_through", "DATE", "The last month of observations that the forecast uses.")
_ACC, _MSE_SKILL = (column.but(nullable=True) for column in VPD_SKILL.pick("acc", "mse_skill"))
_BASELINE_SKILL = _MSE_SKILL.but(
    name="trend_persistence_mse_skill", meaning="`mse_skill` of the trend plus damped persistence: the bar to clear."
)
_VPD_TRACK_RECORD = Column(
    "track_record",
    "VARCHAR",
    "On held-out years: `useful` if `mse_skill` is 0.2 or more, `slight` from 0.02, and `none shown` below that or if "
    "the interval of `acc` reaches 0. Leads 1 and 2 are `partly observed`.",
    allowed=("useful", "slight", "none shown", "partly observed", "not scored"),
)
VPD_DECILES = (
    Column("vpd_p10_hpa", "DOUBLE", "VPD has a 10% chance of being below this.", "hPa", low=0),
    Column("vpd_p90_hpa", "DOUBLE", "VPD has a 10% chance of being above this.", "hPa", low=0),
)
_TREND_COUNTS = "Skill is over the long-term mean, so the trend counts towards it."

MART_VPD_SKILL = Table(
    "mart_vpd_skill",
    "Skill of the VPD outlook by region, season and lead, beside its baseline's and the paper's LIM's.",
    VPD_SKILL.pick("region", "season", "lead_months"),
    (
        *VPD_SKILL.pick("region_set"),
        Column("season_number", "INTEGER", "Centre month of the season, to sort by; null for `ALL`.", nullable=True),
        *VPD_SKILL.pick("overlaps_start"),
        VALIDATION.but(name="held_out_by"),
        _VPD_TRACK_RECORD,
        *VPD_SKILL.pick("acc", "acc_low", "acc_high", "mse_skill"),
        _BASELINE_SKILL,
        _ACC.but(name="lim_acc", meaning="`acc` of the paper's LIM."),
        _MSE_SKILL.but(name="lim_mse_skill", meaning="`mse_skill` of the paper's LIM."),
    ),
    _TREND_COUNTS,
    may_be_empty=True,
)
MART_VPD_OUTLOOK = Table(
    "mart_vpd_outlook",
    "How dry the air will be: the latest outlook of three-month mean VPD, with its own track record.",
    VPD_FORECAST.pick("region", "lead_months"),
    (
        *VPD_FORECAST.pick("region_set"),
        _OBSERVED_THROUGH,
        *VPD_FORECAST.pick("valid_month"),
        Column("season", "VARCHAR", "The season that is forecast, such as `JJA`."),
        *VPD_FORECAST.pick("overlaps_start", "vpd_hpa"),
        *VPD_DECILES,
        *VPD_FORECAST.pick("normal_hpa"),
        Column("departure_hpa", "DOUBLE", "Forecast less normal VPD. Positive is drier.", "hPa"),
        *VPD_FORECAST.pick("p_below", "p_normal", "p_above", "is_sfo"),
        _VPD_TRACK_RECORD,
        _ACC,
        _MSE_SKILL,
        _BASELINE_SKILL,
        *_POINT,
    ),
    _TREND_COUNTS,
)
(_ANOMALY,) = VPD_HINDCAST.pick("anomaly_hpa")
MART_VPD_OPPORTUNITIES = Table(
    "mart_vpd_opportunities",
    "Past forecasts of the detrended LIM: which were forecasts of opportunity, the state of ENSO, and the outcome.",
    VPD_SFO.key,
    (
        *VPD_SFO.pick("region_set", "valid_month", "is_sfo", "signal_to_noise", "nino34_c"),
        _ANOMALY.but(name="detrended_anomaly_hpa", meaning="Forecast VPD less climatology and trend."),
        _ANOMALY.but(name="observed_detrended_anomaly_hpa", meaning="Observed VPD less the same."),
    ),
)

(_BRIER_SKILL,) = VLF_SKILL.pick("brier_skill")
_CHANGE = VLF_PROJECTION.pick("change_mean", "member_change_low", "member_change_high")
MART_FIRE_PROJECTION = Table(
    "mart_fire_projection",
    "How often very large fires will burn late in the century, by the calibrated model and by the paper's.",
    VLF_PROJECTION.pick("region", "scenario"),
    (
        *VLF_PROJECTION.pick("region_set", "historical_months_per_decade", "future_months_per_decade"),
        *VLF_PROJECTION.pick("future_decade_low", "future_decade_high"),
        *_CHANGE,
        *VLF_PROJECTION.pick("climate_models", "climate_models_agreeing", "outside_training_share"),
        *(
            c.but(name=f"pet_bma_{c.name}", meaning=f"`{c.name}` of the paper's method.", nullable=True)
            for c in _CHANGE
        ),
        _BRIER_SKILL.but(meaning="Brier skill for very-large-fire months on held-out years, given the weather."),
        CUTOFF_HA,
        *_POINT,
    ),
    f"{MONTHS_NOT_FIRES} Only the weather changes: fuels, ignitions and suppression stay as they were.",
)
MART_FIRE_OUTLOOK = Table(
    "mart_fire_outlook",
    "The odds of fire in each of the next 12 months, beside the usual odds, with the outlook's own track record.",
    VLF_OUTLOOK.pick("region", "lead_months"),
    (
        *VLF_OUTLOOK.pick("region_set"),
        _OBSERVED_THROUGH,
        *VLF_OUTLOOK.pick("valid_month", "p_large_fire", "climatology_p_large_fire"),
        *VLF_OUTLOOK.pick("p_very_large_fire", "climatology_p_very_large_fire", "cutoff_ha"),
        Column(
            "track_record",
            "VARCHAR",
            "For very large fires, in real time: `none shown` if the interval of the Brier skill reaches 0, else "
            "`slight`, or `useful` from 0.2. `climatology` means that the outlook gives the usual odds.",
            allowed=("useful", "slight", "none shown", "climatology", "not scored"),
        ),
        _BRIER_SKILL.but(name="large_fire_brier_skill", meaning="Real-time Brier skill for large-fire months."),
        _BRIER_SKILL.but(name="very_large_fire_brier_skill", meaning="The same for very-large-fire months."),
        *_POINT,
    ),
    VLF_OUTLOOK.warning,
)

MART_REGIONS = Table(
    "mart_regions",
    "The regions of both halves, with their outlines. `exports/regions.parquet` holds them as GeoParquet.",
    (Column("half", "VARCHAR", "Which half uses the region.", allowed=("vpd", "fire")), *VPD_REGIONS.key),
    (*VPD_REGIONS.values, Column("geometry_geojson", "VARCHAR", "The same outline as a GeoJSON geometry.")),
)
