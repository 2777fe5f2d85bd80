"""What stretch of time a value stands for: amounts, stamps and steps."""

from datetime import date

import numpy as np
import pytest
import xarray as xr
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError
from tests.reader_support import (
    by_step,
    days,
    field,
    left_out,
    load_climate,
    load_sst,
    load_vpd,
    load_weather,
    months,
    noise,
    write,
    write_grib,
)

YEAR = days("2001-01-01", "2001-12-31")
ERA5 = {"GRIB_stepType": "accum", "long_name": "Total precipitation"}


def every(step, start="2001-01-01", end="2001-02-28 23:00"):
    return xr.date_range(start, end, freq=step)


def january_mm(folder, name="rain.nc", **rain):
    air = write(folder / "air.nc", tas=field(10, "degC", months("2001-01", 12)))
    return load_weather(folder, air, write(folder / name, **rain))["weather_monthly"]["pr_mm"][0]


def as_downloaded(array):
    return array.assign_coords(expver=("time", ["0001"] * len(array)))


def running(time, steps_to_reset):
    """Showers, added up until each reset."""
    rain = np.random.default_rng(0).exponential(1e-4, len(time))
    return by_step(np.concatenate([np.cumsum(part) for part in np.split(rain, range(1, len(time), steps_to_reset))]))


TOTALS = {
    "every hour": ("a.nc", {"tp": as_downloaded(field(1e-4, "m", every("h"), **ERA5))}, 74.4),
    "the CDS's daily sum": ("total_precipitation_0_daily-sum.nc", {"tp": field(5e-4, "m", YEAR, **ERA5)}, 15.5),
    "the CDS's daily mean": ("total_precipitation_0_daily-mean.nc", {"tp": field(1e-4, "m", YEAR, **ERA5)}, 74.4),
    "daily sums too wet to be hours": ("a.nc", {"tp": field(2e-3, "m", YEAR, **ERA5)}, 62),
    "CDO's sums": ("a.nc", {"tp": field(1e-4, "m", every("6h"), cell_methods="time: sum", **ERA5)}, 12.4),
    "CDO's monthly sums": ("a.nc", {"tp": field(0.02, "m", months("2001-01"), cell_methods="time: sum", **ERA5)}, 20),
    "the interval in the units": ("a.nc", {"tp": field(1e-4, "m/6h", every("6h"), **ERA5)}, 12.4),
    "CF's interval": ("a.nc", {"pr": field(0.1, "mm", YEAR, cell_methods="time: mean (interval: 1 hour)")}, 74.4),
    "dekads": ("a.nc", {"pr": field(7, "mm", YEAR[np.isin(YEAR.day, (1, 11, 21))])}, 21),
    "dekads' rates": ("a.nc", {"pr": field(by_step([1, 2, 3] * 12), "mm/d", YEAR[np.isin(YEAR.day, (1, 11, 21))])}, 63),
}


@pytest.mark.parametrize("case", TOTALS)
def test_amounts_whose_interval_is_known_give_the_total(tmp_path, case):
    name, rain, expected = TOTALS[case]
    assert january_mm(tmp_path, name, **rain) == pytest.approx(expected, abs=1e-3)


DOUBTS = [
    ("2 hours in 3 are missing", {"tp": field(1e-4, "m", every("3h"), **ERA5)}),
    ("5 hours in 6 are missing", {"tp": as_downloaded(field(2e-3, "m", every("6h", end="2002-01-01"), **ERA5))}),
    ("23 hours in 24 are missing", {"tp": field(2e-4, "m", YEAR)}),
    (r"single hours \(12 UTC\), not daily", {"tp": field(2e-3, "m", YEAR + np.timedelta64(12, "h"), **ERA5)}),
    (r"single hours \(00 UTC\), not monthly", {"tp": as_downloaded(field(1e-3, "m", months("2001-01"), **ERA5))}),
    ("may be sums, means or single hours", {"tp": field(1e-3, "m", months("2001-01"), **ERA5)}),
    ("described as a mean", {"pr": field(5, "mm", months("2001-01"), cell_methods="time: sum time: mean")}),
    ("amount of a shorter time", {"pr": field(0.3, "mm", YEAR, long_name="Mean hourly precipitation")}),
    ("running total", {"tp": field(running(every("h"), 24), "m", every("h"), **ERA5)}),
    ("running total", {"pr": field(running(every("6h"), 4), "m", every("6h"))}),
    ("running total", {"pr": field(running(every("3h"), 2), "m", every("3h"))}),
    ("running total", {"pr": field(by_step([4, 1, 2, 3] * 59), "mm", every("6h"))}),
    ("running total", {"pr": field(running(YEAR, 365), "m", YEAR)}),
    ("7-day steps that straddle the months", {"pr": field(9, "mm", YEAR[::7])}),
    ("its steps skip some hours", {"pr": field(1, "mm", every("h")[np.isin(every("h").hour, range(9, 18))])}),
]


