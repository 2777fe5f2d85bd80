"""A replay loads what a run on the files of that month would have, whatever came later."""

import numpy as np
import polars as pl
import pytest
import xarray as xr
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.warehouse.sources.grids import variables
from tests.reader_support import days, load, months, noise, write

AS_OF = "2001-03"
TIME = days("2000-01-01", "2001-08-31")
LOADED = {
    "vpd": ("vpd_grid", "vpd_cells", "soil_moisture_grid", "vpd_regions", "vpd_region_cells"),
    "sst": ("sst_grid",),
    "weather": ("weather_monthly", "fire_regions"),
}


def world():
    """Daily values, with no data in the west."""
    spans = {"vpd": (12, "hPa"), "soilw": (300, "mm"), "sst": (20, "degC"), "tas": (10, "degC"), "pr": (3, "mm")}
    dataset = xr.Dataset({name: noise(mean, 2, unit, TIME) for name, (mean, unit) in spans.items()})
    return dataset.where(dataset.lon > -118)


def loaded(folder, part, files, **how):
    half, settings = ("fire", ["weather"]) if part == "weather" else ("vpd", ["atmosphere", "soil_moisture", "sst"])
    tables = load(folder, half, LOADED[part][0], dict.fromkeys(settings, files), **how)
    return {name: tables[name] for name in (*LOADED[part], "left_out")}


LATER = {
    "cells appear": lambda later: later.fillna(later.mean()),
    "cells vanish": lambda later: later.where(later.lon > -114),
    "implausible values": lambda later: later * 1e4,
    "zeros": lambda later: later * 0,
    "a gap": lambda later: later.drop_isel(time=40),
}


@pytest.mark.slow
@pytest.mark.parametrize("part", LOADED)
def test_no_later_observation_changes_a_replay(tmp_path, part):
    known, later = world().sel(time=slice(None, AS_OF)), world().sel(time=slice("2001-04", None))
    expected = loaded(tmp_path, part, [write(tmp_path / "known.nc", **known)])
    new_file = write(tmp_path / "next.nc", **later.rename(tas="t2m", pr="unheard_of"))
    for name, change in LATER.items():
        with xr.set_options(keep_attrs=True):
            path = write(tmp_path / f"{name}.nc", **xr.concat([known, change(later)], "time"))
        for table, rows in loaded(tmp_path, part, [new_file, path], as_of=AS_OF).items():
            assert_frame_equal(rows, expected[table], check_exact=True, check_row_order=table != "left_out")
    with pytest.raises(InputError, match="implausible"):
        loaded(tmp_path, part, [tmp_path / "implausible values.nc"], as_of="2001-04")


@pytest.mark.parametrize("part", LOADED)
def test_other_months_and_a_new_file_read_nothing_again(tmp_path, part, monkeypatch):
    old, new = (write(tmp_path / f"{year}.nc", **world().sel(time=year)) for year in ("2000", "2001"))
    loaded(tmp_path, part, [old], work=tmp_path / "work")
    opened, original = set(), variables.opened
    monkeypatch.setattr(variables, "opened", lambda path, file: opened.add(path) or original(path, file))
    loaded(tmp_path, part, [old, new], work=tmp_path / "work")
    assert opened == {new}
    opened.clear()
    for as_of in ("2000-12", "2001-05"):
        rows = loaded(tmp_path, part, [old, new], work=tmp_path / "work", as_of=as_of)[LOADED[part][0]]
        assert f"{rows['month'].max():%Y-%m}" == as_of
    assert not opened


@pytest.mark.parametrize("part", LOADED)
def test_a_replay_before_the_record_has_too_little_data(tmp_path, part):
    with pytest.raises(TooLittleData, match="1999-06"):
        loaded(tmp_path, part, [write(tmp_path / "w.nc", **world())], as_of="1999-06")


def test_a_table_is_cut_before_it_is_judged_and_climate_models_are_not_cut(tmp_path):
    celsius = np.where(months() > "2001-03-01", 900, 10)
    pl.DataFrame({"region": "West", "month": months().date.tolist(), "tas_c": celsius, "pr_mm": 50}).write_csv(
        tmp_path / "t.csv"
    )
    model = write(tmp_path / "x_A_historical.nc", tas=noise(10, 2, "degC"), pr=noise(50, 9, "mm"))
    settings = {"weather": tmp_path / "t.csv", "climate_models": model}
    tables = load(tmp_path, "fire", "climate_monthly", settings, as_of=AS_OF)
    assert (len(tables["weather_monthly"]), len(tables["climate_monthly"])) == (15, 24)
