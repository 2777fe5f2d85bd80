"""Vector files in any format and projection that GDAL reads, as attributes and WGS 84 geometry."""

import glob
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import pyogrio.raw
import pyproj
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File, is_companion


@contextmanager
def _readable(path: Path, file: File) -> Iterator[Path]:
    """A path that GDAL can open. pyogrio takes some marks for URL syntax, and a geodatabase must end in `.gdb`."""
    try:
        with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, re.sub("[!;?#]", "_", path.stem))
            if path.is_dir():
                path = Path(shutil.copytree(path, f"{plain}.gdb", copy_function=_link))
            elif set(str(path)) & set("!;?#"):
                for part in path.parent.glob(f"{glob.escape(path.stem)}*"):
                    if part.stem == path.stem and (part == path or is_companion(part)):
                        _link(part, f"{plain}{part.suffix}")
                path = Path(f"{plain}{path.suffix}")
            yield path
    except (DataSourceError, DataLayerError, OSError) as error:
        raise InputError(f"{file}: cannot be read as shapes ({error}). Export or download it again.") from None


def _link(source: str | Path, link: str) -> None:
    Path(link).symlink_to(Path(source).absolute())


def list_layers(path: Path, file: File) -> list[tuple[str, str | None, list[str]]]:
    """The name, type of shape if any, and columns of each layer that is not empty."""
    with _readable(path, file) as path:
        layers = [pyogrio.read_info(path, layer=name) for name, _ in pyogrio.list_layers(path)]
    return [(a["layer_name"], a["geometry_type"], list(a["fields"])) for a in layers if a["features"]]


def read_features(path: Path, file: File, layer: str, columns: list[str]) -> tuple[pl.DataFrame, np.ndarray | None]:
    """Some columns of a layer, and its shapes if it has any."""
    with _readable(path, file) as path:
        about, table = pyogrio.read_arrow(path, layer=layer, columns=columns)
        rows = pl.DataFrame(table.select(columns))
        if not about["geometry_type"]:
            return rows, None
        wkb = table[about["geometry_name"] or "wkb_geometry"].to_numpy()
        if about["geometry_type"] != "Point" and _has_curves(wkb):
            wkb = pyogrio.raw.read(path, layer=layer, columns=[])[2]  # Only this call turns arcs into lines.
    return rows, in_degrees(shapely.from_wkb(wkb, on_invalid="fix"), about["crs"], file)


def _has_curves(wkb: np.ndarray) -> bool:
    """ISO WKB numbers its curved types from 8, plus thousands for height and measure."""
    return any(int.from_bytes(w[1:5], "little" if w[0] else "big") % 1000 >= 8 for w in wkb if w)


def in_degrees(shapes: np.ndarray, crs: str | dict | None, file: File) -> np.ndarray:
    """Shapes in WGS 84. Those without a coordinate system must be in degrees already."""
    shapes = shapely.force_2d(shapes)
    if crs:
        if (system := pyproj.CRS(crs)).is_projected:
            # An edge that is straight on the map is curved in degrees.
            shapes = shapely.segmentize(shapes, 20_000 / system.axis_info[0].unit_conversion_factor)
        try:
            project = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True).transform
        except pyproj.exceptions.ProjError:
            raise InputError(f"{file}: its coordinate system, {system.name}, is no map of the Earth. Set it.") from None
        shapes = shapely.transform(shapes, project, interleaved=False)
    is_off_earth = (np.abs(shapely.bounds(shapes)) > [360, 90, 360, 90]).any(axis=1)
    is_stray_point = is_off_earth & (shapely.get_type_id(shapes) == 0) & (is_off_earth.sum() < len(shapes) / 2)
    shapes[is_stray_point] = None
    if (is_off_earth & ~is_stray_point).any():
        cause = "does not fit its coordinates" if crs else "is missing, and its coordinates are not degrees"
        raise InputError(f"{file}: its coordinate system {cause}. Save it with the right one (a shapefile's .prj).")
    west, _, east, _ = shapely.bounds(shapes).T
    is_past_dateline = (west + east) / 2 > 180
    shapes[is_past_dateline] = shapely.transform(shapes[is_past_dateline], lambda points: points - np.array([360, 0]))
    return shapes