@pytest.mark.parametrize(("cause", "rain"), DOUBTS, ids=[cause for cause, _ in DOUBTS])
def test_amounts_of_an_unknown_interval_are_refused(tmp_path, cause, rain):
    with pytest.raises(InputError, match=cause):
        january_mm(tmp_path, **rain)


def test_a_running_total_is_seen_across_files_of_a_day_each_and_one_long_storm_is_none(tmp_path):
    time, air = every("h", end="2001-01-31 23:00"), write(tmp_path / "air.nc", tas=field(10, "degC", months("2001-01")))
    storm = np.where(time.day == 9, time.hour + 1.0, 0) / 10
    assert january_mm(tmp_path, pr=field(by_step(storm), "mm", time)) == 30
    rain = field(running(time, 24), "m", time)
    with pytest.raises(InputError, match="running total"):
        load_weather(tmp_path, air, *(write(tmp_path / f"{d}.nc", tp=rain[24 * d : 24 * d + 24]) for d in range(5)))


@pytest.mark.parametrize("step", ["h", "6h", "12h", "D"])
def test_showers_with_a_daily_cycle_are_no_running_total(tmp_path, step):
    time = every(step)
    rain = np.random.default_rng(1).exponential(0.1, len(time)) * (1.2 + np.sin(time.hour.values / 24 * 2 * np.pi))
    assert january_mm(tmp_path, pr=field(by_step(rain), "mm", time)) == pytest.approx(rain[time.month == 1].sum(), 1e-4)


