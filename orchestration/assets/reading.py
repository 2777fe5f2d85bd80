"""What the steps that load input files share."""

import polars as pl

from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File, listed
from firehorizon.warehouse.sources.options import (
    FireRegionReading,
    FireVariables,
    Replay,
    VpdVariables,
)
from firehorizon.warehouse.sources.regions import polygons as regions
from firehorizon.warehouse.steps import Run


def open_input(run: Run, half: str, setting: str) -> tuple[list[File], Context]:
    """The files of one setting, and the context in which they are read."""
    names = next((o.variable_names for o in run.groups.values() if isinstance(o, VpdVariables | FireVariables)), {})
    last_month = run.options(Replay).last_month if Replay in run.groups else None
    cache = Cache(run.cache / "read" / f"{half}_{setting}")
    context = Context(f"{half}.{setting}", cache, run.say, names, last_month)
    return listed(run.read(INPUT_FILES[half, setting])), context


def fire_regions(run: Run) -> tuple[regions.Regions, Context]:
    """The polygons of `fire.regions`."""
    options, (files, context) = run.options(FireRegionReading), open_input(run, "fire", "regions")
    return regions.read_regions(files, options.regions, options.domain, context), context


def of_included(rows: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """The rows of the regions that `table` includes, with their `region_set`."""
    return rows.join(table.filter("is_included").select("region", "region_set"), on="region")
