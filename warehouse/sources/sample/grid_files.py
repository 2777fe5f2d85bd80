"""Synthetic fields as NetCDF, with the names, axes, calendars and packing of the real producers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import netCDF4
import numpy as np

from firehorizon.warehouse.sources.sample.geography import Grid
from firehorizon.warehouse.sources.sample.weather import DAILY_RANGE_C, Weather

NOTICE = "Synthetic data made by firehorizon. Not observations, and not the output of a real climate model."
KELVIN = 273.15


class Field(NamedTuple):
    """Values of (time, cell). With `packing`, a scale and an offset, they are stored as 16-bit integers."""

    name: str
    units: str
    long_name: str
    values: np.ndarray
    packing: tuple[float, float] | None = None


class Layout(NamedTuple):
    """A producer's habits."""

    time_name: str
    epoch: str
    is_north_first: bool
    is_0_to_360: bool
    fill: float
    is_monthly_noleap: bool = False


PSL = Layout("time", "1800-01-01", is_north_first=True, is_0_to_360=True, fill=-9.96921e36)
GRIDMET = Layout("day", "1900-01-01", is_north_first=True, is_0_to_360=False, fill=-9999)
MACA_DAILY = Layout("time", "1900-01-01", is_north_first=False, is_0_to_360=True, fill=-9999)
MACA_MONTHLY = MACA_DAILY._replace(is_monthly_noleap=True)
_MID_MONTH = np.cumsum([14, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])


def on_land(field: Field, grid: Grid) -> Field:
    return field._replace(values=np.where(grid.is_land, field.values, np.nan))


def sst_field(weather: Weather, grid: Grid) -> Field:
    return Field("sst", "degC", "Monthly Means of Sea Surface Temperature", weather.sst_c(grid))


def soil_field(weather: Weather, grid: Grid) -> Field:
    return on_land(Field("soilw", "mm", "Model-Calculated Monthly Mean Soil Moisture", weather.soil_mm(grid)), grid)


def gridmet_field(weather: Weather, grid: Grid, variable: str) -> Field:
    """A daily variable, as gridMET's aggregations name and pack it. Days average or sum to the month's value."""
    wiggle = weather.day_factors("wiggle", 0.1)
    match variable:
        case "tmmx" | "tmmn":
            name, side, offset = ("maximum", 1, 220) if variable == "tmmx" else ("minimum", -1, 210)
            monthly = weather.temperature_c(grid) + KELVIN + side * DAILY_RANGE_C / 2
            values = weather.by_day(monthly) + 15 * (wiggle - 1)
            field = Field(f"daily_{name}_temperature", "K", variable, values, (0.1, offset))
        case "pr":
            daily = weather.by_day(weather.rain_mm(grid) / weather.month_lengths[:, None])
            field = Field("precipitation_amount", "mm", variable, daily * weather.day_factors("rain", 1), (0.1, 0))
        case "sph":
            values = weather.by_day(weather.specific_humidity(grid)) * wiggle
            field = Field("daily_mean_specific_humidity", "kg/kg", variable, values, (1e-5, 0))
        case "vpd":
            values = weather.by_day(weather.vpd_hpa(grid) / 10) * wiggle
            field = Field("daily_mean_vapor_pressure_deficit", "kPa", variable, values, (0.01, 0))
        case _:
            values = weather.by_day(weather.wind_m_per_s(grid)) * weather.gusts
            field = Field("daily_mean_wind_speed", "m/s", variable, values, (0.01, 0))
    return on_land(field, grid)


def model_fields(weather: Weather, grid: Grid) -> list[Field]:
    """A climate model's monthly temperature, rain and humidity."""
    kelvin = weather.temperature_c(grid) + KELVIN
    fields = [
        Field("tasmax", "K", "Monthly Average of Daily Maximum Air Temperature", kelvin + DAILY_RANGE_C / 2),
        Field("tasmin", "K", "Monthly Average of Daily Minimum Air Temperature", kelvin - DAILY_RANGE_C / 2),
        Field("pr", "mm", "Monthly Precipitation Amount", weather.rain_mm(grid)),
        Field("huss", "kg kg-1", "Monthly Average Specific Humidity", weather.specific_humidity(grid)),
    ]
    return [on_land(field, grid) for field in fields]


def write_grid(
    path: Path,
    layout: Layout,
    grid: Grid,
    times: np.ndarray,
    fields: list[Field],
    attributes: Mapping[str, str] | None = None,
    file_format: Any = "NETCDF4",
) -> None:
    rows = slice(None, None, -1 if layout.is_north_first else 1)
    time_attributes = {"standard_name": "time", "units": f"days since {layout.epoch} 00:00:00"}
    axes = {
        layout.time_name: (
            _day_numbers(times, layout),
            time_attributes | {"calendar": "noleap" if layout.is_monthly_noleap else "gregorian"},
        ),
        "lat": (grid.lat[rows], {"standard_name": "latitude", "units": "degrees_north"}),
        "lon": (
            grid.lon % 360 if layout.is_0_to_360 else grid.lon,
            {"standard_name": "longitude", "units": "degrees_east"},
        ),
    }
    with netCDF4.Dataset(path, "w", format=file_format) as file:
        file.setncatts({"title": NOTICE, "synthetic": "true", "Conventions": "CF-1.6", **(attributes or {})})
        for name, (values, about) in axes.items():
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "f8", (name,))
            axis.setncatts(about)
            axis[:] = values
        for field in fields:
            stored, fill, packing = _encoded(field, layout)
            variable = file.createVariable(field.name, stored.dtype, tuple(axes), fill_value=fill)
            variable.setncatts({"units": field.units, "long_name": field.long_name, "missing_value": fill, **packing})
            variable.set_auto_maskandscale(False)
            variable[:] = stored.reshape(len(times), len(grid.lat), len(grid.lon))[:, rows]


def _day_numbers(times: np.ndarray, layout: Layout) -> np.ndarray:
    if layout.is_monthly_noleap:
        years, months = np.divmod((times - np.datetime64(layout.epoch, "M")).astype(int), 12)
        return 365 * years + _MID_MONTH[months]
    return (times - np.datetime64(layout.epoch)).astype(int)


def _encoded(field: Field, layout: Layout) -> tuple[np.ndarray, Any, dict[str, float]]:
    """The numbers to store, the one that stands for missing, and the attributes that unpack them."""
    values, packing = field.values, {}
    fill: np.number = np.float32(layout.fill)
    if field.packing:
        scale, offset = field.packing
        values, fill = np.rint((values - offset) / scale), np.int16(32767)
        packing = {"scale_factor": scale, "add_offset": float(offset)}
    return np.where(np.isnan(values), fill, values).astype(fill.dtype), fill, packing
