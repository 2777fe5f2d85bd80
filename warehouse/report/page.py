"""`report.html`: Python words every figure and sentence, and the browser draws the charts and changes the view."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from firehorizon.warehouse import queries
from firehorizon.warehouse.report import area_pages, overview, papers, story, wording
from firehorizon.warehouse.report.areas import find_areas, outlines
from firehorizon.warehouse.report.tables import Row, Tables, grouped

_HERE = Path(__file__).parent
# From the first day of the last observed month: by then two newer issues are due.
_OUTDATED_AFTER = timedelta(days=107)


def write_report(paths: dict[str, Path], folder: Path) -> None:
    """Write the briefing from these Parquet files, by table name. Any table may be absent."""
    with queries.connect(paths, threads=1) as db:
        content = _content(Tables(db))
    html = _environment().get_template("report.html").render(content)
    (folder / "report.html").write_text(html, encoding="utf-8")


def _content(tables: Tables) -> dict[str, Any]:
    areas = find_areas(tables)
    area_pages.add_rows(tables, areas)
    left_out = [{"area": a, "half": half, "reason": why} for a in areas.values() for half, why in a.left_out.items()]
    current = tables.rows("issue_status", "WHERE observed_through IS NOT NULL AND NOT (is_stale OR is_hindsight)")
    return {
        "is_synthetic": story.is_synthetic(tables),
        "issue": story.issue(tables),
        "notices": story.notices(tables),
        "outdated_on": current and min(row["observed_through"] for row in current) + _OUTDATED_AFTER,
        "headlines": story.headlines(tables),
        "panels": overview.panels(tables),
        "tones": overview.TONES,
        "dry_cells": overview.dry_cells(tables),
        "areas": areas,
        "has_projections": tables.has("mart_fire_projection"),
        "left_out": grouped(left_out, "half", "reason"),
        "outlines": {half: outlines(areas, half) for half in ("vpd", "fire")},
        "vpd": papers.vpd_paper(tables),
        "fire": papers.fire_paper(tables),
    } | _provenance(tables)


def _provenance(tables: Tables) -> dict[str, Any]:
    return {
        "run": next(iter(tables.rows("meta_tables", "ORDER BY built_at DESC LIMIT 1")), None),
        "settings": area_pages.settings(tables),
        "sources": tables.named("report/sources", "meta_sources"),
        "warnings": tables.rows("meta_checks", "WHERE NOT is_passed"),
        "unbuilt": grouped(tables.rows("meta_left_out", "ORDER BY ALL"), "reason"),
        "kept": grouped(
            tables.rows("meta_tables", "WHERE is_stale ORDER BY ALL", "stale_reason, table_name"), "stale_reason"
        ),
        "unused": [
            row | {"setting": f"{half}.{row['input']}"}
            for half in ("vpd", "fire")
            for row in tables.rows(f"{half}_left_out", "WHERE count > 0")
        ],
    }


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": date.isoformat}
    environment.filters |= wording.FILTERS | {
        "only": _only,
        "grouped": grouped,
        "predictor": papers.predictor,
        "dryness_tone": overview.dryness_tone,
        "fire_tone": overview.fire_tone,
    }
    environment.globals |= {
        "inlined": lambda name: Markup((_HERE / name).read_text(encoding="utf-8")),
        "span": wording.span,
        "words": area_pages,
    }
    return environment


def _only(rows: list[Row], columns: str) -> list[Row]:
    """These columns, with no more digits than a chart can show."""
    names = columns.split()
    return [
        {name: round(row[name], 4) if isinstance(row[name], float) else row[name] for name in names} for row in rows
    ]
