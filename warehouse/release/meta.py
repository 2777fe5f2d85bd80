"""The rows of the `meta_` tables, all drawn from a release's manifest."""

import json
from dataclasses import asdict
from datetime import date, datetime

import polars as pl

from firehorizon.warehouse.catalog import meta
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import schema
from firehorizon.warehouse.release.manifest import Entry, Record, Release


def meta_frames(release: Release) -> dict[Table, pl.DataFrame]:
    """`release` must already list the `meta_` tables, whose row counts are only known here."""
    entries = release.tables.values()
    rows: dict[Table, list[Record]] = {
        meta.META_TABLES: [_table(entry, release) for entry in entries],
        meta.META_COLUMNS: [row for entry in entries for row in _columns(entry)],
        meta.META_SOURCES: release.sources,
        meta.META_LINEAGE: [row for entry in entries for row in _edges(entry, release)],
        meta.META_COLUMN_LINEAGE: [row for entry in entries for row in _column_edges(entry)],
        meta.META_LEFT_OUT: [{"table_name": name, "reason": why} for name, why in release.left_out.items()],
        meta.META_CHECKS: [{"table_name": entry.name} | check for entry in entries for check in entry.checks],
    }
    counts = {table.name: len(found) for table, found in rows.items()}
    for row in rows[meta.META_TABLES]:
        row["row_count"] = counts.get(row["table_name"], row["row_count"])
    return {table: pl.DataFrame(found, schema=schema(table)) for table, found in rows.items()}


def _table(entry: Entry, release: Release) -> Record:
    run = release.runs[entry.run_id]
    return asdict(run) | {
        "table_name": entry.name,
        "description": entry.description,
        "half": entry.half,
        "purpose": entry.purpose,
        "row_count": entry.rows,
        "reaches_through": entry.reaches_through and date.fromisoformat(entry.reaches_through),
        "is_stale": bool(entry.stale_reason),
        "stale_reason": entry.stale_reason,
        "built_at": datetime.fromisoformat(run.built_at).replace(tzinfo=None),
        "settings_json": json.dumps(run.settings, ensure_ascii=False),
        "format_version": release.format_version,
    }


def _columns(entry: Entry) -> list[Record]:
    return [
        {
            "table_name": entry.name,
            "column_name": column["name"],
            "position": position,
            "data_type": column["type"],
            "description": column["meaning"],
            "unit": column["unit"],
            "is_key": column["name"] in entry.key,
            "is_nullable": column["nullable"],
        }
        for position, column in enumerate(entry.columns, start=1)
    ]


def _edges(entry: Entry, release: Release) -> list[Record]:
    kinds = dict.fromkeys(entry.upstream_tables, "table")
    kinds |= {source["path"]: "file" for source in release.sources if source["input"] in entry.upstream_inputs}
    return [{"table_name": entry.name, "upstream_name": name, "upstream_kind": kind} for name, kind in kinds.items()]


def _column_edges(entry: Entry) -> list[Record]:
    names = [column.name for column in meta.META_COLUMN_LINEAGE.columns]
    return [
        dict(zip(names, (entry.name, column, *source), strict=True))
        for column, sources in entry.lineage.items()
        for source in sources
    ]
