"""The calibrated model's predictors: standardised anomalies of this month's weather and of the two years before.

Arrays have regions on the first axis and consecutive months on the last.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.months import calendar_of
from firehorizon.models.vpd.humidity import saturation_vapor_pressure

type Series = dict[str, np.ndarray]

NORMAL_YEARS = 30
MEMORY_MONTHS = 24
VARIABLES = ("tas_c", "pr_mm", "huss_g_per_kg", "wind_m_per_s", "wind_max_m_per_s")
_SOIL_CAPACITY_MM = 150.0

# Each predictor's source, and the nearest and farthest month before the present that it spans.
_WINDOWS = {
    "temperature": ("tas_c", 0, 0),
    "temperature_1": ("tas_c", 1, 1),
    "temperature_2_4": ("tas_c", 2, 4),
    "precipitation": ("pr_mm", 0, 0),
    "precipitation_1": ("pr_mm", 1, 1),
    "precipitation_2": ("pr_mm", 2, 2),
    "precipitation_3_5": ("pr_mm", 3, 5),
    "precipitation_6_11": ("pr_mm", 6, 11),
    "precipitation_12_23": ("pr_mm", 12, 23),
    "water_deficit": ("deficit", 0, 0),
    "water_deficit_1_2": ("deficit", 1, 2),
    "humidity": ("huss_g_per_kg", 0, 0),
    "wind": ("wind_m_per_s", 0, 0),
    "wind_max": ("wind_max_m_per_s", 0, 0),
}
PREDICTORS = tuple(_WINDOWS)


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


def water_balance(
    tas_c: np.ndarray, pr_mm: np.ndarray, water_mm: np.ndarray | float = _SOIL_CAPACITY_MM / 2
) -> tuple[np.ndarray, np.ndarray]:
    """The share of evaporative demand that a soil bucket cannot meet, and the water left at each month's end.

    The bucket starts with `water_mm`, and gives up water in proportion to how full it is.
    """
    demand = np.ascontiguousarray(np.moveaxis(_demand_mm(tas_c), -1, 0))
    unmet, left = np.empty_like(demand), np.empty_like(demand)
    for month, rain in enumerate(np.moveaxis(pr_mm, -1, 0)):
        water_mm = water_mm + rain
        used = np.minimum(water_mm, demand[month] * np.minimum(water_mm / _SOIL_CAPACITY_MM, 1))
        water_mm = left[month] = np.minimum(water_mm - used, _SOIL_CAPACITY_MM)
        unmet[month] = demand[month] - used
    # The 10 mm keep the share at zero in frozen months, which have no demand.
    return np.moveaxis(unmet / (demand + 10), 0, -1), np.moveaxis(left, 0, -1)


def _transformed(series: Series) -> Series:
    """The series whose anomalies are taken.

    The root of precipitation keeps one flood from outweighing a drought. Humidity is made relative, since warming
    raises specific humidity without dampening any fuel.
    """
    tas_c, pr_mm = series["tas_c"], series["pr_mm"]
    result = series | {"pr_mm": np.sqrt(pr_mm), "deficit": water_balance(tas_c, pr_mm)[0]}
    if "huss_g_per_kg" in series:
        result["huss_g_per_kg"] = series["huss_g_per_kg"] / saturation_vapor_pressure(tas_c)
    return result


@dataclass(frozen=True)
class Normals:
    """Each region's climate, as `(region, calendar month)` arrays, and the predictors that are taken against it."""

    weather: Series
    mean: Series
    spread: Series
    names: tuple[str, ...]

    @classmethod
    def of(cls, weather: xr.Dataset, wanted: Collection[str] = PREDICTORS) -> "Normals":
        """From the last 30 years of `weather`, for those of the `wanted` predictors that it allows."""
        series = series_of(weather)
        recent = slice(-12 * NORMAL_YEARS, None)
        calendar = calendar_of(weather)[recent]
        mean, spread = {}, {}
        for name, values in _transformed(series).items():
            mean[name] = monthly_means(values[:, recent], calendar)
            variance = monthly_means((values[:, recent] - mean[name][:, calendar]) ** 2, calendar)
            # Half the month's own variance and half the year's: a shower in a rainless month is no extreme.
            spread[name] = np.sqrt((variance + variance.mean(1, keepdims=True)) / 2).clip(1e-3)
        usual = {name: monthly_means(values[:, recent], calendar) for name, values in series.items()}
        return cls(usual, mean, spread, tuple(n for n in PREDICTORS if n in wanted and _WINDOWS[n][0] in mean))

    @property
    def wetness(self) -> np.ndarray:
        """The logarithm of precipitation over evaporative demand, about zero for the contiguous US as a whole."""
        supply, demand = self.weather["pr_mm"].mean(1), _demand_mm(self.weather["tas_c"]).mean(1)
        return np.log((supply + 1) / (demand + 1)).clip(-2, 1) + 0.25

    @property
    def warmth(self) -> np.ndarray:
        """Mean temperature in steps of 5 °C, about zero for the contiguous US as a whole."""
        return (self.weather["tas_c"].mean(1) - 11) / 5

    def anomalies(self, weather: xr.Dataset) -> Series:
        """The standardised anomaly of each source of predictors, as `(region, month)`."""
        transformed, calendar = _transformed(series_of(weather)), calendar_of(weather)
        return {name: self.standardised(name, transformed[name], calendar) for name in self.mean}

    def standardised(self, source: str, values: np.ndarray, calendar: np.ndarray) -> np.ndarray:
        """Anomalies of `values` in standard deviations. `calendar` has their axes but the first."""
        return (values - self.mean[source][:, calendar]) / self.spread[source][:, calendar]

    def predictors(self, anomalies: Series, skip: int = 0) -> np.ndarray:
        """The predictors along a new last axis: each is a sum of anomalies, scaled to about unit variance.

        Months before the series starts count as normal. The first `skip` months serve only as history.
        """
        *shape, months = anomalies["tas_c"].shape
        padding = [(0, 0)] * len(shape) + [(MEMORY_MONTHS - skip, 0)]
        totals = {source: np.pad(values.cumsum(-1), padding) for source, values in anomalies.items()}
        columns = np.empty((len(self.names), *shape, months - skip))
        end = MEMORY_MONTHS + months - skip
        for column, name in zip(columns, self.names, strict=True):
            source, near, far = _WINDOWS[name]
            through_near = totals[source][..., MEMORY_MONTHS - near : end - near]
            before_far = totals[source][..., MEMORY_MONTHS - far - 1 : end - far - 1]
            column[:] = (through_near - before_far) / np.sqrt(far - near + 1)
        return np.moveaxis(columns, 0, -1)
