"""A small world whose fire odds are known."""

from dataclasses import dataclass

import numpy as np
import pytest
import xarray as xr
from scipy.special import expit

DIMS = ("region", "month")


@dataclass
class World:
    """Each degree of warmth adds `sensitivity` to the log odds, and months vary by one degree."""

    regions: int = 3
    years: int = 24
    sensitivity: float = 0.7
    seed: int = 0

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)
        self.names = [f"region {index}" for index in range(self.regions)]
        self.weather = self.draw_weather(1980, 1983 + self.years)
        self.odds = self.true_odds(self.weather).sel(month=slice("1984", None))
        luck = self.random.random(self.odds["p_large_fire"].shape)
        fires = sum((luck < self.odds["p_large_fire"] ** power).astype(int) for power in (1, 2, 3))
        self.record = xr.Dataset(
            {
                "fires": fires,
                "had_large_fire": fires > 0,
                "had_very_large_fire": luck < self.odds["p_very_large_fire"],
                "cutoff_ha": xr.full_like(fires, 5000),
            }
        )

    @staticmethod
    def season(months):
        return -np.cos(months.astype("datetime64[M]").astype(int) * np.pi / 6)

    def draw_weather(self, first, last):
        months = np.arange(f"{first}-01", f"{last + 1}-01", dtype="datetime64[M]")
        shape = (self.regions, len(months))
        tas_c = 12 + 10 * self.season(months) + self.random.standard_normal(shape)
        variables = {"tas_c": (DIMS, tas_c), "pr_mm": (DIMS, self.random.gamma(4, 15, shape))}
        return xr.Dataset(variables, {"region": self.names, "month": months})

    def warmth(self, weather):
        return weather["tas_c"] - 12 - 10 * self.season(weather["month"].values)

    def true_odds(self, weather):
        log_odds = self.sensitivity * self.warmth(weather) + 1.2 * self.season(weather["month"].values)
        return xr.Dataset({"p_large_fire": expit(log_odds - 0.5), "p_very_large_fire": expit(log_odds - 2.8)})


@pytest.fixture(scope="session")
def make_world():
    return World


@pytest.fixture(scope="session")
def world():
    return World()
