"""What each variable holds: masks, flags, layers, heights, names and units. What is not used is named."""

import shutil

import numpy as np
import polars as pl
import pytest
import xarray as xr
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources import units
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.preview import preview, whole_months
from tests.reader_support import (
    LAT,
    LON,
    by_step,
    field,
    left_out,
    load,
    load_climate,
    load_sst,
    load_vpd,
    load_weather,
    months,
    noise,
    write,
)

COAST = {"lat": LAT, "lon": np.arange(-129.5, -108)}
IS_LAND = np.broadcast_to(COAST["lon"] > -123, (12, 22))
IS_LAKE = (LAT[:, None] == 41.5) & (COAST["lon"] == -112.5)
WEATHER = {"tas": field(10, "degC"), "pr": field(50, "mm")}


def mask(values, where=COAST, **attrs):
    return xr.DataArray(values, where, attrs=attrs)


MASKS = {
    "1 for land": {"lsm": mask(IS_LAND * 1)},
    "1 for sea": {"mask": mask(~IS_LAND * 1).expand_dims(time=months("2020-01", 1))},
    "1 for sea, whatever the name": {"lsm": mask(~IS_LAND * 1)},
    "codes": {"LSMASK": mask(IS_LAND * 1 + 3 * IS_LAKE, long_name="land_sea_mask")},
    "codes from 1": {"mask": mask(IS_LAND + 1 + 2 * IS_LAKE)},
    "flags": {"mask": mask(7 - IS_LAND * 2, flag_values=[5, 7], flag_meanings="land ocean")},
    "percent of sea": {"sftof": mask(100 - IS_LAND * (100 - 20.5 * IS_LAKE))},
    "missing over land": {"mask": mask(np.where(IS_LAND, np.nan, 1))},
}


@pytest.mark.parametrize("case", MASKS)
def test_any_mask_takes_the_land_out_of_sst_and_the_sea_out_of_vpd(tmp_path, case):
    sst = [write(tmp_path / "sst.nc", sst=field(15, "degC", **COAST)), write(tmp_path / "mask.nc", **MASKS[case])]
    assert load_sst(tmp_path, *sst)["sst_grid"]["lon"].unique().sort().to_list() == np.arange(-129.5, -123).tolist()
    cells = load_vpd(tmp_path, write(tmp_path / "air.nc", vpd=field(10, "hPa", **COAST)), sst=sst)["vpd_cells"]
    assert (len(cells), cells["lon"].min()) == (12 * 15, -122.5)


def test_far_from_known_land_and_sea_a_mask_needs_a_telling_name(tmp_path):
    japan = {"lat": np.arange(32.5, 38), "lon": np.arange(132.5, 138)}
    sst, is_north = field(15, "degC", **japan), np.broadcast_to(japan["lat"][:, None] > 35, (6, 6)) * 1
    for name, expected in (("land_mask", 32.5), ("ocean_mask", 35.5)):
        path = write(tmp_path / "s.nc", sst=sst, **{name: mask(is_north, japan)})
        assert load_sst(tmp_path, path)["sst_grid"]["lat"].min() == expected
    with pytest.raises(InputError, match="nothing shows which of its values is land"):
        load_sst(tmp_path, write(tmp_path / "s.nc", sst=sst, mask=mask(is_north, japan)))


@pytest.mark.parametrize(
    ("odd", "attrs", "encoding"),
    [
        (-1000, {}, {}),
        (-9, {"flag_values": -9.0, "flag_meanings": "ice"}, {}),
        (44, {"valid_range": np.float32([-1.8, 40])}, {}),
        (-99, {"valid_min": -3}, {}),
        (44, {"valid_range": np.int16([-300, 4000])}, {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -32768}),
        (44, {"valid_range": np.float32([-3, 40])}, {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -32768}),
    ],
)
def test_cells_under_ice_or_outside_the_valid_range_are_dropped(tmp_path, odd, attrs, encoding):
    sst = noise(20, 5, "degC", **attrs)
    sst[0, 0, 0], sst[::12, -1] = -1.8, odd
    tables = load_sst(tmp_path, write(tmp_path / "s.nc", encoding={"sst": encoding}, sst=sst))
    np.testing.assert_allclose(tables["sst_grid"]["sst_c"], sst[:, :-1].values.ravel(), atol=0.006)
    assert left_out(tables) == {"they lack some month": 12}


