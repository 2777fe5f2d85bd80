"""Tables that a BI tool can chart as they are: one model, one validation, no joins."""

from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.catalog.staged import VPD_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_HINDCAST, VPD_SFO
from firehorizon.warehouse.catalog.vpd_outlook import MONTHS_AHEAD

_POINT = VPD_REGIONS.pick("lat", "lon")
_OBSERVED_THROUGH = Column("observed_through", "DATE", "The last month of observations that the forecast uses.")

(_ANOMALY,) = VPD_HINDCAST.pick("anomaly_hpa")
MART_VPD_OPPORTUNITIES = Table(
    "mart_vpd_opportunities",
    "Past forecasts of the detrended LIM: which were forecasts of opportunity, the state of ENSO, and the outcome.",
    VPD_SFO.key,
    (
        MONTHS_AHEAD,
        *VPD_SFO.pick("region_set", "valid_month", "is_sfo", "signal_to_noise", "nino34_c"),
        _ANOMALY.but(name="detrended_anomaly_hpa", meaning="Forecast VPD less climatology and trend."),
        _ANOMALY.but(name="observed_detrended_anomaly_hpa", meaning="Observed VPD less the same."),
    ),
    purpose="paper",
)

MART_REGIONS = Table(
    "mart_regions",
    "The regions of both halves, with their outlines. `exports/regions.parquet` holds them as GeoParquet.",
    (Column("half", "VARCHAR", "Which half uses the region.", allowed=("vpd", "fire")), *VPD_REGIONS.key),
    (*VPD_REGIONS.values, Column("geometry_geojson", "VARCHAR", "The same outline as a GeoJSON geometry.")),
    purpose="decision",
)
