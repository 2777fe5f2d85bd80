"""What goes on one area's page: its rows of each table, and the sentences that read them out."""

import json
from itertools import groupby
from typing import Any

from firehorizon.warehouse.report import story
from firehorizon.warehouse.report import wording as say
from firehorizon.warehouse.report.areas import Area
from firehorizon.warehouse.report.story import Line, area_id
from firehorizon.warehouse.report.tables import Row, Tables, grouped

_DRIVERS = {"trend_hpa": "the trend", "ocean_hpa": "the ocean", "soil_hpa": "the soil", "recent_hpa": "recent dryness"}
_CHANGES = {
    "vpd_change_hpa": "VPD|hPa",
    "p_above_change": "Dry month|% points",
    "fires_expected_change": "Large fires|number",
    "p_very_large_fire_change": "Very large|% points",
}
_TRACK_RECORDS = {
    "vpd_track_record": {
        "useful": "past forecasts this far ahead clearly beat the long-term trend",
        "slight": "past forecasts this far ahead beat the long-term trend, by a little",
        "trend only": "the forecast has done no better than the long-term trend, which itself beats the normal",
        "none shown": "past forecasts have not shown skill, so plan on the normal and the range",
        "not scored": "there are too few past forecasts to judge",
    },
    "fire_track_record": {
        "useful": "past chances of a very large fire this far ahead clearly beat the usual odds",
        "slight": "past chances of a very large fire this far ahead beat the usual odds, by a little",
        "none shown": "past chances of a very large fire have not been shown to beat the usual odds",
        "too few events": "too few very large fires have burned to judge past outlooks",
        "not scored": "there are too few past outlooks to judge",
    },
}
# The usual thresholds of Niño 3.4 for El Niño and La Niña, in °C.
_ENSO_THRESHOLD = 0.5


def add_rows(tables: Tables, areas: dict[str, Area]) -> None:
    """Hand each area its rows, and the reasons for any that it lacks."""
    has_changed = f"coalesce({', '.join(_CHANGES)}) IS NOT NULL"
    found = {
        "dryness": tables.rows("mart_outlook", "WHERE vpd_hpa IS NOT NULL ORDER BY valid_month"),
        "fire": tables.rows("mart_outlook", "WHERE fires_expected IS NOT NULL ORDER BY valid_month"),
        "changed": tables.rows("mart_outlook", f"WHERE {has_changed} AND months_ahead <= 12 ORDER BY valid_month"),
        "drivers": tables.rows("mart_vpd_monthly_outlook", "ORDER BY valid_month"),
        "dry_seasons": tables.rows("mart_vpd_outlook", "WHERE months_ahead IN (1, 4, 7, 10) ORDER BY months_ahead"),
        "fire_seasons": tables.rows("mart_fire_season", "ORDER BY season <> 'fire season', last_month"),
        "similar": tables.rows("mart_similar_years", "ORDER BY rank"),
        "risk": tables.rows("mart_fire_risk", "WHERE scenario = 'present' ORDER BY return_years"),
        "future_risk": tables.rows(
            "mart_fire_risk", "WHERE scenario <> 'present' AND return_years = 100 ORDER BY first_year, scenario"
        ),
        "burned": tables.named("report/burned_years", "large_fires", "fire_record_span"),
        "decades": tables.named("report/projected_decades", "fire_projection_by_year"),
        "projection": tables.rows("mart_fire_projection", "ORDER BY scenario"),
        "spread": tables.rows(
            "fire_projection_sources", "WHERE quantity = 'very_large_fire_months' ORDER BY scenario, variance_share"
        ),
    }
    for name, rows in found.items():
        by_id = grouped((row | {"id": area_id(row)} for row in rows), "id")
        for area in areas.values():
            area.rows[name] = by_id.get(area.id, [])
    for area in areas.values():
        total = areas.get(area_id({"region": story.TOTAL, "region_set": area.region_set}))
        area.rows["fire_of_set"] = total.rows["fire"] if total else []
    unrecorded = {row["region"]: row["reason"] for row in tables.rows("fire_record_coverage", "WHERE NOT is_recorded")}
    for area in areas.values():
        reasons = {
            "vpd": area.vpd and area.vpd["reason"],
            "fire": area.fire and (area.fire["reason"] or unrecorded.get(area.name)),
        }
        area.left_out = {half: say.sentence(reason) for half, reason in reasons.items() if reason}


def settings(tables: Tables) -> dict[str, Any]:
    """The settings of each half, from the last run that had it."""
    runs = tables.rows("meta_tables", "ORDER BY built_at", "DISTINCT built_at, settings_json")
    return {half: own for run in runs for half, own in json.loads(run["settings_json"]).items() if own}


