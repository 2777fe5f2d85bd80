"""The Python API, as its docstrings show it."""

import doctest
import subprocess
import sys
from contextlib import chdir

import pytest

import firehorizon
from firehorizon import api


def test_importing_it_loads_nothing_heavy_and_every_name_is_there():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, firehorizon; print(*sys.modules)"], text=True)
    assert not {"dagster", "numba", "xarray", "polars"} & set(loaded.split())
    assert all(">>>" in getattr(firehorizon, name).__doc__ for name in firehorizon.__all__ if name != "InputError")
    assert {"LIM", "VPDOutlook", "TreeEnsemble", "FireModel"} <= set(firehorizon.__all__)


def test_the_examples_run(demo_copy):
    folder = demo_copy.settings.parent
    demo_copy.settings.rename(folder / "firehorizon.toml")
    (folder / "sst.nc").symlink_to(next(folder.glob("vpd/*sst*.nc")))
    (folder / "firehorizon-out").symlink_to(demo_copy.out)
    with chdir(folder):
        failed, attempted = doctest.testmod(api)
    assert failed == 0 and attempted > 8


def test_load_needs_only_the_tables_own_inputs_and_warns_of_what_a_run_would_print(demo):
    folder = demo.settings.parent
    regions = {"path": folder / "fire/synthetic_divisions.zip", "name": "DIVISION", "set": "synthetic divisions"}
    weather = {"weather": folder / "fire/synthetic_met_*.nc", "regions": regions}
    assert firehorizon.load("weather_monthly", {"fire": weather}).equals(demo.sql("FROM weather_monthly"))
    with pytest.warns(UserWarning, match="fire.weather"):
        firehorizon.load(
            "weather_monthly",
            {"fire": weather | {"weather": [weather["weather"], folder / "vpd/synthetic_sst.mnmean.nc"]}},
        )


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ("sst_grids", {"vpd": {}}, "Did you mean `sst_grid`"),
        ("sst_grid", {"vpd": {}}, "needs the setting `vpd.sst`"),
        ("sst_grid", {"fire": {}}, "half that the settings lack"),
        ("sst_grid", {"vpd": {"sst": "nowhere.nc"}}, "no file matches"),
        ("sst_grid", {"vpd": {"ssts": "sst.nc"}}, "did you mean `sst`"),
    ],
)
def test_load_names_what_is_wrong(table, settings, message):
    with pytest.raises(firehorizon.InputError, match=message):
        firehorizon.load(table, settings)


def test_connect_says_how_to_get_a_warehouse(tmp_path):
    with pytest.raises(firehorizon.InputError, match=r"firehorizon\.run"):
        firehorizon.connect(tmp_path)
