"""Grids for the VPD model, and the regions on them."""

from datetime import date

import numpy as np
import polars as pl
import pytest
import shapely
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.models.vpd import humidity
from tests.reader_support import (
    LAT,
    LON,
    REGIONS,
    by_step,
    days,
    field,
    left_out,
    load,
    load_sst,
    load_vpd,
    months,
    noise,
    write,
    write_grib,
    write_regions,
)

HALF_SATURATED_AT_20 = 11.663
WORLD = {"lat": np.arange(88, -90, -4), "lon": np.arange(0, 360, 4)}


def extent(rows):
    return rows.select(pl.min("lon"), pl.min("lat"), east=pl.max("lon"), north=pl.max("lat")).row(0)


@pytest.mark.parametrize(
    "variables",
    [
        {"mean_vapor_pressure_deficit": field(1.1663, "kPa")},
        {"air": field(20, "degC"), "rhum": field(50, "%")},
        {"VAR_2T": field(293.15, "K"), "VAR_2D": field(282.405, "K")},
        {"air": field(293.15, "degK"), "shum": field(8.1, "grams/kg"), "pres": field(90_000, "Pa")},
        {"tmp2m-hgt-an-ll125-mn": field(293.15, "K"), "rh2m-hgt-an-ll125-mn": field(50, "%")},
        {"TMP_GDS0_HTGL_S123": field(293.15, "K"), "RH_GDS0_HTGL_S123": field(50, "%")},
    ],
    ids=lambda variables: next(iter(variables)),
)
def test_every_recipe_gives_the_same_vpd(tmp_path, variables):
    files = [write(tmp_path / f"{name}.nc", **{name: array}) for name, array in variables.items()]
    np.testing.assert_allclose(load_vpd(tmp_path, *files)["vpd_grid"]["vpd_hpa"], HALF_SATURATED_AT_20, atol=2e-3)


