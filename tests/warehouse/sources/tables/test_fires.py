"""Fire records in each layout, region files, and the region of each fire."""

import zipfile
from datetime import date

import numpy as np
import polars as pl
import pyogrio
import pyproj
import pytest
import shapely

from firehorizon.models.errors import InputError
from tests.reader_support import REGIONS, left_out, load_fires, load_weather, observed, write_regions

IDS = ["NV4000011700020010715", "UT4100011200020020820"]
DATES, ACRES = [date(2001, 7, 15), date(2002, 8, 20)], [1000, 25_000]
POINTS = shapely.points([(-117, 40), (-112, 41)])
TYPES, CODES = ["Wildfire", "Prescribed Fire"], ["WF", "Rx"]
LAYOUTS = {
    "2017": {
        "FIRE_ID": IDS,
        "FIRE_YEAR": [2001, 2002],
        "FIRE_MON": [7, 8],
        "FIRE_DAY": [15, 20],
        "R_ACRES": ACRES,
        "Fire_Type": CODES,
    },
    "2019": {"Fire_ID": IDS, "Ig_Date": ["2001/07/15", "2002/08/20"], "Acres": ACRES, "Fire_Type": ["WF", "RX"]},
    "2025": {
        "Event_ID": IDS,
        "Ig_Date": DATES,
        "BurnBndAc": ACRES,
        "Incid_Type": TYPES,
        "BurnBndLat": ["40.000", "41.000"],
        "BurnBndLon": ["-117.000", "-112.000"],
    },
    "2026": {"event_id": IDS, "ig_date": DATES, "burnbndac": ACRES, "incid_type": TYPES},
    "service": {
        "fire_id": IDS,
        "ig_date": [20010715, 20020820],
        "acres": ACRES,
        "fire_type": ["WILDFIRE", "prescribed fire"],
    },
    "earth engine": {
        "Event_ID": IDS,
        "Ig_Date": [995180400000, 1029826800000],
        "BurnBndAc": ACRES,
        "Incid_Type": TYPES,
    },
}


def write_layer(path, columns, shapes, crs="EPSG:4269"):
    project = pyproj.Transformer.from_crs(4269, crs, always_xy=True).transform
    shapes = shapely.transform(shapes, project, interleaved=False)
    rows = pl.DataFrame(columns).with_columns(geometry=pl.Series(shapely.to_wkb(shapes).tolist()))
    pyogrio.write_arrow(rows.to_arrow(), path, geometry_name="geometry", geometry_type=shapes[0].geom_type, crs=crs)
    return path


def assert_are_the_two_fires(tables):
    rows = tables["fire_records"]
    assert rows.select("fire_id", "fire_type", "ignition_date").rows() == [
        (IDS[0], "wildfire", DATES[0]),
        (IDS[1], "prescribed fire", DATES[1]),
    ]
    expected = [[404.686, 40, -117], [10_117.141, 41, -112]]
    np.testing.assert_allclose(rows.select("area_ha", "lat", "lon"), expected, atol=1e-3)
    assert tables["fire_record_regions"]["region"].to_list() == ["West", "East"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_as_a_shapefile_and_as_csv(tmp_path, layout):
    assert_are_the_two_fires(load_fires(tmp_path, write_layer(tmp_path / "f.shp", LAYOUTS[layout], POINTS)))
    pl.DataFrame(LAYOUTS[layout]).write_csv(tmp_path / "f.csv")
    assert_are_the_two_fires(load_fires(tmp_path, tmp_path / "f.csv"))


@pytest.mark.parametrize(("name", "crs"), [("f.gpkg", "EPSG:5070"), ("f.geojson", "EPSG:4326"), ("f.shp", "EPSG:3857")])
def test_perimeters_in_any_projection_even_deep_in_a_zip(tmp_path, name, crs):
    write_layer(tmp_path / name, LAYOUTS["2026"], shapely.buffer(POINTS, 0.05), crs)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("data/metadata.xml", "<metadata/>")
        for path in tmp_path.glob("f.*"):
            archive.write(path, f"data/{path.name}")
    assert_are_the_two_fires(load_fires(tmp_path, tmp_path / name))
    assert_are_the_two_fires(load_fires(tmp_path, tmp_path / "all.zip"))


def test_a_path_is_never_taken_for_a_url(tmp_path):
    write_layer(tmp_path / "f.shp", LAYOUTS["2026"], POINTS)
    (folder := tmp_path / "it's [here]!#;é").mkdir()
    for part in tmp_path.glob("f.*"):
        part.rename(folder / f"new!{part.suffix}")
    assert_are_the_two_fires(load_fires(tmp_path, folder / "new!.shp"))


def write_csv(folder, *lines, header="id,type,date,acres,lat,lon"):
    (folder / "f.csv").write_text("\n".join([header, *lines]))
    return folder / "f.csv"


def test_a_fire_counts_once(tmp_path):
    lines = ["a,WF,2001-07-15,1000,40,-117", "a,WF,2001-07-15,2000,40,-117", "b,WF,2001-07-15,2000,40,-117"]
    tables = load_fires(tmp_path, write_csv(tmp_path, *lines))
    assert tables["fire_records"].select("fire_id", pl.col("area_ha").round()).rows() == [("A", 809)]
    assert list(left_out(tables).values()) == [1, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b,WF,,1000,40,-117", "line 3: `date` is empty"),
        ("b,WF,2001-02-30,1000,40,-117", "line 3: `date` is `2001-02-30`, which is not a date"),
        ("b,WF,2001-07-15,-9999,40,-117", "line 3: `acres` is `-9999`"),
        ("b,WF,2001-07-15,big,40,-117", "line 3: `acres` is `big`"),
        ("b,WF,2001-07-15,1000,-117,40", "line 3.*no valid latitude and longitude"),
        ("b,WF,2001-07-15,1,000,40,-117", "line 3: it has 7 fields"),
        ("a,WF,2001-07-16,1000,40,-117", "different days share the id `A`"),
    ],
)
def test_a_faulty_record_is_refused_by_line(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        load_fires(tmp_path, write_csv(tmp_path, "a,WF,2001-07-15,1000,40,-117", line))


def test_a_missing_column_and_fires_in_no_region_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"f\.csv: it has no column for a fire's type"):
        load_fires(tmp_path, write_csv(tmp_path, "2001-07-15,1000,40,-117", header="date,acres,lat,lon"))
    with pytest.raises(InputError, match="no fire lies in a region"):
        load_fires(tmp_path, write_csv(tmp_path, "a,WF,2001-07-15,1000,40,117"))


