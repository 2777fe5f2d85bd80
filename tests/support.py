"""Helpers that tests of any part share."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl
import pytest

from firehorizon.orchestration.project import Project
from firehorizon.orchestration.settings import Settings, load
from firehorizon.warehouse.catalog.staged import FIRE_LEFT_OUT
from firehorizon.warehouse.frames import conform, scan, schema
from firehorizon.warehouse.release.folder import Folder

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

    `given` maps declared tables to rows that stand in for the steps that write them. A wanted table that is left
    out raises its reason. The entry `left_out` holds the input that these steps did not use.
    """
    project = Project(settings if isinstance(settings, Settings) else load(Path(settings)), Folder(Path(work)))
    stand_ins = {
        table.name: project.store.write(table, [conform(table, [rows])]) for table, rows in (given or {}).items()
    }
    tables = project.build(wanted, say, stand_ins)
    for name in wanted:
        tables[name].require_present()
    unused = pl.DataFrame([row for stored in tables.values() for row in stored.unused], schema=schema(FIRE_LEFT_OUT))
    built = {name: scan(stored.path).collect() for name, stored in tables.items() if not stored.why_absent}
    return built | {"left_out": unused}
