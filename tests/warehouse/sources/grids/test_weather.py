"""Grids of observed and modelled weather, to regional monthly means."""

import zipfile
from datetime import date

import numpy as np
import polars as pl
import pytest
import shapely
import xarray as xr
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.grids import monthly_means
from tests.reader_support import (
    LAT,
    LON,
    REGIONS,
    by_step,
    days,
    field,
    left_out,
    load_climate,
    load_weather,
    months,
    noise,
    write,
    write_regions,
)


def west(tables, column, table="weather_monthly"):
    return tables[table].filter(region="West")[column].to_list()


def test_cells_weigh_by_the_area_that_the_polygon_covers(tmp_path):
    path = write(tmp_path / "w.nc", tas=field(np.where(LON < -118, 10, 20), "degC"), pr=field(LAT[:, None], "mm"))
    regions = write_regions(tmp_path / "r.json", {"West": shapely.box(-118.25, 36, -117, 46)})
    tables = load_weather(tmp_path, path, regions=regions)
    assert west(tables, "tas_c") == [18] * 24
    assert west(tables, "pr_mm")[0] == pytest.approx(
        np.average(LAT[1:-1], weights=np.cos(np.radians(LAT[1:-1]))), abs=2e-3
    )


LAYOUTS = {
    "north first": lambda d: d.isel(lat=slice(None, None, -1)),
    "east first": lambda d: d.isel(lon=slice(None, None, -1)),
    "longitudes to 360": lambda d: d.assign_coords(lon=d.lon + 360),
    "time last": lambda d: d.transpose("lon", "lat", "time"),
    "other names": lambda d: d.rename(time="valid_time", lat="Latitude", lon="g0_lon_2", tas="t2m", pr="prcp"),
    "a level of length one": lambda d: d.expand_dims(height=[2.0], axis=1),
    "dates as numbers": lambda d: d.assign_coords(time=d.time.dt.strftime("%Y%m%d").astype(int)).rename(time="date"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_of_a_file_does_not_matter(tmp_path, layout):
    plain = xr.Dataset({"tas": noise(285, 10, "K"), "pr": noise(60, 50, "mm")})
    plain.to_netcdf(tmp_path / "a.nc")
    LAYOUTS[layout](plain).to_netcdf(tmp_path / "b.nc")
    a, b = (load_weather(tmp_path, tmp_path / name)["weather_monthly"] for name in ("a.nc", "b.nc"))
    assert_frame_equal(a, b, check_exact=True)


def test_small_tiles_and_spans_give_the_same_means(tmp_path, monkeypatch):
    time, chunked = days(), {"zlib": True, "chunksizes": (20, 5, 7)}
    variables = {name: noise(mean, 4, unit, time) for name, mean, unit in [("tas", 9, "degC"), ("pr", 5, "mm")]}
    variables |= {"uas": noise(1, 5, "m/s", time), "vas": noise(2, 5, "m/s", time)}
    path = write(tmp_path / "w.nc", encoding=dict.fromkeys(variables, chunked), **variables)
    whole = load_weather(tmp_path, path)["weather_monthly"]
    monkeypatch.setattr(monthly_means, "_TILE_VALUES", 1)
    monkeypatch.setattr(monthly_means, "_SPAN_VALUES", 1)
    assert_frame_equal(load_weather(tmp_path, path)["weather_monthly"], whole, check_exact=True)


def gridmet(folder, name, variable, raw, units, time, offset=0.0):
    packed = (
        field(raw, units, time, lat=LAT[::-1], long_name=name, standard_name=name).astype("uint16").rename(time="day")
    )
    packed.attrs |= {"scale_factor": 0.1, "add_offset": offset, "missing_value": np.uint16(32767)}
    packed[:, 0] = 32767
    encoding = {"day": {"units": "days since 1900-01-01"}}
    return write(folder / f"{name}_{time[0]:%Y%m%d}.nc", encoding=encoding, **{variable: packed})


def gridmet_files(folder, time, high=800, low=800):
    return [
        gridmet(folder, "tmmx", "air_temperature", high, "K", time, 220),
        gridmet(folder, "tmmn", "air_temperature", low, "K", time, 210),
        gridmet(folder, "pr", "precipitation_amount", 20, "mm", time),
    ]


def test_gridmet_is_unpacked_per_file_from_1979_and_loses_its_partial_last_month(tmp_path):
    files = gridmet_files(tmp_path, days("1979-01-01", "1979-03-03"))
    assert xr.load_dataset(files[0], decode_times=False)["day"][0] == 28854
    tables = load_weather(tmp_path, *files)
    assert west(tables, "month") == [date(1979, 1, 1), date(1979, 2, 1)]
    assert west(tables, "tas_c") == [21.85, 21.85]
    assert west(tables, "pr_mm") == [62, 56]
    assert left_out(tables) == {"1979-03 is incomplete": 1}


def test_the_month_that_is_under_way_is_dropped_from_a_monthly_file(tmp_path):
    time = xr.date_range(end=date.today().replace(day=1), periods=3, freq="MS")
    tables = load_weather(tmp_path, write(tmp_path / "w.nc", tas=field(10, "degC", time), pr=field(50, "mm", time)))
    assert west(tables, "month") == list(time[:2].date)


def test_a_month_may_be_spread_over_files_down_to_one_a_day(tmp_path):
    spans = [("2001-02-01", "2001-02-01"), ("2001-02-02", "2001-02-27"), ("2001-02-28", "2001-02-28")]
    files = [
        f
        for high, span in zip((1080, 800, 800), spans, strict=True)
        for f in gridmet_files(tmp_path, days(*span), high)
    ]
    assert west(load_weather(tmp_path, *files), "tas_c") == [22.35]


def test_a_minimum_above_the_maximum_is_refused(tmp_path):
    with pytest.raises(InputError, match="minimum temperature above its maximum in 2000-01"):
        load_weather(tmp_path, *gridmet_files(tmp_path, days(), high=600))


@pytest.mark.parametrize(
    ("name", "value", "units", "time", "expected"),
    [
        ("pr", 2 / 86_400, "kg m-2 s-1", months(count=2), [62, 58]),
        ("pr", 2, "mm/day", months(count=2, calendar="360_day"), [62, 58]),
        ("pr", 60, "mm", months(count=2, calendar="noleap"), [60, 60]),
        ("pr", 60, "mm/month", months(count=2), [60, 60]),
        ("pr", 2, "inches", months(count=2), [50.8, 50.8]),
        ("tp", 0.002, "m", months(count=2), [62, 58]),
        ("pr", 2, "kg m-2", days(end="2000-02-28", calendar="noleap"), [62, 56]),
        ("pr", 2, "mm", days(end="2000-02-30", calendar="360_day"), [60, 60]),
        ("pr", 0.0005, "m", xr.date_range("2000-01-01", "2000-03-01 06:00", freq="6h"), [62, 58]),
    ],
)
def test_precipitation_becomes_the_months_total(tmp_path, name, value, units, time, expected):
    path = write(tmp_path / "w.nc", tas=field(10, "degC", time), **{name: field(value, units, time)})
    assert west(load_weather(tmp_path, path), "pr_mm") == expected


def test_era5s_zip_is_joined_by_month_whatever_its_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.nc", "w") as archive:
        archive.write(write(tmp_path / "a", t2m=field(283.15, "K")), "data_stream-moda_stepType-avgua.nc")
        late = field(0.001, "m", months() + np.timedelta64(6, "h"))
        archive.write(write(tmp_path / "b", tp=late), "data_stream-moda_stepType-avgad.nc")
    assert load_weather(tmp_path, tmp_path / "x.nc")["weather_monthly"].select("tas_c", "pr_mm").row(0) == (10, 31)


def test_wind_speed_is_taken_in_each_cell_and_its_peak_is_the_highest_daily_regional_mean(tmp_path):
    time, lat, lon = days(end="2000-02-29"), LAT[::2], np.arange(-119.75, -109, 0.5)
    strength = by_step(np.where(np.arange(60) == 40, 3, 1))
    opposed = np.where(np.arange(len(lon)) % 2, 3, -3)
    files = [
        write(tmp_path / "w.nc", tas=field(10, "degC", months(count=2)), pr=field(50, "mm", months(count=2))),
        write(tmp_path / "u.nc", eastward_wind=field(strength * opposed, "m s-1", time, lat, lon)),
        write(tmp_path / "v1.nc", northward_wind=field(4 * strength[:45], "m s-1", time[:45], lat, lon)),
        write(tmp_path / "v2.nc", northward_wind=field(4 * strength[45:], "m s-1", time[45:], lat, lon)),
    ]
    tables = load_weather(tmp_path, *files)
    assert west(tables, "wind_m_per_s") == pytest.approx([5, 5 + 10 / 29], abs=1e-4)
    assert west(tables, "wind_max_m_per_s") == [5, 15]
    tables = load_weather(tmp_path, *files, write(tmp_path / "was.nc", was=field(4.5, "m/s", months(count=2))))
    assert (west(tables, "wind_m_per_s"), west(tables, "wind_max_m_per_s")) == ([4.5, 4.5], [5, 15])


def test_monthly_wind_has_no_peak_and_monthly_components_are_not_used(tmp_path):
    base = {"tas": field(10, "degC"), "pr": field(50, "mm")}
    tables = load_weather(tmp_path, write(tmp_path / "a.nc", **base, was=field(4, "m/s")))
    assert (west(tables, "wind_m_per_s")[0], west(tables, "wind_max_m_per_s")[0]) == (4, None)
    tables = load_weather(tmp_path, write(tmp_path / "b.nc", **base, uas=field(4, "m/s"), vas=field(1, "m/s")))
    assert west(tables, "wind_m_per_s")[0] is None
    assert left_out(tables) == {
        f"`{name}`: monthly wind components understate the mean speed": 1 for name in ("uas", "vas")
    }


def spoiled(array, where, value):
    array[where] = value
    return array


FAULTS = {
    r"no variable holds precipitation.*w\.nc.*`tas`": {"pr": None},
    r"no variable holds mean temperature.*`tasmax`": {"tas": None, "tasmax": field(10, "degC")},
    r"w\.nc: `tas` has no units": {"tas": field(10, None)},
    r"`pr` has the units `furlongs per glass`": {"pr": field(10, "furlongs per glass")},
    r"`tas` has the units `m`": {"tas": field(10, "m")},
    r"`tas` is 283 degC in 2000-01.*implausible": {"tas": field(283, "degC")},
    r"`tas` is -263.15 degC": {"tas": field(10, "K")},
    r"`pr` is -[\d.]+ mm/day in 2000-04.*_FillValue": {"pr": spoiled(field(50, "mm"), (3, 4, 4), -999)},
    r"`huss` never exceeds 0.005 g/kg": {"huss": field(0.005, "g/kg")},
    r"averages 2 mm of precipitation a month": {"pr": field(2, "mm")},
    r"averages 1\.\d+e\+03 mm of precipitation a month": {"pr": field(60, "mm/day")},
    r"`tas` has a gap in time: 2000-06 is missing": {"tas": spoiled(field(10, "degC"), 5, np.nan)},
    r"West has a gap in time: tas_c is missing in 2000-06": {
        "tas": spoiled(field(10, "degC"), np.s_[5, :, :3], np.nan)
    },
    r"`tas` is zero in every cell in 2001-11": {"tas": spoiled(field(10, "degC"), np.s_[22:], 0)},
    r"`pr` is zero in every cell for 90 days or more": {"pr": spoiled(field(50, "mm"), np.s_[20:], 0)},
    r"`tas` is below freezing everywhere in 2000-07": {"tas": field(-5, "degC")},
    r"`tas` has no data in the area": {"tas": field(np.nan, "degC")},
    r"`tas` has no time axis": {"tas": field(10, "degC").isel(time=0, drop=True)},
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_refused_by_name(tmp_path, message):
    variables = {"tas": field(10, "degC"), "pr": field(50, "mm")} | FAULTS[message]
    with pytest.raises(InputError, match=message):
        load_weather(tmp_path, write(tmp_path / "w.nc", **{k: v for k, v in variables.items() if v is not None}))


def test_a_missing_day_is_a_gap(tmp_path):
    with pytest.raises(InputError, match=r"tmmn_.*gap in time: 2000-02-10 is missing"):
        load_weather(tmp_path, *gridmet_files(tmp_path, days().delete(40)))


def test_variables_with_unusual_names_can_be_declared(tmp_path):
    path = write(tmp_path / "w.nc", WARM=field(10, "degC"), WET=field(50, "mm"))
    assert west(load_weather(tmp_path, path, variable_names={"WARM": "tas", "WET": "pr"}), "pr_mm")[0] == 50


def test_overlapping_files_count_once_if_they_agree_and_are_refused_if_not(tmp_path):
    first = write(tmp_path / "a.nc", tas=field(10, "degC"), pr=field(50, "mm"))
    later = months("2001-12", 3)
    tables = load_weather(tmp_path, first, write(tmp_path / "b.nc", tas=field(283.15, "K", later)))
    assert len(west(tables, "month")) == 24
    assert sorted(left_out(tables).values()) == [1, 2]
    with pytest.raises(InputError, match=r"a\.nc.* and .*c\.nc.* overlap in 2001-12, with different values"):
        load_weather(tmp_path, first, write(tmp_path / "c.nc", tas=field(11, "degC", later)))


def test_a_region_with_little_data_is_left_out_and_the_rest_go_on(tmp_path):
    has_data = np.where(LON < -114, 1, np.nan)
    tables = load_weather(tmp_path, write(tmp_path / "w.nc", tas=field(10 * has_data, "degC"), pr=field(50, "mm")))
    assert tables["fire_regions"].select("region", "coverage_pct", "is_included", "reason").rows() == [
        ("East", 20, False, "Data coverage is 20% of its area, under 25%."),
        ("West", 100, True, None),
    ]
    assert tables["weather_monthly"]["region"].unique().to_list() == ["West"]


def test_a_grid_that_misses_every_region_is_refused(tmp_path):
    path = write(tmp_path / "w.nc", tas=field(10, "degC", lon=-LON), pr=field(50, "mm", lon=-LON))
    with pytest.raises(InputError, match=r"w\.nc.*no data in the area"):
        load_weather(tmp_path, path)


def maca(folder, model, scenario, kelvins, time):
    lon = LON + 360
    name = f"macav2metdata_{{}}_{model}_r1i1p1_{scenario}_{time[0].year}_{time[-1].year}_CONUS_monthly.nc"
    return [
        write(folder / name.format("tasmax"), air_temperature=field(kelvins + 5, "K", time, lon=lon)),
        write(folder / name.format("tasmin"), air_temperature=field(kelvins - 5, "K", time, lon=lon)),
        write(folder / name.format("pr"), precipitation=field(50, "mm", time, lon=lon)),
    ]


def runs(tables):
    rows = tables["climate_monthly"].filter(region="West").group_by("climate_model", "scenario")
    found = rows.agg(pl.mean("tas_c").round(2), pl.min("month").dt.year(), pl.len())
    return {(model, scenario): tuple(rest) for model, scenario, *rest in found.rows()}


def test_model_and_scenario_are_keys_whatever_the_order_of_the_files(tmp_path):
    planted = {("bcc-csm1-1-m", "rcp45"): 1, ("bcc-csm1-1-m", "rcp85"): 2, ("CCSM4", "rcp45"): 3, ("CCSM4", "rcp85"): 4}
    time = months("2006-01", calendar="noleap")
    files = [path for run, value in planted.items() for path in maca(tmp_path, *run, 273.15 + value, time)]
    tables = load_climate(tmp_path, *np.random.default_rng(0).permutation(files))
    assert runs(tables) == {run: (value, 2006, 24) for run, value in planted.items()}


def test_nex_gddp_names_attributes_and_dimensions_all_give_the_run(tmp_path):
    time = days("2015-01-01", "2015-02-30", "360_day")
    daily = {"tas": field(280.15, "K", time), "pr": field(2e-5, "kg m-2 s-1", time), "sfcWind": field(3, "m s-1", time)}
    files = [write(tmp_path / f"{v}_day_UKESM1-0-LL_ssp245_r1i1p1f2_gn_2015_v2.0.nc", **{v: daily[v]}) for v in daily]
    files.append(write(tmp_path / "b.nc", {"cmip6_source_id": "MIROC6", "scenario": "SSP5-8.5"}, **daily))
    stacked = {name: array.expand_dims(model=["A", "B"], scenario=["ssp126"]) for name, array in daily.items()}
    tables = load_climate(tmp_path, *files, write(tmp_path / "c.nc", **stacked))
    expected = [("UKESM1-0-LL", "ssp245"), ("MIROC6", "ssp585"), ("A", "ssp126"), ("B", "ssp126")]
    assert runs(tables) == dict.fromkeys(expected, (7, 2015, 2))
    assert set(west(tables, "wind_max_m_per_s", "climate_monthly")) == {3}


@pytest.mark.parametrize(
    ("name", "attrs", "message"),
    [("x.nc", {}, "neither its attributes nor its name"), ("x_A_rcp45.nc", {"scenario": "rcp85"}, "name says rcp45")],
)
def test_an_unknown_or_contradictory_run_is_refused(tmp_path, name, attrs, message):
    with pytest.raises(InputError, match=message):
        load_climate(tmp_path, write(tmp_path / name, attrs, tas=field(10, "degC"), pr=field(50, "mm")))


def test_historical_years_in_a_scenarios_file_count_once(tmp_path):
    long = months("2004-01", 48, "noleap")
    files = [*maca(tmp_path, "A", "rcp45", 280.15, long), *maca(tmp_path, "A", "rcp85", 280.15, long)]
    files += [*maca(tmp_path, "B", "rcp45", 281.15, long), *maca(tmp_path, "B", "historical", 279.15, long[:24])]
    assert runs(load_climate(tmp_path, *files)) == {
        ("A", "historical"): (7, 2004, 24),
        ("A", "rcp45"): (7, 2006, 24),
        ("A", "rcp85"): (7, 2006, 24),
        ("B", "historical"): (6, 2004, 24),
        ("B", "rcp45"): (8, 2006, 24),
    }


def test_a_run_may_lack_a_region(tmp_path):
    variables = {"tas": field(10, "degC", lon=LON[:5]), "pr": field(50, "mm", lon=LON[:5])}
    tables = load_climate(tmp_path, write(tmp_path / "x_A_historical.nc", **variables))
    assert set(tables["climate_monthly"]["region"]) == REGIONS.keys() - {"East"}