@pytest.mark.parametrize("stale", [[270.0, 320.0], [0.0, 18.0]])
def test_a_valid_range_of_other_units_is_not_applied(tmp_path, stale):
    sst = noise(20, 5, "degC", valid_range=stale)
    assert len(load_sst(tmp_path, write(tmp_path / "s.nc", sst=sst))["sst_grid"]) == sst.size


def test_an_odd_cell_outside_the_domain_refuses_nothing(tmp_path):
    soil = noise(300, 50, "mm", lat=np.arange(30.5, 80), lon=np.arange(-125.5, -30))
    soil[:, -3, -8] = 30_000
    path, air = write(tmp_path / "soil.nc", soilw=soil), write(tmp_path / "a.nc", vpd=field(10, "hPa"))
    assert len(whole_months(File(path, ""), "vpd.soil_moisture")) == 24
    assert load_vpd(tmp_path, air, soil_moisture=path)["soil_moisture_grid"]["soil_moisture"].max() <= 350
    soil[:, 8, 10] = 30_000
    with pytest.raises(InputError, match="implausible for soil moisture"):
        whole_months(File(write(path, soilw=soil), ""), "vpd.soil_moisture")


def soil_of(folder, layers, **settings):
    air, soil = write(folder / "a.nc", vpd=field(10, "hPa")), write(folder / "soil.nc", **layers)
    tables = load_vpd(folder, air, soil_moisture=soil, **settings)
    return round(tables["soil_moisture_grid"]["soil_moisture"].mean(), 4), sorted(left_out(tables))


def test_soil_layers_make_the_deepest_column_without_overlap(tmp_path):
    water = {"0_10cm": 20, "10_40cm": 70, "40_100cm": 150, "0_40cm": 90}
    layers = {f"SoilMoi{depths}_inst": field(mm, "kg m-2") for depths, mm in water.items()}
    total, ignored = soil_of(tmp_path, layers)
    assert (total, [line.split("`")[1] for line in ignored]) == (240, ["SoilMoi0_10cm_inst", "SoilMoi10_40cm_inst"])
    assert soil_of(tmp_path, layers, variable_names={"SoilMoi0_10cm_inst": "soil_moisture"})[0] == 20
    shares = {
        name: field(share, "m3/m3", long_name=f"Soil moisture, {depths} m")
        for name, share, depths in (("a", 0.1, "0-0.1"), ("b", 0.3, "0.1-0.4"))
    }
    assert soil_of(tmp_path, shares) == (0.25, [])
    unknown = {name: field(0.3, "1", long_name=f"{name} soil wetness") for name in ("top", "root")}
    with pytest.raises(InputError, match=r"`top`, `root` all hold soil moisture.*variable_names"):
        soil_of(tmp_path, unknown)


def test_the_usual_height_is_used_and_the_others_are_named(tmp_path):
    path = write(
        tmp_path / "merra.nc",
        T2M=field(283.15, "K", long_name="2-meter_air_temperature"),
        T10M=field(285, "K", long_name="10-meter_air_temperature"),
        T850=field(275, "K", long_name="air_temperature_at_850_hPa", standard_name="air_temperature"),
        QV2M=field(0.004, "kg kg-1"),
        QV10M=field(0.003, "kg kg-1"),
        PRECTOT=field(50, "mm"),
        wind_speed=xr.concat([field(9, "m/s"), field(3, "m/s")], xr.Variable("height", [80, 10], {"units": "m"})),
    )
    said = []
    tables = load(tmp_path, "fire", "weather_monthly", {"weather": path}, say=said.append)
    assert tables["weather_monthly"].select("tas_c", "huss_g_per_kg", "wind_m_per_s").row(0) == (10, 4, 3)
    assert {"`T850`: on pressure levels, not at the surface", "`wind_speed`: at 80 m, not at the surface"} < set(
        left_out(tables)
    )
    assert len(said) == 1 and "not used: `T10M`, `T850`, `QV10M`, `wind_speed`" in said[0]


