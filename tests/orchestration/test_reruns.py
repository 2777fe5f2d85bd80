"""What a second run rebuilds and keeps, through the command line."""

import shutil
import subprocess

import duckdb
import numpy as np
import xarray as xr

from tests.demo_runs import atmosphere, edited, only, rebuilt, run, whole_release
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


def test_one_half_keeps_the_other_and_drops_what_needs_both(demo, demo_copy):
    before = whole_release(demo)
    assert run(demo_copy, edited(demo_copy, only("fire"))).stderr == ""
    after = whole_release(demo_copy)
    assert set(before.tables) - set(after.tables) == {t.name for t in before.tables.values() if t.half == "joint"}
    assert "vlf_outlook" not in demo_copy.tables and not (demo_copy.out / "parquet/vlf_outlook.parquet").is_symlink()
    for table in ("vpd_skill", "vlf_outlook_archive"):
        assert demo_copy.sql(f"FROM {table}").equals(demo.sql(f"FROM {table}"))
    assert after.tables["vpd_skill"].run_id == before.run_id != after.tables["vlf_projection"].run_id
    assert set(demo_copy.sql("FROM meta_sources")["sha256"]) == set(demo.sql("FROM meta_sources")["sha256"])


def test_real_and_synthetic_tables_never_mix(demo_copy):
    for marker in demo_copy.out.glob("synthetic-inputs-*/*/SYNTHETIC.txt"):
        marker.unlink()
    run(demo_copy, edited(demo_copy, lambda text: only("fire")(text).replace("synthetic = true", "")))
    assert not [table for table in demo_copy.tables if table.startswith("vpd_") or table.endswith("_archive")]
    before = whole_release(demo_copy)
    assert "holds a warehouse of real data" in run(demo_copy, fails=True).stderr
    assert "holds a warehouse of real data" in firehorizon("demo", "--out", demo_copy.out, fails=True).stderr
    assert whole_release(demo_copy) == before


def test_new_months_score_the_archive_and_leave_the_fire_models_alone(demo, demo_copy):
    path = atmosphere(demo_copy)
    xr.load_dataset(path).isel(time=slice(None, -8)).to_netcdf(path)
    quick = edited(demo_copy, lambda text: text.replace("[vpd]", '[vpd]\nvalidations = ["real_time"]'))
    run(demo_copy, quick)
    issued = demo_copy.sql("FROM vpd_forecast_archive")
    assert issued["init_month"].n_unique() == 2 and demo_copy.sql("FROM vpd_forecast_scores").is_empty()

    shutil.copyfile(atmosphere(demo), path)
    steps = rebuilt(run(demo_copy, quick))
    assert {"lim_forecast", "issue_fire_outlook"} <= steps
    assert not steps & {"load_climate_models", "describe_fire_forests", "project_fire_forests"}
    assert issued.join(demo_copy.sql("FROM vpd_forecast_archive"), on=issued.columns, how="anti").is_empty()

    scores = demo_copy.sql("FROM vpd_forecast_scores WHERE model = 'persistence'")
    assert set(scores["lead_months"]) == set(range(1, 9))
    # Persistence a year ahead repeats its starting season, which the scores work out again in SQL.
    latest = demo_copy.sql("""
        SELECT s.observed_vpd_hpa, f.vpd_hpa AS modelled
        FROM vpd_forecast_scores s
        JOIN vpd_forecast f ON f.model = s.model AND f.region = s.region AND f.init_month = s.valid_month
        WHERE s.model = 'persistence' AND f.lead_months = 12""")
    assert len(latest) > 0
    np.testing.assert_allclose(latest["observed_vpd_hpa"], latest["modelled"], rtol=1e-5)
