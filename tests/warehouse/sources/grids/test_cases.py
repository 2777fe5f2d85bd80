"""The sample data's small files that were once misread: each gives its known value, or a refusal with its cause."""

import json

import numpy as np
import polars as pl
import pytest

from firehorizon.models.errors import InputError
from tests.reader_support import left_out, load, observed
from tests.support import REAL_DATA, needs_real_data

pytestmark = needs_real_data
TABLES = {
    "weather": ("fire", "weather_monthly"),
    "climate_models": ("fire", "climate_monthly"),
    "sst": ("vpd", "sst_grid"),
    "atmosphere": ("vpd", "vpd_grid"),
    "soil_moisture": ("vpd", "soil_moisture_grid"),
}
ROUNDED_TO_TENTHS = ("pr_mm", "soil_moisture")


def load_case(tmp_path, name):
    """The case's table, its rows in the case's month and box, and all the tables."""
    folder = REAL_DATA / "cases" / name
    case = json.loads((folder / "case.json").read_text())
    half, table = TABLES[case["role"]]
    plain = REAL_DATA / "cases" / "ncl-landsea-codes" / "air.nc", REAL_DATA / "vpd" / "sst_1979_2019.nc"
    settings = {"atmosphere": plain[0], "sst": plain[1]} if half == "vpd" else {"weather": observed(tmp_path)}
    settings |= {
        "regions": {"path": folder / case["regions"]["path"], "name": "name"},
        "variable_names": case.get("variable_names", {}),
        case["role"]: [folder / file for file in case["files"]],
    }
    settings |= {"sst": [folder / file for file in case["sst"]]} if "sst" in case else {}
    tables = load(tmp_path, half, table, settings)
    rows = tables[table].filter(pl.col("month").dt.strftime("%Y-%m") == case["month"])
    west, south, east, north = case["box_wsen"]
    is_inside = pl.col("lon").is_between(west, east) & pl.col("lat").is_between(south, north)
    return rows, rows.filter(is_inside) if half == "vpd" else rows, tables


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bcca-run-in-variable", {"climate_model": "ACCESS1-0", "scenario": "rcp45", "tas_c": 5.96, "pr_mm": 54.2}),
        ("bcsd-mm-per-m", {"tas_c": 20.96, "pr_mm": 139.0}),
        ("cesm-end-stamps", {"tas_c": 9.89}),
        ("era5-daily-mean-tp", {"pr_mm": 127.9}),
        ("gridmet-pdsi-pentads", {"soil_moisture": -1.02}),
        ("hadisst-ice-flag", {"sst_c": 10.46}),
        ("loca2-dotted-names", {"climate_model": "ACCESS-CM2", "scenario": "ssp370", "tas_c": 10.37, "pr_mm": 54.7}),
        ("merra2-humidity-ignored", {"huss_g_per_kg": 4.39}),
        ("nldas-soil-layers", {"soil_moisture": 447.9}),
        ("prism-table-degrees-c", {"tas_c": 27.3, "pr_mm": 27.23}),
        ("psl-prate-Kg", {"tas_c": 15.25, "pr_mm": 59.4}),
        ("terraclimate-q-is-runoff", {"tas_c": 12.51, "pr_mm": 37.3, "wind_m_per_s": 3.03}),
    ],
)
def test_values(tmp_path, name, expected):
    inside = load_case(tmp_path, name)[1]
    for column, value in expected.items():
        if isinstance(value, str):
            assert set(inside[column]) == {value}
        else:
            weights = np.cos(np.radians(inside["lat"].to_numpy())) if "lat" in inside.columns else None
            mean = np.average(inside[column].to_numpy(), weights=weights)
            assert mean == pytest.approx(value, abs=0.05 if column in ROUNDED_TO_TENTHS else 0.01)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("era5-6hourly-tp", "5 hours in 6 are missing"),
        ("era5-one-hour-a-month", r"single hours \(12 UTC\), not monthly means"),
        ("monthly-then-6hourly", "is monthly, but .* is 6-hourly"),
    ],
)
def test_refusals(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        load_case(tmp_path, name)


@pytest.mark.parametrize(
    ("name", "cells", "has_colorado"),
    [
        ("ncl-landsea-codes", 1052 + 32, True),
        ("oisst-mask-inverts-land", 490, True),
        ("oisst-land-kept-as-sst", 290, False),
        ("hadisst-ice-flag", 138, False),
    ],
)
def test_cells(tmp_path, name, cells, has_colorado):
    rows, _, tables = load_case(tmp_path, name)
    assert (len(rows), len(rows.filter(lat=39.5, lon=-105.5))) == (cells, has_colorado), left_out(tables)
