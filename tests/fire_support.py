"""Small staged fire inputs with a planted truth, which tests change before they build on them."""

from dataclasses import replace
from functools import cache

import polars as pl
import shapely

from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.fire_records import FIRE_RECORD_COVERAGE, FIRE_RECORD_REGIONS, FIRE_RECORDS
from firehorizon.warehouse.catalog.fire_risk import FIRE_PROJECTION
from firehorizon.warehouse.catalog.staged import (
    CLIMATE_MONTHLY,
    FIRE_REGIONS,
    WEATHER_MONTHLY,
)
from firehorizon.warehouse.sources.sample.fires import draw_fires
from firehorizon.warehouse.sources.sample.size import SIZES
from firehorizon.warehouse.sources.sample.truth import planted_truth
from tests.support import build

QUICK = {"trees": 12, "projection_draws": 100, "simulations": 1000, "simulated_years": 200, "risk_years": 400}


@cache
def staged(warming=1.0):
    """Two regions and three climate models: `fires`, `weather` and `climate`, each with its `region`."""
    truth = planted_truth(replace(SIZES["small"], fire_regions=2, climate_models=4), warming=warming)
    fires = draw_fires(truth.world).with_row_index("fire_id").with_columns(pl.col("fire_type").str.to_lowercase())
    points = fires["lon"].to_numpy(), fires["lat"].to_numpy()
    located = [
        fires.filter(shapely.contains_xy(shape, *points)).with_columns(region=pl.lit(name))
        for name, shape in truth.world.fire_regions.items()
    ]
    climate = truth.climate.join(truth.climate_models.filter(~pl.col("is_wrong")), "climate_model", "semi")
    frames = {"fires": pl.concat(located), "weather": truth.weather, "climate": climate}
    return {name: rows.with_columns(region_set=pl.lit("divisions")) for name, rows in frames.items()}


def build_fire(work, *wanted, inputs=None, as_of=None, calibrated=True, say=lambda message: None, **options):
    """Build from `staged()`, with any of its frames replaced by those of `inputs`.

    Without `calibrated`, the paper's tables are built without waiting for that model's projection.
    """
    fires, weather, climate = (staged() | (inputs or {})).values()
    place = {"area_km2": 2e5, "coverage_pct": 100.0, "lat": 0.0, "lon": 0.0, "geometry_wkt": pl.lit("")}
    given = {
        FIRE_RECORDS: fires.unique("fire_id"),
        FIRE_RECORD_REGIONS: fires.with_columns(nth=1),
        FIRE_REGIONS: weather.unique("region").with_columns(is_group=False, is_included=True, **place),
        FIRE_RECORD_COVERAGE: weather.unique("region").with_columns(recorded_pct=100, is_recorded=True, overlap_pct=0),
        WEATHER_MONTHLY: weather,
    }
    unread = {"fires": "-", "regions": {"path": "-", "name": "-"}, "weather": "-"}
    if not calibrated:
        given[replace(FIRE_PROJECTION, may_be_empty=True)] = pl.DataFrame()
    if climate is None:
        given[INPUT_FILES["fire", "regions"]] = pl.DataFrame()
    else:
        given[CLIMATE_MONTHLY], unread["climate_models"] = climate, "-"
    return build(Settings(as_of=as_of, fire=unread | QUICK | options), work, *wanted, given=given, say=say)
