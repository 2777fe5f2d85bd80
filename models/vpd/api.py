"""Any VPD model on ordinary `(time, lat, lon)` arrays."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
import xarray as xr
from pydantic import ValidationError

from firehorizon.models.errors import InputError
from firehorizon.models.vpd.forecast import Model
from firehorizon.models.vpd.issue import issue
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions

_AXES = {"time": ("time", "valid_time", "month", "date"), "lat": ("lat", "latitude"), "lon": ("lon", "longitude")}
_HPA_PER_UNIT = {"hpa": 1, "mb": 1, "mbar": 1, "millibar": 1, "millibars": 1, "kpa": 10, "pa": 0.01}
_PLAUSIBLE = {"vpd": (-1, 150), "sst": (-50, 330), "soil_moisture": (-50, 10_000)}
_LEAST_PEAK_HPA = 6.5
"""Outside cold climates, some summer month is drier than this. No month is, in kPa."""


class MapModel:
    """Fits `model` to maps, and forecasts a map. Keyword arguments are the model's keys of `[vpd]` in the settings."""

    model: ClassVar[Model]

    def __init__(self, **settings: Any) -> None:
        try:
            self.options = VpdOptions(**settings)
        except ValidationError as error:
            raise InputError("; ".join(f"`{e['loc'][0]}`: {e['msg']}" for e in error.errors())) from None
        self._forecast: xr.Dataset | None = None

    def fit(self, vpd: xr.DataArray, sst: xr.DataArray, soil_moisture: xr.DataArray | None = None) -> Self:
        """Learn from monthly means over the months that the fields share, which must be 15 years or more.

        Each field has its own regular grid, with the axes in any order and direction, and NaN where it has no data.
        `vpd` is in hPa unless its `units` attribute says kPa or Pa. The units of the others do not matter.
        """
        given = {"sst": sst, "soil_moisture": soil_moisture, "vpd": vpd}
        grids = {n: _monthly_grid(n, f) for n, f in given.items() if n != "soil_moisture" or f is not None}
        first = max(grid["month"].values[0] for grid in grids.values())
        last = min(grid["month"].values[-1] for grid in grids.values())
        fields = {name: _cells(name, grid, slice(first, last)) for name, grid in grids.items()}
        try:
            observations = Observations(fields)
            forecast = type(self).model(observations, observations.latest, self.options)
        except InputError as error:  # The models name settings, and here these are arguments.
            raise type(error)(str(error).replace("`vpd.atmosphere", "`vpd").replace("`vpd.", "`")) from None
        self._forecast = _on_grid(issue(observations, forecast, self.options)[1], grids["vpd"])
        return self

    def predict(self) -> xr.Dataset:
        """Three-month mean VPD after the last fitted month, as `(lead_months, lat, lon)` on the grid of `vpd`.

        The variables are the columns of the table `vpd_forecast_grid`. `anomaly_hpa` is the forecast less the season's
        mean, and `p_above` the probability of the driest third. Lead 3 is the first season with no observed month.
        """
        if self._forecast is None:
            raise InputError("Call `fit` before `predict`.")
        return self._forecast.copy(deep=True)


