"""Every forecast that was issued, and how each turned out."""

from firehorizon.warehouse.catalog.fire_inputs import HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK
from firehorizon.warehouse.catalog.meta import META_TABLES
from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST
from firehorizon.warehouse.catalog.vpd_outlook import VPD_DECILES, VPD_MONTHLY_FORECAST

ISSUE = Column("issue", "INTEGER", "1 as first issued; one more each time that a later run forecast otherwise.", low=1)
IS_HINDSIGHT = Column(
    "is_hindsight", "BOOLEAN", "Whether it is a replay, or was issued after its first unobserved month had ended."
)
STAMP = (
    IS_HINDSIGHT,
    Column("issued_on", "DATE", "The day on which it was published, in UTC."),
    Column("inputs_sha256", "VARCHAR", "A checksum of the checksums of its input files."),
    Column("record_sha256", "VARCHAR", "Names the observed record that it may be scored against.", nullable=True),
    *META_TABLES.pick("code_version"),
)
_ONE_ISSUE = (
    "A start can have several issues. What was first said in real time is the lowest `issue` that is not "
    "`is_hindsight`; judge replays apart."
)

VPD_FORECAST_ARCHIVE = Table(
    "vpd_forecast_archive",
    "Every VPD forecast published in this folder. Rows are only ever added.",
    (*VPD_FORECAST.pick("model", "region", "init_month", "lead_months"), ISSUE),
    (
        *VPD_FORECAST.pick("region_set", "valid_month", "vpd_hpa"),
        *VPD_DECILES,
        *VPD_FORECAST.pick("normal_hpa", "p_below", "p_normal", "p_above", "is_sfo"),
        Column("start_vpd_hpa", "DOUBLE", "Observed VPD of the starting season, as known then.", "hPa", low=0),
        Column("observed_area_km2", "DOUBLE", "Area of the region that had observations.", "km²", low=0),
        *STAMP,
    ),
    _ONE_ISSUE,
    purpose="decision",
)
VPD_MONTHLY_ARCHIVE = Table(
    "vpd_monthly_archive",
    "Every outlook for single months published in this folder. Rows are only ever added.",
    (*VPD_MONTHLY_FORECAST.pick("region", "observed_through", "months_ahead"), ISSUE),
    (
        *VPD_MONTHLY_FORECAST.pick("region_set", "valid_month", "vpd_hpa", "vpd_p10_hpa", "vpd_p90_hpa"),
        *VPD_MONTHLY_FORECAST.pick("normal_hpa", "p_below", "p_normal", "p_above"),
        *STAMP,
    ),
    _ONE_ISSUE,
    purpose="decision",
)
VPD_FORECAST_SCORES = Table(
    "vpd_forecast_scores",
    "Archived VPD forecasts whose season has since been observed, for the same outline and data set.",
    VPD_FORECAST_ARCHIVE.key,
    (
        IS_HINDSIGHT,
        *VPD_FORECAST.pick("region_set", "valid_month", "vpd_hpa"),
        Column("observed_vpd_hpa", "DOUBLE", "Observed three-month mean VPD.", "hPa", low=0),
        Column("error_hpa", "DOUBLE", "Forecast less observed VPD.", "hPa"),
        Column("normal_error_hpa", "DOUBLE", "Normal less observed VPD: the error of using no forecast.", "hPa"),
        Column("is_within_deciles", "BOOLEAN", "Whether it fell between the 10th and 90th percentiles."),
    ),
    _ONE_ISSUE,
    may_be_empty=True,
)

_ODDS = VLF_OUTLOOK.pick(
    "region_set",
    "valid_month",
    "p_large_fire",
    "p_very_large_fire",
    "climatology_p_large_fire",
    "climatology_p_very_large_fire",
)
VLF_OUTLOOK_ARCHIVE = Table(
    "vlf_outlook_archive",
    "Every fire outlook published in this folder. Rows are only ever added.",
    (*VLF_OUTLOOK.key, ISSUE),
    (
        *_ODDS,
        *(column.but(nullable=True) for column in VLF_OUTLOOK.pick("fires_expected", "area_expected_ha")),
        *VLF_OUTLOOK.pick("cutoff_ha"),
        *FIRE_REGIONS.pick("area_km2"),
        *STAMP,
    ),
    _ONE_ISSUE,
    purpose="decision",
)
VLF_OUTLOOK_SCORES = Table(
    "vlf_outlook_scores",
    "Archived fire outlooks whose month has since been fully mapped, beside what happened in the same record.",
    VLF_OUTLOOK_ARCHIVE.key,
    (IS_HINDSIGHT, *_ODDS, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE),
    _ONE_ISSUE,
    may_be_empty=True,
)
