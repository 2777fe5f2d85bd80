"""NetCDF files: the axes are found by CF metadata or their usual names, in any order."""

import itertools
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids import chunks, time_axis
from firehorizon.warehouse.sources.grids.area_weights import Grid
from firehorizon.warehouse.sources.grids.variables import Cube, Packing, Variable

LOCK = threading.RLock()
"""The netCDF and HDF5 libraries are not thread-safe."""

_AXES = {
    "lat": (r"(g\d_)?lat(itude)?s?(_\d+)?", r"degrees?_?n(orth)?"),
    "lon": (r"(g\d_)?lon(g|gitude)?s?(_\d+)?", r"degrees?_?e(ast)?"),
    "time": (r"(valid_)?time|day|date|initial_time\d_hours", r"\w+ since .*"),
}
_PRESSURE_UNITS = ("pa", "hpa", "mb", "mbar", "millibar", "millibars")


@contextmanager
def _opened(path: Path, file: File) -> Iterator[netCDF4.Dataset]:
    try:
        with LOCK:
            dataset = netCDF4.Dataset(path)
            dataset.set_auto_maskandscale(False)
        try:
            yield dataset
        finally:
            with LOCK:
                dataset.close()
    except (OSError, RuntimeError) as error:
        raise InputError(f"{file}: the NetCDF file is damaged or cut short ({error}). Download it again.") from None


def _attrs(holder: Any) -> dict[str, str]:
    return {name.lower(): str(holder.getncattr(name)).strip()[:200] for name in holder.ncattrs()}


def _axis(array: netCDF4.Variable) -> str | None:
    attrs = _attrs(array)
    for axis, (names, units) in _AXES.items():
        if (
            re.fullmatch(names, array.name, re.I)
            or re.fullmatch(units, attrs.get("units", ""), re.I)
            or attrs.get("standard_name") in (axis, f"{axis}itude", f"{axis}gitude")
        ):
            return axis
    return None


def describe(path: Path, file: File, member: str) -> list[Variable]:
    """The file's gridded variables. Reads only coordinates and attributes."""
    with LOCK, _opened(path, file) as dataset:
        _require_whole(dataset, path, file)
        # A dimension's own coordinate has the last word.
        vectors = sorted((v for v in dataset.variables.values() if v.ndim == 1), key=lambda v: v.name in v.dimensions)
        axes = {v.dimensions[0]: (axis, v) for v in vectors if (axis := _axis(v))}
        known: dict[tuple[str, ...], tuple[Grid, time_axis.Times | None]] = {}
        found: list[Variable] = []
        for array in dataset.variables.values():
            coordinates = dict(axes[dim] for dim in array.dimensions if dim in axes)
            if not {"lat", "lon"} <= coordinates.keys() or np.dtype(array.dtype).kind not in "iuf":
                continue
            if array.dimensions not in known:
                try:
                    grid = Grid.of_centres(*(_numbers(coordinates[axis]) for axis in ("lat", "lon")))
                except ValueError as error:
                    raise InputError(f"{file}: {error}. Give a latitude-longitude grid.") from None
                known[array.dimensions] = grid, _times(dataset, coordinates.get("time"), file)
            whole = Variable(
                file, member, array.name, _attrs(array), _attrs(dataset), *known[array.dimensions], address=()
            )
            found += _slices(dataset, array, {dim: axis for dim, (axis, _) in axes.items()}, whole)
    if not found:
        raise InputError(
            f"{file}: no variable lies on latitude and longitude axes. "
            "Regrid projected, curvilinear or station data to a latitude-longitude grid."
        )
    return found


