"""`datapackage.json`: the release as a Frictionless Data Package."""

import json
from pathlib import Path

from firehorizon.warehouse.release.manifest import Entry, Record, Release

_FIELD_TYPES = {
    "VARCHAR": "string",
    "DATE": "date",
    "TIMESTAMP": "datetime",
    "BOOLEAN": "boolean",
    "INTEGER": "integer",
    "BIGINT": "integer",
    "FLOAT": "number",
    "DOUBLE": "number",
}


def write_datapackage(release: Release, folder: Path) -> None:
    """`release.files` must hold the checksums of the Parquet files."""
    run = release.provenance
    terms = sorted({source["licence"] for source in release.sources if source.get("licence")})
    package = {
        "name": "firehorizon",
        "id": release.run_id,
        "title": "firehorizon" + (" (synthetic data)" if run.is_synthetic else ""),
        "description": "Seasonal forecasts of vapor pressure deficit, and projections of very-large-fire months.",
        "version": run.code_version,
        "created": run.built_at,
        "format_version": release.format_version,
        "is_synthetic": run.is_synthetic,
        "licenses": [
            {"name": "MIT", "title": "The software. Its tables are also subject to the terms of their sources."},
            *({"name": "other", "title": text} for text in terms),
        ],
        "sources": [_source(source) for source in release.sources],
        "resources": [_resource(entry, release) for entry in release.tables.values()],
    }
    (folder / "datapackage.json").write_text(json.dumps(package, indent=1, ensure_ascii=False), encoding="utf-8")


def _source(source: Record) -> Record:
    known = {"path": source.get("url")} | {
        name: source.get(name) for name in ("input", "sha256", "licence", "citation")
    }
    return {"title": Path(source["path"]).name} | {name: value for name, value in known.items() if value}


def _field(column: Record) -> Record:
    kind = _FIELD_TYPES[column["type"]]
    # The reference validator reads whole numbers with nulls among them as floats.
    kind = "number" if kind == "integer" and column["nullable"] else kind
    return {"name": column["name"], "type": kind, "description": column["comment"]}


def _resource(entry: Entry, release: Release) -> Record:
    fields = [_field(column) for column in entry.columns]
    has_null_key = any(column["nullable"] for column in entry.columns if column["name"] in entry.key)
    return {
        "name": entry.name,
        "type": "table",
        "description": entry.description,
        "path": entry.file,
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        # No `bytes`: the reference validator cannot count those of a Parquet file, and would reject it.
        "hash": f"sha256:{release.files[entry.file]}",
        "schema": {"fields": fields} | ({"uniqueKeys": [entry.key]} if has_null_key else {"primaryKey": entry.key}),
    }
