"""Fire records in each layout and format, and their faulty rows."""

import re
import shutil
import tempfile
import zipfile
from datetime import date

import geopandas
import numpy as np
import openpyxl
import polars as pl
import pytest
import shapely

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.sources.tables.fires import last_mapped_year
from tests.fire_files import write_csv, write_layer
from tests.reader_support import left_out, load, load_fires, write_regions
from tests.support import build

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


def test_a_fire_counts_once(tmp_path):
    lines = ["a,WF,2001-07-15,1000,40,-117", "a,WF,2001-07-15,2000,40,-117", "b,WF,2001-07-15,2000,40,-117"]
    tables = load_fires(tmp_path, write_csv(tmp_path, *lines))
    assert tables["fire_records"].select("fire_id", pl.col("area_ha").round()).rows() == [("A", 809)]
    assert list(left_out(tables).values()) == [1, 1]


def sound_lines(count=30):
    return [f"s{i},WF,2001-07-15,{1000 + i},40,-117" for i in range(count)]


def read(folder, *files, **settings):
    """The fires, what is left out, and what the run says."""
    said = []
    tables = load(folder, "fire", "fire_records", {"fires": files, **settings}, say=said.append)
    return tables["fire_records"], left_out(tables), " ".join(said)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b{},WF,,1000,40,-117", "line 2: `date` is empty"),
        ("b{},WF,2001-02-30,1000,40,-117", "line 2: `date` is `2001-02-30`, which is not a date"),
        ("b{},WF,2001-07-15,-9999,40,-117", "line 2: `acres` is `-9999`"),
        ("b{},WF,2001-07-15,big,40,-117", "line 2: `acres` is `big`"),
        ("b{},WF,2001-07-15,1000,-117,40", "line 2.*no valid latitude and longitude"),
        ("b{},WF,2001-07-15,1000,40,117", "line 2: `lon` is `117`.*minus sign"),
        ("b{},WF,2001-07-15,1,000,40,-117", "line 2: it has 7 fields"),
        ("s{},WF,2001-07-16,900,40,-117", "different days share the id `S0`"),
    ],
)
def test_one_faulty_row_is_reported_and_many_are_refused(tmp_path, line, message):
    fires, counts, said = read(tmp_path, write_csv(tmp_path, line.format(0), *sound_lines()))
    assert len(fires) == 30 and list(counts.values()) == [1] and re.search(message, said)
    with pytest.raises(InputError, match=message):
        read(tmp_path, write_csv(tmp_path, *map(line.format, range(3)), *sound_lines()))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['"a,WF,2001-07-15,1000,40,-117', *sound_lines()], "line 2: a quote opens and is not closed"),
        (['a,WF,2001-07-15,1000,40,"-117', *sound_lines()], "line 2: a quote opens and is not closed"),
        ([*sound_lines(), "a,WF,2001-07"], "line 32.*cut short"),
    ],
)
def test_a_fault_that_may_hide_other_rows_is_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, write_csv(tmp_path, *lines))


def test_what_an_mtbs_row_lacks_is_taken_from_its_shape_or_id(tmp_path):
    columns = LAYOUTS["2025"] | {"Ig_Date": [None, DATES[1]], "BurnBndLat": ["4O.0", "410"]}
    assert_are_the_two_fires(load_fires(tmp_path, write_layer(tmp_path / "f.gpkg", columns, POINTS)))
    columns["BurnBndAc"] = [1000, 0]
    squares = shapely.buffer(POINTS, 0.05, cap_style="square")
    fires, _, _ = read(tmp_path, write_layer(tmp_path / "p.gpkg", columns, squares))
    assert fires["area_ha"][1] == pytest.approx(11.105 * 8.414 * 100, rel=1e-3)


