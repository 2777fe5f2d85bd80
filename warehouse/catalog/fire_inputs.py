"""What the fire models are fitted to and driven by: fire months, predictors and climate runs."""

from firehorizon.warehouse.catalog.columns import CALENDAR_MONTH, CLIMATE_MODEL, MONTH, REGION, REGION_SET, SCENARIO
from firehorizon.warehouse.catalog.fire_records import FIRE_ID
from firehorizon.warehouse.catalog.schema import Column, Table, count
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY

PERIOD = Column(
    "period",
    "VARCHAR",
    "`tuning` years weight the ensemble, `training` years grow the trees, and `testing` years are held out.",
    allowed=("tuning", "training", "testing"),
)
CUTOFF_HA = Column("cutoff_ha", "DOUBLE", "A very large fire in this region is larger than this.", "ha", low=0)
HAD_LARGE_FIRE = Column("had_large_fire", "BOOLEAN", "Whether at least one large fire started in the month.")
HAD_VERY_LARGE_FIRE = Column(
    "had_very_large_fire", "BOOLEAN", "Whether at least one very large fire started in the month."
)
FUTURE_SCENARIO = SCENARIO.but(
    meaning="Emission scenario, such as `rcp45` or `ssp585`. The model's historical run fills the years before it."
)
_FIRES = count("fires", "Number of large fires.")

FIRE_PERIODS = Table(
    "fire_periods",
    "The fully mapped fire record, and the three periods after they are cut to it.",
    (PERIOD.but(allowed=("record", *PERIOD.allowed), meaning=f"{PERIOD.meaning} `record` is every mapped month."),),
    (Column("first_month", "DATE", "The period's first month."), Column("last_month", "DATE", "Its last month.")),
    purpose="input",
)
LARGE_FIRES = Table(
    "large_fires",
    "The fires that count: of the chosen types, large, in a region, and in the fully mapped record.",
    (REGION, FIRE_ID),
    (
        REGION_SET,
        MONTH.but(meaning="The month in which the fire started."),
        Column("area_ha", "DOUBLE", "Area inside the fire's perimeter.", "ha", low=0),
    ),
    warning="A fire is listed once for each set of regions.",
    may_be_empty=True,
    purpose="input",
)
FIRE_OCCURRENCE = Table(
    "fire_occurrence",
    "Every fully mapped month of each region that had a large fire in the tuning or training years.",
    (REGION, MONTH),
    (
        REGION_SET,
        PERIOD.but(nullable=True, meaning=f"{PERIOD.meaning} Null for a month in none of them."),
        CUTOFF_HA,
        _FIRES,
        HAD_LARGE_FIRE,
        HAD_VERY_LARGE_FIRE,
    ),
    purpose="input",
)
FIRE_REGION_SUMMARY = Table(
    "fire_region_summary",
    "Cutoffs and counts of fires and fire months, as in the paper's Table 1.",
    (REGION, PERIOD),
    (
        REGION_SET,
        CUTOFF_HA,
        _FIRES,
        count("months", "Fully mapped months in the period."),
        count("large_fire_months", "Months with at least one large fire."),
        count("very_large_fire_months", "Months with at least one very large fire."),
    ),
    purpose="paper",
)
FIRE_REGION_STATUS = Table(
    "fire_region_status",
    "Whether the paper's method models and projects each fire region, and why not. `calibrated` does not depend on it.",
    (REGION,),
    (
        REGION_SET,
        Column("is_modelled", "BOOLEAN", "Whether the region has forests, and so hindcasts."),
        Column("is_projected", "BOOLEAN", "Whether it also has climate models, and so weights and projections."),
        Column("reason", "VARCHAR", "Why it is not modelled, or not projected.", nullable=True),
        count("climate_models", "Number of usable climate models that cover the region."),
        Column("predictors", "VARCHAR", "The predictors that observations and climate models share, with commas."),
    ),
)

CLIMATE_RUNS = Table(
    "climate_runs",
    "Whether each climate-model run is used in each region, and why not.",
    (REGION, CLIMATE_MODEL, SCENARIO),
    (
        REGION_SET,
        Column("is_used", "BOOLEAN", "Whether the run enters the ensemble."),
        Column("reason", "VARCHAR", "Why it does not.", nullable=True),
    ),
    purpose="input",
)


def _factor(name: str, variable: str) -> Column:
    return Column(name, "DOUBLE", f"Observed over modelled mean {variable}; null if unused.", low=0, nullable=True)


CLIMATE_BIAS = Table(
    "climate_bias",
    "What matches each climate run's monthly climatology to the observed one, over the historical years they share.",
    (REGION, CLIMATE_MODEL, FUTURE_SCENARIO, CALENDAR_MONTH),
    (
        REGION_SET,
        count("years", "Years that the climatologies are taken over."),
        Column("tas_shift_c", "DOUBLE", "Observed minus modelled mean temperature.", "°C"),
        _factor("pr_factor", "precipitation"),
        _factor("huss_factor", "specific humidity"),
        _factor("wind_factor", "wind speed"),
        _factor("wind_max_factor", "highest daily wind speed"),
    ),
    warning="The paper's forests use it only when `bias_correction` is on. `calibrated` always does.",
    may_be_empty=True,
    purpose="input",
)
CLIMATE_CORRECTED = Table(
    "climate_corrected",
    "Regional weather of each used climate run after bias correction, led in by its model's historical run.",
    (REGION, FUTURE_SCENARIO, CLIMATE_MODEL, MONTH),
    tuple(column.but(low=None, high=None) for column in WEATHER_MONTHLY.values),
    warning="A climate model's years are not the observed years: only its statistics mean anything.",
    purpose="input",
)


def _precipitation(months: int) -> Column:
    return Column(f"pr_{months}_mm", "FLOAT", f"Precipitation of the {months} months that end with this.", "mm", low=0)


PREDICTOR_COLUMNS = (
    Column("seasonality", "FLOAT", "Temperature against all observed months of the base years.", "standard deviations"),
    Column("departure", "FLOAT", "Temperature against the same month of the base years.", "standard deviations"),
    Column("tas_min_12_c", "FLOAT", "Temperature of the coldest of the last 12 months.", "°C"),
    Column("tas_max_12_c", "FLOAT", "Temperature of the warmest of the last 12 months.", "°C"),
    Column("huss_g_per_kg", "FLOAT", "Mean specific humidity.", "g/kg", low=0, nullable=True),
    _precipitation(1).but(meaning="Precipitation of the month."),
    *map(_precipitation, (3, 6, 12, 24)),
    Column("wind_m_per_s", "FLOAT", "Mean wind speed.", "m/s", low=0, nullable=True),
    Column("wind_max_m_per_s", "FLOAT", "Highest daily regional mean wind speed.", "m/s", low=0, nullable=True),
)
PREDICTORS = tuple(column.name for column in PREDICTOR_COLUMNS)
_UNUSED = "A predictor that the observations or any used climate run lack is null throughout."
FIRE_PREDICTORS = Table(
    "fire_predictors",
    f"The paper's predictors from observed weather, from its 24th month on. {_UNUSED}",
    (REGION, MONTH),
    (REGION_SET, *PREDICTOR_COLUMNS),
    purpose="input",
)
CLIMATE_PREDICTORS = Table(
    "climate_predictors",
    f"The paper's predictors from each used climate run, after any bias correction. {_UNUSED}",
    (REGION, FUTURE_SCENARIO, CLIMATE_MODEL, MONTH),
    (REGION_SET, *PREDICTOR_COLUMNS),
    warning="A climate model's years are not the observed years: only its statistics mean anything.",
    purpose="input",
)