def _monthly_grid(name: str, field: object) -> xr.DataArray:
    """`field` as `(month, lat, lon)` in order of time, from its first to its last month with data."""
    if not isinstance(field, xr.DataArray) or field.dtype.kind not in "fiu":
        raise InputError(f"`{name}` must be an xarray DataArray of numbers. Of a Dataset, pick one variable.")
    axis = {dim: key for dim in field.dims for key, aliases in _AXES.items() if str(dim).lower() in aliases}
    field = field.squeeze([dim for dim in field.dims if dim not in axis and field.sizes[dim] == 1])
    if sorted(axis.get(dim, "") for dim in field.dims) != sorted(_AXES) or not set(axis) <= set(field.indexes):
        raise InputError(
            f"`{name}` has the dimensions {field.dims}, and needs `time`, `lat` and `lon`, each with its coordinate. "
            "Rename them, and select one value of any other."
        )
    time, lat, lon = (field[dim] for key in _AXES for dim in axis if axis[dim] == key)
    if lat.dtype.kind not in "fiu" or lon.dtype.kind not in "fiu" or not (abs(lat) <= 90).all() or lon.isnull().any():
        raise InputError(f"The `lat` and `lon` of `{name}` must be degrees, with latitudes from -90 to 90.")
    if not isinstance(time.to_index(), xr.CFTimeIndex) and (time.dtype.kind != "M" or time.isnull().any()):
        raise InputError(f"The times of `{name}` must be dates. Decode them, as `xarray.open_dataset` does.")
    months = (12 * (time.dt.year.values - 1970) + time.dt.month.values - 1).astype("datetime64[M]")
    if len(np.unique(months)) < len(months):
        raise InputError(f'`{name}` has several steps in a month. Give monthly means: `.resample(time="MS").mean()`.')
    values = field.transpose(*time.dims, *lat.dims, *lon.dims).values.astype(float)
    if name == "vpd":
        units = str(field.attrs.get("units") or "hPa")
        if units.strip().lower() not in _HPA_PER_UNIT:
            raise InputError(f"`vpd` has the units `{units}`. Give it in hPa, kPa or Pa.")
        values *= _HPA_PER_UNIT[units.strip().lower()]
        if (values > 0).any() and np.nanmax(values) < _LEAST_PEAK_HPA:
            warnings.warn(f"`vpd` never reaches {_LEAST_PEAK_HPA} hPa. If it is in kPa, set its `units`.", stacklevel=3)
    low, high = _PLAUSIBLE[name]
    if len(odd := values[(values < low) | (values > high)]):
        raise InputError(
            f"`{name}` has values such as {odd[0]:g}, outside {low} to {high}. Check its `units` attribute, set fill "
            "values to NaN, and give VPD itself rather than its anomalies."
        )
    has_data = ~np.isnan(values).all(axis=(1, 2))
    months = months[has_data]
    if not len(months):
        raise InputError(f"`{name}` has no data.")
    if len(absent := np.setdiff1d(np.arange(months.min(), months.max()), months)):
        raise InputError(f"`{name}` has no data in {len(absent)} months, such as {absent[0]}. Fill them, or cut it.")
    labels = {"month": months.astype("datetime64[s]"), "lat": lat.values, "lon": lon.values}
    return xr.DataArray(values[has_data], labels, list(labels)).sortby("month")


def _cells(name: str, grid: xr.DataArray, shared: slice) -> xr.DataArray:
    """The `(month, cell)` field of the cells that have every `shared` month, in the order that the tables use."""
    grid = grid.assign_coords(lat=grid["lat"].astype(float), lon=_wrapped(grid["lon"]))
    cells = grid.drop_duplicates(["lat", "lon"]).sortby(["lat", "lon"]).stack(cell=["lat", "lon"], create_index=False)
    has_value = cells.sel(month=shared).notnull()
    is_whole = has_value.all("month")
    if not is_whole.any():
        raise InputError(f"No cell of `{name}` has a value in every month. Fill its gaps, or cut it to fewer years.")
    if partial := int((has_value.any("month") & ~is_whole).sum()):
        warnings.warn(f"{partial} cells of `{name}` lack some months, and are left out.", stacklevel=3)
    return cells.isel(cell=is_whole.values)


def _on_grid(cells: xr.Dataset, grid: xr.DataArray) -> xr.Dataset:
    """A forecast by cell, on the latitudes and longitudes that were given."""
    maps = cells.set_index(cell=["lat", "lon"]).unstack("cell")
    maps = maps.reindex(lat=grid["lat"].values.astype(float), lon=_wrapped(grid["lon"]))
    for name, variable in maps.data_vars.items():
        variable.attrs["units"] = "hPa" if str(name).endswith("_hpa") else "1"
    return maps.assign_coords(lat=grid["lat"].values, lon=grid["lon"].values)


def _wrapped(lon: xr.DataArray) -> np.ndarray:
    return (lon.values.astype(float) + 180) % 360 - 180
