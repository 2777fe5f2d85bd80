"""Reruns, failures and accidents, through the command line on copies of the demo."""

import multiprocessing
import random
import re
import resource
import shutil
import subprocess
import time

import duckdb
import numpy as np
import pytest
import xarray as xr

from orchestration import commands
from tests.support import COMMAND, Warehouse, firehorizon
from warehouse.release.folder import Folder
from warehouse.sources.local import sha256


def run(warehouse, settings=None, **options):
    return firehorizon("run", settings or warehouse.settings, "--out", warehouse.out, **options)


def edited(warehouse, change):
    """Other settings, beside the demo's."""
    path = warehouse.settings.with_name("edited.cfg")
    path.write_text(change(warehouse.settings.read_text()))
    return path


def only(half):
    other = {"vpd": "fire", "fire": "vpd"}[half]
    return lambda text: "".join(s for s in re.split(r"(?m)^(?=\[)", text) if not s.startswith(f"[{other}"))


def rebuilt(done):
    return set(re.findall(r"\] (\w+): [\d.]+ s", done.stdout))


def whole_release(warehouse):
    """The release that is served, after checking that every file of it is in place."""
    folder = Folder(warehouse.out)
    release = folder.current()
    assert folder.is_serving(release)
    assert warehouse.sql("FROM meta_tables WHERE table_name = 'meta_tables'")["run_id"][0] == release.run_id
    return release


def atmosphere(warehouse):
    return next(warehouse.settings.parent.glob("vpd/*air*.nc"))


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
    run(demo_copy, edited(demo_copy, only("fire")))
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
    assert not steps & {"load_climate_models", "grow_fire_forests", "average_fire_ensembles", "project_calibrated"}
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


def _without_units(air):
    air["air"].attrs.pop("units")
    return air


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (None, "no file matches .*air"),
        (lambda air: air.drop_vars("rhum"), "humidity.*air"),
        (_without_units, "air.*unit"),
        (lambda air: air.drop_isel(time=100), "1990-05"),
    ],
    ids=["file", "variable", "unit", "gap"],
)
def test_bad_input_is_named_and_the_warehouse_stays(demo_copy, spoil, message):
    before, path = whole_release(demo_copy), atmosphere(demo_copy)
    air = xr.load_dataset(path)
    path.unlink()
    if spoil:
        spoil(air).to_netcdf(path)
    error = run(demo_copy, edited(demo_copy, only("vpd")), fails=True).stderr
    assert re.search(message, error) and len(error.splitlines()) == 1, error
    assert whole_release(demo_copy) == before


def test_a_failed_check_or_a_full_disk_publishes_nothing_and_the_next_run_does(demo_copy):
    before = whole_release(demo_copy)
    hopeless = edited(demo_copy, lambda text: only("fire")(text) + "scale_reduction_limit = 1.0001\nmax_draws = 100\n")
    assert "Table bma_weights failed" in run(demo_copy, hopeless, fails=True).stderr
    assert whole_release(demo_copy) == before

    def limit_file_size():
        size = (demo_copy.out / "firehorizon.duckdb").stat().st_size // 2
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    assert "no room left" in run(demo_copy, fails=True, preexec_fn=limit_file_size).stderr
    assert whole_release(demo_copy) == before
    run(demo_copy)
    assert whole_release(demo_copy).run_id != before.run_id


def test_twenty_kills_leave_a_whole_release_and_the_next_run_succeeds(demo_copy):
    # Runs fork from a server that has done the imports, so that every kill lands in real work.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["orchestration.commands", "orchestration.runner", "orchestration.assets.fire"])
    settings = edited(demo_copy, only("fire"))
    table = next(settings.parent.glob("fire/*.csv"))

    def run_for(seconds):
        with table.open("a") as file:
            file.write("\n")  # Something to reload and publish.
        process = context.Process(target=commands.run, args=(settings, demo_copy.out))
        process.start()
        started = time.perf_counter()
        process.join(seconds)
        process.kill()
        process.join()
        return process.exitcode, time.perf_counter() - started

    code, duration = run_for(None)
    assert code == 0
    expected, moments, codes = demo_copy.sql("FROM vlf_projection"), random.Random(0), []
    for _ in range(20):
        while (result := run_for(moments.uniform(0, duration)))[0] == 0:
            duration = result[1]
        codes.append(result[0])
        whole_release(demo_copy)
        assert demo_copy.sql("FROM vlf_projection").equals(expected)
    assert codes == [-9] * 20
    run(demo_copy, settings)
    assert demo_copy.sql("FROM vlf_projection").equals(expected)
    assert sha256(table) in demo_copy.sql("FROM meta_sources")["sha256"]
