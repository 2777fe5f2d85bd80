"""What the user's own files hold, and which of it a run would use. Grids are judged by their heads."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.inputs import Entry, location, notes
from firehorizon.warehouse.sources.local import find, remembered_sha256
from firehorizon.warehouse.sources.options import RegionSet
from firehorizon.warehouse.sources.preview import preview
from firehorizon.warehouse.sources.regions.polygons import read_regions
from firehorizon.warehouse.sources.tables.fires import read_fires
from firehorizon.warehouse.sources.tables.record_span import complete_span


def describe_own_files(section: Any, setting: str, entries: list[Entry], cache: Path) -> Iterator[str]:
    """Lines on one input of `section`, the settings' `[vpd]` or `[fire]`. Raises an `InputError` as loading would."""
    own = [(entry, named) for entry in entries if isinstance(named := location(entry), str)]
    files = [
        File(path, "", number, notes(entry).get("layer"))
        for number, (entry, pattern) in enumerate(own)
        for path in find(pattern, setting)
    ]
    said: list[str] = []
    context = Context(setting, Cache(cache / "read" / "check"), said.append, variable_names=section.variable_names)
    is_whole = len(own) == len(entries)
    if setting.endswith(".regions"):
        files = [replace(file, sha256=remembered_sha256(file.path, cache)) for file in files]
        yield from _regions(files, [entry for entry, _ in own if isinstance(entry, RegionSet)], section, context)
    elif setting == "fire.fires":
        yield from _fires(files, section, is_whole, context)
    else:
        found = preview(files, context, is_whole)
        yield from (f"Uses {line}" for line in found.used)
        yield from (f"Ignores {line}" for line in found.ignored)
    yield from (f"Ignores {count:,} {item}: {why}" for (item, why), count in context.left_out.items())
    yield from said


def _regions(files: list[File], sets: list[RegionSet], section: Any, context: Context) -> Iterator[str]:
    regions = read_regions(files, sets, section.domain, context)
    for label in regions.unnamed:
        names = [region.name for region in regions.named if region.region_set == label]
        yield f"Uses {len(names):,} regions as the set `{label}`: {'; '.join(names[:3])}{'; ...' * (len(names) > 3)}"
    yield from (region.note for region in regions.named if region.note)


def _fires(files: list[File], section: Any, is_whole: bool, context: Context) -> Iterator[str]:
    fires = read_fires(files, section, context)
    days = fires["ignition_date"].sort()
    for kind, count in fires["fire_type"].value_counts(sort=True).rows():
        verb = "Uses" if kind in section.fire_types else "Ignores"
        yield f"{verb} {count:,} fires of type {kind}"
    yield f"The fires run from {days[0]} to {days[-1]}, and the largest has {fires['area_ha'].sort()[-1]:,.0f} ha."
    if is_whole:
        complete_span(fires, section, section.fires_complete_through, None, section, context.say)
