"""A world whose fires are drawn by other laws than the model's, so that its risk can be found by brute force."""

from collections import defaultdict

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.projections.regions import RegionSet
from firehorizon.models.fire.calibrated.projections.results import project_land
from firehorizon.models.fire.calibrated.record import fire_record
from firehorizon.models.fire.options import RiskOptions

NAMES = ["a", "b", "c", "d"]
MONTHLY_FIRES = np.array([0.3, 0.6, 1, 1.5])[:, None]
LOG_RATE_PER_C = 0.3
CUTOFF_HA = 8000.0
OPTIONS = RiskOptions(historical_years=(1976, 2005), future_years=(2030, 2059), risk_years=600, projection_draws=200)


def months_of(first, last):
    return np.arange(f"{first}-01", f"{last + 1}-01", dtype="datetime64[M]").astype("datetime64[s]")


def season(months):
    return -np.cos(months.astype("datetime64[M]").astype(int) * np.pi / 6)


def draw_weather(random, first, last):
    months = months_of(first, last)
    shape = len(NAMES), len(months)
    variables = {"tas_c": 12 + 10 * season(months) + random.normal(size=shape), "pr_mm": random.gamma(4, 15, shape)}
    return xr.Dataset({k: (("region", "month"), v) for k, v in variables.items()}, {"region": NAMES, "month": months})


def draw_fires(random, warmth_c, months):
    """Each fire's region, month and hectares. The regions of a month share a gamma shock, and sizes are lognormal."""
    rate = MONTHLY_FIRES * np.exp(season(months) + LOG_RATE_PER_C * warmth_c) * random.gamma(4, 1 / 4, len(months))
    counts = random.poisson(rate)
    region, month = (np.repeat(index, counts[counts > 0]) for index in np.nonzero(counts))
    return region, month, 404 + random.lognormal(6.7, 1.35, len(region))


def true_years(warming_c=0.0, years=20_000):
    """Very-large-fire months, fires, area and largest fire as `(4, region, year)`. The last region is the total."""
    random, months = np.random.default_rng(1), np.tile(months_of(2000, 2000), years)
    region, month, area_ha = draw_fires(random, warming_c + random.normal(size=(len(NAMES), len(months))), months)
    monthly = np.zeros((3, len(NAMES), len(months)))
    for totals, ufunc, values in zip(monthly, (np.add, np.add, np.maximum), (1, area_ha, area_ha), strict=True):
        ufunc.at(totals, (region, month), values)
    fires, area, largest = monthly.reshape(3, len(NAMES), years, 12)
    sums = np.array([(largest > CUTOFF_HA).sum(-1), fires.sum(-1), area.sum(-1)])
    sums, largest = np.concatenate([sums, sums.sum(1, keepdims=True)], 1), largest.max(-1)
    return np.concatenate([sums, [np.vstack([largest, largest.max(0)])]])


def climate_runs(random, models, warming_c):
    """Runs that turn `warming_c` warmer in 2020."""
    runs = xr.concat([draw_weather(random, 1970, 2059) for _ in range(models)], "climate_model")
    runs["tas_c"] += warming_c * (runs["month"].dt.year >= 2020)
    return runs.assign_coords(climate_model=[f"model {index}" for index in range(models)]).transpose("region", ...)


def region_set(seed=0, runs=None, area_km2=3e5, last_year=2019):
    random = np.random.default_rng(seed)
    weather, months = draw_weather(random, 1978, last_year), months_of(1980, last_year)
    warmth_c = weather["tas_c"].sel(month=months).values - 12 - 10 * season(months)
    region, month, area_ha = draw_fires(random, warmth_c, months)
    columns = {"region": np.array(NAMES)[region], "month": months[month], "area_ha": area_ha}
    places = {"area_km2": [area_km2] * 4, "lat": [35.0, 35, 42, 42], "lon": [-115.0, -105, -115, -105]}
    regions = xr.Dataset({name: ("region", values) for name, values in places.items()}, {"region": NAMES})
    record = fire_record(xr.Dataset({name: ("fire", v) for name, v in columns.items()}), regions, months, 404)
    return RegionSet("set", NAMES, True, record, weather, runs or {}, np.full(len(NAMES), CUTOFF_HA))


def project(*sets, options=OPTIONS):
    """Each kind of result, as a list of datasets."""
    found = defaultdict(list)
    for kind, rows in project_land(sets, options, lambda *labels: 0):
        found[kind].append(rows)
    return found
