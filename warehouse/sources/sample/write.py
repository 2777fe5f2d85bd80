"""Writes a whole sample: both halves' inputs, and the settings that run on them."""

import json
from pathlib import Path

from firehorizon.warehouse.sources.local import SYNTHETIC_MARKER
from firehorizon.warehouse.sources.sample import grid_files, shape_files
from firehorizon.warehouse.sources.sample.fires import draw_fires
from firehorizon.warehouse.sources.sample.geography import Grid, region_groups
from firehorizon.warehouse.sources.sample.grid_files import (
    GRIDMET,
    MACA_DAILY,
    MACA_MONTHLY,
    PSL,
    Field,
    on_land,
    write_grid,
)
from firehorizon.warehouse.sources.sample.size import SIZES, Size, SizeName
from firehorizon.warehouse.sources.sample.world import RUN_YEARS, WIND_GRID, World

_QUICK_VPD = "bootstrap_draws = 500\n"
_QUICK_FIRE = """\
bootstrap_draws = 500
simulations = 2000
simulated_years = 500
projection_draws = 200
risk_years = 1000
rolling_blocks = 2
rolling_block_years = 5
outlook_refit_years = 5
"""


def write_sample(folder: Path, size: SizeName | Size = "small", seed: int = 0, warming: float = 1.0) -> Path:
    """Write synthetic inputs under `folder`, and return their settings file. The same arguments give the same bytes.

    `warming` scales every planted trend. `truth.planted_truth` tells what the files hold.
    """
    world = World(SIZES[size] if isinstance(size, str) else size, seed, warming)
    for half in ("vpd", "fire"):
        (folder / half).mkdir(parents=True, exist_ok=True)
        (folder / half / SYNTHETIC_MARKER).write_text(grid_files.NOTICE + "\n")
    _write_vpd_inputs(folder / "vpd", world)
    _write_fire_inputs(folder / "fire", world)
    climate_files = _write_climate_models(folder / "fire", world)
    settings = folder / "synthetic.toml"
    settings.write_text(_settings(world, [f"fire/{name}" for name in climate_files]))
    return settings


def _write_vpd_inputs(folder: Path, world: World) -> None:
    weather, months = world.observed, world.observed.months
    sea, land = Grid.over_globe(world.size.sst_degrees), Grid.over_us(world.size.vpd_degrees)
    air = [
        Field("air", "degK", "Monthly Mean Air Temperature at 2 m", weather.temperature_c(land) + grid_files.KELVIN),
        Field("rhum", "%", "Monthly Mean Relative Humidity at 2 m", weather.relative_humidity_pct(land)),
    ]
    write_grid(folder / "synthetic_sst.mnmean.nc", PSL, sea, months, [grid_files.sst_field(weather, sea)])
    write_grid(folder / "synthetic_soilw.mon.mean.nc", PSL, land, months, [grid_files.soil_field(weather, land)])
    write_grid(folder / "synthetic_air.mon.mean.nc", PSL, land, months, [on_land(field, land) for field in air])
    shape_files.write_geojson(folder / "synthetic_areas.geojson", world.vpd_regions, "name")


def _write_fire_inputs(folder: Path, world: World) -> None:
    for variable in ("tmmx", "tmmn", "pr", "sph", "vs"):
        grid = WIND_GRID if variable == "vs" else world.weather_grid
        field = grid_files.gridmet_field(world.observed, grid, variable)
        write_grid(folder / f"synthetic_met_{variable}.nc", GRIDMET, grid, world.observed.days, [field])
    shape_files.write_divisions(folder / "synthetic_divisions.zip", world.fire_regions)
    shape_files.write_mtbs(folder / "synthetic_fires.zip", draw_fires(world))


def _write_climate_models(folder: Path, world: World) -> list[str]:
    """Returns a name or glob for each model written, so that those of an earlier, larger sample are not read."""
    grid, split = world.weather_grid, world.size.gridded_models
    names = []
    for model in world.climate_models[:split]:
        names.append(f"{model.name}_*.nc")
        for scenario, (first, last) in RUN_YEARS.items():
            run, about = world.run(model, scenario), {"model": model.name, "scenario": scenario}
            stem = f"{model.name}_r1i1p1_{scenario}_{first}_{last}_CONUS"
            monthly = grid_files.model_fields(run, grid)
            wind = grid_files.gridmet_field(run, WIND_GRID, "vs")._replace(name="sfcWind", long_name="Wind Speed")
            write_grid(folder / f"{stem}_monthly.nc", MACA_MONTHLY, grid, run.months, monthly, about)
            write_grid(folder / f"{stem}_daily.nc", MACA_DAILY, WIND_GRID, run.days, [wind], about)
    if tabled := world.climate_models[split:]:
        names.append("synthetic_climate_means.csv")
        world.climate_table(tabled).rename({"climate_model": "model"}).write_csv(folder / names[-1], float_precision=3)
    return names


def _settings(world: World, climate_files: list[str]) -> str:
    complete = world.size.last_year - 1
    groups = "\n".join(f'"{name}" = {json.dumps(parts)}' for name, parts in region_groups(world.vpd_regions).items())
    quick_vpd = quick_fire = ""
    if world.size.is_quick:
        quick_vpd, quick_fire = _QUICK_VPD, f"testing_years = [2016, {complete}]\n{_QUICK_FIRE}"
    return f"""\
# {grid_files.NOTICE}
synthetic = true
seed = {world.seed}

[vpd]
sst = "vpd/synthetic_sst.mnmean.nc"
soil_moisture = "vpd/synthetic_soilw.mon.mean.nc"
atmosphere = "vpd/synthetic_air.mon.mean.nc"
regions = {{ path = "vpd/synthetic_areas.geojson", name = "name", set = "synthetic areas" }}
{quick_vpd}
[vpd.region_groups]
{groups}

[fire]
fires = "fire/synthetic_fires.zip"
fires_complete_through = {complete}
regions = {{ path = "fire/synthetic_divisions.zip", name = "DIVISION", set = "synthetic divisions" }}
weather = "fire/synthetic_met_*.nc"
climate_models = {json.dumps(climate_files)}
{quick_fire}"""
