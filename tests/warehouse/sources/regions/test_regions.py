"""Files of regions, and the regions of each fire."""

import zipfile

import geopandas
import numpy as np
import pyogrio
import pyproj
import pytest
import shapely

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.regions.polygons import MOST_REGIONS
from tests.fire_files import write_csv, write_layer
from tests.reader_support import REGIONS, load, load_fires, load_weather, observed, write_regions

BOXES = np.array(list(REGIONS.values()))


def areas(folder, say=lambda message: None, **regions):
    table = load(folder, "fire", "fire_regions", {"weather": observed(folder), "regions": regions}, say=say)
    return dict(table["fire_regions"]["region", "area_km2"].rows())


def fires_at(folder, places):
    return write_csv(folder, *(f"{i:04},WF,2001-07-15,{1000 + i},{lat},{lon}" for i, (lon, lat) in enumerate(places)))


def counts(folder, path, **settings):
    return dict(load_fires(folder, path, **settings)["fire_record_regions"]["region"].value_counts().rows())


@pytest.mark.parametrize("name", ["r.kml", "r.kmz", "r.gdb", "r.parquet", "r.csv"])
def test_every_format_gives_the_same_regions(tmp_path, name):
    frame, path = geopandas.GeoDataFrame({"Name": list(REGIONS)}, geometry=BOXES, crs=4326), tmp_path / name
    if name == "r.parquet":
        frame.set_geometry(frame.geometry.map(lambda shape: shape.segmentize(0.1))).to_crs(5070).to_parquet(path)
    elif name == "r.csv":
        frame.to_csv(path)
    else:
        write_layer(path, {"Name": list(REGIONS)}, BOXES, "EPSG:4326")
    expected = areas(tmp_path, **write_regions(tmp_path / "r.json"))
    assert areas(tmp_path, path=path, name="name") == pytest.approx(expected, rel=1e-4)


def test_a_geodatabases_arcs_are_followed(tmp_path):
    (tmp_path / "arc.json.csv").write_text('name,WKT\nRound,"CURVEPOLYGON(CIRCULARSTRING(-116 40,-114 40,-116 40))"')
    _, table = pyogrio.read_arrow(tmp_path / "arc.json.csv", columns=["name"])
    pyogrio.write_arrow(
        table,
        tmp_path / "r.gdb",
        driver="OpenFileGDB",
        geometry_name="wkb_geometry",
        geometry_type="Polygon",
        crs="EPSG:4326",
    )
    assert areas(tmp_path, path=tmp_path / "r.gdb", name="name") == {
        "Round": pytest.approx(np.pi * 111 * 85.4, rel=0.01)
    }


def test_the_one_layer_that_suits_is_found_and_two_need_a_choice(tmp_path):
    path = write_layer(tmp_path / "r.gpkg", {"name": ["Town"]}, shapely.centroid(BOXES[:1]), layer="towns")
    write_layer(path, {"name": list(REGIONS)}, BOXES, layer="now")
    assert set(areas(tmp_path, path=path, name="name")) == set(REGIONS)
    write_layer(path, {"name": ["Old"]}, BOXES[:1], layer="then")
    with pytest.raises(InputError, match=r"several layers.*\(now, then\)"):
        areas(tmp_path, path=path, name="name")
    assert set(areas(tmp_path, path=path, name="name", layer="then")) == {"Old"}


def test_a_zip_of_two_shapefiles_needs_a_choice_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for name, shape in REGIONS.items():
            write_layer(tmp_path / f"{name}.shp", {"name": [name]}, np.array([shape]))
            for part in tmp_path.glob(f"{name}.*"):
                archive.write(part, part.name)
    with pytest.raises(InputError, match=r"several layers.*\(East, West\)"):
        areas(tmp_path, path=tmp_path / "both.zip", name="name")
    assert set(areas(tmp_path, path=tmp_path / "both.zip", name="name", layer="*")) == set(REGIONS)


def test_a_name_that_joins_far_apart_polygons(tmp_path):
    counties = shapely.box([-119, -112, -118.5], 40, [-118.5, -111.5, -118], 40.5)
    columns = {"NAME": ["Lake", "Lake", "Elko"], "STATE": ["Nevada", "Utah", "Nevada"]}
    path, said = write_layer(tmp_path / "c.gpkg", columns, counties), []
    with pytest.raises(InputError, match=r'`Lake` joins polygons in 2 far-apart places.*\["NAME", "STATE"\]'):
        areas(tmp_path, path=path, name="NAME")
    assert set(areas(tmp_path, path=path, name=["NAME", "STATE"])) == {"Lake, Nevada", "Lake, Utah", "Elko, Nevada"}
    joined = areas(tmp_path, said.append, path=path, name="NAME", join_distant=True)
    assert joined["Lake"] == pytest.approx(2 * joined["Elko"]) and not said
    path = write_layer(tmp_path / "bare.gpkg", {"NAME": columns["NAME"]}, counties)
    assert areas(tmp_path, said.append, path=path, name="NAME") == joined and "`Lake` joins" in said[0]


