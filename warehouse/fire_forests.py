"""The inputs of the paper's forests as arrays, one region at a time."""

from typing import Any, NamedTuple

import polars as pl
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.forests.model import TreeEnsemble
from firehorizon.models.fire.options import ForestOptions
from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.catalog.fire_inputs import FIRE_OCCURRENCE, FIRE_PREDICTORS, FIRE_REGION_STATUS
from firehorizon.warehouse.fire_series import used_predictors
from firehorizon.warehouse.steps import Run

FOREST_INPUTS = (FIRE_OCCURRENCE, FIRE_PREDICTORS)


def predictor_dataset(rows: pl.DataFrame, *dims: str) -> xr.Dataset:
    """One region's used predictors over `dims` and `month`, NaN where a run lacks a month."""
    return to_dataset(rows, [*dims, "month"], used_predictors(rows)).astype("float32")


class RegionSeries(NamedTuple):
    """One region's fire months, and its predictors from observations and from any climate runs."""

    name: str
    fires: xr.Dataset
    observed: xr.Dataset
    climate: xr.Dataset | None


def region_series(run: Run, climate: pl.DataFrame | None = None) -> list[RegionSeries]:
    """Each region that has forests. Needs `FOREST_INPUTS` and `fire_region_status`. `climate` holds predictors."""
    fires, observed = (run.read(table).partition_by("region", as_dict=True) for table in FOREST_INPUTS)
    runs = {} if climate is None else climate.partition_by("region", as_dict=True)

    def series(name: str) -> RegionSeries:
        columns = fires[name,].select("month", "period", "had_large_fire", "had_very_large_fire")
        months = xr.Dataset({column.name: ("month", column.to_numpy()) for column in columns}, {"region": name})
        modelled = predictor_dataset(runs[name,], "scenario", "climate_model") if (name,) in runs else None
        return RegionSeries(name, months, predictor_dataset(observed[name,]), modelled)

    return [series(name) for name in run.read(FIRE_REGION_STATUS).filter("is_modelled")["region"]]


def tree_ensemble(run: Run, region: str, use: str = "forest", **arguments: Any) -> TreeEnsemble:
    """An unfitted model with the run's `ForestOptions`. One region and `use` always grow the same trees."""
    return TreeEnsemble(seed=run.seed(use, region), **dict(run.options(ForestOptions)), **arguments)


def none_qualifies(run: Run, flag: str) -> TooLittleData:
    """Why no region has the `flag` of `fire_region_status`."""
    reasons = run.read(FIRE_REGION_STATUS).filter(~pl.col(flag)).head(3).select("region", "reason").rows()
    listed = "; ".join(f"{region}: {reason}" for region, reason in reasons)
    return TooLittleData(f"The paper's method fits no region of `fire.regions` ({listed}).")