@pytest.mark.parametrize(
    ("starts", "cause"), [(lambda ends: ends - 1, "covers only 1 h"), (lambda ends: (ends - 1) // 24 * 24, "running")]
)
def test_bounds_show_sampled_hours_and_running_totals(tmp_path, starts, cause):
    ends = np.arange(6, 59 * 24 + 1, 6)
    rain = field(1, "mm", ends)
    rain["time"].attrs = {"units": "hours since 2001-01-01", "bounds": "edges"}
    with pytest.raises(InputError, match=cause):
        january_mm(tmp_path, pr=rain, edges=(("time", "end"), np.c_[starts(ends), ends]))


def test_one_hour_of_the_air_is_no_mean(tmp_path):
    noon = field(20, "degC", months() + np.timedelta64(18, "h"), GRIB_stepType="instant")
    with pytest.raises(InputError, match=r"`t2m` holds single hours \(18 UTC\), not monthly means"):
        load_vpd(tmp_path, write(tmp_path / "a.nc", t2m=noon), write(tmp_path / "b.nc", hurs=field(50, "%")))


def cesm(folder, name, first="2006-02", **time_attrs):
    """Each month's temperature is its number, and is stamped at the first of the next."""
    time = months(first, calendar="noleap")
    stamps = xr.coders.CFDatetimeCoder().encode(xr.Variable("time", time, encoding={"units": "days since 2006-01-01"}))
    air = field(by_step((time.month - 2) % 12 + 274.15), "K", stamps.values)
    air["time"].attrs = stamps.attrs | time_attrs
    return write(
        folder / name,
        {"model": "A", "scenario": "rcp85"},
        TREFHT=air,
        PRECT=field(2e-8, "m/s", air["time"], long_name="Total (convective and large-scale) precipitation rate"),
    )


@pytest.mark.parametrize(
    ("name", "first"),
    [("b.cam.h0.200601-200712.nc", "2006-02"), ("x_2006_2007.nc", "2006-02"), ("x.200607-200806.nc", "2006-08")],
)
def test_the_files_name_shows_months_that_are_stamped_at_their_end(tmp_path, name, first):
    rows = load_climate(tmp_path, cesm(tmp_path, name, first))["climate_monthly"]
    assert rows["tas_c"].to_list() == rows["month"].dt.month().to_list()


def test_end_stamps_are_refused_if_only_suspected_and_left_if_the_name_confirms_them(tmp_path):
    with pytest.raises(InputError, match="stamped at their end, so that 2006-02-01 means 2006-01"):
        load_climate(tmp_path, cesm(tmp_path, "x.nc"))
    rows = load_climate(tmp_path, cesm(tmp_path, "x.200602-200801.nc", bounds="time_bnds"))["climate_monthly"]
    assert rows["month"][0] == date(2006, 2, 1)


@pytest.mark.parametrize("step", [5, 7, 8])
def test_steps_of_several_days_give_the_mean_of_those_in_each_month_however_the_files_are_split(tmp_path, step):
    time = days("2000-01-03", "2001-03-12")[::step]
    sst = noise(20, 5, "degC", time)
    tables = load_sst(tmp_path, write(tmp_path / "all.nc", sst=sst))
    expected = sst.resample(time="MS").mean()[:14]
    np.testing.assert_allclose(tables["sst_grid"]["sst_c"], expected.values.ravel(), rtol=1e-6)
    assert left_out(tables) == {"2001-03 is incomplete": 1}
    parts = write(tmp_path / "a.nc", sst=sst[:26]), write(tmp_path / "b.nc", sst=sst[26:])
    np.testing.assert_allclose(load_sst(tmp_path, *parts)["sst_grid"]["sst_c"], expected.values.ravel(), rtol=1e-6)
    with pytest.raises(InputError, match="gap in time"):
        load_sst(tmp_path, write(tmp_path / "gap.nc", sst=sst.drop_isel(time=20)))


def test_a_change_of_step_is_refused_within_a_file_and_wherever_vpd_is_derived(tmp_path):
    early, late = months("2000-01", 12), every("6h")
    with pytest.raises(InputError, match="steps change from monthly to 6-hourly at 2001-01-01"):
        load_sst(tmp_path, write(tmp_path / "s.nc", sst=field(20, "degC", early.append(late))))
    files = [
        write(tmp_path / f"{len(t)}.nc", tas=field(20, "degC", t), hurs=field(50, "%", t), pr=field(2, "mm/day", t))
        for t in (early, late)
    ]
    with pytest.raises(InputError, match=r"`tas` is monthly, but .*`tas` is 6-hourly"):
        load_vpd(tmp_path, *files)
    rows = load_weather(tmp_path, *files)["weather_monthly"].filter(region="West")
    assert rows["pr_mm"].to_list() == (2 * rows["month"].dt.days_in_month()).to_list()


def test_a_reversed_time_axis_gives_the_same_rows(tmp_path):
    plain = xr.Dataset({"tas": noise(285, 10, "K", days()), "pr": noise(3, 2, "mm", days())})
    plain.to_netcdf(tmp_path / "a.nc")
    plain.isel(time=slice(None, None, -1)).to_netcdf(tmp_path / "b.nc", encoding={"tas": {"chunksizes": (7, 5, 5)}})
    a, b = (load_weather(tmp_path, tmp_path / name)["weather_monthly"] for name in ("a.nc", "b.nc"))
    assert_frame_equal(a, b, check_exact=True)


@pytest.mark.parametrize(
    ("dates", "keys"),
    [
        ((20010101, 20010201, 20010301), {"timeRangeIndicator": 3, "unitOfTimeRange": 2, "P1": 0, "P2": 31}),
        ((20001231, 20010131, 20010228), {"timeRangeIndicator": 3, "P1": 0, "P2": 24}),
        ((20001231, 20010131, 20010228), {"dataTime": 1800, "timeRangeIndicator": 3, "P1": 0, "P2": 12}),
    ],
    ids=["means over the month", "from the day before", "from the evening before"],
)
def test_grib_months_are_dated_by_what_they_cover(tmp_path, dates, keys):
    messages = [(number, 105, 2, day, value) for day in dates for number, value in ((11, 293.15), (52, 50))]
    rows = load_vpd(tmp_path, write_grib(tmp_path / "a", messages, **keys))["vpd_grid"]
    assert rows["month"].unique().sort().to_list() == [date(2001, month, 1) for month in (1, 2, 3)]


def test_a_grib_file_that_is_cut_short_is_refused(tmp_path):
    path = write_grib(tmp_path / "a", [(11, 105, 2, day, 293.15) for day in (20010101, 20010201)])
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged or cut short"):
        load_vpd(tmp_path, path)
