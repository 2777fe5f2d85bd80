"""The gridded variables of a file. Their axes are found by CF metadata or their usual names, in any order."""

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import GRID_KINDS, File, members_of_kind, unpacked
from firehorizon.warehouse.sources.grids import time_axis
from firehorizon.warehouse.sources.grids.area_weights import Grid
from firehorizon.warehouse.sources.grids.cube import Cube, decoded
from firehorizon.warehouse.sources.grids.formats import opened
from firehorizon.warehouse.sources.grids.time_axis import Times

_AXES = {
    "lat": (r"(g\d_)?lat(itude)?s?(_\d+)?", r"degrees?_?n(orth)?"),
    "lon": (r"(g\d_)?lon(g|gitude)?s?(_\d+)?", r"degrees?_?e(ast)?"),
    "time": (r"(valid_)?time|day|date|initial_time\d_hours", r"\w+ since .*"),
}
_PRESSURE_UNITS = ("pa", "hpa", "mb", "mbar", "millibar", "millibars")


@dataclass(frozen=True, eq=False)
class Variable:
    """Values over time, latitude and longitude. Each level, layer or member of a file's array is one of these."""

    file: File
    member: str
    """Its file's name inside an archive."""
    dataset: int
    """Which of that file's datasets holds it. Only GRIB has several."""
    name: str
    attrs: dict[str, str]
    file_attrs: dict[str, str]
    grid: Grid
    times: Times | None
    """None for a map that does not change."""
    address: tuple[int | str, ...] = ()
    """For each dimension of the array: `time`, `lat`, `lon`, or this variable's index along it."""
    labels: dict[str, str] = field(default_factory=dict)
    """Its place along any other dimensions."""
    is_aloft: bool = False
    """Whether it is on a pressure level or the like."""
    height_m: float | None = None
    """Its height above the ground, if a coordinate gives it."""
    time_attrs: dict[str, str] = field(default_factory=dict)
    has_expver: bool = False
    """Whether each step has ERA5's experiment version, as it has until steps are averaged or summed."""
    flag_values: tuple[float, ...] = ()
    packed_zero: float = 0.0
    """The value of a stored zero, which is what a damaged file is filled with."""

    @property
    def key(self) -> list[object]:
        return [self.file.sha256, self.member, self.dataset, self.name, self.address]

    @property
    def file_name(self) -> str:
        return self.member.rsplit("/", 1)[-1] or self.file.path.name

    def __str__(self) -> str:
        return f"{self.file}: `{self.name}`" + "".join(f" at {dim} {label}" for dim, label in self.labels.items())


@contextmanager
def open_cube(variable: Variable, flags: tuple[float, ...] = ()) -> Iterator[Cube]:
    """The variable's values, to be read a window at a time."""
    with (
        unpacked(variable.file.path, variable.member) as members,
        opened(members[variable.member], variable.file) as datasets,
    ):
        is_reversed = variable.times is not None and variable.times.is_reversed
        yield Cube(datasets[variable.dataset].variables[variable.name], variable.address, is_reversed, flags)


def describe(file: File) -> list[Variable]:
    """The gridded variables of a file, or of the files in an archive; none if it is of another kind.

    Reads only coordinates and attributes.
    """
    found: list[Variable] = []
    with unpacked(file.path) as members:
        for member, path in members_of_kind(members, *GRID_KINDS).items():
            with opened(path, file) as datasets:
                held = [v for index, dataset in enumerate(datasets) for v in _variables(dataset, file, member, index)]
            if not held:
                raise InputError(
                    f"{file}: no variable lies on latitude and longitude axes. "
                    "Regrid projected, curvilinear or station data to a latitude-longitude grid."
                )
            found += held
    return found


def _text(attrs: Mapping[Any, Any]) -> dict[str, str]:
    return {name.lower(): str(value).strip()[:200] for name, value in attrs.items()}


def _axis(name: object, array: xr.Variable) -> str | None:
    attrs = _text(array.attrs)
    for axis, (names, units) in _AXES.items():
        if (
            re.fullmatch(names, str(name), re.I)
            or re.fullmatch(units, attrs.get("units", ""), re.I)
            or attrs.get("standard_name") in (axis, f"{axis}itude", f"{axis}gitude")
        ):
            return axis
    return None


