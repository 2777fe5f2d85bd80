"""Bad input, failed checks, full disks and kills: the last release stays whole."""

import multiprocessing
import pkgutil
import random
import re
import resource
import shutil
import time

import pytest
import xarray as xr

from firehorizon.orchestration import assets, commands
from tests.demo_runs import atmosphere, edited, only, publish_without_dagster, run, whole_release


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


@pytest.fixture
def fire_half(demo_copy):
    """The demo's inputs and finished steps with nothing published, and settings for its fire half: quick to publish."""
    for path in [*demo_copy.out.glob("*.*"), *demo_copy.out.glob("[pe]*/*")]:
        if path.is_symlink():
            path.unlink()
    shutil.rmtree(demo_copy.out / "releases")
    return edited(demo_copy, only("fire"))


def test_a_failed_check_or_a_full_disk_publishes_nothing_and_the_next_run_does(demo_copy, fire_half):
    publish_without_dagster(fire_half, demo_copy.out)
    before, good = whole_release(demo_copy), fire_half.read_text()
    fire_half.write_text(good + "scale_reduction_limit = 1.0001\nmax_draws = 100\n")
    assert "Table bma_weights failed" in run(demo_copy, fire_half, fails=True).stderr
    assert whole_release(demo_copy) == before
    fire_half.write_text(good + "scale_reduction_limit = 1.1\n")

    def limit_file_size():
        size = (demo_copy.out / "firehorizon.duckdb").stat().st_size // 2
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    assert "no room left" in run(demo_copy, fire_half, fails=True, preexec_fn=limit_file_size).stderr
    assert whole_release(demo_copy) == before
    run(demo_copy, fire_half)
    assert whole_release(demo_copy).run_id != before.run_id


def test_twenty_kills_leave_a_whole_release_and_the_next_run_succeeds(demo, demo_copy, fire_half):
    # Runs fork from a server that has done the imports, so that every kill lands in real work.
    context = multiprocessing.get_context("forkserver")
    steps = [f"firehorizon.orchestration.assets.{module.name}" for module in pkgutil.iter_modules(assets.__path__)]
    publishing = [
        "firehorizon.warehouse.report.page",
        "firehorizon.warehouse.release.exports",
        "sqlglot.dialects.duckdb",
    ]
    context.set_forkserver_preload(["firehorizon.orchestration.runner", *steps, *publishing])
    settings, years = re.sub(r"(?m)^simulated_years.*", "", fire_half.read_text()), iter(range(100, 1000))

    def run_for(seconds, job):
        fire_half.write_text(f"{settings}simulated_years = {next(years)}\n")  # Something to rebuild and publish.
        process = context.Process(target=job, args=(fire_half, demo_copy.out))
        process.start()
        started = time.perf_counter()
        process.join(seconds)
        process.kill()
        process.join()
        return process.exitcode, time.perf_counter() - started

    expected, moments, codes = demo.sql("FROM vlf_projection"), random.Random(0), []
    for job, kills in ((commands.run, 5), (publish_without_dagster, 15)):
        code, duration = run_for(None, job)
        assert code == 0
        for _ in range(kills):
            while (result := run_for(moments.uniform(0, duration), job))[0] == 0:
                duration = result[1]
            codes.append(result[0])
            whole_release(demo_copy)
            assert demo_copy.sql("FROM vlf_projection").equals(expected)
    assert codes == [-9] * 20
    run(demo_copy, fire_half)
    assert demo_copy.sql("FROM vlf_projection").equals(expected)
    assert demo_copy.sql("FROM vlf_simulated_years")["simulated_year"].n_unique() == next(years) - 1
