"""What is normal, and how a forecast of any model is set against it."""

import numpy as np
import xarray as xr
from scipy.special import ndtr, ndtri

from firehorizon.models.verification.folds import calendar_index, years_of
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.record import region_shares, with_regions
from firehorizon.models.vpd.verify import lead_coordinates

Z90 = float(ndtri(0.9))


def base_period(months: np.ndarray, base_years: tuple[int, int]) -> np.ndarray:
    """Which of these seasons make the normal: those of `base_years`, or the nearest as many years that exist."""
    first, last = base_years
    length = 12 * (last - first + 1)
    before = int((years_of(months) < first).sum())
    start = max(0, min(before, len(months) - length))
    return (np.arange(len(months)) >= start) & (np.arange(len(months)) < start + length)


def normals(values: np.ndarray, months: np.ndarray, base_years: tuple[int, int]) -> np.ndarray:
    """The mean, lower tercile and upper tercile of `values (season, ...)`, as `(3, calendar month, ...)`."""
    in_base, calendar = base_period(months, base_years), calendar_index(months)
    samples = [values[in_base & (calendar == index)] for index in range(12)]
    return np.stack([[s.mean(axis=0), *np.quantile(s, [1 / 3, 2 / 3], axis=0)] for s in samples], axis=1)


def _gaussian(anomaly: np.ndarray, baseline: np.ndarray, spread: np.ndarray, normal: np.ndarray) -> xr.Dataset:
    """The values of a forecast with normal errors. Arrays are `(lead, place)`; `normal` is `(3, lead, place)`."""
    mean, spread = baseline + anomaly, np.maximum(spread, 1e-6)
    below, not_above = ndtr((normal[1:] - mean) / spread)
    columns = {
        "anomaly_hpa": anomaly,
        "vpd_hpa": np.maximum(mean, 0),
        "baseline_hpa": baseline,
        "normal_hpa": normal[0],
        "p10_hpa": anomaly - Z90 * spread,
        "p90_hpa": anomaly + Z90 * spread,
        "p_below": below,
        "p_normal": not_above - below,
        "p_above": 1 - not_above,
    }
    return xr.Dataset({name: (("lead_months", "place"), values) for name, values in columns.items()})


def label_forecast(
    model: str,
    vpd: xr.DataArray,
    weights: xr.DataArray,
    anomaly: np.ndarray,
    baseline: np.ndarray,
    spread: np.ndarray,
    options: LeadOptions,
) -> tuple[xr.Dataset, xr.Dataset]:
    """The regional and the gridded forecast from the last of the seasons `vpd (month, cell)`.

    `anomaly` and `baseline` are `(lead, cell)`. `spread` is the standard deviation of the error, as `(lead, place)`
    with the cells first and then the regions.
    """
    shares, months, cells = region_shares(weights), vpd["month"].values, vpd.sizes["cell"]
    labels = xr.Dataset(coords=lead_coordinates(months[-1:], len(anomaly))).isel(init_month=0).assign(model=model)
    normal = normals(with_regions(vpd.values, shares), months, options.tercile_base_years)
    normal = normal[:, calendar_index(labels["valid_month"].values)]
    rows = labels.merge(_gaussian(with_regions(anomaly, shares), with_regions(baseline, shares), spread, normal))
    return (
        rows.isel(place=slice(cells, None)).assign(region=("place", weights["region"].values)),
        rows.isel(place=slice(cells)).assign(lat=("place", vpd["lat"].values), lon=("place", vpd["lon"].values)),
    )