def test_longitudes_without_their_sign_are_refused_until_the_settings_explain_them(tmp_path):
    path = write_csv(tmp_path, "a,WF,2001-07-15,1000,40,117", "b,WF,2001-07-15,1000,41,112")
    with pytest.raises(InputError, match=r'minus sign.*degrees_west = "lon"'):
        read(tmp_path, path)
    assert read(tmp_path, path, fire_columns={"degrees_west": "lon"})[0]["lon"].to_list() == [-117, -112]
    assert read(tmp_path, path, fire_columns={"lon": "lon"})[0]["lon"].to_list() == [117, 112]
    australian = write_csv(tmp_path, "a,WF,2001-07-15,1000,-33,150", "b,WF,2001-07-15,1000,41,112")
    assert read(tmp_path, australian)[0]["lon"].to_list() == [150, 112]


@pytest.mark.parametrize(
    ("header", "line", "settings"),
    [
        ("FOD_ID,MTBS_ID,FIRE_YEAR,DISCOVERY_DATE,FIRE_SIZE,LATITUDE,LONGITUDE", "7,,2001,7/15/2001,1000,40,-117", {}),
        ("FOD_ID,DISCOVERY_DATE,FIRE_SIZE,LATITUDE,LONGITUDE", "7,2452105.5,1000,40,-117", {}),
        (
            "UniqueFireIdentifier,FireDiscoveryDateTime,DiscoveryAcres,IncidentSize,FinalAcres,IncidentTypeCategory,"
            "InitialLatitude,InitialLongitude",
            "7,2001/07/15 20:45:40+00,0.1,1000,,WF,40,-117",
            {},
        ),
        (
            "poly_GISAcres,attr_UniqueFireIdentifier,attr_FireDiscoveryDateTime,attr_IncidentTypeCategory,Y,X",
            "1000,7,995180400000,WF,40,-117",
            {},
        ),
        (
            "incident_id,incident_date_created,incident_acres_burned,incident_type,incident_latitude,incident_longitude",
            "7,2001-07-15T16:34:00Z,1000,,40,-117",
            {},
        ),
        ("id,YEAR_,ALARM_DATE,GIS_ACRES,lat,lon,outline", f'7,2001,2001-07-15,1000,40,-117,"{"1 2," * 50_000}"', {}),
        (
            "Nr,Start,Größe,acres,Nord,Ost",
            "7,15.07.2001,404.686,1,40,-117",
            {
                "fire_columns": {"id": "Nr", "date": "start", "hectares": "Größe", "lat": "Nord", "lon": "Ost"},
                "default_fire_type": "Wildfire",
            },
        ),
    ],
    ids=["FPA-FOD", "FPA-FOD SQLite", "WFIGS", "WFIGS perimeters", "CAL FIRE", "CAL FIRE perimeters", "own"],
)
def test_other_agencies_columns(tmp_path, header, line, settings):
    fires, _, _ = read(tmp_path, write_csv(tmp_path, line, header=header), **settings)
    found = fires.select("fire_id", "fire_type", "ignition_date", pl.col("area_ha").round(2), "lat", "lon")
    assert found.rows() == [("7", "wildfire", DATES[0], 404.69, 40, -117)]


@pytest.mark.parametrize(
    ("header", "settings", "message"),
    [
        ("date,acres,lat,lon", {}, "no column for a fire's type.*default_fire_type"),
        ("date,fire_size,lat,lon", {}, "no column for a fire's size.*fire_columns.*are: date, fire_size"),
        ("date,acres,lat,lon", {"default_fire_type": "wildfire", "fire_columns": {"name": "Nom"}}, "names `Nom`"),
    ],
)
def test_a_missing_column_is_refused_with_the_setting_that_mends_it(tmp_path, header, settings, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, write_csv(tmp_path, "2001-07-15,1000,40,-117", header=header), **settings)


