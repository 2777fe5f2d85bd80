"""Calendar arithmetic on arrays whose last dimension is `month`."""

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError


def by_month(data: xr.Dataset, name: str) -> xr.Dataset:
    """Monthly data of any calendar and stamp along `time`, in order along `month` and stamped on the first day."""
    if isinstance(data, xr.Dataset) and "month" in data.indexes:
        return data
    if not isinstance(data, xr.Dataset) or "time" not in data.indexes or not hasattr(data["time"], "dt"):
        raise InputError(f"`{name}` must be an xarray Dataset with dates along a dimension `time`.")
    months = (12 * (data["time"].dt.year.values - 1970) + data["time"].dt.month.values - 1).astype("datetime64[M]")
    if len(np.unique(months)) < len(months):
        raise InputError(f"`{name}` has several values in one month. Resample it to months first.")
    return data.assign_coords(time=months.astype("datetime64[s]")).rename(time="month").sortby("month")


def calendar_of(data: xr.Dataset | xr.DataArray) -> np.ndarray:
    """The calendar month of each of the data's months, 0 for January."""
    return data.coords.variables["month"].values.astype("datetime64[M]").astype(int) % 12


def years_of(data: xr.Dataset | xr.DataArray) -> np.ndarray:
    """The year of each of the data's months."""
    return data.coords.variables["month"].values.astype("datetime64[Y]").astype(int) + 1970


def in_years(series: xr.DataArray, years: tuple[int, int]) -> np.ndarray:
    """The values from the first to the last of `years`, as `(..., year, calendar month)`. Absent months are NaN."""
    wanted = np.arange(f"{years[0]}-01", f"{years[1] + 1}-01", dtype="datetime64[M]")
    held = series.coords.variables["month"].values.astype("datetime64[M]")
    start, stop = np.searchsorted(held, [wanted[0], wanted[-1] + np.timedelta64(1, "M")])
    values = series.values[..., start:stop]
    if stop - start < len(wanted):
        values = np.full((*series.shape[:-1], len(wanted)), np.nan, np.result_type(values, np.float32))
        values[..., (held[start:stop] - wanted[0]).astype(int)] = series.values[..., start:stop]
    return values.reshape(*series.shape[:-1], -1, 12)
