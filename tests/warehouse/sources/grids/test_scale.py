"""The cache, the Dask cluster, and memory."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import distributed
import netCDF4
import numpy as np
import pytest
from polars.testing import assert_frame_equal

from benchmarks.regional_means import CHUNK, LAT, LON
from firehorizon.models.errors import InputError
from firehorizon.orchestration.graph import plan
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.sources.context import Cache
from firehorizon.warehouse.sources.grids import netcdf, scheduling
from tests.reader_support import days, field, load, load_climate, months, noise, write
from tests.support import ROOT


def model(folder, name, celsius=10):
    return write(folder / f"x_{name}_rcp45.nc", tas=noise(celsius, 3, "degC"), pr=noise(50, 30, "mm"))


def test_only_new_or_changed_files_are_opened(tmp_path, monkeypatch):
    work, opened, original = tmp_path / "work", set(), netcdf._opened
    first = load_climate(tmp_path, model(tmp_path, "A"), work=work)["climate_monthly"]
    monkeypatch.setattr(netcdf, "_opened", lambda path, file: opened.add(path.name) or original(path, file))
    files = [tmp_path / "x_A_rcp45.nc", model(tmp_path, "B", celsius=11)]
    assert_frame_equal(load_climate(tmp_path, *files, work=work)["climate_monthly"].filter(climate_model="A"), first)
    assert opened == {"x_B_rcp45.nc"}
    model(tmp_path, "A", celsius=20)
    corrected = load_climate(tmp_path, *files, work=work)["climate_monthly"]
    assert corrected.filter(climate_model="A")["tas_c"].min() > 19


def test_the_cache_follows_the_regions_and_survives_damage(tmp_path):
    path = write(tmp_path / "w.nc", tas=noise(10, 3, "degC"), pr=field(50, "mm"))

    def means(regions, work):
        return load(tmp_path, "fire", "weather_monthly", {"weather": path, **regions}, work)["weather_monthly"]

    first = means({}, tmp_path / "work")
    cut = {"domain": [-118, 38, -112, 44]}
    assert_frame_equal(means(cut, tmp_path / "work"), means(cut, None))
    for entry in (tmp_path / "work" / "cache" / "read").glob("*/*"):
        entry.write_bytes(entry.read_bytes()[:40])
    assert_frame_equal(means({}, tmp_path / "work"), first)


def test_no_fire_step_reads_vpd_input():
    steps = plan()
    of_vpd = {table.name for step in steps if step.half != "fire" for table in step.writes}
    assert INPUT_FILES["vpd", "atmosphere"].name in of_vpd
    assert not [step.name for step in steps if step.half == "fire" and of_vpd & {table.name for table in step.reads}]


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    about, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", about]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        processes.append(subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for name in "01":
            start("worker", "--name", f"worker{name}", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=about, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, json.loads(about.read_text())["address"], processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_rows_even_if_a_worker_is_killed(tmp_path, cluster, monkeypatch):
    client, address, victim = cluster
    time_axis = days("2006-01-01", "2006-12-31")
    files = [
        write(
            tmp_path / f"x_M{i}_rcp45.nc",
            **{name: noise(i + 3, 3, unit, time_axis) for name, unit in [("pr", "mm"), ("uas", "m/s"), ("vas", "m/s")]},
            tas=noise(280 + i, 3, "K", time_axis),
        )
        for i in range(8)
    ]
    local = load_climate(tmp_path, *files)["climate_monthly"]
    monkeypatch.setattr(scheduling, "_here", None)

    def has_models_in_hand(dask_worker):
        return dask_worker.name == "worker0" and sum(
            "reduce" in str(t.key) for t in dask_worker.state.all_running_tasks | {*dask_worker.state.ready}
        )

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(load_climate, tmp_path, *files, dask_scheduler=address)
        while not any(client.run(has_models_in_hand).values()):
            assert not running.done()
            time.sleep(0.01)
        victim.kill()
        assert_frame_equal(running.result(timeout=120)["climate_monthly"], local, check_exact=True)
    assert len(client.nthreads()) == 1
    faulty = write(tmp_path / "x_Bad_rcp45.nc", tas=field(285, "degC", months()), pr=field(50, "mm"))
    with pytest.raises(InputError, match=r"x_Bad_rcp45\.nc: `tas` is 285 degC"):
        load_climate(tmp_path, faulty, dask_scheduler=address)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "_SECONDS_TO_WAIT_FOR_CLUSTER", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"dask_scheduler: cannot reach tcp://127\.0\.0\.1"):
            load_climate(tmp_path, model(tmp_path, "A"), dask_scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def write_full_size(path, years):
    """gridMET's grid and chunks. One compressed chunk is copied throughout, so that writing takes no time."""
    import deflate
    import h5py

    with netCDF4.Dataset(path, "w") as dataset:
        for name, values in (("day", np.arange(365 * years)), ("lat", LAT), ("lon", LON)):
            dataset.createDimension(name, len(values))
            dataset.createVariable(name, "f8", (name,))[:] = values
        dataset["day"].setncatts({"units": "days since 2001-01-01", "calendar": "noleap"})
        array = dataset.createVariable("vpd", "u2", ("day", "lat", "lon"), zlib=True, shuffle=False, chunksizes=CHUNK)
        array.setncatts({"units": "kPa", "scale_factor": 0.01})
    chunk = bytes(deflate.zlib_compress(np.full(CHUNK, 150, "u2").tobytes()))
    with h5py.File(path, "r+") as file:
        for window in file["vpd"].iter_chunks():
            file["vpd"].id.write_direct_chunk(tuple(part.start for part in window), chunk)
    return path


MEASURE = """
import sys
from pathlib import Path
from tests.reader_support import load_vpd
for path in map(Path, sys.argv[1:]):
    rows = load_vpd(path.parent, path)["vpd_grid"]
    peak_kb = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(rows["month"].n_unique(), rows["vpd_hpa"].mean(), peak_kb)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_one_and_ten_full_size_years_are_reduced_in_under_2_gb(tmp_path):
    files = [write_full_size(tmp_path / f"{years}.nc", years) for years in (1, 10)]
    lines = subprocess.check_output([sys.executable, "-c", MEASURE, *files], cwd=ROOT, text=True).splitlines()
    counts, means, peaks_kb = np.loadtxt(lines).T
    assert [*counts, *means] == pytest.approx([12, 120, 15, 15])
    assert peaks_kb.max() < 2_000_000


def test_the_cache_builds_data_and_calls_nothing_else(tmp_path):
    class Command:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    cache = Cache(tmp_path / "cache")
    cache.put("data", {"values": np.arange(3), "count": np.int64(4)})
    cache.put("code", Command())
    assert cache.get("data")["values"].tolist() == [0, 1, 2]
    assert cache.get("code") is None and not (tmp_path / "made").exists()
