"""Regions and gridded forecasts in the formats that GIS and climate tools expect."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import shapely
import xarray as xr

from firehorizon.warehouse.adapter import evenly_spaced, to_dataset
from firehorizon.warehouse.catalog.marts import MART_REGIONS
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST_GRID
from firehorizon.warehouse.frames import scan
from firehorizon.warehouse.release.manifest import Provenance

REGIONS = {"fire": FIRE_REGIONS, "vpd": VPD_REGIONS}


def all_regions(paths: Mapping[str, Path]) -> pl.DataFrame:
    """The rows of `mart_regions`, from the tables of a release."""
    halves = {half: paths[table.name] for half, table in REGIONS.items() if table.name in paths}
    rows = pl.concat([scan(p).with_columns(half=pl.lit(half)) for half, p in halves.items()], how="diagonal").collect()
    outlines = shapely.from_wkt(rows["geometry_wkt"].to_numpy())
    return rows.with_columns(pl.Series("geometry_geojson", shapely.to_geojson(outlines).tolist()))


def write_geoparquet(paths: Mapping[str, Path], run: Provenance, folder: Path) -> None:
    """`mart_regions` as GeoParquet."""
    rows = scan(paths[MART_REGIONS.name]).drop("geometry_geojson").collect()
    outlines = shapely.from_wkt(rows["geometry_wkt"].to_numpy())
    # With no `crs`, GeoParquet means WGS 84 longitude and latitude.
    column = {"encoding": "WKB", "geometry_types": sorted({outline.geom_type for outline in outlines})}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    rows = rows.drop("geometry_wkt").with_columns(
        is_synthetic=run.is_synthetic, geometry=pl.Series(shapely.to_wkb(outlines).tolist())
    )
    table = rows.to_arrow(compat_level=pl.CompatLevel.oldest()).replace_schema_metadata({"geo": json.dumps(geo)})
    with (folder / "exports/regions.parquet").open("wb") as file:
        pq.write_table(table, file)


def write_netcdf(paths: Mapping[str, Path], run: Provenance, folder: Path) -> None:
    """`vpd_forecast_grid` as CF NetCDF."""
    if VPD_FORECAST_GRID.name not in paths:
        return
    rows = scan(paths[VPD_FORECAST_GRID.name]).collect().rename({"valid_month": "time"})
    fields = [column for column in VPD_FORECAST_GRID.values if column.type in ("DOUBLE", "FLOAT")]
    grid = to_dataset(rows, ["model", "time", "lat", "lon"], [column.name for column in fields]).astype("float32")
    grid = evenly_spaced(grid)
    for column in fields:
        grid[column.name].attrs = {"long_name": column.meaning, "units": column.unit or "1"}
    months, one = grid["time"].values.astype("datetime64[M]"), np.timedelta64(1, "M")
    grid["time_bounds"] = (
        ("time", "bound"),
        np.stack([months - one, months + 2 * one], axis=1).astype("datetime64[s]"),
    )
    grid = grid.drop_vars("model").assign_coords(
        model_name=("model", grid["model"].values.astype(str), {"long_name": "Forecast model; act on `outlook`"}),
        lead_months=("time", rows["lead_months"].unique().sort().to_numpy(), {"long_name": "Lead in months"}),
        forecast_reference_time=xr.Variable(
            (), np.datetime64(rows["init_month"][0], "s"), {"standard_name": "forecast_reference_time"}
        ),
    )
    grid["time"].attrs = {"standard_name": "time", "long_name": "Centre month of the season", "bounds": "time_bounds"}
    grid["lat"].attrs = {"standard_name": "latitude", "units": "degrees_north"}
    grid["lon"].attrs = {"standard_name": "longitude", "units": "degrees_east"}
    grid.attrs = {
        "Conventions": "CF-1.8",
        "title": "Forecast of three-month mean vapor pressure deficit"
        + (" (synthetic data)" if run.is_synthetic else ""),
        "source": f"firehorizon {run.code_version}",
        "comment": VPD_FORECAST_GRID.warning,
    }
    days = {"units": "days since 1900-01-01", "dtype": "int32"}
    encoding = dict.fromkeys(("time", "time_bounds", "forecast_reference_time"), days)
    grid.to_netcdf(
        folder / "exports/vpd_forecast.nc",
        encoding=encoding | {axis: {"_FillValue": None} for axis in ("lat", "lon")},
    )