def _require_whole(dataset: netCDF4.Dataset, path: Path, file: File) -> None:
    """The library reads zeros past the end of a NetCDF-3 file, and says nothing."""
    if not dataset.data_model.startswith("NETCDF3"):
        return

    def padded(value: object) -> int:
        return -(-(len(value) if isinstance(value, str) else np.asarray(value).nbytes) // 4) * 4

    arrays = list(dataset.variables.values())
    holders: list[Any] = [dataset, *arrays]
    header = 32 + sum(8 + padded(dim) for dim in dataset.dimensions)
    fixed = 28 if dataset.data_model == "NETCDF3_CLASSIC" else 32
    header += sum(fixed + padded(array.name) + 4 * array.ndim for array in arrays)
    header += sum(12 + padded(a) + padded(h.getncattr(a)) for h in holders for a in h.ncattrs())
    if path.stat().st_size < header + sum(array.size * array.dtype.itemsize for array in arrays):
        raise InputError(f"{file}: the NetCDF file is cut short. Download it again.")


def _numbers(array: netCDF4.Variable) -> np.ndarray:
    array.set_auto_scale(True)
    return np.atleast_1d(np.asarray(array[:], float))


def _times(dataset: netCDF4.Dataset, axis: netCDF4.Variable | None, file: File) -> time_axis.Times | None:
    if axis is None:
        axis = next((v for v in dataset.variables.values() if v.ndim == 0 and _axis(v) == "time"), None)
    if axis is None:
        return None
    attrs = _attrs(axis)
    bounds = dataset.variables.get(attrs.get("bounds", ""))
    try:
        steps = time_axis.decode(
            _numbers(axis),
            attrs.get("units", ""),
            attrs.get("calendar", "standard"),
            _numbers(bounds) if bounds is not None and bounds.shape == (axis.size, 2) else None,
        )
    except ValueError as error:
        raise InputError(f"{file}: {error}. Mend the time axis, or download the file again.") from None
    expver = dataset.variables.get("expver")
    if expver is not None and expver.dimensions in (axis.dimensions, ()):
        versions = np.broadcast_to(np.asarray(expver[...]).astype(int), axis.size)
        steps = replace(steps, is_preliminary=versions[: len(steps)] == 5)
    return replace(steps, per_day=1) if steps.per_day is None and axis.name == "day" else steps


def _slices(
    dataset: netCDF4.Dataset, array: netCDF4.Variable, axes: dict[str, str], whole: Variable
) -> Iterator[Variable]:
    """One variable for each place along the dimensions that are not time, latitude or longitude."""
    others = {dim: _labels(dataset, dim) for dim in array.dimensions if dim not in axes}
    levels = [dataset.variables.get(name) for name in (*others, *whole.attrs.get("coordinates", "").split())]
    is_aloft = any(v is not None and _attrs(v).get("units", "").lower() in _PRESSURE_UNITS for v in levels)
    for indices in itertools.product(*(range(len(labels)) for labels in others.values())):
        place = dict(zip(others, indices, strict=True))
        labels = {dim.lower(): others[dim][index] for dim, index in place.items()}
        steps = whole.times
        if steps and "expver" in labels:
            steps = replace(steps, is_preliminary=np.full(len(steps), float(labels["expver"]) == 5))
        address = tuple(place[dim] if dim in place else axes[dim] for dim in array.dimensions)
        yield replace(whole, times=steps, address=address, labels=labels, is_aloft=is_aloft, packing=_packing(array))


def _labels(dataset: netCDF4.Dataset, dim: str) -> list[str]:
    values: Any = dataset[dim][:] if dim in dataset.variables else np.arange(len(dataset.dimensions[dim]))
    return [str(value) for value in (netCDF4.chartostring(values) if values.ndim == 2 else values)]


def _dtype(array: netCDF4.Variable) -> np.dtype:
    """NetCDF-3 has no unsigned integers, so an attribute marks them."""
    if array.dtype.kind == "i" and str(getattr(array, "_Unsigned", "")).lower() == "true":
        return np.dtype(array.dtype.str.replace("i", "u"))
    return array.dtype


def _packing(array: netCDF4.Variable) -> Packing:
    fill = getattr(array, "_FillValue", netCDF4.default_fillvals[array.dtype.str[1:]])
    first, second = (float(np.ravel(value)[0]) for value in (fill, getattr(array, "missing_value", fill)))
    if _dtype(array).kind == "u":
        first, second = (value % 256**array.dtype.itemsize for value in (first, second))
    return Packing(float(getattr(array, "scale_factor", 1)), float(getattr(array, "add_offset", 0)), (first, second))


@contextmanager
def open_cube(path: Path, variable: Variable) -> Iterator[Cube]:
    with _opened(path, variable.file) as dataset, ExitStack() as stack:
        with LOCK:
            array = dataset.variables[variable.name]
            chunk, dtype = array.chunking(), _dtype(array)
        direct = stack.enter_context(chunks.opened(path, variable.name)) if isinstance(chunk, list) else None
        stored = [axis for axis in variable.address if isinstance(axis, str)]
        others = tuple(i for i, axis in enumerate(variable.address) if axis not in stored)
        order = [stored.index(axis) for axis in ("time", "lat", "lon") if axis in stored]

        def read(time: slice, lat: slice, lon: slice) -> np.ndarray:
            window = {"time": time, "lat": lat, "lon": lon}
            index = tuple(window[a] if isinstance(a, str) else slice(a, a + 1) for a in variable.address)
            block = direct.read(index) if direct else None
            if block is None:
                with LOCK:
                    block = array[index]
            block = block.view(dtype.newbyteorder(block.dtype.byteorder)).squeeze(others).transpose(order)
            return block if "time" in stored else block[None]

        sizes = dict(zip(variable.address, chunk, strict=True)) if isinstance(chunk, list) else None
        yield Cube(read, tuple(sizes.get(axis, 1) for axis in ("time", "lat", "lon")) if sizes else None)
