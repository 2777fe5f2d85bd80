"""Vector files in any format and projection that GDAL reads, as attributes and WGS 84 geometry."""

import glob
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import pyproj
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File, is_companion


@contextmanager
def _plainly_named(path: Path) -> Iterator[Path]:
    """pyogrio takes a path for a URL, and these marks for its syntax. Such a file is read from a copy."""
    if not set(str(path)) & set("!;?#"):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        for part in path.parent.glob(f"{glob.escape(path.stem)}*"):
            if part.stem == path.stem and (part == path or is_companion(part)):
                shutil.copyfile(part, Path(folder, f"layer{part.suffix}"))
        yield Path(folder, f"layer{path.suffix}")


def read_layer(
    path: Path, file: File, pick: Callable[[list[str]], list[str]]
) -> tuple[pl.DataFrame, np.ndarray | None]:
    """The columns that `pick` chooses from those of the file, and the shapes if it has any."""
    try:
        with warnings.catch_warnings(action="ignore"), _plainly_named(path) as path:
            layers = [name for name, shape in pyogrio.list_layers(path) if shape]
            if len(layers) > 1:
                raise InputError(f"{file}: it has several layers ({', '.join(layers)}). Save the one to use alone.")
            layer = layers[0] if layers else 0
            columns = pick(list(pyogrio.read_info(path, layer=layer)["fields"]))
            about, table = pyogrio.read_arrow(path, layer=layer, columns=columns)
    except (DataSourceError, DataLayerError, OSError) as error:
        raise InputError(f"{file}: cannot be read as shapes ({error}). Export or download it again.") from None
    rows = pl.DataFrame(table.select(columns))
    if not about["geometry_type"]:
        return rows, None
    shapes = shapely.from_wkb(table[about["geometry_name"] or "wkb_geometry"].to_numpy(), on_invalid="fix")
    return rows, _in_degrees(shapes, about["crs"], file)


def _in_degrees(shapes: np.ndarray, crs: str | None, file: File) -> np.ndarray:
    if crs:
        if (system := pyproj.CRS(crs)).is_projected:
            # An edge that is straight on the map is curved in degrees.
            shapes = shapely.segmentize(shapes, 20_000 / system.axis_info[0].unit_conversion_factor)
        try:
            project = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True).transform
        except pyproj.exceptions.ProjError:
            raise InputError(f"{file}: its coordinate system, {system.name}, is no map of the Earth. Set it.") from None
        shapes = shapely.transform(shapes, project, interleaved=False)
    if (np.abs(shapely.bounds(shapes)) > [360, 90, 360, 90]).any():
        cause = "does not fit its coordinates" if crs else "is missing, and its coordinates are not degrees"
        raise InputError(f"{file}: its coordinate system {cause}. Save it with the right one (a shapefile's .prj).")
    west, _, east, _ = shapely.bounds(shapes).T
    is_past_dateline = (west + east) / 2 > 180
    shapes[is_past_dateline] = shapely.transform(shapes[is_past_dateline], lambda points: points - np.array([360, 0]))
    return shapes