def test_a_workbook_with_titles_notes_and_real_dates(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Compiled by the district"])
    for title in ("Fires", "Draft"):
        sheet = book.create_sheet(title)
        for row in (["Large fires"], [], list(LAYOUTS["2026"]), *zip(*LAYOUTS["2026"].values(), strict=True)):
            sheet.append(row)
        book.save(tmp_path / f"{title}.xlsx")
    assert_are_the_two_fires(load_fires(tmp_path, tmp_path / "Fires.xlsx"))
    with pytest.raises(InputError, match=r'several layers or sheets.*\(Fires, Draft\).*layer = "Fires"'):
        load_fires(tmp_path, tmp_path / "Draft.xlsx")
    assert_are_the_two_fires(load_fires(tmp_path, {"path": tmp_path / "Draft.xlsx", "layer": "fires"}))
    with pytest.raises(InputError, match=r"no layer `Final`\. Set `layer` to one of: Sheet, Fires, Draft"):
        load_fires(tmp_path, {"path": tmp_path / "Draft.xlsx", "layer": "Final"})


def test_a_geodatabase_as_a_folder_or_a_zip_with_other_layers(tmp_path):
    (tmp_path / "in").mkdir()
    store = write_layer(tmp_path / "in/f.gdb", LAYOUTS["2026"], POINTS, layer="fires")
    write_layer(store, {"name": ["a", "b"]}, POINTS, layer="stations")
    nested = shutil.make_archive(tmp_path / "nested", "zip", tmp_path, "in")
    for path in (store, tmp_path / "in/*.gdb", nested, shutil.make_archive(tmp_path / "flat", "zip", store)):
        assert_are_the_two_fires(load_fires(tmp_path, path))
    assert "not used: stations" in read(tmp_path, store)[2]


def test_a_change_inside_a_folder_is_seen(tmp_path):
    store, work = write_layer(tmp_path / "f.gdb", LAYOUTS["2026"], POINTS), tmp_path / "work"
    assert len(load(tmp_path, "fire", "fire_records", {"fires": store}, work)["fire_records"]) == 2
    write_layer(store, pl.DataFrame(LAYOUTS["2026"])[:1], POINTS[:1])
    assert len(load(tmp_path, "fire", "fire_records", {"fires": store}, work)["fire_records"]) == 1


def test_geoparquet_in_a_projection(tmp_path):
    frame = geopandas.GeoDataFrame(LAYOUTS["2026"] | {"event_id": ["a", "b"]}, geometry=POINTS, crs=4269)
    frame.to_crs(5070).to_parquet(tmp_path / "f.parquet")
    np.testing.assert_allclose(read(tmp_path, tmp_path / "f.parquet")[0]["lon", "lat"], shapely.get_coordinates(POINTS))


def test_the_settings_give_a_local_file_its_credit_and_terms(tmp_path):
    entry = {"path": write_csv(tmp_path, *sound_lines()), "citation": "The district", "licence": "CC BY 4.0"}
    files = load_fires(tmp_path, entry)["fire_fires_files"]
    assert files["citation", "licence", "source"].rows() == [("The district", "CC BY 4.0", None)]


@pytest.mark.parametrize(
    ("as_of", "delay", "year"),
    [("2012-04", 24, 2009), ("2011-12", 24, 2009), ("2011-11", 24, 2008), ("2011-12", 0, 2011)],
)
def test_a_year_is_mapped_once_the_delay_after_its_end_is_over(as_of, delay, year):
    assert last_mapped_year(date.fromisoformat(f"{as_of}-01"), delay) == year


def test_fires_that_were_not_yet_mapped_decide_nothing_in_a_replay(tmp_path):
    def replay(*later, as_of="2004-04"):
        path = write_csv(tmp_path, *sound_lines(), 'x,WF,2001-07-15,"2,500.5",40,-117', *later)
        regions = write_regions(tmp_path / "r.json")
        settings = Settings(as_of=as_of, fire={"fires": str(path), "regions": regions, "weather": "-"})
        said = []
        tables = build(settings, tempfile.mkdtemp(dir=tmp_path), "fire_record_regions", say=said.append)
        return tables["fire_records"].rows(), tables["fire_record_regions"].rows(), left_out(tables), said

    later = ["s0,WF,2002-07-15,9000,40,-117", *[f'n{i},WF,2002-07-15,"{i},5",40,117' for i in range(99)]]
    assert replay(*later) == replay()
    with pytest.raises(InputError):
        replay(*later, as_of="2004-12")
    with pytest.raises(TooLittleData, match="mapped yet"):
        replay(as_of="2003-11")
