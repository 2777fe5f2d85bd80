"""Helpers that tests of any part share."""

from pathlib import Path

import polars as pl
import pytest

from orchestration.builder import Builder
from orchestration.plan import plan
from orchestration.settings import Settings, load
from warehouse.frames import conform

ROOT = Path(__file__).parent.parent
REAL_DATA = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="the real sample data is not beside the checkout")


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
