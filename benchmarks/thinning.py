"""What thinning gridMET costs a regional mean: `python -m benchmarks.thinning TMMX.nc TMMN.nc PR.nc REGIONS...`

The grids are one day of the whole country. Each kept cell stands for those nearest to it, as when it is loaded.
"""

import sys

import numpy as np
import polars as pl
import pyogrio.raw
import shapely
import xarray as xr

STRIDES = (2, 4, 6, 8, 12, 16)


def one_day(path: str) -> xr.DataArray:
    (values,) = (v for v in xr.load_dataset(path).data_vars.values() if v.ndim == 3)
    return values.squeeze().transpose("lat", "lon")


def saturation_hpa(kelvin: xr.DataArray) -> xr.DataArray:
    return 6.112 * np.exp(17.62 * (kelvin - 273.15) / (kelvin - 30.03))


def errors(high: xr.DataArray, low: xr.DataArray, rain: xr.DataArray, regions: np.ndarray) -> pl.DataFrame:
    """A row for each region and stride. VPD takes the night's low for the dew point."""
    fields = np.stack([(high + low) / 2, (saturation_hpa(high) - saturation_hpa(low)) / 2, rain])
    lon, lat = np.meshgrid(high.lon, high.lat)
    rows = []
    for region in regions:
        cells = np.array(np.nonzero(shapely.contains_xy(region, lon, lat) & np.isfinite(fields[0])))
        for stride in STRIDES if cells.shape[1] >= 5 else ():
            last = (np.array(lon.shape)[:, None] - 1) // stride
            kept = np.minimum((cells + stride // 2) // stride, last) * stride
            true, thinned = fields[:, *cells].mean(axis=1), np.nanmean(fields[:, *kept], axis=1)
            error = np.abs(thinned - true)
            rain_pct = 100 * error[2] / true[2] if true[2] > 1 else None
            rows.append((stride, cells.shape[1] / stride**2, error[0], 100 * error[1] / true[1], rain_pct))
    return pl.DataFrame(rows, ["stride", "cells", "tas_c", "vpd_pct", "pr_pct"], orient="row", infer_schema_length=None)


if __name__ == "__main__":
    shapes = np.concatenate([shapely.from_wkb(pyogrio.raw.read(path)[2]) for path in sys.argv[4:]])
    found = errors(*map(one_day, sys.argv[1:4]), shapes)
    at_least = pl.max_horizontal(pl.when(pl.col("cells") >= n).then(n) for n in (0, 2, 4, 16, 64)).alias("cells")
    measures = pl.col("tas_c", "vpd_pct", "pr_pct")
    summary = found.group_by(at_least).agg(pl.len(), measures.median(), measures.quantile(0.95).name.suffix("_p95"))
    print(summary.sort("cells").write_csv(float_precision=2))
