"""A toy climate: a few random series, from which every field can be drawn on any grid.

An oscillation like ENSO makes the Southwest moist and the Northwest dry. Dry air dries the soil, and dry soil
dries next month's air. The same dryness raises VPD and temperature and lowers rain, so they vary together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firehorizon.warehouse.sources.sample.geography import Grid

ENSO_PERIOD_MONTHS = 48
ENSO_DECAY_MONTHS = 20
SOIL_MEMORY = 0.8
"""The share of a soil anomaly that is left a month later, before the air acts on it."""
VPD_SHARE_PER_DRYNESS = 0.12
VPD_SHARE_PER_DEGREE = 0.14
"""VPD's trend, as a share of its normal value, for each degree of warming."""
DAILY_RANGE_C = 13.0

_CENTRES = Grid.over_us(6.5).cells
_SPIN_UP_MONTHS = 60
_CONTINENTS = ((48, 260, 22, 30), (-15, 302, 24, 16), (5, 20, 28, 20), (52, 80, 24, 60), (-25, 134, 10, 18))


def saturation_hpa(temperature_c: np.ndarray) -> np.ndarray:
    return 6.112 * np.exp(17.67 * temperature_c / (temperature_c + 243.5))


def months_of(first_year: int, last_year: int) -> np.ndarray:
    return np.arange(f"{first_year}-01", f"{last_year + 1}-01", dtype="datetime64[M]")


def years_of(months: np.ndarray) -> np.ndarray:
    """The middle of each month, in years."""
    return 1970 + (months.astype(int) + 0.5) / 12


def _bump(lat: np.ndarray, lon: np.ndarray, *ellipse: float | np.ndarray) -> np.ndarray:
    at_lat, at_lon, height, width = ellipse
    return np.exp(-(((lat - at_lat) / height) ** 2) - (((lon - at_lon + 180) % 360 - 180) / width) ** 2)


def _remembered(shocks: np.ndarray, memory: complex | np.ndarray) -> np.ndarray:
    """A first-order autoregression with the variance of its shocks. A complex memory makes it oscillate."""
    series = shocks * np.sqrt(1 - np.abs(memory) ** 2)
    for month in range(1, len(series)):
        series[month] += memory * series[month - 1]
    return series


@dataclass(frozen=True)
class Bias:
    """How a climate model differs from the truth."""

    temperature_c: float = 0.0
    rain_factor: float = 1.0
    year_months: int = 12


