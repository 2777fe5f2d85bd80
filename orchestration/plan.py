"""The steps that a settings file calls for, in an order in which they can run."""

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from graphlib import TopologicalSorter

from firehorizon.orchestration import assets
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_REGIONS
from firehorizon.warehouse.steps import Half, Step

REGIONS: dict[Half, Table] = {"vpd": VPD_REGIONS, "fire": FIRE_REGIONS, "joint": FIRE_REGIONS}


def declared_steps() -> list[Step]:
    """Every step that a module of `orchestration.assets` holds, alone or in a list named `STEPS`."""
    found: dict[str, Step] = {}
    for info in pkgutil.iter_modules(assets.__path__):
        names = vars(importlib.import_module(f"{assets.__name__}.{info.name}"))
        found |= {s.name: s for s in [*names.values(), *names.get("STEPS", [])] if isinstance(s, Step)}
    return list(found.values())


def plan(halves: Collection[Half], declared: list[Step] | None = None) -> list[Step]:
    """The steps of these halves, and one more for each table that is written in parts."""
    steps = [_with_regions(s) for s in declared or declared_steps() if s.half in halves]
    parts: dict[Table, list[tuple[Step, Table]]] = defaultdict(list)
    for step in steps:
        for table in step.writes:
            if table.whole:
                parts[table.whole].append((step, table))
    steps += [_stack(whole, [t for _, t in found], found[0][0]) for whole, found in parts.items()]
    writer = {table.name: step.name for step in steps for table in step.writes}
    graph = {step.name: [writer[t.name] for t in step.reads if t.name in writer] for step in steps}
    by_name = {step.name: step for step in steps}
    return [by_name[name] for name in TopologicalSorter(graph).static_order()]


def _with_regions(step: Step) -> Step:
    """A step whose tables carry `region_set` reads it from its half's regions."""
    regions = REGIONS[step.half]
    carries_set = any(column.name == "region_set" for table in step.writes for column in table.columns)
    if carries_set and step.group != "staged" and regions not in (*step.reads, *step.writes):
        return replace(step, reads=(*step.reads, regions))
    return step


def _stack(whole: Table, parts: list[Table], like: Step) -> Step:
    return Step(
        f"stack_{whole.name}",
        "Stacks the rows that several steps write.",
        lambda run: {whole: [run.read(part) for part in parts]},
        like.half,
        like.group,
        tuple(parts),
        (whole,),
    )
