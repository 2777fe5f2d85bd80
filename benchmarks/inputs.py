"""Variants of a user's settings and inputs, for timing the whole job."""

import glob
import tomllib
import warnings
from pathlib import Path
from typing import Any

import polars as pl
import pyogrio
import tomlkit
import xarray as xr

import firehorizon

OBSERVED = [("vpd", "sst"), ("vpd", "soil_moisture"), ("vpd", "atmosphere"), ("fire", "weather")]
_INPUTS = [*OBSERVED, ("vpd", "regions"), ("fire", "regions"), ("fire", "fires"), ("fire", "climate_models")]


def read_settings(path: Path) -> dict[str, Any]:
    """With absolute paths, so that the settings can be changed and saved elsewhere."""

    def absolute(value: Any) -> Any:
        if isinstance(value, list):
            return [absolute(item) for item in value]
        if isinstance(value, dict):
            return value | {"path": absolute(value["path"])} if "path" in value else value
        return str(path.resolve().parent / value)

    settings = tomllib.loads(path.read_text())
    for half, name in _INPUTS:
        if name in settings.get(half, {}):
            settings[half][name] = absolute(settings[half][name])
    return settings


def save_settings(settings: dict[str, Any], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(settings))
    return path


def months_earlier(path: Path, months: int, folder: Path) -> Path:
    """Settings in `folder` for copies of the inputs, as they were so many months before each of them ended.

    Each observed input must be a pattern or path of NetCDF files that all reach its last month. The fires, which are
    not mapped in every month, lose as many of their last months that have any.
    """
    settings = read_settings(path)
    for half, name in OBSERVED:
        if name in settings.get(half, {}):
            (copies := folder / name).mkdir(parents=True, exist_ok=True)
            for file in map(Path, glob.glob(settings[half][name])):  # noqa: PTH207
                _cut_grid(file, months, copies / file.name)
            settings[half][name] = str(copies / Path(settings[half][name]).name)
    if "fire" in settings:
        with warnings.catch_warnings(action="ignore"):
            fires = firehorizon.load("fire_records", path)
        month = fires["ignition_date"].dt.truncate("1mo")
        late = fires.filter(month.is_in(month.unique().top_k(months).implode()))["fire_id"].to_list()
        file = Path(settings["fire"]["fires"])
        settings["fire"]["fires"] = str(_drop_fires(file, late, folder))
    return save_settings(settings, folder / "settings.toml")


def _cut_grid(file: Path, months: int, copy: Path) -> None:
    with xr.open_dataset(file, mask_and_scale=False) as grid:
        (time,) = (name for name, index in grid.indexes.items() if hasattr(index, "month"))
        month = (12 * grid[time].dt.year + grid[time].dt.month).values
        grid.isel({time: month <= month.max() - months}).to_netcdf(copy)


def _drop_fires(file: Path, ids: list[str], folder: Path) -> Path:
    if file.suffix == ".csv":
        rows = pl.read_csv(file, infer_schema=False)
        rows.filter(~pl.any_horizontal(pl.all().is_in(ids).fill_null(False))).write_csv(copy := folder / file.name)
    else:
        layer = pyogrio.read_dataframe(file)
        pyogrio.write_dataframe(layer[~layer.isin(ids).any(axis=1)], copy := folder / f"{file.stem}.shp.zip")
    return copy