@pytest.mark.parametrize(
    "other",
    [
        {"q": field(3, "mm", standard_name="runoff_amount")},
        {"temp": field(14, "degC", long_name="Soil temperature")},
        {"t": field(14, "degC", standard_name="sea_water_temperature")},
        {"tp": field(8, "s", long_name="Peak period")},
        {"wind": field(11, "m/s", standard_name="wind_speed_of_gust")},
        {"sfcWindmax": field(9, "m/s", standard_name="wind_speed", cell_methods="time: maximum")},
        {"MOIST": field(5, "g/kg")},
    ],
    ids=lambda other: next(iter(other)),
)
def test_a_name_that_means_something_else_is_named_and_not_used(tmp_path, other):
    tables = load_weather(tmp_path, write(tmp_path / "w.nc", **WEATHER, **other))
    assert tables["weather_monthly"].select("tas_c", "pr_mm", "huss_g_per_kg", "wind_m_per_s").row(0) == (
        10,
        50,
        None,
        None,
    )
    assert [reason.split("`")[1] for reason in left_out(tables)] == [*other]


def test_the_cds_tells_daily_extremes_only_by_the_files_name(tmp_path):
    files = [
        write(tmp_path / f"2m_temperature_0_daily-{end}.nc", t2m=field(c, "degC"))
        for end, c in (("max", 20), ("min", 6))
    ]
    tables = load_weather(tmp_path, *files, write(tmp_path / "p.nc", pr=WEATHER["pr"]))
    assert set(tables["weather_monthly"]["tas_c"]) == {13}


def test_downscaled_models_name_their_run_in_variables_or_between_dots(tmp_path):
    kinds = {"tasmax": field(15, "C"), "tasmin": field(5, "C"), "pr": field(2, "mm/d")}
    files = [
        write(tmp_path / "bcca.nc", **{f"BCCA_0-125deg_{k}_day_CanESM2_historical_r2i1p1": v for k, v in kinds.items()})
    ]
    files += [
        write(tmp_path / f"{k}.EC-Earth3.historical.r1i1p1f1.1950-2014.LOCA_16thdeg.nc", **{f"{k}_tavg": v})
        for k, v in kinds.items()
    ]
    rows = load_climate(tmp_path, *files)["climate_monthly"].select("climate_model", "scenario", "tas_c")
    assert set(rows.rows()) == {("CanESM2", "historical", 10), ("EC-Earth3", "historical", 10)}


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (
            ["Kg/m^2/s", "kg/m2/s", "KG M-2 S-1", "kg m⁻² s⁻¹", "kg.m-2.s-1", "kg/m2s", "kg/(m^2 s)", "mm/sec"],
            (86_400, "day"),
        ),
        (["mm/m", "mm/mo", "mm month-1", "MM/MONTH", "mm per month", "mm mon^-1"], (1, "month")),
        (["mm/d", "mm d-1", "mm per day", "mm_per_day", "millimeters/day", "kg m-2 day-1"], (1, "day")),
        (["mm/3hr", "mm/(3h)", "mm/3 hours"], (8, "day")),
        (["mm", "MM", "Millimeters", "kg/m^2", "kg m**-2"], (1, "step")),
        (["in", "inches", "Inch"], (25.4, "step")),
    ],
)
def test_units_of_precipitation_as_files_spell_them(spellings, expected):
    assert {text: units.precipitation(text) for text in spellings} == dict.fromkeys(spellings, expected)


def test_a_tables_columns_may_give_units_in_brackets_and_the_unused_are_named(tmp_path):
    columns = {
        "ppt (inches)": 2,
        "tmean (degrees F)": 50,
        "Wind speed [km h-1]": 18,
        "tdmean (degrees F)": 30,
        "wind_dir_deg": 270,
    }
    pl.DataFrame({"Region": "West", "Date": months().strftime("%Y-%m").tolist(), **columns}).write_csv(
        tmp_path / "t.csv"
    )
    tables = load_weather(tmp_path, tmp_path / "t.csv")
    assert tables["weather_monthly"].select("tas_c", "pr_mm", "wind_m_per_s").row(0) == (10, 50.8, 5)
    assert {reason.split("`")[1] for reason in left_out(tables) if "`" in reason} == {
        "tdmean (degrees F)",
        "wind_dir_deg",
    }


