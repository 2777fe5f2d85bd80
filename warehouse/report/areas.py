"""The areas that have a page: what they are called, how they are linked to, and their outlines."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from firehorizon.warehouse.report.story import TOTAL, area_id, region_sets
from firehorizon.warehouse.report.tables import Row, Tables

_WORTH_NAMING = 0.15
_GENERIC_WORDS = re.compile(r" (Geographic Area|Interagency|Coordination Center|Division|Regime|Province)\b")


@dataclass
class Area:
    """A region of either half or of both, or the total of a set. `vpd` and `fire` are its rows of regions."""

    id: str
    name: str
    region_set: str
    vpd: Row | None = None
    fire: Row | None = None
    rows: dict[str, list[Row]] = field(default_factory=dict)
    """Its rows of each table on its page."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why a half that has this region gives it no numbers."""
    dryness_from: "list[tuple[Area, float]]" = field(default_factory=list)
    """For an area with no dryness outlook, those that have one and cover much of it, each with the share covered."""

    @property
    def region(self) -> Row | None:
        return self.fire or self.vpd

    @property
    def is_whole(self) -> bool:
        """Whether it is a total or a group, which the maps do not show."""
        return self.region is None or self.region["is_group"]


def find_areas(tables: Tables) -> dict[str, Area]:
    """Every area by its id, those that were left out too: the totals, and then the rest by name."""
    areas: dict[str, Area] = {}
    for row in tables.rows("mart_outlook", f"WHERE region = '{TOTAL}' ORDER BY ALL", "DISTINCT region_set, region"):
        areas[area_id(row)] = Area(area_id(row), f"{TOTAL} of {row['region_set']}", row["region_set"])
    for half in ("fire", "vpd"):
        for row in tables.rows(f"{half}_regions"):
            area = areas.setdefault(area_id(row), Area(area_id(row), row["region"], row["region_set"]))
            setattr(area, half, row | {"shape": _shape(row)})
    _find_dryness_nearby(areas, next(iter(region_sets(tables, "vpd").values()), []))
    return dict(sorted(areas.items(), key=lambda item: (item[1].region is not None, item[1].name.casefold())))


def _shape(region: Row) -> shapely.Geometry:
    return shapely.make_valid(shapely.from_wkt(region["geometry_wkt"]), method="structure", keep_collapsed=False)


def _find_dryness_nearby(areas: dict[str, Area], vpd_regions: list[Row]) -> None:
    forecast = [areas[area_id(row)] for row in vpd_regions if row["is_included"]]
    tree = shapely.STRtree([area.vpd["shape"] for area in forecast if area.vpd])
    for area in areas.values():
        if area.fire and not area.vpd:
            shape = area.fire["shape"]
            near = tree.query(shape)
            shares = shapely.area(shapely.intersection(shape, tree.geometries[near])) / shape.area
            covering = [(forecast[i], share) for i, share in zip(near, shares, strict=True) if share >= _WORTH_NAMING]
            area.dryness_from = sorted(covering, key=lambda pair: -pair[1])[:3]


def map_labels(names: list[str]) -> list[str]:
    """The names without words such as "Division", unless two areas would then share a label."""
    short = [_GENERIC_WORDS.sub("", name) for name in names]
    uses = Counter(short) + Counter(name for name, label in zip(names, short, strict=True) if name != label)
    return [label if uses[label] == 1 else name for name, label in zip(names, short, strict=True)]


def outlines(areas: dict[str, Area], half: str) -> dict[str, Any]:
    """What the maps need of one half's areas, with no more detail than a screen can show.

    An area far from all observations, such as Alaska, would only shrink the map, and is not drawn.
    """
    drawn = {area.id: row for area in areas.values() if (row := getattr(area, half)) and row["coverage_pct"] > 0}
    if not drawn:
        return {}
    shapes = np.array([region["shape"] for region in drawn.values()])
    _, south, _, north = shapely.total_bounds(shapes)
    tolerance = np.minimum((north - south) / 700, np.sqrt(shapely.area(shapes)) / 50)
    simple = shapely.simplify(shapes, tolerance, preserve_topology=False)
    simple = shapely.transform(np.where(shapely.is_empty(simple), shapes, simple), lambda points: points.round(3))
    labels = map_labels([area.name for area in areas.values()])
    label_of = dict(zip(areas, labels, strict=True))
    return {
        id_: {
            "label": label_of[id_],
            "shape": json.loads(geojson),
            "point": [round(region["lon"], 3), round(region["lat"], 3)],
            "km2": round(region["area_km2"]),
            "set": region["region_set"],
        }
        for (id_, region), geojson in zip(drawn.items(), shapely.to_geojson(simple), strict=True)
    }
