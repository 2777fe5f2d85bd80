"""What a second run rebuilds and keeps, through the command line."""

import re
import subprocess

import duckdb
import numpy as np
import xarray as xr
from polars.testing import assert_frame_equal

from firehorizon.orchestration.graph import plan
from tests.demo_runs import edited, only, rebuilt, run, whole_release
from tests.support import COMMAND, Warehouse, firehorizon


def test_an_unchanged_rerun_builds_and_publishes_nothing(demo):
    before = whole_release(demo)
    assert "nothing to rebuild" in firehorizon("demo", "--out", demo.out).stdout
    assert whole_release(demo) == before


def test_two_runs_at_once_publish_once_while_a_reader_holds_the_database(demo_copy):
    before = whole_release(demo_copy)
    (demo_copy.out / "parquet/mine.txt").write_text("mine")
    command = [*COMMAND, "run", demo_copy.settings, "--out", demo_copy.out]
    with duckdb.connect(demo_copy.out / "firehorizon.duckdb") as reader:
        runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        printed = "".join(process.communicate()[0] for process in runs)
        assert reader.sql("SELECT DISTINCT run_id FROM meta_tables").fetchall() == [(before.run_id,)]
    assert [process.returncode for process in runs] == [0, 0]
    assert printed.count("Waiting for another run") == printed.count("nothing to rebuild") == 1
    assert whole_release(demo_copy).run_id != before.run_id
    assert (demo_copy.out / "parquet/mine.txt").read_text() == "mine"
    earlier = Warehouse(demo_copy.out / "releases" / before.name)
    assert earlier.sql("FROM vpd_forecast_archive").equals(demo_copy.sql("FROM vpd_forecast_archive"))


def test_one_half_keeps_the_other_and_marks_it_stale(demo, demo_copy):
    before = whole_release(demo)
    assert run(demo_copy, edited(demo_copy, only("fire"))).stderr == ""
    after = whole_release(demo_copy)
    assert {before.tables[name].half for name in before.tables.keys() - after.tables.keys()} <= {"joint"}
    for table in ("vpd_skill", "vpd_forecast_archive"):
        assert demo_copy.sql(f"FROM {table}").equals(demo.sql(f"FROM {table}"))
    assert after.tables["vpd_skill"].run_id == before.run_id != after.tables["vlf_projection"].run_id
    assert demo_copy.sql("FROM meta_tables WHERE is_stale <> (half = 'vpd')").is_empty()
    assert demo_copy.sql("SELECT count(vpd_hpa), count(fires_expected) > 0 FROM mart_outlook").row(0) == (0, True)
    assert set(demo_copy.sql("FROM meta_sources")["sha256"]) == set(demo.sql("FROM meta_sources")["sha256"])


def test_real_and_synthetic_tables_never_mix(demo_copy):
    for marker in demo_copy.out.glob("synthetic-inputs-*/*/SYNTHETIC.txt"):
        marker.unlink()
    run(demo_copy, edited(demo_copy, lambda text: only("fire")(text).replace("synthetic = true", "")))
    assert not [table for table in demo_copy.tables if table.startswith("vpd_")]
    assert set(demo_copy.sql("FROM vlf_outlook_archive")["issue"]) == {1}
    before = whole_release(demo_copy)
    assert "holds a warehouse of real data" in run(demo_copy, fails=True).stderr
    assert "holds a warehouse of real data" in firehorizon("demo", "--out", demo_copy.out, fails=True).stderr
    assert whole_release(demo_copy) == before


def test_a_new_month_verifies_nothing_again_and_equals_a_fresh_build(demo_copy, tmp_path):
    grids = {
        path: xr.load_dataset(path) for path in demo_copy.settings.parent.glob("*/*.nc") if "CONUS" not in path.name
    }

    def observe_through(day):
        for path, data in grids.items():
            time = next(name for name in data.coords if data[name].dtype.kind == "M")
            data.sel({time: slice(None, day)}).to_netcdf(path)

    observe_through("2021-05-31")
    run(demo_copy)
    issued = demo_copy.sql("FROM vpd_forecast_archive")
    observe_through("2021-06-30")
    steps = rebuilt(run(demo_copy))
    whole_years = {step.name for step in plan() if step.whole_years}
    assert {"forecast_vpd", "issue_fire_outlook"} <= steps and len(whole_years) > 4
    assert not steps & {"load_climate_models", *whole_years}
    assert str(demo_copy.sql("FROM meta_tables WHERE table_name = 'vpd_skill'")["reaches_through"][0]) == "2020-12-01"
    assert issued.join(demo_copy.sql("FROM vpd_forecast_archive"), on=issued.columns, how="anti").is_empty()

    fresh = Warehouse(tmp_path / "fresh")
    run(fresh, demo_copy.settings)
    for table in (name for name in fresh.tables if not re.search("^meta_|_archive$|_scores$", name)):
        assert_frame_equal(demo_copy.sql(f"FROM {table}"), fresh.sql(f"FROM {table}"))

    # Persistence a year ahead repeats its starting season, which the scores work out again in SQL.
    latest = demo_copy.sql("""
        SELECT s.observed_vpd_hpa, f.vpd_hpa AS modelled
        FROM vpd_forecast_scores s
        JOIN vpd_forecast f ON f.model = s.model AND f.region = s.region AND f.init_month = s.valid_month
        WHERE s.model = 'persistence' AND f.lead_months = 12""")
    assert len(latest) > 0
    np.testing.assert_allclose(latest["observed_vpd_hpa"], latest["modelled"], rtol=1e-5)
