"""Replaying past months, from the command line and as a backfill."""

import shutil

import dagster as dg
import numpy as np
import polars as pl
import pyogrio
import pytest
import xarray as xr
from polars.testing import assert_frame_equal

import firehorizon as api
from tests.demo_runs import QUIET, whole_release
from tests.support import Warehouse, firehorizon

MONTHS = [f"2012-{month:02d}" for month in range(1, 7)]
ARCHIVES = ("vpd_forecast_archive", "vpd_monthly_archive", "vlf_outlook_archive")
QUICK = """
[vpd]
sst = "vpd/*sst*.nc"
soil_moisture = "vpd/*soil*.nc"
atmosphere = "vpd/*air*.nc"
regions = { path = "fire/synthetic_divisions.zip", name = "DIVISION" }
validations = ["real_time"]
bootstrap_draws = 100
max_lead_months = 13

[fire]
fires = "fire/synthetic_fires.*"
fires_complete_through = 2020
regions = { path = "fire/synthetic_divisions.zip", name = "DIVISION" }
weather = "fire/*_met_*.nc"
testing_years = [2016, 2020]
trees = 5
simulations = 100
bootstrap_draws = 100
"""


def inputs(demo, folder):
    """A settings file for a copy of the demo's observations."""
    shutil.copytree(demo.settings.parent, folder, ignore=shutil.ignore_patterns("*rcp*", "*historical*", "*.csv"))
    (folder / "quick.toml").write_text(QUICK)
    return folder / "quick.toml"


def replay(settings, out, month):
    return Warehouse(out, firehorizon("run", settings, "--out", out, "--as-of", month).stdout)


@pytest.fixture(scope="module")
def settings(demo, tmp_path_factory):
    return inputs(demo, tmp_path_factory.mktemp("replay") / "inputs")


@pytest.fixture(scope="module")
def replayed(settings):
    """Six replays into one folder, in turn. January's release is copied aside."""
    out = settings.parent.with_name("replayed")
    for month in MONTHS:
        warehouse = replay(settings, out, month)
        if month == MONTHS[0]:
            shutil.copytree(out / "releases/latest", out.with_name("january"))
    return warehouse


@pytest.fixture(scope="module")
def january(replayed):
    return Warehouse(replayed.out.with_name("january"))


def test_a_replay_starts_from_its_month_and_says_what_it_is_and_what_it_lacks(replayed):
    assert replayed.sql("SELECT DISTINCT strftime(observed_through, '%Y-%m') FROM mart_outlook").item() == MONTHS[-1]
    assert replayed.sql("SELECT bool_and(is_replay AND is_hindsight AND NOT is_stale) FROM issue_status").item()
    assert replayed.sql("SELECT max(year(ignition_date)) FROM fire_records").item() < 2012
    assert all(replayed.sql(f"FROM {name}")["is_hindsight"].all() for name in ARCHIVES)
    left_out = replayed.sql("FROM meta_left_out")
    assert "vlf_projection" in left_out["table_name"] and not set(left_out["table_name"]) & set(replayed.tables)


def test_the_change_is_from_the_previous_months_issue_archived_or_not(replayed, settings, tmp_path):
    may = replayed.sql("""
        SELECT region, valid_month, vpd_hpa, fires_expected
        FROM vpd_monthly_archive v JOIN vlf_outlook_archive f USING (region, valid_month)
        WHERE v.observed_through = '2012-05-01' AND f.init_month = '2012-05-01'""")
    both = replayed.sql("FROM mart_outlook").join(may, ["region", "valid_month"], suffix="_may")
    assert len(both) == 11 * may["region"].n_unique()
    np.testing.assert_allclose(both["vpd_change_hpa"], both["vpd_hpa"] - both["vpd_hpa_may"])
    np.testing.assert_allclose(both["fires_expected_change"], both["fires_expected"] - both["fires_expected_may"])

    shutil.copytree(replayed.out / ".firehorizon", tmp_path / ".firehorizon")
    assert_frame_equal(
        replay(settings, tmp_path, MONTHS[-1]).sql("FROM mart_outlook"), replayed.sql("FROM mart_outlook")
    )


def spoil(folder, after, fires_after):
    """Change every observation after one day, and every fire after another."""
    for path in folder.glob("*/*.nc"):
        data = xr.load_dataset(path)
        time = next(name for name in data.coords if data[name].dtype.kind == "M")
        for variable in (variable for variable in data.data_vars.values() if variable.ndim >= 3):
            later = np.flatnonzero(data[time] > np.datetime64(after))
            variable[{time: later}] = variable[{time: later[::-1]}].values
        data.to_netcdf(path)
    fires = pyogrio.read_dataframe(folder / "fire/synthetic_fires.zip")
    dates = next(fires[name] for name in fires.columns if name.lower() == "ig_date").astype(str)
    (folder / "fire/synthetic_fires.zip").unlink()
    pyogrio.write_dataframe(
        fires[(dates <= fires_after) | (fires.index % 2 == 0)], folder / "fire/synthetic_fires.gpkg"
    )


def differing(one, other):
    query = "SELECT COLUMNS(lambda c: c <> 'inputs_sha256') FROM {}".format
    assert one.tables == other.tables
    return {t for t in one.tables if not t.startswith("meta_") and not one.sql(query(t)).equals(other.sql(query(t)))}


def test_later_observations_and_unmapped_fires_leave_a_replay_as_it_was(demo, january, tmp_path):
    spoiled = inputs(demo, tmp_path / "inputs")
    last_mapped = january.sql("SELECT max(year(ignition_date)) FROM fire_records").item()
    spoil(spoiled.parent, "2012-01-31", f"{last_mapped}-12-31")
    assert differing(replay(spoiled, tmp_path / "out", MONTHS[0]), january) == set()
    # The control: one month on, the change shows.
    assert {"vpd_forecast", "vlf_outlook"} <= differing(replay(spoiled, tmp_path / "out", MONTHS[1]), january)


def test_a_backfill_gives_the_rows_of_single_replays_and_leaves_the_outlook(settings, replayed, tmp_path):
    current = Warehouse(api.run(settings, tmp_path))
    before = {name: current.sql(f"FROM {name}") for name in ("mart_outlook", "vpd_forecast", "vlf_outlook", *ARCHIVES)}
    span = {"dagster/asset_partition_range_start": MONTHS[0], "dagster/asset_partition_range_end": MONTHS[-1]}
    job = api.definitions(settings, tmp_path).resolve_job_def("issue_months")
    with dg.DagsterInstance.ephemeral() as history:
        assert job.execute_in_process(tags=span, instance=history, run_config=QUIET).success
        assert history.get_materialized_partitions(dg.AssetKey("monthly_issue")) == set(MONTHS)
    whole_release(current)
    for name, rows in before.items():
        expected = pl.concat([rows, replayed.sql(f"FROM {name}")]) if name in ARCHIVES else rows
        assert_frame_equal(current.sql(f"FROM {name}"), expected, check_row_order=False, check_exact=True)
    for name in ("vpd_forecast_scores", "vlf_outlook_scores"):
        scores = current.sql(f"FROM {name}")
        assert scores["init_month"].n_unique() == len(MONTHS) and scores["is_hindsight"].all()


@pytest.mark.parametrize(("month", "message"), [("April 2012", "as in 2012-04"), ("1950-01", "nothing was published")])
def test_a_month_that_cannot_be_replayed_is_refused(settings, tmp_path, month, message):
    assert message in firehorizon("run", settings, "--out", tmp_path, "--as-of", month, fails=True).stderr
