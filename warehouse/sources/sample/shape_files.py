"""Synthetic regions and fires as GeoJSON and zipped shapefiles, laid out as NIFC, the Forest Service and MTBS do."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import pyproj
import shapely

from firehorizon.warehouse.sources.sample.geography import Regions
from firehorizon.warehouse.sources.sample.grid_files import NOTICE

ACRES_PER_HA = 2.4710538


def write_geojson(path: Path, regions: Regions, column: str) -> None:
    features = [
        {"type": "Feature", "properties": {column: name}, "geometry": shapely.geometry.mapping(shape)}
        for name, shape in regions.items()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "description": NOTICE, "features": features}))


def write_divisions(path: Path, regions: Regions, column: str = "DIVISION") -> None:
    """Polygons in Albers metres, like Bailey's ecoregions."""
    to_albers = pyproj.Transformer.from_crs("EPSG:4269", "EPSG:5070", always_xy=True)
    shapes = shapely.transform(list(regions.values()), to_albers.transform, interleaved=False)
    _write_zip(path, pl.DataFrame({column: list(regions)}), shapes, "MultiPolygon", "EPSG:5070")


def write_mtbs(path: Path, fires: pl.DataFrame) -> None:
    """Points with the columns of MTBS's 2026 release. The state in each id is ZZ, which no state has."""
    lat, lon = ((pl.col(axis).abs() * 1000).round().cast(int).cast(str) for axis in ("lat", "lon"))
    table = fires.select(
        event_id="ZZ" + lat + lon.str.zfill(6) + pl.col("ignition_date").dt.strftime("%Y%m%d"),
        incid_name=pl.format("SYNTHETIC {}", pl.int_range(1, pl.len() + 1)),
        incid_type="fire_type",
        burnbndac=(pl.col("area_ha") * ACRES_PER_HA).round().cast(pl.Int32),
        burnbndlat=pl.col("lat").cast(str),
        burnbndlon=pl.col("lon").cast(str),
        ig_date="ignition_date",
    )
    _write_zip(path, table, shapely.points(fires.select("lon", "lat").to_numpy()), "Point", "EPSG:4269")


def _write_zip(path: Path, table: pl.DataFrame, shapes: np.ndarray, kind: str, crs: str) -> None:
    """No clock reaches the bytes: the dBase header and the zip's entries carry fixed dates."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w") as archive:
        pyogrio.write_arrow(
            table.with_columns(geometry=pl.Series(shapely.to_wkb(shapes).tolist())).to_arrow(),
            Path(scratch) / f"{path.stem}.shp",
            geometry_name="geometry",
            geometry_type=kind,
            crs=crs,
            layer_options={"DBF_DATE_LAST_UPDATE": "2000-01-01"},
        )
        archive.comment = NOTICE.encode()
        for part in sorted(Path(scratch).iterdir()):
            archive.writestr(zipfile.ZipInfo(part.name), part.read_bytes(), zipfile.ZIP_DEFLATED, 1)