SEASONS = by_step(16 - 13 * np.cos(np.arange(24) / 6 * np.pi))


@pytest.mark.parametrize(
    ("vpd", "cause"),
    [
        (field(SEASONS / 10, "hPa"), "never exceeds 2.9 hPa in the 12 months from 2000-01.*kPa, labelled hPa"),
        (field(SEASONS / by_step([1] * 12 + [10] * 12), "hPa"), "in the 12 months from 2000-1"),
        (field(SEASONS / 2, "kPa"), "averages 80 hPa.*hPa, labelled kPa"),
    ],
)
def test_vpd_in_another_unit_than_its_label_is_refused(tmp_path, vpd, cause):
    with pytest.raises(InputError, match=cause):
        load_vpd(tmp_path, write(tmp_path / "a.nc", vpd=vpd))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [({"tas": field(48, "degC")}, "averages 48 °C"), ({"wind": field(14, "m/s")}, "averages 14 m/s")],
)
def test_weather_that_is_possible_in_a_month_but_not_for_years_is_refused(tmp_path, wrong, cause):
    with pytest.raises(InputError, match=cause):
        load_weather(tmp_path, write(tmp_path / "w.nc", **WEATHER | wrong))


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
@pytest.mark.parametrize("version", [2, 3])
def test_a_zarr_store_gives_the_rows_of_netcdf_also_when_zipped(tmp_path, version):
    dataset = xr.Dataset({"tas": noise(285, 10, "K").where(LON > -119), "pr": noise(60, 50, "mm").where(LON > -119)})
    dataset["tas"].encoding = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280, "_FillValue": -9999}
    dataset["pr"].encoding = {"_FillValue": 1e20}
    dataset.to_netcdf(tmp_path / "w.nc")
    dataset.to_zarr(tmp_path / "w.zarr", zarr_format=version)
    expected = load_weather(tmp_path, tmp_path / "w.nc")["weather_monthly"]
    for path in (tmp_path / "w.zarr", shutil.make_archive(tmp_path / "z", "zip", tmp_path, "w.zarr")):
        assert_frame_equal(load_weather(tmp_path, path)["weather_monthly"], expected, check_exact=True)
    for chunk in (tmp_path / "w.zarr" / "pr").rglob("*0"):
        if chunk.is_file():
            chunk.write_bytes(chunk.read_bytes()[:50])
    with pytest.raises(InputError, match="Zarr store is damaged"):
        load_weather(tmp_path, tmp_path / "w.zarr")


def test_a_preview_says_what_is_used_and_ignored_and_refuses_as_loading_does(tmp_path):
    context = Context("fire.weather", Cache(None))
    air = File(write(tmp_path / "a.nc", t2m=field(283, "K"), cp=field(1, "mm", long_name="Convective rain")), "")
    (tmp_path / "t.csv").write_text("region,month,tas_c,pr_mm,note\nWest,2001-01,3,40,\nWest,2001-02,4,30,wet\n")
    found = preview([air, File(write(tmp_path / "p.nc", pr=WEATHER["pr"]), ""), File(tmp_path / "t.csv", "")], context)
    assert found.used == [
        "t.csv: tas, pr by region, 2001-01 to 2001-02",
        "`t2m` as air temperature (K), monthly, 2000-01 to 2001-12",
        "`pr` as precipitation (mm), monthly, 2000-01 to 2001-12",
    ]
    assert found.ignored == [
        "`note`: it is no key, and no quantity that is needed here",
        "`cp`: it is no known quantity (Convective rain)",
    ]
    assert len(preview([air], context, is_whole=False).used) == 1
    with pytest.raises(InputError, match="no variable holds precipitation"):
        preview([air], context)
