"""The cache, processes, and memory."""

import subprocess
import sys
import zlib

import netCDF4
import numpy as np
import pytest
from polars.testing import assert_frame_equal

from benchmarks.regional_means import CHUNK, LAT, LON
from firehorizon.models.errors import InputError
from firehorizon.orchestration.graph import plan
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.sources.context import Cache
from firehorizon.warehouse.sources.grids import scheduling, variables
from tests.reader_support import field, load, load_climate, noise, write
from tests.support import ROOT


def model(folder, name, celsius=10):
    return write(folder / f"x_{name}_rcp45.nc", tas=noise(celsius, 3, "degC"), pr=noise(50, 30, "mm"))


def test_only_new_or_changed_files_are_opened(tmp_path, monkeypatch):
    work, opened, original = tmp_path / "work", set(), variables.opened
    first = load_climate(tmp_path, model(tmp_path, "A"), work=work)["climate_monthly"]
    monkeypatch.setattr(variables, "opened", lambda path, file: opened.add(path.name) or original(path, file))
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
    of_vpd = {table.name for step in steps if step.half == "vpd" for table in step.writes}
    assert INPUT_FILES["vpd", "atmosphere"].name in of_vpd
    assert not [step.name for step in steps if step.half == "fire" and of_vpd & {table.name for table in step.reads}]


@pytest.mark.slow
def test_processes_give_the_same_rows_and_the_same_refusals(tmp_path, monkeypatch):
    files = [model(tmp_path, name, celsius) for name, celsius in zip("ABC", (8, 10, 12), strict=True)]
    here = load_climate(tmp_path, *files)["climate_monthly"]
    monkeypatch.setattr(scheduling, "_VALUES_WORTH_PROCESSES", 0)
    assert_frame_equal(load_climate(tmp_path, *files)["climate_monthly"], here, check_exact=True)
    with pytest.raises(InputError, match=r"x_Bad_rcp45\.nc: `tas` is 28\d\.\d+ degC"):
        load_climate(tmp_path, model(tmp_path, "Bad", 285))


def write_full_size(path, years):
    """gridMET's grid and chunks. One compressed chunk is copied throughout, so that writing takes no time."""
    import h5py

    with netCDF4.Dataset(path, "w") as dataset:
        for name, values in (("day", np.arange(365 * years)), ("lat", LAT), ("lon", LON)):
            dataset.createDimension(name, len(values))
            dataset.createVariable(name, "f8", (name,))[:] = values
        dataset["day"].setncatts({"units": "days since 2001-01-01", "calendar": "noleap"})
        array = dataset.createVariable("vpd", "u2", ("day", "lat", "lon"), zlib=True, shuffle=False, chunksizes=CHUNK)
        array.setncatts({"units": "kPa", "scale_factor": 0.01})
    chunk = zlib.compress(np.full(CHUNK, 150, "u2").tobytes())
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


@pytest.mark.slow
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