@dataclass(frozen=True, eq=False)
class Weather:
    """One history of the weather, observed or modelled. Each field is an array of (month, cell)."""

    months: np.ndarray
    warming_c: np.ndarray
    seed: tuple[int, ...]
    bias: Bias

    def _random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([*self.seed, *purpose.encode()])

    def _shocks(self, purpose: str, count: int = len(_CENTRES[0])) -> np.ndarray:
        return self._random(purpose).standard_normal((_SPIN_UP_MONTHS + len(self.months), count))

    @cached_property
    def _oscillation(self) -> np.ndarray:
        memory = np.exp(-1 / ENSO_DECAY_MONTHS + 2j * np.pi / ENSO_PERIOD_MONTHS)
        return _remembered(self._shocks("enso", 2) @ np.array([1, 1j]), memory)

    @property
    def enso(self) -> np.ndarray:
        """The oscillation's index, of unit variance. It is positive in the warm phase."""
        return self._oscillation.real[_SPIN_UP_MONTHS:]

    @cached_property
    def _air_and_soil(self) -> tuple[np.ndarray, np.ndarray]:
        """Dryness of the air and wetness of the soil, at the centres."""
        teleconnection = 0.2 * _bump(*_CENTRES, 48, -118, 5, 14) - 0.3 * _bump(*_CENTRES, 32, -108, 8, 20)
        air = 0.7 * self._shocks("air") + np.outer(self._oscillation.real, teleconnection)
        soil = 0.3 * self._shocks("soil")
        for month in range(1, len(air)):
            air[month] -= 0.3 * soil[month - 1]
            soil[month] += SOIL_MEMORY * soil[month - 1] - 0.35 * air[month]
        return air, soil

    def _spread(self, at_centres: np.ndarray, grid: Grid) -> np.ndarray:
        """A smooth field through the values at the centres. Its limits keep every field physical."""
        patterns = _bump(*grid.cells, _CENTRES[0][:, None], _CENTRES[1][:, None], 5.5, 6.5)
        field = at_centres[_SPIN_UP_MONTHS:] @ (patterns / np.linalg.norm(patterns, axis=0))
        return np.clip(field, -7, 7)

    def _cell_noise(self, purpose: str, grid: Grid) -> np.ndarray:
        return self._random(purpose).standard_normal((len(self.months), len(grid.cells[0])), np.float32)

    @property
    def _summer(self) -> np.ndarray:
        """1 in July and -1 in January."""
        return -np.cos(2 * np.pi / self.bias.year_months * self.months.astype(int))[:, None]

    def normal_temperature_c(self, grid: Grid) -> np.ndarray:
        lat, _ = grid.cells
        return 20 - 0.55 * (lat - 28) + (7 + 0.15 * (lat - 28)) * self._summer + self.bias.temperature_c

    def temperature_c(self, grid: Grid) -> np.ndarray:
        return self.normal_temperature_c(grid) + self.warming_c[:, None] + self._spread(self._air_and_soil[0], grid)

    def normal_rain_mm(self, grid: Grid) -> np.ndarray:
        desert = _bump(*grid.cells, 35, -113, 12, 16)
        return (95 - 65 * desert) * (1 - 0.4 * desert * self._summer) * self.bias.rain_factor

    def rain_mm(self, grid: Grid) -> np.ndarray:
        wetness = self._spread(0.7 * self._shocks("rain") - 0.8 * self._air_and_soil[0], grid)
        return self.normal_rain_mm(grid) * np.exp(0.3 * wetness - 0.06)

    def normal_vpd_hpa(self, grid: Grid) -> np.ndarray:
        humidity = 0.68 - _bump(*grid.cells, 35, -113, 12, 16) * (0.24 + 0.05 * self._summer)
        return saturation_hpa(self.normal_temperature_c(grid)) * (1 - humidity)

    def vpd_hpa(self, grid: Grid) -> np.ndarray:
        dryness = self._spread(self._air_and_soil[0], grid) + 0.25 * self._cell_noise("vpd", grid)
        share = 1 + VPD_SHARE_PER_DRYNESS * dryness + VPD_SHARE_PER_DEGREE * self.warming_c[:, None]
        return self.normal_vpd_hpa(grid) * np.maximum(share, 0.1)

    def relative_humidity_pct(self, grid: Grid) -> np.ndarray:
        return 100 * (1 - self.vpd_hpa(grid) / saturation_hpa(self.temperature_c(grid)))

    def specific_humidity(self, grid: Grid) -> np.ndarray:
        """In kg/kg. It follows the season and the warming, and falls when the air is dry."""
        normal_hpa = saturation_hpa(self.normal_temperature_c(grid)) - self.normal_vpd_hpa(grid)
        moistness = self._spread(self._shocks("humidity") - self._air_and_soil[0], grid)
        return 0.622 * normal_hpa / 1000 * np.exp(0.04 * moistness + 0.03 * self.warming_c[:, None])

    def wind_m_per_s(self, grid: Grid) -> np.ndarray:
        return (4 - 0.4 * self._summer) * np.exp(0.08 * self._spread(self._shocks("wind"), grid))

    def soil_mm(self, grid: Grid) -> np.ndarray:
        wetness = self._spread(self._air_and_soil[1], grid) + 0.15 * self._cell_noise("soil cells", grid)
        return 3 * self.normal_rain_mm(grid) + 160 + 25 * (wetness - 0.6 * self.warming_c[:, None])

    def sst_c(self, grid: Grid) -> np.ndarray:
        """Missing over five blobs of land and Antarctica, and held at freezing near the poles."""
        lat, lon = grid.cells
        places = self._random("sea places").uniform([-50, 0], [50, 360], (30, 2))
        series = np.column_stack(
            [
                self._oscillation.real,
                self._oscillation.imag,
                _remembered(self._shocks("sea", len(places)), np.linspace(0.6, 0.9, len(places))),
            ]
        )
        patterns = np.vstack(
            [
                1.2 * _bump(lat, lon, 0, 225, 14, 50) - 0.4 * _bump(lat, lon, 35, 195, 12, 30),
                0.7 * _bump(lat, lon, 0, 150, 18, 35) + 0.4 * _bump(lat, lon, -5, 70, 15, 30),
                0.3 * _bump(lat, lon, places[:, :1], places[:, 1:], 14, 25),
            ]
        )
        normal = 32 * np.cos(np.radians(lat)) ** 2 - 4 + 3 * np.sin(np.radians(2 * lat)) * self._summer
        anomaly = series[_SPIN_UP_MONTHS:] @ patterns + 0.1 * self._cell_noise("sea cells", grid)
        is_land = (lat < -70) | np.any([_bump(lat, lon, *blob) > np.exp(-1) for blob in _CONTINENTS], axis=0)
        return np.where(is_land, np.nan, np.maximum(normal + anomaly + 0.6 * self.warming_c[:, None], -1.8))

    @cached_property
    def days(self) -> np.ndarray:
        return np.arange(self.months[0], self.months[-1] + np.timedelta64(1, "M"), dtype="datetime64[D]")

    @cached_property
    def month_starts(self) -> np.ndarray:
        """Where each month begins in `days`."""
        return np.searchsorted(self.days, self.months)

    @cached_property
    def month_lengths(self) -> np.ndarray:
        return np.diff(self.month_starts, append=len(self.days))

    def by_day(self, field: np.ndarray) -> np.ndarray:
        """Each month's value on each of its days."""
        return np.repeat(field, self.month_lengths, axis=0)

    def day_factors(self, purpose: str, spread: float) -> np.ndarray:
        """A column of positive factors, one a day, that average 1 in each month."""
        factors = np.exp(spread * np.clip(self._random(purpose).standard_normal(len(self.days)), -3, 3))
        return (factors / self.by_day(np.add.reduceat(factors, self.month_starts) / self.month_lengths))[:, None]

    @cached_property
    def gusts(self) -> np.ndarray:
        """Each day's wind over its month's."""
        return self.day_factors("gusts", 0.25)