def _variables(dataset: xr.Dataset, file: File, member: str, index: int) -> Iterator[Variable]:
    arrays = {str(name): array for name, array in dataset.variables.items()}
    # A dimension's own coordinate has the last word.
    vectors = sorted((name for name in arrays if arrays[name].ndim == 1), key=lambda name: name in arrays[name].dims)
    axes = {arrays[name].dims[0]: (axis, name) for name in vectors if (axis := _axis(name, arrays[name]))}
    lone_time = next((name for name, array in arrays.items() if not array.ndim and _axis(name, array) == "time"), None)
    known: dict[object, tuple[Grid, Times | None]] = {}
    for name, array in arrays.items():
        names = dict(axes[dim] for dim in array.dims if dim in axes)
        if not {"lat", "lon"} <= names.keys() or array.dtype.kind not in "iuf":
            continue
        time = names.get("time", lone_time)
        if array.dims not in known:
            try:
                grid = Grid.of_centres(decoded(arrays[names["lat"]]), decoded(arrays[names["lon"]]))
            except ValueError as error:
                raise InputError(f"{file}: {error}. Give a latitude-longitude grid.") from None
            known[array.dims] = grid, _times(arrays, time, file) if time else None
        whole = Variable(file, member, index, name, _text(array.attrs), _text(dataset.attrs), *known[array.dims])
        flags = np.atleast_1d(array.attrs.get("flag_values", []))
        whole = replace(
            whole,
            time_attrs=_text(arrays[time].attrs) if time else {},
            has_expver="expver" in arrays and "time" in names and arrays["expver"].dims == arrays[names["time"]].dims,
            flag_values=tuple(flags.astype(float).tolist()) if flags.dtype.kind in "iuf" else (),
            packed_zero=float(array.attrs.get("add_offset", 0)),
        )
        yield from _slices(dataset, array, {str(dim): axis for dim, (axis, _) in axes.items()}, whole)


def _times(arrays: Mapping[str, xr.Variable], name: str, file: File) -> Times:
    axis, attrs = arrays[name], _text(arrays[name].attrs)
    bounds = arrays.get(attrs.get("bounds", ""))
    try:
        steps = time_axis.decode(
            np.atleast_1d(decoded(axis)),
            attrs.get("units", ""),
            attrs.get("calendar", "standard"),
            decoded(bounds) if bounds is not None and bounds.shape == (axis.size, 2) else None,
        )
    except ValueError as error:
        raise InputError(f"{file}: {error}. Mend the time axis, or download the file again.") from None
    expver = arrays.get("expver")
    if expver is not None and expver.dims in (axis.dims, ()):
        versions = np.broadcast_to(expver.values.astype(int), axis.size)[:: -1 if steps.is_reversed else 1]
        steps = replace(steps, is_preliminary=versions[: len(steps)] == 5)
    return replace(steps, per_day=1) if steps.per_day is None and name == "day" else steps


def _slices(dataset: xr.Dataset, array: xr.Variable, axes: dict[str, str], whole: Variable) -> Iterator[Variable]:
    """One variable for each place along the dimensions that are not time, latitude or longitude."""
    others = {str(dim): dataset[dim].values.astype(str).tolist() for dim in array.dims if dim not in axes}
    beside = (*others, *array.encoding.get("coordinates", "").split())
    levels = {name: dataset.variables[name] for name in beside if name in dataset.variables}
    units = {name: str(level.attrs.get("units")).lower() for name, level in levels.items()}
    is_aloft = any(unit in _PRESSURE_UNITS for unit in units.values())
    heights = [
        levels[n] for n in levels if re.match("height", n, re.I) and units[n] in ("m", "meters", "metres", "none")
    ]
    for indices in itertools.product(*(range(len(labels)) for labels in others.values())):
        place = dict(zip(others, indices, strict=True))
        labels = {dim.lower(): others[dim][index] for dim, index in place.items()}
        steps = whole.times
        if steps and "expver" in labels:
            steps = replace(steps, is_preliminary=np.full(len(steps), float(labels["expver"]) == 5))
        address = tuple(place[dim] if dim in place else axes[dim] for dim in map(str, array.dims))
        here = [height.isel(place, missing_dims="ignore") for height in heights]
        height_m = next((float(height.values) for height in here if not height.ndim), None)
        yield replace(whole, times=steps, address=address, labels=labels, is_aloft=is_aloft, height_m=height_m)
