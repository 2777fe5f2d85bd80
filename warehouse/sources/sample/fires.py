"""Single fires, drawn so that the usual filters and the 95th percentile give back the planted months."""

import numpy as np
import polars as pl
import shapely
import xarray as xr
from scipy.special import ndtr

from firehorizon.warehouse.sources.sample.world import World

FIRST_FIRE_YEAR = 1984
LAST_CUTOFF_YEAR = 2015
CUTOFF_HA = 12_000.0
"""Sizes keep 2% clear of this, so that each region's 95th percentile through `LAST_CUTOFF_YEAR` falls beside it."""
LAST_YEAR_MAPPED_SHARE = 0.15


def fire_months(world: World) -> xr.Dataset:
    """The true odds and what came of them, by month and region. Regions share some luck, so they burn together."""
    odds = world.fire_odds(world.observed).sel(month=slice(str(FIRST_FIRE_YEAR), None))
    months, regions = odds.p_large_fire.shape
    random = np.random.default_rng([world.seed, *b"fire months"])
    luck = ndtr(0.4 * random.standard_normal((months, 1)) + np.sqrt(0.84) * random.standard_normal((months, regions)))
    return odds.assign(had_large_fire=odds.p_large_fire > luck, had_very_large_fire=odds.p_very_large_fire > luck)


def draw_fires(world: World) -> pl.DataFrame:
    """A row for each mapped fire: `fire_type`, `ignition_date`, `area_ha`, `lat` and `lon`."""
    outcomes = fire_months(world)
    random = np.random.default_rng([world.seed, *b"fires"])
    fires = pl.concat(
        _region_fires(outcomes.sel(region=name), shape, world.size.fire_multiple, random)
        for name, shape in world.fire_regions.items()
    )
    is_mapped = pl.Series(random.random(len(fires)) < LAST_YEAR_MAPPED_SHARE)
    return fires.filter((pl.col("ignition_date").dt.year() < world.size.last_year) | is_mapped).sort(pl.all())


def _region_fires(
    outcomes: xr.Dataset, shape: shapely.Geometry, multiple: int, random: np.random.Generator
) -> pl.DataFrame:
    months = outcomes.month.values.astype("datetime64[D]")
    very_large = multiple * outcomes.had_very_large_fire.values
    ordinary = (outcomes.had_large_fire & ~outcomes.had_very_large_fire).values.astype(int)
    sets_cutoff = outcomes.month.dt.year.values <= LAST_CUTOFF_YEAR
    for period in (sets_cutoff, ~sets_cutoff):
        if not very_large[period].any():
            continue
        # Nineteen ordinary large fires for each very large one, and enough of both to fill every large-fire month.
        very_large[period] *= ordinary[period].sum() // (19 * very_large[period].sum()) + 1
        spare = 19 * very_large[period].sum() - ordinary[period].sum()
        activity = (outcomes.had_large_fire * outcomes.p_very_large_fire).values * period
        ordinary += random.multinomial(spare, activity / activity.sum())
    kinds = [
        ("Wildfire", very_large, 1.02 * CUTOFF_HA, 250_000),
        ("Wildfire", ordinary, 410, 0.98 * CUTOFF_HA),
        ("Wildfire", random.poisson(0.15 * multiple, len(months)), 200, 400),
        ("Prescribed Fire", random.poisson(0.2 * multiple, len(months)), 200, 30_000),
    ]
    fires = pl.concat(
        pl.DataFrame(
            {
                "ignition_date": np.repeat(months, counts) + random.integers(28, size=counts.sum()).astype("m8[D]"),
                "area_ha": _sizes(low, high, int(counts.sum()), random),
            }
        ).with_columns(fire_type=pl.lit(kind))
        for kind, counts, low, high in kinds
    )
    lon, lat = _points_inside(shape, len(fires), random).T
    return fires.with_columns(lat=lat, lon=lon)


def _sizes(low: float, high: float, count: int, random: np.random.Generator) -> np.ndarray:
    """A truncated Pareto law. The first is the largest, so no later fire passes a cutoff set on earlier ones."""
    sizes = 1 / random.uniform(1 / high, 1 / low, count)
    sizes[:1] = high
    return sizes


def _points_inside(shape: shapely.Geometry, count: int, random: np.random.Generator) -> np.ndarray:
    """Points clear of the border, so that no rounding or projection moves one to the next region."""
    inner = shape.buffer(-0.05)
    points = np.empty((0, 2))
    while len(points) < count:
        tried = random.uniform(inner.bounds[:2], inner.bounds[2:], (2 * count, 2)).round(3)
        points = np.vstack([points, tried[shapely.contains_xy(inner, tried)]])
    return points[:count]
