"""The state of this month's issue, and what the one before it said."""

from firehorizon.warehouse.catalog.archive import IS_HINDSIGHT
from firehorizon.warehouse.catalog.schema import Column, Table, probability

ISSUE_STATUS = Table(
    "issue_status",
    "How current each half's outlook is.",
    (Column("half", "VARCHAR", "The half of the settings.", allowed=("vpd", "fire")),),
    (
        Column("observed_through", "DATE", "The last observed month; null if there is no outlook.", nullable=True),
        Column("as_of", "DATE", "The month that a replay is cut to.", nullable=True),
        Column("is_replay", "BOOLEAN", "Whether the run was cut to what was known by the end of `as_of`."),
        IS_HINDSIGHT,
        Column("is_stale", "BOOLEAN", "Whether a source of the outlook failed, or its data end over two months ago."),
        Column("stale_reason", "VARCHAR", "Why it is stale.", nullable=True),
        Column("failed_sources", "VARCHAR", "Each download that failed, those of climate models too.", nullable=True),
    ),
    purpose="decision",
)
PREVIOUS_OUTLOOK = Table(
    "previous_outlook",
    "What the previous month's issue said: from the archives, or replayed where they hold none for the same record.",
    (
        Column("region", "VARCHAR", "Name of the region."),
        Column("valid_month", "DATE", "The single month that was forecast."),
    ),
    (
        Column("region_set", "VARCHAR", "The region's set."),
        Column("vpd_hpa", "DOUBLE", "Forecast mean VPD.", "hPa", low=0, nullable=True),
        probability("p_above", "Chance of the driest third.", nullable=True),
        probability("p_very_large_fire", "Chance of a very large fire.", nullable=True),
        Column("fires_expected", "DOUBLE", "Mean number of large fires.", low=0, nullable=True),
        Column("previous_observed_through", "DATE", "That issue's last observed month; the earlier of two halves'."),
        Column("is_replayed", "BOOLEAN", "Whether either half of the row was made in hindsight."),
    ),
    may_be_empty=True,
)
