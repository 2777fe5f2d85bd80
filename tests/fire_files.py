"""Small files of fires and of shapes."""

import polars as pl
import pyogrio
import pyproj
import shapely


def write_layer(path, columns, shapes, crs="EPSG:4269", **how):
    if path.suffix == ".gdb":
        how["layer_options"] = {"TARGET_ARCGIS_VERSION": "ARCGIS_PRO_3_2_OR_LATER"}
    how.setdefault("driver", {".gdb": "OpenFileGDB", ".kml": "LIBKML", ".kmz": "LIBKML"}.get(path.suffix))
    project = pyproj.Transformer.from_crs(4269, crs, always_xy=True).transform
    shapes = shapely.transform(shapes, project, interleaved=False)
    rows = pl.DataFrame(columns).with_columns(geometry=pl.Series(shapely.to_wkb(shapes).tolist()))
    pyogrio.write_arrow(
        rows.to_arrow(), path, geometry_name="geometry", geometry_type=shapes[0].geom_type, crs=crs, **how
    )
    return path


def write_csv(folder, *lines, header="id,type,date,acres,lat,lon"):
    (folder / "f.csv").write_text("\n".join([header, *lines]))
    return folder / "f.csv"
