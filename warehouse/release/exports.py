"""Regions and gridded forecasts in the formats that GIS and climate tools expect."""

import json

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import shapely
import xarray as xr

from firehorizon.warehouse.adapter import evenly_spaced, to_dataset
from firehorizon.warehouse.catalog.marts import MART_REGIONS
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST_GRID
from firehorizon.warehouse.release.draft import Draft


def add_regions(draft: Draft) -> None:
    """`mart_regions`, and the same rows as GeoParquet."""
    tables = {half: table for half, table in (("fire", FIRE_REGIONS), ("vpd", VPD_REGIONS)) if table in draft}
    rows = pl.concat(
        draft.using(table).read(table).insert_column(0, pl.lit(half).alias("half")) for half, table in tables.items()
    )
    outlines = shapely.from_wkt(rows["geometry_wkt"].to_numpy())
    geojson = pl.Series("geometry_geojson", shapely.to_geojson(outlines).tolist())
    draft.add(MART_REGIONS, "release", rows.with_columns(geojson), list(tables.values()))

    # With no `crs`, GeoParquet means WGS 84 longitude and latitude.
    column = {"encoding": "WKB", "geometry_types": sorted({outline.geom_type for outline in outlines})}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    rows = rows.drop("geometry_wkt").with_columns(
        is_synthetic=draft.release.provenance.is_synthetic, geometry=pl.Series(shapely.to_wkb(outlines).tolist())
    )
    table = rows.to_arrow(compat_level=pl.CompatLevel.oldest()).replace_schema_metadata({"geo": json.dumps(geo)})
    with (draft.folder / "exports/regions.parquet").open("wb") as file:
        pq.write_table(table, file)


def write_netcdf(draft: Draft) -> None:
    """`vpd_forecast_grid` as CF NetCDF."""
    if VPD_FORECAST_GRID not in draft:
        return
    rows = draft.using(VPD_FORECAST_GRID).read(VPD_FORECAST_GRID).rename({"valid_month": "time"})
    fields = [column for column in VPD_FORECAST_GRID.values if column.type in ("DOUBLE", "FLOAT")]
    grid = to_dataset(rows, ["model", "time", "lat", "lon"], [column.name for column in fields]).astype("float32")
    grid = evenly_spaced(grid)
    for column in fields:
        grid[column.name].attrs = {"long_name": column.meaning, "units": column.unit or "1"}
    months = grid["time"].values.astype("datetime64[M]")
    grid["time_bounds"] = (("time", "bound"), np.stack([months - 1, months + 2], axis=1).astype("datetime64[s]"))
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
    run = draft.release.provenance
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
        draft.folder / "exports/vpd_forecast.nc",
        encoding=encoding | {axis: {"_FillValue": None} for axis in ("lat", "lon")},
    )
