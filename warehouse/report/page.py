"""`report.html`."""

import json
import warnings
from base64 import b64encode
from datetime import timedelta
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl

from firehorizon.warehouse import queries
from firehorizon.warehouse.report import fire_figures, vpd_figures
from firehorizon.warehouse.report.drawing import STYLE, Panel
from firehorizon.warehouse.report.tables import Tables, span

# From the first day of the last observed month: by then the season at lead 3 has passed.
_STALE_AFTER = timedelta(days=122)


def write_report(paths: dict[str, Path], folder: Path) -> None:
    """Write the page, and the key figures as `exports/<table>.png`."""
    with queries.connect(paths, threads=1) as db, mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables beside the figures spell every name.
        tables = Tables(db)
        page = _provenance(tables)
        page |= _vpd(tables) if "mart_vpd_outlook" in tables else {}
        page |= _fire(tables) if "fire_region_status" in tables else {}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["percent"] = lambda share: "<1%" if 0 < share < 0.005 else f"{share:.0%}"
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    html = environment.get_template("report.html").render(page, span=span)
    (folder / "report.html").write_text(html, encoding="utf-8")
    for panel in (item for value in page.values() if isinstance(value, list) for item in value):
        if isinstance(panel, Panel) and panel.illustrates:
            (folder / "exports" / f"{panel.illustrates}.png").write_bytes(panel.png)


def _provenance(tables: Tables) -> dict[str, Any]:
    left_out = [name for name in ("vpd_left_out", "fire_left_out") if name in tables]
    return {
        "is_synthetic": tables.is_synthetic,
        "run": tables.meta.filter(table_name="meta_tables").row(0, named=True),
        "sources": tables.named("sources").to_dicts(),
        "left_out": [row for name in left_out for row in tables.sql(f"FROM {name} WHERE count > 0").to_dicts()],
        "warnings": tables.sql("FROM meta_checks WHERE NOT is_passed").to_dicts(),
    }


def _settings(tables: Tables, table: str, half: str) -> dict[str, Any]:
    return json.loads(tables.meta.filter(table_name=table)["settings_json"][0])[half]


def _vpd(tables: Tables) -> dict[str, Any]:
    dryness, region = tables.named("dryness"), vpd_figures.headline_region(tables)
    return {
        "dryness": dryness.to_dicts(),
        "observed_through": dryness["observed_through"][0],
        "stale_on": dryness["observed_through"][0] + _STALE_AFTER,
        "vpd_settings": _settings(tables, "vpd_forecast", "vpd"),
        "vpd_left": tables.sql("SELECT region, reason FROM vpd_regions WHERE NOT is_included").to_dicts(),
        "dryness_maps": vpd_figures.outlook_maps(tables, dryness),
        "vpd_skill": vpd_figures.skill(tables, region) if "mart_vpd_skill" in tables else [],
        "opportunities": vpd_figures.opportunities(tables, region),
        "trend": vpd_figures.trend(tables),
        "optimal_pattern": vpd_figures.optimal_pattern(tables),
    }


def _fire(tables: Tables) -> dict[str, Any]:
    projection = tables.sql("FROM mart_fire_projection WHERE lat IS NOT NULL ORDER BY region_set, region, scenario")
    page = {
        "fire_settings": _settings(tables, "vlf_projection", "fire"),
        "projection": projection.to_dicts(),
        "projection_plots": fire_figures.projections(tables, projection),
        "fire_left": tables.sql("SELECT region, reason FROM fire_region_status WHERE reason IS NOT NULL").to_dicts(),
        "fire_skill": tables.sql(
            "FROM vlf_skill WHERE region IS NULL AND model <> 'climatology' "
            "ORDER BY region_set, validation, event, model"
        ).to_dicts(),
        "importance": fire_figures.importance(tables),
        "assessment": fire_figures.assessment(tables),
    }
    if "mart_fire_outlook" in tables:
        odds = tables.named("fire_odds")
        page |= {"odds": odds.to_dicts(), "odds_maps": fire_figures.odds_maps(tables, odds)}
    return page
