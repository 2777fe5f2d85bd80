"""A world whose rates, sizes and shared shocks are known. It is written apart from the model, with other laws."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.record import fire_record

DIMS = ("region", "month")
THRESHOLD_HA = 404


@dataclass
class PlantedFires:
    """Counts are Poisson about a rate that follows the season, heat, drought and shocks. Sizes are lognormal."""

    regions: int = 12
    years: tuple[int, int] = (1984, 2013)
    rate: float = 1.0
    heat_slope: float = 0.4
    year_sd: float = 0.0
    month_sd: float = 0.0
    own_sd: float = 0.4
    seed: int = 0

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)
        months = np.arange(f"{self.years[0] - 4}-01", f"{self.years[1] + 1}-01", dtype="datetime64[M]")
        shape = (self.regions, len(months))
        season = -np.cos(months.astype(int) * np.pi / 6)
        heat, root_rain = self.random.standard_normal((2, *shape))
        names = [f"region {index:02}" for index in range(self.regions)]
        weather = {"tas_c": (DIMS, 12 + 10 * season + heat), "pr_mm": (DIMS, (8 + 1.5 * root_rain) ** 2)}
        self.weather = xr.Dataset(weather, {"region": names, "month": months})
        self.places = xr.Dataset(
            {
                "area_km2": ("region", self.random.uniform(5e4, 2e5, self.regions)),
                "lat": ("region", self.random.uniform(32, 48, self.regions)),
                "lon": ("region", self.random.uniform(-120, -85, self.regions)),
            },
            {"region": names},
        )
        level = np.log(self.rate) + self.random.normal(-0.5, 0.5, (self.regions, 1))
        last_months_rain = np.roll(root_rain, 1, axis=1)
        mean = np.exp(level + 1.2 * season + self.heat_slope * heat - 0.3 * last_months_rain)
        self.mean = xr.DataArray(mean, self.weather.coords).sel(month=slice(str(self.years[0]), None))
        self.fires = self.draw_fires()
        self.record = fire_record(self.fires, self.places, self.mean["month"].values, THRESHOLD_HA)

    def draw_fires(self):
        regions, months = self.mean.shape
        shocks = (
            self.year_sd * self.random.standard_normal(months // 12).repeat(12)
            + self.month_sd * self.random.standard_normal(months)
            + self.own_sd * self.random.standard_normal((regions, months))
        )
        variance = self.year_sd**2 + self.month_sd**2 + self.own_sd**2
        counts = self.random.poisson(self.mean.values * np.exp(shocks - variance / 2))
        region, month = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), months)
        columns = {
            "region": self.mean["region"].values[region],
            "month": self.mean["month"].values[month],
            "area_ha": THRESHOLD_HA + self.random.lognormal(6.7, 1.5, len(region)),
        }
        return xr.Dataset({name: ("fire", values) for name, values in columns.items()})

    def through(self, year):
        return self.record.sel(month=slice(None, str(year)))

    def after(self, year):
        return self.record.sel(month=slice(str(year + 1), None))
