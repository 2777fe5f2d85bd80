"""`python -m benchmarks.job COMMAND`: the whole job, as users wait for it. Each command prints a Markdown table.

Kernels compile once after an install, so run `firehorizon demo` first.
"""

import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import duckdb
import numpy as np
import typer

from benchmarks.harness import REPEATS, timed
from benchmarks.inputs import months_earlier, read_settings, save_settings
from benchmarks.runs import COMMAND, HEADER, Usage, apart, differences, report, used_by, verdict
from firehorizon.warehouse.queries import SQL_DIR
from firehorizon.warehouse.sources.sample.size import SIZES
from firehorizon.warehouse.sources.sample.write import write_sample

ROOT = Path(__file__).parent.parent
OLD_RELEASE = "44b35c9"
BASE = replace(SIZES["small"], sst_degrees=6, vpd_degrees=2.5, vpd_regions=9, fire_regions=8, climate_models=4)
TENFOLD = {
    "cells": replace(
        BASE, **{f"{k}_degrees": getattr(BASE, f"{k}_degrees") / 10**0.5 for k in ("sst", "vpd", "weather")}
    ),
    "regions": replace(BASE, vpd_regions=10 * BASE.vpd_regions, fire_regions=10 * BASE.fire_regions),
    "climate models": replace(BASE, climate_models=10 * BASE.climate_models),
    "fires": replace(BASE, fire_multiple=10),
}
_BACKFILL = """
import sys, dagster, firehorizon
settings, out, first, last = sys.argv[1:]
span = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
job = firehorizon.definitions(settings, out).resolve_job_def("issue_months")
job.execute_in_process(tags=span, instance=dagster.DagsterInstance.local_temp())
"""

