"""Regions: named polygons, dissolved by name, and how much of each has data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
import shapely

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.files import File, is_companion
from firehorizon.warehouse.sources.grids.area_weights import area_km2
from firehorizon.warehouse.sources.options import CONTIGUOUS_US, Box, RegionSet
from firehorizon.warehouse.sources.regions.features import (
    Feature,
    judge_distant_parts,
    read_features,
    surroundings,
    valid_polygons,
)

MOST_REGIONS = 4_000
_OVERSEAS_DEGREES = 5
_OUTLINE_DEGREES = 0.01


@dataclass(frozen=True)
class Region:
    name: str
    region_set: str
    shape: shapely.Geometry
    is_group: bool = False
    note: str | None = None

    @cached_property
    def area_km2(self) -> float:
        return area_km2(self.shape)


@dataclass(frozen=True)
class Regions:
    """Regions in order of name, and for each set the polygons that belong to none."""

    named: list[Region]
    unnamed: dict[str, list[shapely.Geometry]]
    sets_of_circles: set[str]


def _within_domain(polygons: list[shapely.Geometry], domain: Box | None) -> np.ndarray:
    """Without a domain, a region of the contiguous US sheds only its parts in Alaska, Hawaii or the Caribbean."""
    if domain:
        return valid_polygons(shapely.intersection(polygons, shapely.box(*domain)))
    distance = shapely.distance(polygons, shapely.box(*CONTIGUOUS_US))
    return np.array(polygons)[(distance < _OVERSEAS_DEGREES) | (distance.min() > 0)]


def read_regions(files: Sequence[File], sets: Sequence[RegionSet], domain: Box | None, context: Context) -> Regions:
    """Every set's regions. A region wholly outside the domain keeps its shape, and will be found to lack data."""
    by_set = [[file for file in files if file.entry == entry] for entry in range(len(sets))]
    labels = [chosen.set or ", ".join(chosen.name) for chosen in sets]
    # Sets that would share a label are told apart by their files' names, or else by their place in the list.
    for others in ([own[0].path.stem for own in by_set], [f"{label} {i + 1}" for i, label in enumerate(labels)]):
        labels = [other if labels.count(label) > 1 else label for label, other in zip(labels, others, strict=True)]

    def read() -> tuple[Regions, dict[tuple[str, str], int]]:
        features = [
            [found for file in own if not is_companion(file.path) for found in read_features(file, chosen, context.say)]
            for chosen, own in zip(sets, by_set, strict=True)
        ]
        if (count := sum(len({feature.name for feature in own} - {""}) for own in features)) > MOST_REGIONS:
            raise InputError(
                f"{context.setting}: there are {count:,} regions, and the limit is {MOST_REGIONS:,}. "
                "Set `name` to a column of larger areas, or split the regions between several warehouses."
            )
        regions = Regions([], {}, {label for label, chosen in zip(labels, sets, strict=True) if chosen.radius_km})
        for label, chosen, own, found in zip(labels, sets, by_set, features, strict=True):
            named, regions.unnamed[label] = _dissolve(found, label, chosen, own[0], domain, context)
            taken = {region.name for region in regions.named}
            regions.named.extend(replace(r, name=f"{r.name} ({label})") if r.name in taken else r for r in named)
        _require_unique(regions.named, context.setting)
        regions.named.sort(key=lambda region: region.name)
        return regions, dict(context.left_out)

    ways = [(s.name, s.exclude, s.radius_km, s.join_distant) for s in sets]
    key = [[(file.entry, file.sha256, file.layer) for file in files], ways, labels, domain]
    regions, left_out = context.cache.remember(key, read)
    dict.update(context.left_out, left_out)
    return regions


