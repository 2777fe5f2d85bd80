"""The synthetic world: its regions, its observed and modelled weather, and the odds of fire that follow."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
import xarray as xr
from scipy.special import expit

from firehorizon.warehouse.sources.sample.geography import FIRE_LANDFORMS, VPD_LANDFORMS, Grid, Regions, invent_regions
from firehorizon.warehouse.sources.sample.size import Size
from firehorizon.warehouse.sources.sample.weather import Bias, Weather, months_of, years_of

TREND_C_PER_YEAR = 0.025
SCENARIO_WARMING_C = {"rcp45": 2.0, "rcp85": 3.5}
"""From 1956-2005 to 2050-2099, in a model of sensitivity 1."""
RUN_YEARS = {"historical": (1950, 2005), "rcp45": (2006, 2099), "rcp85": (2006, 2099)}
WIND_GRID = Grid.over_us(13)
"""Coarse, because wind is the one field that the climate models must give for every day."""


@dataclass(frozen=True)
class ClimateModel:
    name: str
    sensitivity: float
    bias: Bias
    is_wrong: bool


@dataclass(frozen=True)
class World:
    """`warming` scales every trend, observed and modelled: 0 plants no change at all."""

    size: Size
    seed: int = 0
    warming: float = 1.0

    @cached_property
    def vpd_regions(self) -> Regions:
        return invent_regions(self.size.vpd_regions, VPD_LANDFORMS)

    @cached_property
    def fire_regions(self) -> Regions:
        return invent_regions(self.size.fire_regions, FIRE_LANDFORMS)

    @cached_property
    def weather_grid(self) -> Grid:
        return Grid.over_us(self.size.weather_degrees)

    @cached_property
    def observed(self) -> Weather:
        months = months_of(self.size.first_year, self.size.last_year)
        return Weather(months, self.warming * TREND_C_PER_YEAR * (years_of(months) - 2006), (self.seed,), Bias())

    @cached_property
    def climate_models(self) -> list[ClimateModel]:
        """Each has its own sensitivity and biases. The last of three or more is the wrong one."""
        count = self.size.climate_models
        random = np.random.default_rng([self.seed, *b"models"])
        sensitivities = random.permutation(0.7 + 0.6 * (np.arange(count) + 0.5) / count)
        models = []
        for number, sensitivity in enumerate(sensitivities, 1):
            bias = Bias(random.uniform(-1.5, 1.5), random.uniform(0.85, 1.2))
            if is_wrong := number == count and count >= 3:
                bias = replace(bias, year_months=13)
            models.append(ClimateModel(f"synthetic-{number:02}", float(sensitivity), bias, is_wrong))
        return models

    def run(self, model: ClimateModel, scenario: str) -> Weather:
        """A model's weather. As in real runs, its years do not line up with the observed ones."""
        months = months_of(*RUN_YEARS[scenario])
        slope = TREND_C_PER_YEAR
        if scenario in SCENARIO_WARMING_C:  # The two periods' middles lie 25 years before 2006 and 69 years after.
            slope = (SCENARIO_WARMING_C[scenario] - 25 * TREND_C_PER_YEAR) / 69
        warming_c = self.warming * model.sensitivity * slope * (years_of(months) - 2006)
        return Weather(months, warming_c, (self.seed, *model.name.encode(), *scenario.encode()), model.bias)

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.weather_grid.weights(self.fire_regions)

    @cached_property
    def _wind_weights(self) -> np.ndarray:
        return WIND_GRID.weights(self.fire_regions)

    def regional(self, weather: Weather) -> xr.Dataset:
        """Means over the fire regions, named as in the staged tables."""
        grid = self.weather_grid
        wind = weather.wind_m_per_s(WIND_GRID) @ self._wind_weights
        return labelled(
            weather,
            self.fire_regions,
            tas_c=weather.temperature_c(grid) @ self._weights,
            pr_mm=weather.rain_mm(grid) @ self._weights,
            huss_g_per_kg=1000 * weather.specific_humidity(grid) @ self._weights,
            wind_m_per_s=wind,
            wind_max_m_per_s=wind * np.maximum.reduceat(weather.gusts, weather.month_starts),
        )

    def fire_odds(self, weather: Weather) -> xr.Dataset:
        """The true chance of a large-fire and of a very-large-fire month, given unbiased weather."""
        means = self.regional(weather)
        normal_c = weather.normal_temperature_c(self.weather_grid) @ self._weights
        season_c = normal_c - normal_c.mean(axis=0)
        anomaly_c = means.tas_c.values - normal_c
        rain_share = means.pr_mm.values / (weather.normal_rain_mm(self.weather_grid) @ self._weights)
        padded = np.pad(rain_share, ((2, 0), (0, 0)), constant_values=1)
        drought = -np.log((padded[:-2] + padded[1:-1] + padded[2:]) / 3)
        gale = means.wind_max_m_per_s.values - 6.5
        westness = np.array([(-105 - shape.centroid.x) / 15 for shape in self.fire_regions.values()])
        large = expit(-0.3 + 0.8 * (season_c + anomaly_c) + 2.5 * drought)
        danger = 1.6 * (season_c - season_c.max(axis=0) + anomaly_c) + 3 * drought + 0.3 * gale
        given_large = expit(self.size.very_large_logit + 0.25 * westness + danger)
        return labelled(weather, self.fire_regions, p_large_fire=large, p_very_large_fire=large * given_large)

    def climate_table(self, models: list[ClimateModel]) -> pl.DataFrame:
        """Regional means of every run of these models."""
        return pl.concat(
            as_rows(self.regional(self.run(model, scenario))).select(
                pl.lit(model.name).alias("climate_model"), pl.lit(scenario).alias("scenario"), pl.all()
            )
            for model in models
            for scenario in RUN_YEARS
        )


def labelled(weather: Weather, regions: Regions, **fields: np.ndarray) -> xr.Dataset:
    coordinates = {"month": weather.months.astype("datetime64[s]"), "region": list(regions)}
    return xr.Dataset({name: (("month", "region"), field) for name, field in fields.items()}, coordinates)


def as_rows(fields: xr.Dataset) -> pl.DataFrame:
    """A row for each month and region."""
    months = pl.DataFrame({"month": fields.month.values.astype("datetime64[D]")})
    keys = months.join(
        pl.DataFrame({"region": fields.region.values.tolist()}), how="cross", maintain_order="left_right"
    )
    return keys.with_columns(pl.Series(str(name), field.values.ravel()) for name, field in fields.items())
