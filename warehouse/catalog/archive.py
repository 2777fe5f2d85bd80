"""Every forecast that was issued, and how each turned out."""

from firehorizon.warehouse.catalog.fire_inputs import HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK
from firehorizon.warehouse.catalog.meta import META_TABLES
from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST
from firehorizon.warehouse.catalog.vpd_outlook import VPD_DECILES

ISSUE = Column("issue", "INTEGER", "1 as first issued; one more each time that a later run forecast otherwise.", low=1)
STAMP = (
    Column("issued_on", "DATE", "The day on which it was published, in UTC."),
    Column("inputs_sha256", "VARCHAR", "A checksum of the checksums of its input files."),
    *META_TABLES.pick("code_version"),
)
_ONE_ISSUE = "A start can have several issues. Use `issue = 1` for what was first said."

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
)
VPD_FORECAST_SCORES = Table(
    "vpd_forecast_scores",
    "Archived VPD forecasts whose season has since been observed, for the same outline and data set.",
    VPD_FORECAST_ARCHIVE.key,
    (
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
    (*_ODDS, *VLF_OUTLOOK.pick("cutoff_ha"), *FIRE_REGIONS.pick("area_km2"), *STAMP),
    _ONE_ISSUE,
)
VLF_OUTLOOK_SCORES = Table(
    "vlf_outlook_scores",
    "Archived fire outlooks whose month has since been fully mapped, beside what happened.",
    VLF_OUTLOOK_ARCHIVE.key,
    (*_ODDS, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE),
    _ONE_ISSUE,
    may_be_empty=True,
)
