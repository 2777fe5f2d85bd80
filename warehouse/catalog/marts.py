"""Tables that a BI tool can chart as they are: one model, one validation, no joins."""

from firehorizon.warehouse.catalog.fire import MONTHS_NOT_FIRES, VLF_PROJECTION
from firehorizon.warehouse.catalog.fire_inputs import CUTOFF_HA
from firehorizon.warehouse.catalog.fire_outlook import VLF_SKILL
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
)

(_BRIER_SKILL,) = VLF_SKILL.pick("brier_skill")
_CHANGE = VLF_PROJECTION.pick("change_mean", "member_change_low", "member_change_high")
MART_FIRE_PROJECTION = Table(
    "mart_fire_projection",
    "How often very large fires will burn late in the century, by the calibrated model and by the paper's.",
    VLF_PROJECTION.pick("region", "scenario"),
    (
        *VLF_PROJECTION.pick("region_set", "historical_months_per_decade", "future_months_per_decade"),
        *VLF_PROJECTION.pick("future_decade_low", "future_decade_high"),
        *_CHANGE,
        *VLF_PROJECTION.pick("climate_models", "climate_models_agreeing", "outside_training_share"),
        *(
            c.but(name=f"pet_bma_{c.name}", meaning=f"`{c.name}` of the paper's method.", nullable=True)
            for c in _CHANGE
        ),
        _BRIER_SKILL.but(meaning="Brier skill for very-large-fire months on held-out years, given the weather."),
        CUTOFF_HA,
        *_POINT,
    ),
    f"{MONTHS_NOT_FIRES} Only the weather changes: fuels, ignitions and suppression stay as they were.",
)

MART_REGIONS = Table(
    "mart_regions",
    "The regions of both halves, with their outlines. `exports/regions.parquet` holds them as GeoParquet.",
    (Column("half", "VARCHAR", "Which half uses the region.", allowed=("vpd", "fire")), *VPD_REGIONS.key),
    (*VPD_REGIONS.values, Column("geometry_geojson", "VARCHAR", "The same outline as a GeoJSON geometry.")),
)
