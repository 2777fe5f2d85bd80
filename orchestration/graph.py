"""The steps that a settings file calls for, in an order in which they can run."""

import importlib
import pkgutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from graphlib import TopologicalSorter

import polars as pl

from firehorizon.orchestration import assets
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import FIRE_LEFT_OUT, FIRE_REGIONS, VPD_LEFT_OUT, VPD_REGIONS
from firehorizon.warehouse.steps import Half, Outputs, Run, Step

HALVES: tuple[Half, ...] = ("vpd", "fire")


def regions_of(step: Step) -> Table:
    """The table in which a step's `region_set` is looked up."""
    return VPD_REGIONS if step.half == "vpd" else FIRE_REGIONS


@cache
def declared_steps() -> list[Step]:
    """Every step that a module of `orchestration.assets` holds, alone or in a list named `STEPS`."""
    found: dict[str, Step] = {}
    for info in pkgutil.iter_modules(assets.__path__):
        names = vars(importlib.import_module(f"{assets.__name__}.{info.name}"))
        found |= {s.name: s for s in [*names.values(), *names.get("STEPS", [])] if isinstance(s, Step)}
    steps = [_with_regions(step) for step in found.values()]
    return [*steps, _left_out_step("vpd", VPD_LEFT_OUT, steps), _left_out_step("fire", FIRE_LEFT_OUT, steps)]


def plan(halves: Collection[str] = HALVES) -> list[Step]:
    """The steps of these halves, and those of neither half that can do with them."""
    writer = {table: step for step in declared_steps() for table in step.writes}
    order = TopologicalSorter({step.name: [writer[table].name for table in step.inputs] for step in declared_steps()})
    by_name = {step.name: step for step in declared_steps()}
    kept: dict[str, Step] = {}
    for step in map(by_name.__getitem__, order.static_order()):
        needs = [writer[table].name for table in step.inputs if table not in step.may_read]
        if (step.half in halves or step.half not in HALVES) and all(name in kept for name in needs):
            kept[step.name] = step
    return list(kept.values())


def needed_for(names: Iterable[str], steps: Sequence[Step], given: Collection[str] = ()) -> list[Step]:
    """Those of `steps` that the named tables are made by or from, short of the `given` tables."""
    wanted, found = set(names), []
    for step in reversed(steps):
        if any(table.name in wanted and table.name not in given for table in step.writes):
            found.append(step)
            wanted |= {table.name for table in step.inputs}
    return found[::-1]


def _with_regions(step: Step) -> Step:
    """A model's step whose tables carry `region_set` reads it from its half's regions."""
    carries_set = any(column.name == "region_set" for table in step.writes for column in table.columns)
    if not carries_set or step.group == "staged" or step.half == "archive" or regions_of(step) in step.inputs:
        return step
    return replace(step, may_read=(*step.may_read, regions_of(step)))


def _left_out_step(half: Half, table: Table, steps: Sequence[Step]) -> Step:
    def gather(run: Run) -> Outputs:
        return {table: pl.DataFrame(run.unused_upstream).unique()}

    tellers = tuple(step.writes[0] for step in steps if step.half == half and step.leaves_out)
    about = "Gathers what the steps report as unused input."
    return Step(f"gather_{table.name}", about, gather, half, "staged", (), (table,), (), False, True, tellers)
