"""`python -m benchmarks.job [sizes] [scaling]`: the whole job on synthetic inputs, by command line, UI and SQL."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import dagster as dg
import duckdb
import tenacity
import xarray as xr
from dagster_graphql import DagsterGraphQLClient

from benchmarks.harness import timed
from firehorizon.orchestration.definitions import JOB
from firehorizon.orchestration.instance import open_instance
from firehorizon.warehouse.queries import SQL_DIR
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.sources.sample.size import SIZES, Size
from firehorizon.warehouse.sources.sample.write import write_sample

COMMAND = str(Path(sys.executable).with_name("firehorizon"))
PAPER = SIZES["paper"]
TENFOLD = {
    "cells": replace(PAPER, **{f"{k}_degrees": getattr(PAPER, f"{k}_degrees") / 10**0.5 for k in ("sst", "vpd")}),
    "regions": replace(PAPER, vpd_regions=10 * PAPER.vpd_regions, fire_regions=10 * PAPER.fire_regions),
    "climate models": replace(PAPER, climate_models=10 * PAPER.climate_models),
    "fires": replace(PAPER, fire_multiple=10),
}


def _step_seconds(out: Path) -> dict[str, float]:
    """What each step of the last run spent on its own work, before its tables were written and checked."""
    with open_instance(Folder(out)) as history:
        entries = history.all_logs(history.get_runs(limit=1)[0].run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
    found = {entry.step_key: entry.asset_materialization.metadata.get("compute_seconds") for entry in entries}
    return {step: seconds.value for step, seconds in found.items() if seconds}


def measure(label: str, out: Path, *arguments: object, is_full: bool = True) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([COMMAND, *map(str, arguments), "--out", out], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    if status:
        raise RuntimeError(f"{label} failed.")
    cells = [
        label,
        f"{wall:.1f} s",
        f"{(usage.ru_utime + usage.ru_stime) / wall:.2f}",
        f"{usage.ru_maxrss / 1e6:.1f} GB",
    ]
    steps = _step_seconds(out) if is_full else {}
    slowest = ", ".join(f"`{name}` {steps[name]:.0f} s" for name in sorted(steps, key=steps.get)[:-4:-1])
    print("|", " | ".join([*cells, f"{1 - sum(steps.values()) / wall:.0%}" if steps else "", slowest]), "|", flush=True)


def through_the_ui(settings: Path, out: Path) -> float:
    """Seconds from launching the job in a running UI until it has succeeded."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [COMMAND, "ui", settings, "--out", out, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            client = DagsterGraphQLClient("127.0.0.1", port)
            patiently = tenacity.Retrying(stop=tenacity.stop_after_delay(120), wait=tenacity.wait_fixed(1))
            run = patiently(client.submit_job_execution, JOB)
            started = time.perf_counter()
            while (status := client.get_run_status(run)) != dg.DagsterRunStatus.SUCCESS:
                if status == dg.DagsterRunStatus.FAILURE:
                    raise RuntimeError("The UI's job failed.")
                time.sleep(1)
            return time.perf_counter() - started
        finally:
            server.send_signal(signal.SIGINT)


def _sample(folder: Path, size: Size) -> Path:
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:  # A child's peak memory starts from its parent's.
        return apart.submit(write_sample, folder, size).result()


def sizes(folder: Path) -> Iterator[str]:
    firehorizon = [COMMAND, "demo", "--out", folder / "warm"]
    subprocess.run(firehorizon, check=True, stdout=subprocess.DEVNULL)  # Compiles the kernels, if they are not yet.
    measure("`demo`", folder / "small", "demo")
    measure("`demo --size paper`", out := folder / "paper", "demo", "--size", "paper")
    settings = next(out.glob("synthetic-inputs-*/*.toml"))
    measure("The same, unchanged", out, "run", settings, is_full=False)
    yield f"The same job through the UI: {through_the_ui(settings, folder / 'ui'):.0f} s"
    air = next(settings.parent.glob("vpd/*air*.nc"))
    xr.load_dataset(air).isel(time=slice(-1)).to_netcdf(air)
    measure("The same, with VPD a month shorter", out, "run", settings)

    for name, arguments in {"`--help`": ["--help"], "`sql`": ["sql", "FROM mart_vpd_outlook", "--out", out]}.items():
        seconds, _ = timed(lambda a=arguments: subprocess.run([COMMAND, *a], check=True, capture_output=True), 3)
        yield f"{name}: {seconds:.2f} s"
    queries = {}
    for path in (SQL_DIR / "examples").glob("*.sql"):
        with duckdb.connect(out / "firehorizon.duckdb", read_only=True) as db:
            queries[path.stem], _ = timed(lambda p=path, db=db: db.sql(p.read_text()).pl())
    slowest = max(queries, key=queries.get)
    yield f"Slowest of {len(queries)} example queries: {slowest}, {queries[slowest]:.2f} s"


def scaling(folder: Path) -> None:
    for name, size in {"": PAPER, **TENFOLD}.items():
        with tempfile.TemporaryDirectory(dir=folder) as own:
            settings = _sample(Path(own), size)
            uncoarsened = "[vpd]\nmax_cells = 100_000\nmax_sst_cells = 300_000"
            settings.write_text(settings.read_text().replace("[vpd]", uncoarsened))
            measure(f"Ten times the {name}" if name else "Paper size", Path(own, "out"), "run", settings)


def main(parts: list[str]) -> None:
    print("| Run | Wall time | Cores busy | Peak memory | Outside the steps | Slowest steps |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        notes = list(sizes(Path(folder))) if "sizes" in parts else []
        if "scaling" in parts:
            scaling(Path(folder))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:] or ["sizes", "scaling"])
