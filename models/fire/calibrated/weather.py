"""The calibrated model's predictors: standardised anomalies of this month's weather and of the two years before.

Arrays have regions on the first axis and consecutive months on the last.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.months import calendar_of
from firehorizon.models.vpd.humidity import saturation_vapor_pressure

type Series = dict[str, np.ndarray]

NORMAL_YEARS = 30
MEMORY_MONTHS = 24
_SOIL_CAPACITY_MM = 150.0
VARIABLES = ("tas_c", "pr_mm", "huss_g_per_kg", "wind_m_per_s", "wind_max_m_per_s")

# Each predictor's source, and the nearest and farthest month before the present that it spans.
_WINDOWS = {
    "temperature": ("tas_c", 0, 0),
    "temperature_1_2": ("tas_c", 1, 2),
    "precipitation": ("pr_mm", 0, 0),
    "precipitation_1_2": ("pr_mm", 1, 2),
    "precipitation_3_5": ("pr_mm", 3, 5),
    "precipitation_6_11": ("pr_mm", 6, 11),
    "precipitation_12_23": ("pr_mm", 12, 23),
    "water_deficit": ("deficit_mm", 0, 0),
    "humidity": ("huss_g_per_kg", 0, 0),
    "wind": ("wind_m_per_s", 0, 0),
    "wind_max": ("wind_max_m_per_s", 0, 0),
}


def series_of(weather: xr.Dataset) -> Series:
    """The variables that have no gaps."""
    arrays = {name: weather[name].transpose("region", ..., "month").values for name in VARIABLES if name in weather}
    return {name: values for name, values in arrays.items() if not np.isnan(values).any()}


def monthly_means(values: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """The mean of each calendar month along the last axis."""
    return np.stack([values[..., calendar == month].mean(-1) for month in range(12)], axis=-1)


def _demand_mm(tas_c: np.ndarray) -> np.ndarray:
    """A temperature index of monthly potential evaporation: 45 mm at 5 °C, 135 mm at 25 °C."""
    return 4.5 * np.maximum(tas_c + 5, 0)


def water_deficit_mm(tas_c: np.ndarray, pr_mm: np.ndarray) -> np.ndarray:
    """The evaporative demand that a soil bucket cannot meet. It gives up water in proportion to how full it is."""
    demand = _demand_mm(tas_c)
    deficit = np.empty_like(demand)
    water = np.full(demand.shape[:-1], _SOIL_CAPACITY_MM / 2)
    for month in range(demand.shape[-1]):
        water = water + pr_mm[..., month]
        used = np.minimum(water, demand[..., month] * np.minimum(water / _SOIL_CAPACITY_MM, 1))
        water = np.minimum(water - used, _SOIL_CAPACITY_MM)
        deficit[..., month] = demand[..., month] - used
    return deficit


def _transformed(series: Series) -> Series:
    """The series whose anomalies are taken.

    The root of precipitation keeps one flood from outweighing a drought. Humidity is made relative, since warming
    raises specific humidity without dampening any fuel.
    """
    tas_c, pr_mm = series["tas_c"], series["pr_mm"]
    result = series | {"pr_mm": np.sqrt(pr_mm), "deficit_mm": water_deficit_mm(tas_c, pr_mm)}
    if "huss_g_per_kg" in series:
        result["huss_g_per_kg"] = series["huss_g_per_kg"] / saturation_vapor_pressure(tas_c)
    return result


@dataclass(frozen=True)
class Normals:
    """Each region's climate, as `(region, calendar month)` arrays."""

    weather: Series
    mean: Series
    spread: Series

    @classmethod
    def of(cls, weather: xr.Dataset) -> "Normals":
        """From the last 30 years of `weather`."""
        series = series_of(weather)
        recent = slice(-12 * NORMAL_YEARS, None)
        calendar = calendar_of(weather)[recent]
        mean, spread = {}, {}
        for name, values in _transformed(series).items():
            mean[name] = monthly_means(values[:, recent], calendar)
            variance = monthly_means((values[:, recent] - mean[name][:, calendar]) ** 2, calendar)
            # Half the month's own variance and half the year's: a shower in a rainless month is no extreme.
            spread[name] = np.sqrt((variance + variance.mean(1, keepdims=True)) / 2).clip(1e-3)
        return cls({name: monthly_means(v[:, recent], calendar) for name, v in series.items()}, mean, spread)

    @property
    def names(self) -> list[str]:
        """The predictors that the weather allows."""
        return [name for name, (source, _, _) in _WINDOWS.items() if source in self.mean]

    @property
    def wetness(self) -> np.ndarray:
        """The logarithm of precipitation over evaporative demand, about zero for the contiguous US as a whole."""
        supply, demand = self.weather["pr_mm"].mean(1), _demand_mm(self.weather["tas_c"]).mean(1)
        return np.log((supply + 1) / (demand + 1)).clip(-2, 1) + 0.25

    def predictors(self, series: Series, calendar: np.ndarray, skip: int = 0) -> np.ndarray:
        """The predictors along a new last axis. `calendar` has the axes of the series but the first.

        Months before the series starts count as normal. The first `skip` months serve only as history.
        """
        transformed = _transformed(series)
        totals = {}
        for name, mean in self.mean.items():
            anomalies = (transformed[name] - mean[:, calendar]) / self.spread[name][:, calendar]
            totals[name] = np.pad(anomalies.cumsum(-1), [(0, 0)] * calendar.ndim + [(MEMORY_MONTHS, 0)])
        now = MEMORY_MONTHS + np.arange(skip, calendar.shape[-1])
        columns = [
            (totals[source][..., now - near] - totals[source][..., now - far - 1]) / np.sqrt(far - near + 1)
            for source, near, far in map(_WINDOWS.__getitem__, self.names)
        ]
        return np.stack(columns, axis=-1)
