"""The marts of the VPD outlook."""

from firehorizon.warehouse.catalog.columns import SEASONS
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_records import FIRE_RECORD_COVERAGE
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST, VPD_SKILL
from firehorizon.warehouse.catalog.vpd_marts import (
    MART_SIMILAR_YEARS,
    MART_VPD_MONTHLY_OUTLOOK,
    MART_VPD_OUTLOOK,
    MART_VPD_SKILL,
)
from firehorizon.warehouse.catalog.vpd_outlook import (
    VPD_MONTHLY_FORECAST,
    VPD_SEASONAL_DRIVERS,
    VPD_SIMILAR_YEARS,
    VPD_TRACK_RECORD,
)
from firehorizon.warehouse.steps import Outputs, Run, step


@step("vpd", "marts", reads=[VPD_SKILL, VPD_TRACK_RECORD], writes=[MART_VPD_SKILL])
def build_mart_vpd_skill(run: Run) -> Outputs:
    """Sets the outlook's skill beside the other models'."""
    return {MART_VPD_SKILL: run.query("marts/mart_vpd_skill", seasons=list(SEASONS))}


@step(
    "vpd",
    "marts",
    reads=[VPD_FORECAST, VPD_SEASONAL_DRIVERS, VPD_MONTHLY_FORECAST, VPD_REGIONS],
    may_read=[MART_VPD_SKILL, VPD_TRACK_RECORD],
    writes=[MART_VPD_OUTLOOK, MART_VPD_MONTHLY_OUTLOOK],
)
def build_mart_vpd_outlook(run: Run) -> Outputs:
    """Gives each season and month of the latest outlook its track record."""
    return {
        MART_VPD_OUTLOOK: run.query("marts/mart_vpd_outlook", seasons=list(SEASONS)),
        MART_VPD_MONTHLY_OUTLOOK: run.query("marts/mart_vpd_monthly_outlook"),
    }


@step(
    "vpd",
    "marts",
    reads=[VPD_SIMILAR_YEARS, VPD_REGIONS],
    may_read=[LARGE_FIRES, FIRE_PERIODS, FIRE_REGIONS, FIRE_RECORD_COVERAGE],
    writes=[MART_SIMILAR_YEARS],
)
def build_mart_similar_years(run: Run) -> Outputs:
    """Adds the fires that followed each similar year, where the fire half has them."""
    return {MART_SIMILAR_YEARS: run.query("marts/mart_similar_years")}