def test_names_that_look_the_same_are_one_region(tmp_path):
    regions = write_regions(tmp_path / "r.json", zip(["Río Alto", "Ri\u0301o\xa0Alto "], BOXES, strict=True))
    assert list(areas(tmp_path, **regions)) == ["Río Alto"]


def test_too_many_regions_are_refused(tmp_path):
    west = np.linspace(-120, -110, MOST_REGIONS + 1)
    path = write_layer(tmp_path / "r.fgb", {"name": west.astype(str)}, shapely.box(west, 40, west + 0.002, 41))
    with pytest.raises(InputError, match="4,001 regions, and the limit is 4,000"):
        areas(tmp_path, path=path, name="name")


def test_a_circle_around_an_asset_has_its_area_and_only_its_own_fires(tmp_path):
    (tmp_path / "assets.csv").write_text("site,lat,lon\nPlant,41,-115\n")
    circle = {"path": tmp_path / "assets.csv", "name": "site"}
    with pytest.raises(InputError, match="set `radius_km`"):
        areas(tmp_path, **circle)
    assert areas(tmp_path, **circle, radius_km=50) == {"Plant": pytest.approx(np.pi * 50**2, rel=1e-3)}
    places = [pyproj.Geod(ellps="WGS84").fwd(-115, 41, way, m)[:2] for way in (0, 77, 200) for m in (49_900, 50_100)]
    assert counts(tmp_path, fires_at(tmp_path, places), regions=circle | {"radius_km": 50}) == {"Plant": 3, None: 3}


def test_a_fire_counts_in_each_territory_that_holds_it_but_once_on_a_border(tmp_path):
    regions = write_regions(tmp_path / "r.json", REGIONS | {"Middle": shapely.box(-117, 38, -113, 42)})
    path = fires_at(tmp_path, [(-119, 40), (-116, 40), (-114, 40), (-115, 45)])
    rows = load_fires(tmp_path, path, regions=regions)["fire_record_regions"]
    assert rows.group_by("fire_id", maintain_order=True).agg("region")["region"].to_list() == [
        ["West"],
        ["Middle", "West"],
        ["East", "Middle"],
        ["East"],
    ]


def test_a_lone_county_does_not_take_its_neighbours_fires(tmp_path):
    places = np.random.default_rng(0).uniform([-116, 39], [-114, 41], (400, 2))
    county = shapely.box(-115.25, 39.75, -114.75, 40.25)
    path, regions = fires_at(tmp_path, places), write_regions(tmp_path / "r.json", {"County": county})
    inside = shapely.contains_xy(county, places).sum()
    assert counts(tmp_path, path, regions=regions)["County"] == inside
    assert counts(tmp_path, path, regions=regions, nearest_region_km=20)["County"] > 2 * inside


def test_fires_in_another_part_of_the_world_are_refused(tmp_path):
    with pytest.raises(InputError, match="no fire lies in a region"):
        load_fires(tmp_path, fires_at(tmp_path, [(150, -33)]))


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


def test_each_set_places_each_fire_and_a_name_in_two_sets_is_told_apart(tmp_path):
    first = write_regions(tmp_path / "halves.json")
    layer = write_layer(
        tmp_path / "whole.shp", {"NAME": ["All"]}, np.array([shapely.box(-120, 36, -110, 46)]), "EPSG:5070"
    )
    path = write_csv(tmp_path, "a,WF,2001-07-15,1000,40,-117")
    tables = load_fires(tmp_path, path, regions=[first, {"path": layer, "name": "name"}])
    assert tables["fire_record_regions"].rows() == [("A", "halves", 1, "West", None), ("A", "whole", 1, "All", None)]
    again = load_fires(tmp_path, path, regions=[first, first | {"set": "again"}])["fire_record_regions"]
    assert again["region"].to_list() == ["West (again)", "West"]
    with pytest.raises(InputError, match=r"no column `title`\. Set `name` to one of: NAME"):
        load_fires(tmp_path, path, regions={"path": layer, "name": "title"})
    layer.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match=r"whole\.shp: its coordinate system is missing"):
        load_fires(tmp_path, path, regions={"path": layer, "name": "NAME"})
