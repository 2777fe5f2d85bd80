"""Timing whole runs of a command, and comparing what they publish."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import duckdb
import polars as pl
from polars.testing import assert_series_equal

COMMAND = Path(sys.executable).with_name("firehorizon")
HEADER = "| Run | Wall time | CPU time | Peak memory | Slowest steps |\n" + "|---" * 5 + "|"

# A folder's archives, and what is read from them, depend on its earlier runs by design.
_FROM_HISTORY = """
    WITH RECURSIVE found AS (
        SELECT table_name, column_name FROM meta_columns JOIN meta_tables USING (table_name)
        WHERE half = 'archive' OR table_name LIKE 'meta%' OR table_name = 'previous_outlook'
        UNION
        SELECT l.table_name, l.column_name FROM meta_column_lineage l
        JOIN found f ON (f.table_name, f.column_name) = (l.upstream_name, l.upstream_column)
    )
    FROM found
"""


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_gb: float
    """Of the largest single process."""
    steps: dict[str, float]


def used_by(*command: object) -> Usage:
    with tempfile.TemporaryFile("w+") as printed:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=printed, stderr=subprocess.STDOUT)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        printed.seek(0)
        text = printed.read()
    if process.returncode:
        raise SystemExit(f"{text[-2000:]}\nThis failed: {' '.join(map(str, command))}")
    steps = {name: float(seconds) for name, seconds in re.findall(r"\] (\w+): ([\d.]+) s", text)}
    return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6, steps)


def report(label: str, usage: Usage) -> Usage:
    """Print a row of the table under `HEADER`."""
    slowest = ", ".join(
        f"`{name}` {usage.steps[name]:.1f} s" for name in sorted(usage.steps, key=usage.steps.get)[:-4:-1]
    )
    print(f"| {label} | {usage.wall_s:.1f} s | {usage.cpu_s:.1f} s | {usage.peak_gb:.2f} GB | {slowest} |", flush=True)
    return usage


def verdict(label: str, value: float, most: float, unit: str = "") -> str:
    return f"{label}: {value:.3f}{unit}. The target of {most:.3g}{unit} is {'met' if value <= most else 'MISSED'}."


def apart[R](function: Callable[..., R], *arguments: object) -> R:
    """Call in another process, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def differences(out: Path, other: Path) -> tuple[int, list[str]]:
    """How many tables two warehouses were compared on, and the tables or columns that differ beyond rounding."""
    with duckdb.connect((out / "firehorizon.duckdb").resolve(), read_only=True) as db:
        exempt = set(db.sql(_FROM_HISTORY).fetchall())
    tables, others = (pl.read_parquet(folder / "parquet/meta_columns.parquet") for folder in (out, other))
    compared, differing = 0, sorted(set(tables["table_name"]) ^ set(others["table_name"]))
    for (table,), columns in tables.group_by("table_name", maintain_order=True):
        names = [name for name in columns["column_name"] if (table, name) not in exempt]
        if names and table not in differing:
            compared, key = compared + 1, columns.filter("is_key")["column_name"].to_list()
            rows, other_rows = (pl.read_parquet(at / f"parquet/{table}.parquet").sort(key) for at in (out, other))
            for name in names:
                try:
                    assert_series_equal(rows[name], other_rows[name], rel_tol=1e-6, abs_tol=1e-9)
                except AssertionError:
                    differing.append(f"{table}.{name}")
    return compared, differing
