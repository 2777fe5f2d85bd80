"""The fire record as loaded, and the years and regions that it vouches for."""

from firehorizon.warehouse.catalog.columns import LAT, LON, REGION, REGION_SET
from firehorizon.warehouse.catalog.schema import Column, Table

FIRE_ID = Column("fire_id", "VARCHAR", "The fire's identifier. MTBS changes these between releases.")
FIRE_RECORDS = Table(
    "fire_records",
    "Every fire in the input, of any type and size, once. In a replay, those that had been mapped by then.",
    (FIRE_ID,),
    (
        Column("fire_name", "VARCHAR", "The fire's name.", nullable=True),
        Column("fire_type", "VARCHAR", "In lower case: `wildfire`, `prescribed fire`, `unknown` and so on."),
        Column("ignition_date", "DATE", "The day the fire started."),
        Column("area_ha", "DOUBLE", "Area inside the fire's perimeter, or as reported.", "ha", low=0),
        LAT.but(meaning="Latitude of the fire."),
        LON.but(meaning="Longitude of the fire."),
        Column("assessment", "VARCHAR", "How MTBS mapped it, such as `initial` or `extended`.", nullable=True),
    ),
    purpose="input",
)
FIRE_RECORD_REGIONS = Table(
    "fire_record_regions",
    "The regions of each fire in each set of regions.",
    (
        FIRE_ID,
        REGION_SET,
        Column("nth", "INTEGER", "1, then 2 and so on for further regions where those of the set overlap.", low=1),
    ),
    (
        REGION.but(nullable=True, meaning="A region that holds the fire, or lies near it; else null."),
        Column("reason", "VARCHAR", "Why the fire has no region.", nullable=True),
    ),
    purpose="input",
)
FIRE_RECORD_SPAN = Table(
    "fire_record_span",
    "The months in which the fire record is complete, as one row. Other months are unknown, not fire-free.",
    (Column("first_month", "DATE", "First day of the first complete month."),),
    (
        Column("last_month", "DATE", "First day of the last complete month."),
        Column("reason", "VARCHAR", "Why it ends there."),
    ),
    purpose="input",
)
FIRE_RECORD_COVERAGE = Table(
    "fire_record_coverage",
    "How much of each region the fire record covers. A region that it covers only in part gets no fire numbers.",
    (REGION,),
    (
        REGION_SET,
        Column("recorded_pct", "DOUBLE", "Share of the region's land that the record seems to cover.", "%", 0, 100),
        Column("is_recorded", "BOOLEAN", "Whether that is enough to count the region's fires."),
        Column("reason", "VARCHAR", "Why the region is left out.", nullable=True),
        Column("overlap_pct", "DOUBLE", "Share of the region that others of its set cover too.", "%", 0, 100),
    ),
    purpose="input",
)
