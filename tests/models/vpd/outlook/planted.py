"""A small world whose predictability is known."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.outlook.baselines import pooled_trend, trend_persistence
from firehorizon.models.vpd.outlook.model import outlook

MODELS = {"outlook": outlook, "pooled_trend": pooled_trend, "trend_persistence": trend_persistence}


def red_noise(rng, shape, memory):
    """AR(1) along the first axis, of unit variance."""
    series = rng.normal(size=shape)
    for month in range(1, len(series)):
        series[month] = memory * series[month - 1] + np.sqrt(1 - memory**2) * series[month]
    return series


def field(values):
    months, cell = np.datetime64("1981-04") + np.arange(len(values)), np.arange(values.shape[1])
    coords = {"month": months.astype("datetime64[s]"), "lat": ("cell", 30.0 + 3 * (cell // 6))}
    return xr.DataArray(values, {**coords, "lon": ("cell", -120.0 + 3 * (cell % 6))}, ("month", "cell"))


def usual(months):
    """Mean VPD: three times as high in summer as in winter."""
    return 10 + 5 * np.sin(2 * np.pi * np.arange(months) / 12)[:, None]


def world(years=30, cells=24, memory=0.6, ocean=0.0, trend=0.0, seed=0):
    """VPD varies by a tenth of its moving mean. `trend` is its rise over the record, in standard deviations."""
    rng, months = np.random.default_rng(seed), 12 * years
    enso = red_noise(rng, (months, 1), 0.93)
    weather = (red_noise(rng, (months, cells), memory) + red_noise(rng, (months, 1), memory)) / np.sqrt(2)
    departures = np.sqrt(1 - ocean**2) * weather + ocean * enso
    mean = usual(months) * (1 + 0.1 * trend * np.linspace(-0.5, 0.5, months)[:, None])
    return {
        "sst": field(20 + enso * rng.normal(size=18) + 0.3 * rng.normal(size=(months, 18))),
        "soil_moisture": field(red_noise(rng, (months, cells), 0.8)),
        "vpd": field(mean * (1 + 0.1 * departures)),
    }


def record_of(fields):
    """With two regions: the whole grid, and its first cell."""
    vpd = fields["vpd"]
    areas = np.stack([np.ones(vpd.sizes["cell"]), np.arange(vpd.sizes["cell"]) == 0])
    coords = {"region": ["all", "first"], "lat": vpd["lat"], "lon": vpd["lon"]}
    return Observations(fields, xr.DataArray(areas, coords, ("region", "cell")))
