"""Columns that mean the same in every table."""

from firehorizon.warehouse.catalog.schema import Column, probability

SEASONS = ("DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ")

REGION = Column("region", "VARCHAR", "Name of the region.")
REGION_SET = Column("region_set", "VARCHAR", "The set of polygons that the region belongs to.")
LAT = Column("lat", "DOUBLE", "Latitude of the cell centre.", "degrees north", -90, 90)
LON = Column("lon", "DOUBLE", "Longitude of the cell centre.", "degrees east", -180, 180)
MONTH = Column("month", "DATE", "The month, as its first day.")
YEAR = Column("year", "INTEGER", "Calendar year.")
CALENDAR_MONTH = Column("calendar_month", "INTEGER", "Month of the year, 1 for January.", low=1, high=12)

INIT_MONTH = Column("init_month", "DATE", "Centre month of the observed season that the forecast starts from.")
LEAD_MONTHS = Column("lead_months", "INTEGER", "Months from `init_month` to `valid_month`.", "months", low=1)
VALID_MONTH = Column("valid_month", "DATE", "Centre month of the three-month season that is forecast.")
SEASON = Column("season", "VARCHAR", "The season that is forecast, or `ALL`.", allowed=(*SEASONS, "ALL"))
VPD_MODEL = Column("model", "VARCHAR", "The forecast model. Act on `outlook`; the others are references for it.")
VALIDATION = Column(
    "validation",
    "VARCHAR",
    "How years were held out: `cross_validated` refits everything without them, `real_time` trains on the "
    "past alone, and `paper` refits only the operator.",
    allowed=("cross_validated", "real_time", "paper"),
)

FIRE_MODEL = Column(
    "model",
    "VARCHAR",
    "The fire model. Act on `calibrated`. `no_weather` is the same model without weather: the bar to clear.",
    allowed=("pet_unweighted", "pet_bma", "climatology", "no_weather", "calibrated"),
)
CLIMATE_MODEL = Column("climate_model", "VARCHAR", "Name of the climate model.")
SCENARIO = Column("scenario", "VARCHAR", "Emission scenario, such as `rcp45` or `ssp585`, or `historical`.")
P_LARGE_FIRE = probability("p_large_fire", "Probability of at least one large fire starting in the month.")
P_VERY_LARGE_FIRE = probability(
    "p_very_large_fire", "Probability of at least one very large fire starting in the month."
)
