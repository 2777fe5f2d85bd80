"""Opening NetCDF, Zarr and GRIB as xarray datasets. Nothing is read or unpacked until it is asked for."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File, kind_of

_SOIL_LEVELS = ("threeLayers", "depthBelowLand", "depthBelowLandLayer", "soilLayer")
_AS_STORED: dict[str, Any] = {"mask_and_scale": False, "decode_times": False, "decode_timedelta": False, "cache": False}
_GRIB_METHODS = {"max": "time: maximum", "min": "time: minimum"}


@contextmanager
def opened(path: Path, file: File) -> Iterator[list[xr.Dataset]]:
    """The datasets of a file, with values and times as they are stored. `file` names it in messages."""
    with {"grib": _grib, "zarr": _zarr}.get(kind_of(path), _netcdf)(path, file) as datasets:
        yield datasets


@contextmanager
def _netcdf(path: Path, file: File) -> Iterator[list[xr.Dataset]]:
    try:
        with xr.open_dataset(path, engine="netcdf4", **_AS_STORED) as dataset:
            _require_whole(dataset, path, file)
            yield [dataset]
    except (OSError, RuntimeError) as error:
        raise InputError(f"{file}: the NetCDF file is damaged or cut short ({error}). Download it again.") from None
    except ValueError as error:
        raise InputError(f"{file}: xarray cannot read it ({error}). Mend its dimensions or attributes.") from None


def _require_whole(dataset: xr.Dataset, path: Path, file: File) -> None:
    """The netCDF library reads zeros past the end of a NetCDF-3 file, and says nothing."""
    with path.open("rb") as stream:
        signature = stream.read(4)
    if not signature.startswith(b"CDF"):
        return

    def padded(value: object) -> int:
        return -(-(len(value) if isinstance(value, str) else np.asarray(value).nbytes) // 4) * 4

    # The header's length, by the NetCDF classic format specification.
    arrays, fixed = dataset.variables, 28 if signature == b"CDF\x01" else 32
    header = 32 + sum(8 + padded(dim) for dim in dataset.dims)
    header += sum(fixed + padded(name) + 4 * array.ndim for name, array in arrays.items())
    for attrs in (dataset.attrs, *(array.attrs for array in arrays.values())):
        header += sum(12 + padded(name) + padded(value) for name, value in attrs.items())
    if path.stat().st_size < header + sum(array.nbytes for array in arrays.values() if array.dtype.kind in "iuf"):
        raise InputError(f"{file}: the NetCDF file is cut short. Download it again.")


@contextmanager
def _zarr(path: Path, file: File) -> Iterator[list[xr.Dataset]]:
    try:
        dataset = xr.open_dataset(path, engine="zarr", consolidated=False, **_AS_STORED)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file}: xarray cannot open this Zarr store ({error}). Save it with `to_zarr`.") from None
    try:
        yield [dataset]
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{file}: the Zarr store is damaged ({error}). Copy it again.") from None


@contextmanager
def _grib(path: Path, file: File) -> Iterator[list[xr.Dataset]]:
    try:
        import cfgrib
        import eccodes
    except (ImportError, RuntimeError):
        raise InputError(f'{file}: reading GRIB needs cfgrib. Run `pip install "firehorizon[grib]"`.') from None
    with tempfile.TemporaryDirectory() as folder, xr.set_options(use_new_combine_kwarg_defaults=True):
        options = {
            "indexpath": f"{folder}/{{short_hash}}.idx",
            "errors": "raise",
            "time_dims": ("valid_time",),
            "extra_coords": {"time": "valid_time"},
        }
        try:
            datasets = cfgrib.open_datasets(str(path), options, decode_times=False, decode_timedelta=False, cache=False)
            yield [_as_cf(dataset[[name]], name) for dataset in datasets for name in map(str, dataset.data_vars)]
        except (eccodes.CodesInternalError, EOFError) as error:
            raise InputError(f"{file}: the GRIB file is damaged or cut short ({error}). Download it again.") from None
        except ValueError as error:
            raise InputError(f"{file}: its messages do not form one record ({error}). Keep one run of each.") from None


def _as_cf(dataset: xr.Dataset, name: str) -> xr.Dataset:
    """One GRIB variable under its short name, with what its keys say in CF's attributes."""
    attrs = dataset[name].attrs
    level, step_type, short_name = (attrs[f"GRIB_{key}"] for key in ("typeOfLevel", "stepType", "shortName"))
    attrs["cell_methods"] = _GRIB_METHODS.get(step_type, "")
    attrs["standard_name"] = "surface_temperature" if (short_name, level) == ("t", "surface") else ""
    if level not in ("surface", "heightAboveGround", *_SOIL_LEVELS):
        dataset = dataset.assign_coords(aloft=((), 0, {"units": "hPa"}))
    # A mean or total over a whole step is dated by its start; anything else, by the time when it is valid.
    valid, start = (np.atleast_1d(dataset[key]) for key in ("valid_time", "time"))
    is_whole_step = step_type != "instant" and (valid - start).min() >= 0.9 * np.diff(valid).min(initial=30 * 86_400)
    stamps = dataset["valid_time"].variable
    if is_whole_step and (np.diff(start) > 0).all():
        stamps = stamps.copy(data=dataset["time"].values)
    dataset[name].encoding = {"coordinates": " ".join(map(str, dataset.coords))}
    return dataset.drop_vars("time").assign_coords(valid_time=stamps).rename({name: short_name})
