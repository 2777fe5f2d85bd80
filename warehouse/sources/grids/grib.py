"""GRIB files, read a message at a time by ecCodes. Messages that differ only in date make one variable."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids import time_axis
from firehorizon.warehouse.sources.grids.area_weights import Grid
from firehorizon.warehouse.sources.grids.variables import Cube, Variable

_LOCK = threading.RLock()
_SOIL_LEVELS = ("threeLayers", "depthBelowLand", "depthBelowLandLayer", "soilLayer")
_HIGHEST_SURFACE_M = 10
_METHODS = {"max": "time: maximum", "min": "time: minimum"}


class _Kind(NamedTuple):
    """The keys that the messages of one variable share, by their names in ecCodes."""

    shortName: str
    name: str
    units: str
    typeOfLevel: str
    level: str
    stepType: str
    md5GridSection: str


@contextmanager
def _library(file: File) -> Iterator[Any]:
    try:
        import eccodes
    except (ImportError, RuntimeError):
        raise InputError(f'{file}: reading GRIB needs ecCodes. Run `pip install "firehorizon[grib]"`.') from None
    try:
        with _LOCK:
            yield eccodes
    except eccodes.CodesInternalError as error:
        raise InputError(f"{file}: the GRIB file is damaged or cut short ({error}). Download it again.") from None
    except ValueError as error:
        raise InputError(f"{file}: {error}. Mend the file, or convert it to NetCDF.") from None


def describe(path: Path, file: File, member: str) -> list[Variable]:
    """The file's variables. The address of each is the offset and length of its messages, in order of time."""
    messages: dict[_Kind, list[tuple[int, ...]]] = defaultdict(list)
    grids: dict[str, Grid] = {}
    with _library(file) as eccodes, path.open("rb") as stream:
        while message := eccodes.codes_grib_new_from_file(stream):
            try:
                kind = _Kind(*(eccodes.codes_get(message, key, str) for key in _Kind._fields))
                if kind.md5GridSection not in grids:
                    grids[kind.md5GridSection] = _grid(eccodes, message)
                keys = ("dataDate", "dataTime", "validityDate", "offset", "totalLength")
                messages[kind].append(tuple(eccodes.codes_get(message, key, int) for key in keys))
            finally:
                eccodes.codes_release(message)
        return [
            _variable(file, member, kind, grids[kind.md5GridSection], sorted(found)) for kind, found in messages.items()
        ]


def _grid(eccodes: Any, message: int) -> Grid:
    layout = eccodes.codes_get(message, "gridType")
    if layout not in ("regular_ll", "regular_gg") or eccodes.codes_get(message, "jPointsAreConsecutive"):
        raise ValueError(f"its grid, of type {layout}, is not in rows of equal latitude")
    columns = eccodes.codes_get(message, "Ni")
    lat, lon = (eccodes.codes_get_array(message, key) for key in ("latitudes", "longitudes"))
    return Grid.of_centres(lat[::columns], lon[:columns])


def _variable(file: File, member: str, kind: _Kind, grid: Grid, messages: list[tuple[int, ...]]) -> Variable:
    date, clock, valid = np.array(messages).T[:3]
    # ERA5 dates a month's accumulations by their forecast, which starts on the evening before.
    is_early = ((date % 100 >= 28) & (clock >= 1200) & (valid % 100 == 1)).all()
    steps = time_axis.of_dates(valid if is_early else date, clock // 100 * 3600)
    attrs = {"long_name": kind.name, "units": kind.units, "cell_methods": _METHODS.get(kind.stepType, "")}
    if kind.shortName == "t" and kind.typeOfLevel == "surface":
        attrs["standard_name"] = "surface_temperature"
    is_soil = kind.typeOfLevel in _SOIL_LEVELS
    is_low = kind.typeOfLevel == "heightAboveGround" and float(kind.level) <= _HIGHEST_SURFACE_M
    address = tuple(number for *_, offset, length in messages for number in (offset, length))
    labels = {"layer": kind.level} if is_soil else {}
    is_aloft = not (is_soil or is_low or kind.typeOfLevel == "surface")
    return Variable(file, member, kind.shortName, attrs, {}, grid, steps, address, labels, is_aloft)


@contextmanager
def open_cube(path: Path, variable: Variable) -> Iterator[Cube]:
    places = np.reshape(variable.address, (-1, 2))
    with path.open("rb") as stream:

        def read_message(offset: int, length: int) -> np.ndarray:
            with _library(variable.file) as eccodes:
                stream.seek(offset)
                message = eccodes.codes_new_from_message(stream.read(length))
                try:
                    eccodes.codes_set(message, "missingValue", 1e30)
                    values = eccodes.codes_get_values(message)
                finally:
                    eccodes.codes_release(message)
            return np.where(values == 1e30, np.nan, values).reshape(variable.grid.shape)

        def read(time: slice, lat: slice, lon: slice) -> np.ndarray:
            return np.array([read_message(*place)[lat, lon] for place in places[time].tolist()], np.float32)

        yield Cube(read, (1, *variable.grid.shape))
