"""Calendar arithmetic on arrays whose last dimension is `month`."""

import numpy as np
import xarray as xr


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
