"""The opening maps and their tables: a tone, a figure and a few words for each area and month."""

from bisect import bisect_right
from typing import Any

from firehorizon.warehouse.report import story
from firehorizon.warehouse.report import wording as say
from firehorizon.warehouse.report.story import area_id
from firehorizon.warehouse.report.tables import Row, Tables, grouped

# Each tone is a colour of report.css.
TONES = {
    "vpd": {
        "dry-3": "Drier: 60% or more",
        "dry-2": "50% or more",
        "dry-1": "Leans drier",
        "even": "No clear lean",
        "moist-1": "Leans moister",
        "moist-2": "50% or more",
        "moist-3": "Moister: 60% or more",
        "none": "No outlook",
    },
    "fire": {
        "more-2": "well above usual",
        "more-1": "above usual",
        "even": "near usual",
        "less-1": "below usual",
        "less-2": "well below usual",
        "quiet": "little fire",
        "none": "no outlook",
    },
    "chance": {
        "chance-0": "Under 2%",
        "chance-1": "2-5%",
        "chance-2": "5-10%",
        "chance-3": "10-25%",
        "chance-4": "25-50%",
        "chance-5": "50% or more",
        "none": "No outlook",
    },
}
_FIRE_TONES = {leaning: tone for tone, leaning in TONES["fire"].items()}
_NO_OUTLOOK = {"tone": "none", "rank": -1, "text": "no outlook", "figure": ""}


def dryness_tone(row: Row) -> str:
    """Deeper as the chance of the third that the month leans to passes 50% and 60%."""
    if row["leaning"] == "no clear lean":
        return "even"
    side, chance = ("dry", row["p_above"]) if row["leaning"] == "drier" else ("moist", row["p_below"])
    return f"{side}-{1 + bisect_right((0.5, 0.6), round(chance, 2))}"


def fire_tone(row: Row) -> str:
    return _FIRE_TONES[row["fire_leaning"]]


def _dryness(row: Row) -> dict[str, Row]:
    """A cell for each way to colour the map. Those whose `rank` is above zero stand out, the highest first."""
    side, chance = ("moist", row["p_below"]) if row["leaning"] == "moister" else ("dry", row["p_above"])
    vpd = f"{say.signed(row['departure_hpa'], 2)} hPa"
    cell = {
        "tone": dryness_tone(row),
        "rank": {"drier": 1 + chance, "moister": chance, "no clear lean": chance - 1}[row["leaning"]],
        "text": f"{row['leaning']}, {say.percent(chance)} chance of a {side} month ({vpd})",
        "figure": "·" if row["leaning"] == "no clear lean" else say.percent(chance).removesuffix("%"),
        "mark": {"drier": "▲", "moister": "▼"}.get(row["leaning"], ""),
    }
    return {"against": cell}


def _fire(row: Row) -> dict[str, Row]:
    chance, excess = row["p_very_large_fire"], row["fires_expected"] - row["usual_fires"]
    side = fire_tone(row).partition("-")[0]
    count = f"{say.fires(row['fires_expected'])} large fires (usual {say.fires(row['usual_fires'])})"
    usual_chance = say.percent(row["usual_p_very_large_fire"])
    return {
        "against": {
            "tone": fire_tone(row),
            "rank": {"more": 1 + excess, "less": excess / (excess - 1) if excess < 0 else 0}.get(side, 0),
            "text": f"{row['fire_leaning']}, {count}",
        },
        "chance": {
            "tone": f"chance-{bisect_right((0.02, 0.05, 0.1, 0.25, 0.5), round(chance, 2))}",
            "rank": chance - 0.02,
            "text": f"{say.percent(chance)} chance of a very large fire (usual {usual_chance})",
            "figure": say.percent(chance).removesuffix("%"),
            "mark": {"more": "▲", "less": "▼"}.get(side, ""),
        },
    }


_CELLS = {"vpd": _dryness, "fire": _fire}


def first_month(tables: Tables, half: str) -> list[tuple[str, str]]:
    """What the opening map says of each area, in the order in which they stand out."""
    rows = story.of_one_set(tables, half, story.year_ahead(tables, half))
    cells = {
        row["region"]: _CELLS[half](row)["against"] for row in rows if row["valid_month"] == rows[0]["valid_month"]
    }
    return [(name, cells[name]["text"]) for name in sorted(cells, key=lambda name: -cells[name]["rank"])]


def panels(tables: Tables) -> list[dict[str, Any]]:
    """A map and a table for each half that has an outlook."""
    found = [_panel(tables, "vpd", "against"), _panel(tables, "fire", "chance")]
    return [panel for panel in found if panel["cells"]]


def _panel(tables: Tables, half: str, tabled: str) -> dict[str, Any]:
    found = {(area_id(row), row["valid_month"]): _CELLS[half](row) for row in story.year_ahead(tables, half)}
    days = sorted({day for _, day in found})
    blank = {"against": _NO_OUTLOOK, "chance": _NO_OUTLOOK}
    cells, matrix = {}, {}
    for name, regions in story.region_sets(tables, half).items():
        ids = [area_id(region) for region in regions]
        if forecast := [id_ for id_ in ids if any((id_, day) in found for day in days)]:
            cells[name] = {str(day): {id_: found.get((id_, day), blank) for id_ in ids} for day in days}
            matrix[name] = [(id_, [found.get((id_, day), blank)[tabled] for day in days]) for id_ in forecast]
    first = next(iter(cells.values()), {})
    notable = [day for day, own in first.items() if any(cell["against"]["rank"] > 0 for cell in own.values())]
    return {"half": half, "opens_on": min(notable, default=None), "days": days, "cells": cells, "matrix": matrix}


def dry_cells(tables: Tables) -> dict[str, list[Row]]:
    """The gridded chance of a dry season, for the next three seasons that share no month."""
    rows = tables.named("report/dry_cells", "vpd_forecast_grid")
    return {say.span(*months): cells for months, cells in grouped(rows, "first_month", "last_month").items()}
