"""Helpers that tests of any part share."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl
import pytest

from firehorizon.orchestration.builder import Builder
from firehorizon.orchestration.plan import plan
from firehorizon.orchestration.settings import Settings, load
from firehorizon.warehouse.frames import conform

ROOT = Path(__file__).parent.parent
REAL_DATA = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="the real sample data is not beside the checkout")


COMMAND = [str(Path(sys.executable).with_name("firehorizon"))]


def firehorizon(*arguments, fails=False, **options):
    """Run the command line as a user does."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    assert (done.returncode != 0) == fails, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done


@dataclass
class Warehouse:
    """A published folder, and what its run printed."""

    out: Path
    printed: str = ""

    def sql(self, query, **parameters):
        with duckdb.connect(self.out / "firehorizon.duckdb", read_only=True) as db:
            return db.sql(query, params=parameters).pl()

    @property
    def tables(self):
        return self.sql("FROM meta_tables")["table_name"].to_list()

    @property
    def settings(self):
        """The demo's settings file."""
        return next(self.out.glob("synthetic-inputs-*/*.toml"))


def build(settings, work, *wanted, given=None, say=lambda message: None):
    """Build the tables named in `wanted`, and all they need, without Dagster or publishing.

    `given` maps declared tables to rows that stand in for the steps that write them.
    """
    settings = settings if isinstance(settings, Settings) else load(Path(settings))
    builder = Builder(settings, Path(work))
    Path(work).mkdir(parents=True, exist_ok=True)
    for table, rows in (given or {}).items():
        builder.tables[table.name] = builder.store.write(table, conform(table, [rows]), Path(work))
    steps = plan(("vpd", "fire", "joint"))
    writer = {table.name: step for step in steps for table in step.writes}

    def make(name):
        if name not in builder.tables:
            for table in writer[name].reads:
                make(table.name)
            for made, stored in builder.refresh(writer[name], say).tables.items():
                assert not stored.failures, f"{made}: {stored.failures}"

    for name in wanted:
        make(name)
    return {name: pl.read_parquet(stored.path, glob=False) for name, stored in builder.tables.items()}