def test_vpd_is_derived_each_day_before_the_month_is_averaged(tmp_path):
    time, celsius = days(end="2000-01-31"), np.linspace(0, 40, 31)
    path = write(tmp_path / "a.nc", tas=field(by_step(celsius + 273.15), "K", time), hurs=field(30, "%", time))
    expected = humidity.vpd_from_relative_humidity(celsius, 30).mean()
    np.testing.assert_allclose(load_vpd(tmp_path, path)["vpd_grid"]["vpd_hpa"], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"other": field(1, "m")}, "no variable holds relative humidity"),
        ({"huss": field(5, "g/kg")}, "no variable holds surface pressure"),
        ({"hurs": field(0.4, "%")}, "never exceeds 0.4 percent"),
        ({"hurs": field(by_step([40] * 23 + [0]), "%")}, "`hurs` is zero in every cell in 2001-12"),
        ({"hurs": field(40, "%", lon=LON + 0.5)}, "their grids differ"),
        ({"hurs": field(40, "%", days())}, "share no time steps"),
        ({"hurs": field(40, "%", months().delete(7))}, "gap in time: 2000-08"),
    ],
)
def test_faulty_humidity_is_refused_by_name(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        load_vpd(tmp_path, write(tmp_path / "t.nc", tas=field(20, "degC")), write(tmp_path / "h.nc", **second))


def test_final_era5_replaces_preliminary_and_the_newest_month_is_kept(tmp_path):
    time, said = months(count=3), []
    versions = [field(by_step(values), "K", time) for values in ([290, 291, np.nan], [np.nan, 295, 292])]
    sst = xr.concat(versions, xr.DataArray([1, 5], dims="expver", name="expver")).transpose("time", ...)
    packing = {"sst": {"dtype": "int16", "scale_factor": 0.01, "add_offset": 280, "_FillValue": -32767}}
    path = write(tmp_path / "old.nc", encoding=packing, format="NETCDF3_64BIT", sst=sst)
    rows = load(tmp_path, "vpd", "sst_grid", {"sst": path}, say=said.append)["sst_grid"].filter(lat=LAT[0], lon=LON[0])
    assert rows["sst_c"].to_list() == pytest.approx([16.85, 17.85, 18.85])
    assert said == ["vpd.sst: data from 2000-03 on are preliminary, and may change."]
    final = field(293, "K", time[2:]).assign_coords(expver=("time", ["0001"]))
    rows = load_sst(tmp_path, path, write(tmp_path / "new.nc", sst=final))["sst_grid"]
    assert rows["sst_c"][-1] == pytest.approx(19.85)


def test_a_cell_with_a_gap_is_dropped_and_counted_and_so_is_an_unfinished_last_month(tmp_path):
    sst = noise(20, 5, "degC")
    sst[3, 2, 2] = sst[:, 0] = sst[-1, :5] = np.nan
    tables = load_sst(tmp_path, write(tmp_path / "s.nc", sst=sst))
    assert len(tables["sst_grid"]) == 23 * 131
    assert left_out(tables) == {"they have no data": 12, "they lack some month": 1, "2001-12 is incomplete": 1}


def test_empty_months_at_either_end_are_counted(tmp_path):
    tables = load_sst(
        tmp_path, write(tmp_path / "s.nc", sst=field(by_step([np.nan, *[290] * 21, np.nan, np.nan]), "K"))
    )
    assert tables["sst_grid"]["sst_c"].to_list() == pytest.approx([16.85] * 21 * 144)
    assert left_out(tables) == {"they hold no data, at the start or end of the record": 3}


@pytest.mark.parametrize(("name", "units"), [("sst", "K"), ("ssta", "degC")])
def test_sst_anomalies_stay_as_they_are(tmp_path, name, units):
    anomaly = noise(0, 2, units)
    rows = load_sst(tmp_path, write(tmp_path / "s.nc", **{name: anomaly}))["sst_grid"]
    np.testing.assert_allclose(rows["sst_c"], anomaly.values.ravel(), atol=1e-6)


def test_a_pacific_grid_split_at_the_date_line_is_read_but_never_smeared_over_its_gap(tmp_path):
    lon = np.r_[-180:-70:10, 120:180:10]
    path = write(tmp_path / "s.nc", sst=field(20, "degC", lon=lon), vpd=field(9, "hPa", lon=lon))
    assert load_sst(tmp_path, path)["sst_grid"]["lon"].unique().sort().to_list() == lon.tolist()
    with pytest.raises(InputError, match="`sst` skips a stretch"):
        load_sst(tmp_path, path, max_sst_cells=50)
    with pytest.raises(InputError, match="`vpd` skips a stretch"):
        load_vpd(tmp_path, path)


def test_a_fine_grid_is_averaged_by_area_onto_round_degrees(tmp_path):
    lat, lon = np.arange(46, 35.9, -0.25), np.arange(240, 250.1, 0.25)
    path = write(tmp_path / "a.nc", vpd=field(lon - 235, "hPa", lat=lat, lon=lon))
    tables = load_vpd(tmp_path, path, max_cells=150)
    rows = tables["vpd_grid"]
    assert extent(rows) == (-119.5, 36.5, -110.5, 45.5)
    np.testing.assert_allclose(rows["vpd_hpa"], rows["lon"] + 125, rtol=1e-6)
    assert tables["vpd_regions"]["coverage_pct"].to_list() == [100, 100]


def test_a_global_grid_is_cut_to_the_domain_but_not_through_a_region(tmp_path):
    path = write(tmp_path / "a.nc", vpd=field(10, "hPa", **WORLD))
    soil = write(tmp_path / "soil.nc", soilw=field(300, "mm", **WORLD))
    tables = load_vpd(tmp_path, path, soil_moisture=soil)
    assert extent(tables["vpd_grid"]) == extent(tables["soil_moisture_grid"]) == (-124, 24, -68, 48)
    iberia = {"Iberia": shapely.box(-9, 37, 3, 43)}
    tables = load_vpd(tmp_path, path, regions=write_regions(tmp_path / "a.json", iberia))
    assert extent(tables["vpd_grid"]) == (-8, 36, 4, 44)
    both = write_regions(tmp_path / "b.json", REGIONS | iberia)
    assert load_vpd(tmp_path, path, regions=both)["vpd_regions"]["coverage_pct"].to_list() == [100, 100, 100]
    tables = load_vpd(tmp_path, path, regions=both, domain=[-122, 30, -102, 50])
    assert tables["vpd_regions"].filter(~pl.col("is_included"))["region"].to_list() == ["Iberia"]


def test_era5_soil_layers_weigh_by_thickness_and_its_sst_shows_the_land(tmp_path):
    is_land = LON < -109
    layers = {f"swvl{i}": field(value * is_land, "m**3 m**-3") for i, value in ((1, 0.1), (2, 0.2), (3, 0.3))}
    path = write(tmp_path / "era5.nc", vpd=field(10, "hPa"), sst=field(np.where(is_land, np.nan, 290), "K"), **layers)
    tables = load_vpd(tmp_path, path, sst=path, soil_moisture=path)
    np.testing.assert_allclose(tables["soil_moisture_grid"]["soil_moisture"], 0.265, rtol=1e-6)
    assert tables["vpd_grid"]["lon"].max() == -109.5
    assert left_out(tables)["they are mostly sea, and in no region"] == 12


def test_jra55_grib_with_brightness_temperature_as_sst(tmp_path):
    lat, lon = np.arange(50, 29, -1.25)[:, None], np.arange(235, 261, 1.25)
    is_land, stamps = (lon < 255) & (lat > 0), (20000101, 20000201, 20000301)
    air = [(number, 105, 2, day, value) for day in stamps for number, value in ((11, 293.15), (52, 50))]
    air += [(33, 105, 10, day, 3) for day in stamps] + [(11, 100, 500, day, 250) for day in stamps]
    soil = [(225, 213, k, day, np.where(is_land, k / 4, np.nan)) for day in stamps for k in (1, 2, 3)]
    skin = [
        (118, 1, 0, day, np.where(is_land, 300, np.where(lat > 49, 255 + day % 1000 / 10, 288.15))) for day in stamps
    ]
    files = {name: write_grib(tmp_path / name, found) for name, found in (("a", air), ("s", soil), ("b", skin))}
    tables = load_vpd(tmp_path, files["a"], soil_moisture=files["s"], sst=files["b"])
    np.testing.assert_allclose(tables["vpd_grid"]["vpd_hpa"], HALF_SATURATED_AT_20, atol=2e-3)
    np.testing.assert_allclose(tables["soil_moisture_grid"]["soil_moisture"], 0.5, atol=1e-4)
    assert extent(tables["vpd_grid"]) == (-125, 30, -106.25, 50)
    assert tables["vpd_grid"]["month"].max() == date(2000, 3, 1)
    sea = load_sst(tmp_path, files["b"], soil_moisture=files["s"])["sst_grid"]
    assert extent(sea) == (-105, 30, -100, 48.75)
    np.testing.assert_allclose(sea["sst_c"], 15, atol=2e-3)
    with pytest.raises(InputError, match="land as well as sea"):
        load_sst(tmp_path, files["b"])
    with pytest.raises(InputError, match=r"no variable holds relative humidity.*`2t`"):
        load_vpd(tmp_path, write_grib(tmp_path / "t", air[:6:2]))


def test_a_groups_coverage_is_its_own(tmp_path):
    path = write(tmp_path / "a.nc", vpd=field(np.where(LON < -114, 10, np.nan), "hPa"))
    tables = load_vpd(tmp_path, path, region_groups={"Both": ["West", "East"]})
    regions = tables["vpd_regions"]
    assert regions.select("region", "is_group", "coverage_pct", "is_included").rows() == [
        ("Both", True, 60, True),
        ("East", False, 20, False),
        ("West", False, 100, True),
    ]
    areas = dict(tables["vpd_region_cells"].group_by("region").agg(pl.sum("area_km2")).rows())
    assert areas == pytest.approx({"Both": 0.6 * regions["area_km2"][0], "West": regions["area_km2"][2]})


@pytest.mark.parametrize(
    ("groups", "message"),
    [({"G": ["West", "Est"]}, "`G` lists the unknown region `Est`"), ({"West": ["East"]}, "must be unique")],
)
def test_faulty_groups_are_refused(tmp_path, groups, message):
    with pytest.raises(InputError, match=message):
        load_vpd(tmp_path, write(tmp_path / "a.nc", vpd=field(10, "hPa")), region_groups=groups)