app = typer.Typer(help=__doc__, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Settings = Annotated[Path, typer.Argument(exists=True, help="A settings file that names local inputs.")]


@contextmanager
def _table() -> Iterator[Path]:
    """Starts a table, and gives a scratch folder."""
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory(prefix="firehorizon-bench-") as folder:
        yield Path(folder)


def _run(label: str, settings: Path, out: Path, command: Path = COMMAND) -> Usage:
    return report(label, used_by(command, "run", settings, "--out", out))


def _install_old_release(folder: Path) -> Path:
    """It gets the versions of libraries that it pinned, and compiles its kernels in a demo."""
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "-o", archive, OLD_RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder, filter="data")
    subprocess.run(["make", "demo", f"PYTHON={sys.executable}"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / ".venv/bin/firehorizon"


@app.command()
def run(settings: Annotated[list[Path], typer.Argument(exists=True)]) -> None:
    """A first build from each settings file."""
    with _table() as folder:
        for number, path in enumerate(settings):
            _run(f"`{path.name}`", path, folder / str(number))


@app.command()
def release(
    settings: Settings,
    old: Annotated[Path | None, typer.Option(help=f"The command of {OLD_RELEASE}. [default: install it]")] = None,
) -> None:
    """The whole job and a new month of every input, beside the old release's whole job.

    A folder is built from inputs that lack their last two months, which then arrive one at a time. If the inputs end
    in December, the first is an ordinary month and the second completes a year. Each result must equal a fresh build.
    """
    with _table() as folder:
        old = old or _install_old_release(folder / "old")
        inputs, out, notes = folder / "inputs", folder / "monthly", []
        used_by(COMMAND, "run", apart(months_earlier, settings, 2, inputs), "--out", out)
        before = _run(f"Whole job, {OLD_RELEASE}", settings, folder / "before", old)
        whole = _run("Whole job", settings, folder / "whole")
        for months, label in (1, "A new month of every input"), (0, "The inputs' last month"):
            current = apart(months_earlier, settings, months, inputs)
            usage = _run(label, current, out)
            used_by(COMMAND, "run", current, "--out", fresh := folder / f"fresh-{months}")
            compared, differing = apart(differences, out, fresh)
            equality = (
                f"DIFFERENT from a fresh build: {', '.join(differing)}" if differing else "Equal to a fresh build"
            )
            notes.append(f"{label}: {usage.wall_s / before.wall_s:.3f} of the old job. {equality} ({compared} tables).")
            if months:
                notes.insert(0, verdict("A new month over the old whole job", usage.wall_s / before.wall_s, 1 / 6))
    print("", verdict("The whole job over the old one", whole.wall_s / before.wall_s, 1 / 2), *notes, sep="\n")
    raise typer.Exit(int(any("DIFFERENT" in note for note in notes)))


@app.command()
def backfill(
    settings: Settings,
    last: Annotated[str, typer.Option(help="The last month to replay.")] = "2012-12",
    months: Annotated[int, typer.Option(min=1)] = 12,
) -> None:
    """One backfill against a replay of each of its months. Both start from a copy of a finished build."""
    span = [str(np.datetime64(last, "M") - np.timedelta64(back, "M")) for back in reversed(range(months))]
    with _table() as folder:
        used_by(COMMAND, "run", settings, "--out", folder / "together")
        shutil.copytree(folder / "together", folder / "singly", symlinks=True)
        together = used_by(sys.executable, "-c", _BACKFILL, settings, folder / "together", span[0], span[-1])
        report(f"A backfill of {span[0]} to {span[-1]}", together)
        each = [used_by(COMMAND, "run", settings, "--as-of", month, "--out", folder / "singly") for month in span]
    singly = Usage(sum(u.wall_s for u in each), sum(u.cpu_s for u in each), max(u.peak_gb for u in each), {})
    report(f"{months} replays, one after another in one folder", singly)
    print("", verdict("The backfill over the replays", together.wall_s / singly.wall_s, 1 / 2), sep="\n")


@app.command()
def areas(
    settings: Settings,
    regions: Annotated[Path, typer.Argument(exists=True, help="A file of many areas.")],
    name: Annotated[str, typer.Argument(help="Its field of names.")],
) -> None:
    """Both halves of a settings file, with their regions replaced by these areas."""
    changed = read_settings(settings)
    changed["vpd"].pop("region_groups", None)
    for half in ("vpd", "fire"):
        changed[half]["regions"] = {"path": str(regions.resolve()), "name": name}
    with _table() as folder:
        usage = _run(f"`{settings.name}` on `{regions.name}`", save_settings(changed, folder / "areas.toml"), folder)
        with duckdb.connect(folder / "firehorizon.duckdb", read_only=True) as db:
            counts = db.sql("SELECT half, count_if(is_included), count(*) FROM mart_regions GROUP BY half").fetchall()
    print("", *(f"The {half} half uses {used} of {total} areas." for half, used, total in counts), sep="\n")
    print(verdict("Peak memory", usage.peak_gb, 4, " GB"))


@app.command()
def scaling(only: Annotated[list[str] | None, typer.Argument(help=f"Some of {', '.join(TENFOLD)}.")] = None) -> None:
    """Synthetic inputs with ten times the cells, regions, climate models and fires in turn. No grid is coarsened."""
    sizes = {"The base": BASE} | {f"Ten times the {name}": TENFOLD[name] for name in only or TENFOLD}
    with _table() as folder:
        for label, size in sizes.items():
            settings = read_settings(apart(write_sample, folder / "inputs", size))
            settings["vpd"] |= {"max_cells": 100_000, "max_sst_cells": 300_000}
            _run(label, save_settings(settings, folder / "inputs/uncoarsened.toml"), folder / "out")
            for name in ("inputs", "out"):
                shutil.rmtree(folder / name)


@app.command()
def demo(size: str = "small", ui: Annotated[bool, typer.Option(help="Also run the job in the UI.")] = False) -> None:
    """The demo, a rerun with nothing changed, and the quick commands."""
    with _table() as folder:
        report(f"`demo --size {size}`", used_by(COMMAND, "demo", "--size", size, "--out", out := folder / "out"))
        _run("A rerun with nothing changed", settings := next(out.glob("synthetic-inputs-*/*.toml")), out)
        quick = {"`--help`": ["--help"], "`sql`, on a mart": ["sql", "FROM mart_vpd_outlook", "--out", out]}
        for label, arguments in quick.items():
            report(label, min((used_by(COMMAND, *arguments) for _ in range(REPEATS)), key=lambda usage: usage.wall_s))
        with duckdb.connect(out / "firehorizon.duckdb", read_only=True) as db:
            seconds = [timed(lambda p=path: db.sql(p.read_text()).pl())[0] for path in SQL_DIR.glob("examples/*.sql")]
        print(f"\nThe slowest of {len(seconds)} example queries: {max(seconds):.2f} s")
        if ui:
            print(f"The same job in the UI: {_through_the_ui(settings, folder / 'ui'):.0f} s")


def _through_the_ui(settings: Path, out: Path) -> float:
    """Seconds from launching the job in a running UI until it has succeeded."""
    import tenacity
    from dagster import DagsterRunStatus
    from dagster_graphql import DagsterGraphQLClient

    from firehorizon.orchestration.definitions import JOB

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [COMMAND, "ui", settings, "--out", out, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            client = DagsterGraphQLClient("127.0.0.1", port)
            patiently = tenacity.Retrying(stop=tenacity.stop_after_delay(120), wait=tenacity.wait_fixed(1))
            run = patiently(client.submit_job_execution, JOB)
            started = time.perf_counter()
            while (status := client.get_run_status(run)) != DagsterRunStatus.SUCCESS:
                if status == DagsterRunStatus.FAILURE:
                    raise RuntimeError("The UI's job failed.")
                time.sleep(1)
            return time.perf_counter() - started
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    app()
