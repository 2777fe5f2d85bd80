"""What was planted in a sample, as tables to set beside the warehouse's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from firehorizon.warehouse.sources.sample.fires import fire_months
from firehorizon.warehouse.sources.sample.geography import Grid
from firehorizon.warehouse.sources.sample.size import SIZES, Size, SizeName
from firehorizon.warehouse.sources.sample.weather import VPD_SHARE_PER_DEGREE, Bias
from firehorizon.warehouse.sources.sample.world import SCENARIO_WARMING_C, TREND_C_PER_YEAR, World, as_rows, labelled


def planted_truth(size: SizeName | Size = "small", seed: int = 0, warming: float = 1.0) -> "Truth":
    """The truth behind `write_sample` with the same arguments. Each table is computed when first asked for."""
    return Truth(World(SIZES[size] if isinstance(size, str) else size, seed, warming))


@dataclass(frozen=True)
class Truth:
    world: World

    @cached_property
    def enso(self) -> pl.DataFrame:
        """`month, enso`: the oscillation's index, which Niño 3.4 follows."""
        observed = self.world.observed
        return pl.DataFrame({"month": observed.months.astype("datetime64[D]"), "enso": observed.enso})

    @cached_property
    def vpd(self) -> pl.DataFrame:
        """`month, region, vpd_hpa, trend_hpa_per_decade` for each VPD region. The trend is steepest in summer."""
        world, grid = self.world, Grid.over_us(self.world.size.vpd_degrees)
        weights = grid.weights(world.vpd_regions)
        share_per_decade = 10 * world.warming * TREND_C_PER_YEAR * VPD_SHARE_PER_DEGREE
        return as_rows(
            labelled(
                world.observed,
                world.vpd_regions,
                vpd_hpa=world.observed.vpd_hpa(grid) @ weights,
                trend_hpa_per_decade=share_per_decade * world.observed.normal_vpd_hpa(grid) @ weights,
            )
        )

    @cached_property
    def weather(self) -> pl.DataFrame:
        """What `weather_monthly` should hold."""
        return as_rows(self.world.regional(self.world.observed))

    @cached_property
    def climate(self) -> pl.DataFrame:
        """What `climate_monthly` should hold."""
        return self.world.climate_table(self.world.climate_models)

    @cached_property
    def fire_months(self) -> pl.DataFrame:
        """`month, region, p_large_fire, p_very_large_fire, had_large_fire, had_very_large_fire`.

        The fire file holds only a part of the last year.
        """
        return as_rows(fire_months(self.world))

    @cached_property
    def climate_models(self) -> pl.DataFrame:
        """`climate_model, is_wrong`, its biases, and its warming from 1956-2005 to 2050-2099 in each scenario."""
        return pl.DataFrame(
            {"climate_model": model.name, "is_wrong": model.is_wrong}
            | {"bias_c": model.bias.temperature_c, "rain_factor": model.bias.rain_factor}
            | {
                f"{name}_warming_c": self.world.warming * model.sensitivity * c
                for name, c in SCENARIO_WARMING_C.items()
            }
            for model in self.world.climate_models
        )

    @cached_property
    def change(self) -> pl.DataFrame:
        """`region, scenario, historical_months_per_decade, future_months_per_decade, change`: very-large-fire months.

        It is the mean over the climate models with their biases taken out. Without warming, `change` is only
        the noise of their weather.
        """
        past = self._months_per_decade("historical", 1956)
        return pl.concat(
            pl.DataFrame(
                {
                    "region": list(self.world.fire_regions),
                    "scenario": scenario,
                    "historical_months_per_decade": past,
                    "future_months_per_decade": (future := self._months_per_decade(scenario, 2050)),
                    "change": future - past,
                }
            )
            for scenario in SCENARIO_WARMING_C
        )

    def _months_per_decade(self, scenario: str, first_year: int) -> np.ndarray:
        runs = (self.world.run(replace(model, bias=Bias()), scenario) for model in self.world.climate_models)
        odds = [self.world.fire_odds(run).p_very_large_fire.sel(month=slice(str(first_year), None)) for run in runs]
        return 120 * np.mean(odds, axis=(0, 1))
