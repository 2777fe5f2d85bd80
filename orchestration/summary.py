"""The few lines that end a run: the briefing's opening, and the areas that stand out in the first coming month."""

import textwrap

from firehorizon.orchestration.printing import opened
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.report import overview, story
from firehorizon.warehouse.report.tables import Tables

_MOST_AREAS = 5


def print_summary(folder: Folder, seconds: float) -> None:
    with opened(folder.root) as db:
        tables = Tables(db)
        print(f"\n{story.issue(tables)}")
        for topic, text in story.notices(tables):
            _print(f"{topic.upper()}. {text}")
        for topic, text in story.headlines(tables):
            _print(f"{topic}. {text}", before="\n")
            if half := {"Dryness": "vpd", "Fire": "fire"}.get(topic):
                for name, outlook in overview.first_month(tables, half)[:_MOST_AREAS]:
                    _print(f"  - {name}: {outlook}")
        print()
        for row in tables.rows("meta_checks", "WHERE NOT is_passed"):
            _print(f"{row['description']} (See {row['table_name']}.)")
        published = tables.rows("meta_tables", columns="table_name")
    print(f"Published {len(published)} tables in {folder.root} ({seconds:.1f} s):")
    print("  firehorizon.duckdb  parquet/  report.html  datapackage.json  exports/")


def _print(text: str, before: str = "") -> None:
    """Wrapped, and with no character of an area's name that a terminal would obey."""
    lines = textwrap.wrap(text, 118, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    print(before + "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines))