def test_a_fire_goes_to_its_polygon_else_to_the_nearest_within_reach(tmp_path):
    polygons = [*REGIONS.items(), (None, shapely.box(-110, 36, -109, 40)), ("WATER", shapely.box(-110, 44, -109, 46))]
    regions = write_regions(tmp_path / "r.json", polygons)
    geod = pyproj.Geod(ellps="WGS84")
    places = [geod.fwd(-120, 45, 270, metres)[:2] for metres in (19_900, 20_100)] + [(-109.99, 38), (-109.99, 45)]
    places += [geod.fwd(-112, 36, 180, metres)[:2] for metres in (19_900, 20_100)]
    path = write_csv(tmp_path, *(f"{i},WF,2001-07-15,1000,{lat},{lon}" for i, (lon, lat) in enumerate(places)))
    tables = load_fires(tmp_path, path, regions=regions)
    assert tables["fire_record_regions"]["region"].to_list() == ["West", None, None, None, "East", None]
    far, unnamed = "over 20 km from every region of name", "in an unnamed or excluded polygon of name"
    assert tables["fire_record_regions"]["reason"].to_list() == [None, far, unnamed, unnamed, None, far]
    assert (
        load_fires(tmp_path, path, regions=regions, nearest_region_km=25)["fire_record_regions"]["region"][1] == "West"
    )


def test_a_region_of_the_contiguous_us_sheds_its_part_in_alaska(tmp_path):
    regions = write_regions(tmp_path / "r.json", [*REGIONS.items(), ("West", shapely.box(-160, 56, -135, 68))])
    assert load_weather(tmp_path, observed(tmp_path), regions=regions)["fire_regions"]["coverage_pct"].min() == 100
    path = write_csv(tmp_path, "a,WF,2001-07-15,1000,40,-117", "b,WF,2001-07-15,1000,60,-150")
    assert load_fires(tmp_path, path, regions=regions)["fire_record_regions"]["region"].to_list() == ["West", None]


def test_each_set_places_each_fire_and_names_are_unique_across_sets(tmp_path):
    first = write_regions(tmp_path / "halves.json")
    layer = write_layer(
        tmp_path / "whole.shp", {"NAME": ["All"]}, np.array([shapely.box(-120, 36, -110, 46)]), "EPSG:5070"
    )
    path = write_csv(tmp_path, "a,WF,2001-07-15,1000,40,-117")
    tables = load_fires(tmp_path, path, regions=[first, {"path": layer, "name": "name"}])
    assert tables["fire_record_regions"].rows() == [("A", "halves", "West", None), ("A", "whole", "All", None)]
    with pytest.raises(InputError, match="`West` is a name in both `name` and `again`"):
        load_fires(tmp_path, path, regions=[first, first | {"set": "again"}])
    with pytest.raises(InputError, match=r"no column `title`\. Set `name` to one of: NAME"):
        load_fires(tmp_path, path, regions={"path": layer, "name": "title"})
    layer.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match=r"whole\.shp: its coordinate system is missing"):
        load_fires(tmp_path, path, regions={"path": layer, "name": "NAME"})