def _dissolve(
    features: list[Feature], label: str, chosen: RegionSet, file: File, domain: Box | None, context: Context
) -> tuple[list[Region], list[shapely.Geometry]]:
    """One set's regions, each the union of the features with its name, and the polygons that belong to none."""
    excluded = {"", *(name.casefold() for name in chosen.exclude)}
    by_name: dict[str, list[Feature]] = defaultdict(list)
    for feature in features:
        by_name["" if feature.name.casefold() in excluded else feature.name].append(feature)
    unnamed = list(valid_polygons([feature.shape for feature in by_name.pop("", [])]))
    context.leave_out(len(unnamed), "polygons", "they have no name, or an excluded one")
    named = []
    is_judged = not (chosen.join_distant or chosen.radius_km or isinstance(chosen.path, PublicSource))
    are_names_single = 2 * sum(len(own) == 1 for own in by_name.values()) > len(by_name)
    for name, own in by_name.items():
        outlines = [feature.shape for feature in own]
        polygons = list(valid_polygons(surroundings(outlines, chosen.radius_km) if chosen.radius_km else outlines))
        if not polygons:
            raise InputError(f"{file}: the region `{name}` has no area. Mend it, or list it in `exclude`.")
        inside = _within_domain(polygons, domain)
        if len(inside):
            context.leave_out(max(len(polygons) - len(inside), 0), "polygons", "they are parts outside the domain")
        shape = shapely.union_all(inside if len(inside) else polygons)
        note = judge_distant_parts(own, shape, chosen, file, are_names_single) if is_judged else None
        named.append(Region(name, label, shape, note=note))
    if not named:
        raise InputError(f"{context.setting}: {file} has no region to use. Check the path and `exclude`.")
    return named, unnamed


def _require_unique(regions: Sequence[Region], setting: str) -> None:
    seen: dict[str, str] = {}
    for region in regions:
        if region.name in seen:
            raise InputError(
                f"{setting}: `{region.name}` is a name in both `{seen[region.name]}` and `{region.region_set}`. "
                "Region names must be unique: rename one, or list it in `exclude`."
            )
        seen[region.name] = region.region_set


def with_groups(regions: Sequence[Region], groups: Mapping[str, Sequence[str]], setting: str) -> list[Region]:
    """The regions, and each group as the union of its members, in the set of its first member."""
    known = {region.name: region for region in regions}
    found = list(regions)
    for name, members in groups.items():
        if unknown := [member for member in members if member not in known]:
            raise InputError(
                f"{setting}: `{name}` lists the unknown region `{unknown[0]}`. The regions are: {'; '.join(known)}."
            )
        shape = shapely.union_all([known[member].shape for member in members])
        found.append(Region(name, known[members[0]].region_set, shape, is_group=True))
    _require_unique(found, setting)
    return found


def coverage_pct(region: Region, covered_km2: float) -> float:
    return round(min(100 * float(covered_km2) / region.area_km2, 100.0), 3)


def region_rows(
    regions: Sequence[Region], covered_km2: Mapping[str, float], least_pct: float, context: Context
) -> pl.DataFrame:
    """The rows of a table of regions. Raises an `InputError` if no region has enough data."""
    rows = []
    for region in regions:
        if region.note:
            context.say(region.note)
        coverage = coverage_pct(region, covered_km2.get(region.name, 0))
        is_included = coverage >= least_pct
        outline = shapely.simplify(region.shape, _OUTLINE_DEGREES)
        inside = shapely.point_on_surface(max(shapely.get_parts(region.shape), key=shapely.area))
        reason = f"Data coverage is {np.floor(coverage * 10) / 10:g}% of its area, under {least_pct:g}%."
        rows.append(
            {
                "region": region.name,
                "region_set": region.region_set,
                "is_group": region.is_group,
                "area_km2": region.area_km2,
                "coverage_pct": coverage,
                "is_included": is_included,
                "reason": None if is_included else reason,
                "lat": inside.y,
                "lon": (inside.x + 180) % 360 - 180,
                "geometry_wkt": shapely.to_wkt(outline, rounding_precision=5),
            }
        )
    table = pl.DataFrame(rows, schema_overrides={"reason": pl.String})
    left_out = table.filter(~pl.col("is_included"))["region"]
    if len(left_out) == len(table):
        raise InputError(
            f"{context.setting}: its data cover under {least_pct:g}% of every region. "
            "Check that the files and the regions are for the same area."
        )
    context.leave_out(len(left_out), "regions", f"data coverage is under {least_pct:g}%")
    if len(left_out):
        context.say(f"{context.setting} covers under {least_pct:g}% of these, left out: {'; '.join(left_out)}.")
    return table
