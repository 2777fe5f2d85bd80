"""A linear system with a known operator, painted on small grids."""

import numpy as np
import polars as pl
import xarray as xr
from scipy.linalg import expm, solve_continuous_lyapunov

from firehorizon.orchestration.assets.vpd_inputs import GRIDS
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.adapter import to_frame
from firehorizon.warehouse.catalog.staged import VPD_REGION_CELLS, VPD_REGIONS
from tests.support import build

# Two SST components oscillate with a period of 48 months and drive two VPD components, which do not act back.
OPERATOR = np.array(
    [
        [-1 / 14, 2 * np.pi / 48, 0, 0],
        [-2 * np.pi / 48, -1 / 14, 0, 0],
        [-0.3, 0, -1 / 3, 0],
        [0, 0.1, 0, -1 / 4],
    ]
)
NOISE = np.diag([0.2, 0.1, 0.4, 0.4])
COVARIANCE = solve_continuous_lyapunov(OPERATOR, -NOISE)


def simulate(months, seed=0):
    """The system's state each month, by its exact transition."""
    rng, step = np.random.default_rng(seed), expm(OPERATOR)
    state = rng.multivariate_normal(np.zeros(4), COVARIANCE - step @ COVARIANCE @ step.T, months)
    for month in range(1, months):
        state[month] += step @ state[month - 1]
    return state


def on_grid(values, lats, lons, first="1980-01"):
    months = (np.datetime64(first) + np.arange(len(values), dtype="timedelta64[M]")).astype("datetime64[s]")
    lat, lon = (axis.ravel().astype(float) for axis in np.meshgrid(lats, lons, indexing="ij"))
    return xr.DataArray(values, {"month": months, "lat": ("cell", lat), "lon": ("cell", lon)}, ("month", "cell"))


def planted_trend(months):
    """Flat at first, then rising ever faster."""
    rise = np.linspace(0, 1, months) ** 2
    return (rise - rise.mean()) / rise.std()


def planted_fields(years=30, seed=0, trend=0.0, noise=0.2):
    """Monthly fields with a seasonal cycle. The trend adds `trend` hPa per standard deviation to every VPD cell."""
    rng, state = np.random.default_rng(seed + 1), simulate(12 * years, seed)
    rise = trend * planted_trend(12 * years)[:, None]
    cycle = np.cos(2 * np.pi * (np.arange(12 * years) - 6) / 12)[:, None]
    waves = np.array([np.cos(np.linspace(0, k * np.pi, 12)) for k in range(3)])

    def paint(signal, mean, lats, lons):
        return on_grid(mean + 3 * cycle + signal + noise * rng.normal(size=signal.shape), lats, lons)

    west = [32, 36, 40], [-120, -116, -112, -108]
    return {
        "sst": paint(state[:, :2] @ waves[1:] + rise, 20, [-5, 5, 15], [-165, -150, -135, -120]),
        "soil_moisture": paint(-state[:, 2:3] * waves[:1] - rise, 10, *west),
        "vpd": paint(state[:, 2:] @ waves[:2] + rise, 15, *west),
    }


def halves(vpd):
    """Area weights of two regions."""
    area = np.array([vpd["lat"] < 38, vpd["lat"] > 34], float)
    labels = {"region": ["north", "south"], "lat": vpd["lat"], "lon": vpd["lon"]}
    return xr.DataArray(area[::-1], labels, ("region", "cell"))


def build_vpd(work, fields, *wanted, weights=None, say=lambda message: None, **settings):
    """Build tables from these fields, as if the staging steps had read them."""
    weights = halves(fields["vpd"]) if weights is None else weights
    given = {
        table: fields[name].to_dataset(name=table.values[0].name) if name in fields else pl.DataFrame()
        for name, table in GRIDS.items()
    }
    cells = (
        to_frame(weights.to_dataset(name="area_km2"))
        .filter(pl.col("area_km2") > 0)
        .with_columns(region_set=pl.lit("test"))
    )
    given[VPD_REGION_CELLS] = cells
    given[VPD_REGIONS] = cells.unique("region").with_columns(
        is_group=False, coverage_pct=100, is_included=True, geometry_wkt=pl.lit("POINT (0 0)")
    )
    inputs = {"sst": "unread", "atmosphere": "unread", "regions": {"path": "unread", "name": "unread"}}
    return build(Settings(vpd={**inputs, "bootstrap_draws": 200, **settings}), work, *wanted, given=given, say=say)
