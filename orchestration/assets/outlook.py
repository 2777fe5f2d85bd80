"""The mart that joins both halves."""

from firehorizon.warehouse.catalog.fire_marts import MART_FIRE_OUTLOOK
from firehorizon.warehouse.catalog.issue import ISSUE_STATUS, PREVIOUS_OUTLOOK
from firehorizon.warehouse.catalog.outlook import MART_OUTLOOK
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_REGIONS
from firehorizon.warehouse.catalog.vpd_marts import MART_VPD_MONTHLY_OUTLOOK
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "joint",
    "marts",
    may_read=[MART_VPD_MONTHLY_OUTLOOK, VPD_REGIONS, MART_FIRE_OUTLOOK, FIRE_REGIONS, PREVIOUS_OUTLOOK, ISSUE_STATUS],
    writes=[MART_OUTLOOK],
)
def build_mart_outlook(run: Run) -> Outputs:
    """Joins dryness and fire by region and month, and compares them with the previous month's issue."""
    return {MART_OUTLOOK: run.query("marts/mart_outlook")}
