"""Regions: named polygons, dissolved by name, and how much of each has data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import shapely

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import File, is_companion, members_of_kind, unpacked
from firehorizon.warehouse.sources.grids.area_weights import area_km2
from firehorizon.warehouse.sources.options import CONTIGUOUS_US, Box, RegionSet
from firehorizon.warehouse.sources.regions.shapes import read_layer

_OVERSEAS_DEGREES = 5
_OUTLINE_DEGREES = 0.01


@dataclass(frozen=True)
class Region:
    name: str
    region_set: str
    shape: shapely.Geometry
    is_group: bool = False

    @cached_property
    def area_km2(self) -> float:
        return area_km2(self.shape)


@dataclass(frozen=True)
class Regions:
    """Regions in order of name, and for each set the polygons that belong to none."""

    named: list[Region]
    unnamed: dict[str, list[shapely.Geometry]]


def _polygons(shapes: np.ndarray | Sequence[shapely.Geometry]) -> np.ndarray:
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapes, method="structure")))
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def read_polygons(file: File, column: str) -> dict[str, list[shapely.Geometry]]:
    """The file's valid polygons by name; `` for those without one."""

    def pick(columns: list[str]) -> list[str]:
        found = [c for c in columns if c == column] or [c for c in columns if c.lower() == column.lower()]
        if not found:
            raise InputError(f"{file}: it has no column `{column}`. Set `name` to one of: {', '.join(columns)}.")
        return found[:1]

    with unpacked(file.path) as members:
        layers = members_of_kind(members, "vector")
        if len(layers) != 1:
            held = f"several layers ({', '.join(layers)})" if layers else "no shapefile, GeoPackage or GeoJSON"
            raise InputError(f"{file}: it holds {held}. Give one file of polygons.")
        rows, shapes = read_layer(next(iter(layers.values())), file, pick)
    found: dict[str, list[shapely.Geometry]] = defaultdict(list)
    if shapes is not None:
        for name, shape in zip(rows.to_series().cast(pl.String).fill_null(""), shapes, strict=True):
            found[name.strip()] += list(_polygons([shape]))
    if not any(polygons for name, polygons in found.items() if name):
        raise InputError(f"{file}: it has no polygon with a name in `{column}`. Regions must be named polygons.")
    return found


def _within_domain(polygons: list[shapely.Geometry], domain: Box | None) -> np.ndarray:
    """Without a domain, a region of the contiguous US sheds only its parts in Alaska, Hawaii or the Caribbean."""
    if domain:
        return _polygons(shapely.intersection(polygons, shapely.box(*domain)))
    distance = shapely.distance(polygons, shapely.box(*CONTIGUOUS_US))
    return np.array(polygons)[(distance < _OVERSEAS_DEGREES) | (distance.min() > 0)]


def read_regions(files: Sequence[File], sets: Sequence[RegionSet], domain: Box | None, context: Context) -> Regions:
    """Every set's regions. A region wholly outside the domain keeps its shape, and will be found to lack data."""
    by_set = [[file for file in files if file.entry == entry] for entry in range(len(sets))]
    labels = [chosen.set or chosen.name for chosen in sets]
    # Sets that would share a label are told apart by their files' names, or else by their place in the list.
    for others in ([own[0].path.stem for own in by_set], [f"{label} {i + 1}" for i, label in enumerate(labels)]):
        labels = [other if labels.count(label) > 1 else label for label, other in zip(labels, others, strict=True)]

    def read() -> tuple[Regions, dict[tuple[str, str], int]]:
        regions = Regions([], {})
        for label, chosen, own in zip(labels, sets, by_set, strict=True):
            named, regions.unnamed[label] = _read_set(own, chosen, domain, context)
            regions.named.extend(Region(name, label, shape) for name, shape in named.items())
        _require_unique(regions.named, context.setting)
        regions.named.sort(key=lambda region: region.name)
        return regions, dict(context.left_out)

    key = [[(file.entry, file.sha256) for file in files], [(s.name, s.exclude) for s in sets], labels, domain]
    regions, left_out = context.cache.remember(key, read)
    dict.update(context.left_out, left_out)
    return regions


def _read_set(
    files: list[File], chosen: RegionSet, domain: Box | None, context: Context
) -> tuple[dict[str, shapely.Geometry], list[shapely.Geometry]]:
    excluded = {"", *(name.casefold() for name in chosen.exclude)}
    by_name: dict[str, list[shapely.Geometry]] = defaultdict(list)
    unnamed: list[shapely.Geometry] = []
    for file in (file for file in files if not is_companion(file.path)):
        for name, polygons in read_polygons(file, chosen.name).items():
            (unnamed if name.casefold() in excluded else by_name[name]).extend(polygons)
    context.leave_out(len(unnamed), "polygons", "they have no name, or an excluded one")
    named = {}
    for name, polygons in by_name.items():
        if not polygons:
            raise InputError(f"{files[0]}: the region `{name}` has no area. Mend it, or list it in `exclude`.")
        inside = _within_domain(polygons, domain)
        if len(inside):
            context.leave_out(max(len(polygons) - len(inside), 0), "polygons", "they are parts outside the domain")
        named[name] = shapely.union_all(inside if len(inside) else polygons)
    if not named:
        raise InputError(f"{context.setting}: {files[0]} has no region to use. Check the path and `exclude`.")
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
