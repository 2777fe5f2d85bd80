"""`python -m firehorizon.orchestration.reference docs` writes the pages that follow from the declarations."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic.fields import FieldInfo

from firehorizon.orchestration.graph import plan
from firehorizon.orchestration.settings import FireSettings, Settings, VpdSettings
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.release.assemble import MADE_WHILE_PUBLISHING
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.options import OwnFiles, RegionSet

_PURPOSES = {
    "decision": "For decisions",
    "paper": "The papers' methods",
    "diagnosis": "For diagnosis",
    "input": "Inputs as loaded",
}
_QUESTIONS = {
    "How dry will it be, and how much will burn, in each coming month? What changed?": ["mart_outlook"],
    "How dry will each coming month or season be, and why?": ["mart_vpd_monthly_outlook", "mart_vpd_outlook"],
    "Which past years were like this one, and what followed?": ["mart_similar_years"],
    "How many fires and acres, by month or for the season?": ["mart_fire_outlook", "mart_fire_season"],
    "What is a 1-in-100 year here, today and in later decades?": ["mart_fire_risk"],
    "How will very large fires change by 2099?": ["mart_fire_projection"],
    "Simulated fires, to total or price my own way": ["fire_outlook_events"],
    "How good are the forecasts?": ["mart_vpd_skill", "vlf_outlook_skill"],
    "What was said before, and how did it turn out?": ["vpd_forecast_scores", "vlf_outlook_scores"],
    "The areas' outlines, for maps": ["mart_regions"],
    "Is it current? What is missing, and where is it from?": ["issue_status", "meta_left_out", "meta_sources"],
}
_TABLES = """\
Months are dates on the 1st. `months_ahead = 1` is the first unobserved month, or the season that starts with it. A
season is three months, labelled by its centre month. Key columns are in **bold**, and `?` marks a column that may be
null. A table exists if the inputs allow it; `meta_tables.purpose` says which of these groups it is in.

This page is generated from the declarations in `warehouse/catalog/` by `make docs`. The same text is in the database's
comments, in `meta_tables` and `meta_columns`, and in `datapackage.json`.
"""
_SETTINGS = """\
# Settings

Generated from the code by `make docs`. One TOML file, in which either half may be absent. An unknown key is an error.

An input is a path or glob, a list of them, or a [public source](sources.md). Paths are relative to the settings file;
[Inputs](inputs.md) says what the files may hold. `regions` is one set of polygons or a list of sets.

```toml
seed = 1

[vpd]
sst = "data/sst.mnmean.nc"
atmosphere = ["data/air_*.nc", "data/rhum_*.nc"]
regions = { path = "data/gacc.geojson", name = "GACCAbbreviation" }

[vpd.region_groups]
California = ["ONCC", "OSCC"]

[fire]
fires = "data/mtbs_fod_pts_data.zip"
regions = [{ path = "data/eco_us.zip", name = "DIVISION" }, { path = "data/gacc.geojson", name = "GACCName" }]
weather = "data/gridmet/*.nc"
climate_models = "data/maca/*.nc"
testing_years = [2016, 2022]
```
"""


def _markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _table(table: Table) -> str:
    rows = [
        (
            f"**`{column.name}`**" if column in table.key else f"`{column.name}`",
            column.type + "?" * column.nullable,
            column.unit or "",
            column.meaning,
        )
        for column in table.columns
    ]
    return f"\n### {table.name}\n\n{table.comment}\n\n" + _markdown(("Column", "Type", "Unit", "Meaning"), rows)


def tables_page() -> str:
    published = [*(t for step in plan() for t in step.writes if t.is_published), *MADE_WHILE_PUBLISHING]
    tables = {table.name: table for table in sorted(published, key=lambda table: table.name)}
    grouped = {title: [name for name in tables if tables[name].purpose == key] for key, title in _PURPOSES.items()}

    def index(heading: str, groups: dict[str, list[str]]) -> str:
        links = {label: [f"[{name}](#{tables[name].name})" for name in names] for label, names in groups.items()}
        return _markdown((heading, "Tables"), [(label, ", ".join(names)) for label, names in links.items()])

    sections = [f"\n## {title}\n" + "".join(_table(tables[name]) for name in names) for title, names in grouped.items()]
    return f"# Tables\n\n{index('Question', _QUESTIONS)}\n{_TABLES}\n{index('Purpose', grouped)}{''.join(sections)}"


def _setting(name: str, field: FieldInfo) -> tuple[str, ...]:
    default = "required" if field.is_required() else "" if field.default is None else f"`{json.dumps(field.default)}`"
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    limits = [
        f"{sign} {getattr(rule, key):,}" for rule in field.metadata for key, sign in signs.items() if hasattr(rule, key)
    ]
    return f"`{name}`", default, ", ".join(limits), field.description or ""


def settings_page() -> str:
    page = _SETTINGS
    for title, group in (
        ("Top level", Settings),
        ("[vpd]", VpdSettings),
        ("[fire]", FireSettings),
        ("A set of regions", RegionSet),
        ("Your own files, with notes", OwnFiles),
        ("A public source", PublicSource),
    ):
        rows = [_setting(name, field) for name, field in group.model_fields.items() if name not in ("vpd", "fire")]
        page += f"\n## {title}\n\n" + _markdown(("Key", "Default", "Limits", "Meaning"), rows)
    return page


PAGES = {"tables.md": tables_page, "settings.md": settings_page}

if __name__ == "__main__":
    for file, write in PAGES.items():
        Path(sys.argv[1], file).write_text(write(), encoding="utf-8")