def in_short(area: Area) -> list[Line]:
    lines = []
    if rows := area.rows["dryness"]:
        now, top = rows[0], max(rows[:12], key=lambda row: row["p_above"])
        leaning = "has no clear lean" if now["leaning"] == "no clear lean" else f"leans {now['leaning']} than normal"
        text = (
            f"{say.month(now['valid_month'])} {leaning}: {say.number(now['vpd_hpa'])} hPa, which is "
            f"{say.signed(now['departure_hpa'], 2)} from normal. In the year ahead a dry month is likeliest in "
            f"{say.month(top['valid_month'])}, at {say.percent(top['p_above'])} (normal 33%)."
        )
        lines.append(("Dryness", text))
    if rows := area.rows["fire"]:
        now, top = rows[0], max(rows, key=lambda row: row["p_very_large_fire"])
        text = (
            f"{say.month(now['valid_month'])}: {now['fire_leaning']}, with {say.fires(now['fires_expected'])} large "
            f"fires expected (usual {say.fires(now['usual_fires'])}). A very large fire is likeliest in "
            f"{say.month(top['valid_month'])}, at {say.percent(top['p_very_large_fire'])} "
            f"(usual {say.percent(top['usual_p_very_large_fire'])})."
        )
        lines.append(("Fire", text))
    lines += [
        ("Fire season", story.fire_season(row)) for row in area.rows["fire_seasons"] if row["season"] == "fire season"
    ]
    for half, name in (("vpd", "dryness"), ("fire", "fire")):
        if getattr(area, half) and not area.rows[name]:
            lines.append((f"No {name} outlook", area.left_out.get(half, "Sources says what could not be built.")))
    return lines


def changes(area: Area) -> list[str]:
    return story.changes(area.rows["changed"], area.rows["changed"])


def changed_columns(area: Area) -> dict[str, str]:
    """The columns of changes that this area has, with their headings."""
    return {name: text for name, text in _CHANGES.items() if any(row[name] is not None for row in area.rows["changed"])}


def why_dry(row: Row) -> str:
    """A row of `mart_vpd_monthly_outlook` as the sum of its parts, the largest first."""
    parts = sorted(_DRIVERS, key=lambda column: -abs(row[column]))
    return (
        f"{say.month(row['valid_month'])} is {say.signed(row['departure_hpa'], 2)} hPa from normal (plus is drier): "
        f"{say.listed([f'{say.signed(row[column], 2)} from {_DRIVERS[column]}' for column in parts])}."
    )


def enso(nino34_c: float) -> str:
    if abs(nino34_c) < _ENSO_THRESHOLD:
        return "neutral"
    return "as warm as in El Niño" if nino34_c > 0 else "as cool as in La Niña"


def _months_by_record(rows: list[Row], column: str) -> dict[str, str]:
    spans: dict[str, list[str]] = {}
    for record, run in groupby(rows, key=lambda row: row[column]):
        months = [row["valid_month"] for row in run]
        spans.setdefault(record, []).append(say.span(months[0], months[-1]))
    return {record: say.listed(spans[record]) for record in _TRACK_RECORDS[column] if record in spans}


def track_records(rows: list[Row], column: str) -> list[Line]:
    """The months that have each track record, the best first, and what it means."""
    meanings = _TRACK_RECORDS[column]
    return [(record, f"{when}: {meanings[record]}.") for record, when in _months_by_record(rows, column).items()]


def track_record_of_set(rows: list[Row]) -> str:
    return "; ".join(f"{record} for {when}" for record, when in _months_by_record(rows, "fire_track_record").items())


def _in_acres(rows: list[Row]) -> list[Row]:
    return [{"year": row["year"], "acres": round(say.in_acres(row["area_ha"]))} for row in rows]


def projected_years(area: Area) -> Row | None:
    futures = {say.scenario(name): _in_acres(rows) for name, rows in grouped(area.rows["decades"], "scenario").items()}
    return {"years": _in_acres(area.rows["burned"]), "futures": futures} if futures else None


def burned_years(area: Area) -> Row | None:
    years = _in_acres(area.rows["burned"])
    levels = [
        {"return_years": row["return_years"], "acres": round(say.in_acres(row["area_ha"]))}
        for row in area.rows["risk"]
        if row["return_years"] in (10, 100) and row["area_ha"] > 0
    ]
    return {"years": years, "levels": levels} if years else None


def eras(rows: list[Row]) -> list[Row]:
    """An area's rows of `mart_fire_projection`, turned so that each row is the past or one future."""

    def era(row: Row, kind: str, years: str, label: str) -> Row:
        return {
            "kind": kind,
            "label": label.format(f"{row[f'{years}_first_year']}-{row[f'{years}_last_year']}"),
            "months": row[f"{kind}_months_per_decade"],
            "fires": row[f"{kind}_fires_per_year"],
            "area_ha": row[f"{kind}_area_ha_per_year"],
            "row": row,
        }

    return [
        era(rows[0], "observed", "observed", "Observed, {}"),
        era(rows[0], "modelled", "observed", "The model, in those years"),
        era(rows[0], "historical", "historical", "Climate of {}"),
        *(era(row, "future", "future", "{}") | {"scenario": say.scenario(row["scenario"])} for row in rows),
    ]


def agreement(rows: list[Row]) -> str:
    return story.agreement(rows)


def why_fire(rows: list[Row]) -> str:
    """The usual is the no-weather model's. It is fitted on its own, so small differences need not be the weather's."""
    row = max(rows, key=lambda row: abs(row["fires_expected"] - row["usual_fires"]))
    return (
        "The outlook knows the weather so far, and the usual does not. They differ most in "
        f"{say.month(row['valid_month'])}: {say.fires(row['fires_expected'])} large fires, "
        f"against {say.fires(row['usual_fires'])}. A difference under a tenth says little."
    )
