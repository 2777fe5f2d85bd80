"""The LIM on arrays as researchers have them."""

import doctest
import re
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

from firehorizon import LIM, InputError, VPDOutlook
from tests.support import ROOT
from tests.vpd_support import build_vpd, planted_fields

FIELDS = planted_fields(years=20, trend=1)
GRIDS = {name: f.set_index(cell=["lat", "lon"]).unstack().rename(month="time") for name, f in FIELDS.items()}


def forecast(**changed):
    return LIM(max_lead_months=6).fit(**GRIDS | changed).predict()


@pytest.fixture(scope="module")
def clean():
    return forecast()


@pytest.mark.parametrize("model", [LIM, VPDOutlook])
def test_the_example_runs(model):
    (example,) = doctest.DocTestFinder().find(model, globs={})
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_map_is_that_of_the_published_table(clean, tmp_path):
    rows = build_vpd(tmp_path, FIELDS, "vpd_forecast_grid", max_lead_months=6)["vpd_forecast_grid"].filter(model="lim")
    for name in clean.data_vars:
        assert clean[name].dims == ("lead_months", "lat", "lon")
        np.testing.assert_allclose(clean[name].values.ravel(), rows[name], atol=1e-6)
    assert clean["valid_month"].sel(lead_months=3) == np.datetime64("2000-02")


def padded(grid):
    """A row of sea or land, and empty months to the end of the next year."""
    months = xr.date_range("1980-01", "2000-12", freq="MS")
    return grid.reindex(lat=[*grid["lat"].values, 60], time=months)


SAME_DATA = {
    "transposed": lambda g: g.transpose("lon", "time", "lat"),
    "reversed": lambda g: g.isel(lat=slice(None, None, -1), time=slice(None, None, -1)),
    "0 to 360": lambda g: g.assign_coords(lon=g["lon"] % 360),
    "ERA5's names": lambda g: g.rename(time="valid_time", lat="latitude", lon="longitude").expand_dims("expver"),
    "mid-month": lambda g: g.assign_coords(time=g["time"] + np.timedelta64(15, "D")),
    "360 days": lambda g: g.assign_coords(time=xr.date_range("1980-01", periods=240, freq="MS", calendar="360_day")),
    "padded": padded,
}


@pytest.mark.parametrize("change", SAME_DATA.values(), ids=SAME_DATA)
def test_the_same_data_give_the_same_forecast_on_the_grid_that_was_given(clean, change):
    grids = {name: change(grid) for name, grid in GRIDS.items()}
    found = forecast(**grids)
    lat, lon = (grids["vpd"][next(d for d in grids["vpd"].dims if d.startswith(axis))] for axis in ("lat", "lon"))
    assert (found["lat"].values.tolist(), found["lon"].values.tolist()) == (lat.values.tolist(), lon.values.tolist())
    found = found.assign_coords(lon=clean["lon"]).dropna("lat", how="all").sortby("lat")
    xr.testing.assert_allclose(found, clean)


def test_units_are_converted_and_inputs_left_alone(clean):
    kpa = (GRIDS["vpd"] / 10).assign_attrs(units="kPa")
    xr.testing.assert_allclose(forecast(vpd=kpa, sst=GRIDS["sst"] + 273.15), clean, atol=1e-6)
    assert kpa.equals(GRIDS["vpd"] / 10)
    with pytest.warns(UserWarning, match="If it is in kPa"):
        forecast(vpd=kpa.drop_attrs())


def test_a_cell_with_a_gap_is_left_out_with_a_warning():
    vpd = GRIDS["vpd"].copy()
    vpd[100, 1, 2] = np.nan
    with pytest.warns(UserWarning, match="1 cells of `vpd` lack some months"):
        found = forecast(vpd=vpd, soil_moisture=None)["anomaly_hpa"]
    assert (found.isnull() == vpd[100].isnull()).all()


BAD = {
    "pick one variable": lambda g: g.to_dataset(name="vpd"),
    "needs `time`, `lat` and `lon`": lambda g: g.expand_dims(member=2),
    "each with its coordinate": lambda g: g.drop_vars("lat"),
    "latitudes from -90 to 90": lambda g: g.rename(lat="lon", lon="lat"),
    "must be dates": lambda g: g.assign_coords(time=np.arange(240)),
    "several steps in a month": lambda g: g.assign_coords(time=xr.date_range("1980-01", periods=240, freq="D")),
    "no data in 1 months, such as 1980-06": lambda g: g.drop_isel(time=5),
    "has no data": lambda g: g * np.nan,
    "such as -9999": lambda g: g.where(g["lat"] > 32, -9999),
    "outside -1 to 150": lambda g: g * 100,
    "has the units `K`": lambda g: g.assign_attrs(units="K"),
    "share 120 months.*`vpd` covers 1980-01 to 1989-12": lambda g: g[:120],
    "share 0 months": lambda g: g.assign_coords(time=xr.date_range("2010-01", periods=240, freq="MS")),
    "`vpd` is the same in every year": lambda g: 0 * g + 9,
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_refused_with_its_cause(message):
    with pytest.raises(InputError, match=message):
        forecast(vpd=BAD[message](GRIDS["vpd"]))


def test_bad_use_is_refused():
    with pytest.raises(InputError, match="`lag_months`"):
        LIM(lag_months=0)
    with pytest.raises(InputError, match="`fit` before"):
        LIM().predict()


@pytest.mark.slow
def test_the_page_leads_from_netcdf_files_to_a_map(tmp_path):
    for name in ("vpd", "sst"):
        GRIDS[name].to_dataset(name=name).to_netcdf(tmp_path / f"{name}.nc")
    (script,) = re.findall(r"(?ms)^```py\n(.*?)^```", (ROOT / "docs" / "forecast-map.md").read_text())
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    saved = xr.load_dataset(tmp_path / "forecast.nc")["anomaly_hpa"]
    np.testing.assert_allclose(saved[:6], forecast(soil_moisture=None)["anomaly_hpa"], atol=1e-9)
    assert (tmp_path / "forecast.png").read_bytes().startswith(b"\x89PNG")
