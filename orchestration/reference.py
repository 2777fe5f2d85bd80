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
from firehorizon.warehouse.sources.options import RegionSet

_GROUPS = {
    "marts": "Marts: start here",
    "outlook": "Outlooks",
    "vpd": "VPD",
    "fire": "Fire",
    "staged": "Inputs as loaded",
    "archive": "Archives",
    "published": "Metadata",
}
_TABLES = """\
# Tables

Generated from the declarations in `warehouse/catalog/` by `make docs`. The same text is in the database's comments,
in `meta_tables` and `meta_columns`, and in `datapackage.json`.

Months are dates on the 1st. A season is three months, labelled by its centre month. Key columns are in **bold**, and
`?` marks a column that may be null. A table exists if the settings have the half that makes it.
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
    found = [(step.group, t) for step in plan() for t in step.writes if t.is_published]
    found += [("marts" if table.name.startswith("mart_") else "published", table) for table in MADE_WHILE_PUBLISHING]
    grouped: dict[str, list[Table]] = {title: [] for title in _GROUPS.values()}
    for group, table in sorted(found, key=lambda pair: pair[1].name):
        grouped[_GROUPS[group]].append(table)
    index = [(title, ", ".join(f"[{t.name}](#{t.name})" for t in tables)) for title, tables in grouped.items()]
    sections = [f"\n## {title}\n" + "".join(map(_table, tables)) for title, tables in grouped.items()]
    return f"{_TABLES}\n{_markdown(('Group', 'Tables'), index)}{''.join(sections)}"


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
    ):
        rows = [_setting(name, field) for name, field in group.model_fields.items() if name not in ("vpd", "fire")]
        page += f"\n## {title}\n\n" + _markdown(("Key", "Default", "Limits", "Meaning"), rows)
    return page


PAGES = {"tables.md": tables_page, "settings.md": settings_page}

if __name__ == "__main__":
    for file, write in PAGES.items():
        Path(sys.argv[1], file).write_text(write(), encoding="utf-8")
