"""Inputs as loaded: one layout and one set of units, whatever the files held."""

from firehorizon.warehouse.catalog.columns import CLIMATE_MODEL, LAT, LON, MONTH, REGION, REGION_SET, SCENARIO
from firehorizon.warehouse.catalog.schema import Column, Table

_GRID = (MONTH, LAT, LON)
VPD_GRID = Table(
    "vpd_grid",
    "Observed monthly vapor pressure deficit. Months are consecutive and every cell has every month.",
    _GRID,
    (Column("vpd_hpa", "FLOAT", "Mean vapor pressure deficit.", "hPa", 0, 150),),
    purpose="input",
)
VPD_CELLS = Table(
    "vpd_cells",
    "The extent of each cell of `vpd_grid`.",
    (LAT, LON),
    (
        Column("south", "DOUBLE", "Latitude of the southern edge.", "degrees north", -90, 90),
        Column("north", "DOUBLE", "Latitude of the northern edge.", "degrees north", -90, 90),
        Column("west", "DOUBLE", "Longitude of the western edge.", "degrees east"),
        Column("east", "DOUBLE", "Longitude of the eastern edge.", "degrees east"),
        Column("data_km2", "DOUBLE", "Area with observations; less than the cell's on a coarsened coast.", "km²", 0),
    ),
    purpose="input",
)
SST_GRID = Table(
    "sst_grid",
    "Observed monthly sea surface temperature. Months are consecutive and every cell has every month.",
    _GRID,
    (Column("sst_c", "FLOAT", "Sea surface temperature, or its anomaly if the file held that.", "°C", -15, 45),),
    purpose="input",
)
SOIL_MOISTURE_GRID = Table(
    "soil_moisture_grid",
    "Observed monthly soil moisture. Empty when the settings name none.",
    _GRID,
    (Column("soil_moisture", "FLOAT", "Soil moisture or drought index, in the file's own unit."),),
    may_be_empty=True,
    purpose="input",
)

_REGION_VALUES = (
    REGION_SET,
    Column("is_group", "BOOLEAN", "Whether the region is a union of other regions."),
    Column("area_km2", "DOUBLE", "Area of the region.", "km²", low=0),
    Column("coverage_pct", "DOUBLE", "Share of the area that has observations.", "%", 0, 100),
    Column("is_included", "BOOLEAN", "Whether enough of the region has observations to use it."),
    Column("reason", "VARCHAR", "Why the region is left out.", nullable=True),
    LAT.but(meaning="Latitude of a point inside the region."),
    LON.but(meaning="Longitude of a point inside the region."),
    Column("geometry_wkt", "VARCHAR", "Simplified outline as WKT, in WGS 84 longitude and latitude."),
)
VPD_REGIONS = Table(
    "vpd_regions", "Regions of the VPD forecasts, and their coverage.", (REGION,), _REGION_VALUES, purpose="input"
)
FIRE_REGIONS = Table(
    "fire_regions", "Regions of the fire models, and their coverage.", (REGION,), _REGION_VALUES, purpose="input"
)

_CELL_VALUES = (REGION_SET, Column("area_km2", "DOUBLE", "Area of the cell inside the region.", "km²", low=0))
VPD_REGION_CELLS = Table(
    "vpd_region_cells",
    "Cells of `vpd_grid` in each included VPD region or group: the weights of regional means.",
    (REGION, LAT, LON),
    _CELL_VALUES,
    purpose="input",
)
FIRE_REGION_CELLS = Table(
    "fire_region_cells",
    "Cells of `vpd_grid` in each fire region that they cover well enough.",
    (REGION, LAT, LON),
    _CELL_VALUES,
    may_be_empty=True,
    purpose="input",
)

_WEATHER = (
    REGION_SET,
    Column("tas_c", "DOUBLE", "Mean air temperature.", "°C", -60, 55),
    Column("pr_mm", "DOUBLE", "Total precipitation of the month.", "mm", 0, 3000),
    Column("huss_g_per_kg", "DOUBLE", "Mean specific humidity.", "g/kg", 0, 45, nullable=True),
    Column("wind_m_per_s", "DOUBLE", "Mean wind speed.", "m/s", 0, 40, nullable=True),
    Column("wind_max_m_per_s", "DOUBLE", "Highest daily regional mean wind speed.", "m/s", 0, 60, nullable=True),
)
WEATHER_MONTHLY = Table(
    "weather_monthly",
    "Observed regional weather in consecutive months. A variable that the input lacks is null throughout.",
    (REGION, MONTH),
    _WEATHER,
    purpose="input",
)
CLIMATE_MONTHLY = Table(
    "climate_monthly",
    "Regional weather of each climate-model run in consecutive months, before bias correction. "
    "A run may lack some regions; a variable that it lacks is null throughout.",
    (CLIMATE_MODEL, SCENARIO, REGION, MONTH),
    _WEATHER,
    purpose="input",
)

_LEFT_OUT_KEY = (
    Column("input", "VARCHAR", "The setting that names the input, such as `fires`."),
    Column("item", "VARCHAR", "What is counted, such as `fires`, `cells` or `months`."),
    Column("reason", "VARCHAR", "Why they are left out."),
)
_LEFT_OUT = (Column("count", "BIGINT", "How many are left out.", low=0),)
VPD_LEFT_OUT = Table(
    "vpd_left_out", "VPD input that is not used.", _LEFT_OUT_KEY, _LEFT_OUT, may_be_empty=True, purpose="input"
)
FIRE_LEFT_OUT = Table(
    "fire_left_out", "Fire input that is not used.", _LEFT_OUT_KEY, _LEFT_OUT, may_be_empty=True, purpose="input"
)
