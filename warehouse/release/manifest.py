"""`release.json`: what a release holds. It describes each table in full, so a later run can carry it over."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from firehorizon.models.errors import InputError

FORMAT_VERSION = 2
MANIFEST = "release.json"
DATABASE = "firehorizon.duckdb"

type Record = dict[str, Any]


@dataclass(frozen=True)
class Provenance:
    """The run that made a table."""

    run_id: str
    built_at: str
    code_version: str
    seed: int
    settings: Record
    is_synthetic: bool


@dataclass(frozen=True)
class Entry:
    """One published table."""

    name: str
    half: str
    description: str
    key: list[str]
    columns: list[Record]
    rows: int
    run_id: str
    lineage: dict[str, list[list[str]]]
    """For each column, the `[table, column, derivation]` that it comes from."""
    upstream_tables: list[str]
    upstream_inputs: list[str]
    checks: list[Record]
    purpose: str = "diagnosis"
    reaches_through: str | None = None
    """The last month that it has seen, if it moves on only when a year completes."""
    stale_reason: str | None = None
    """Why it is carried over from an earlier run."""

    @property
    def file(self) -> str:
        return f"parquet/{self.name}.parquet"


@dataclass(frozen=True)
class Release:
    name: str
    run_id: str
    fingerprint: str
    runs: dict[str, Provenance]
    sources: list[Record]
    tables: dict[str, Entry]
    files: dict[str, str]
    """The SHA-256 of each file, by its path within the release."""
    format_version: int = FORMAT_VERSION
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each table that could not be built is missing."""

    @property
    def provenance(self) -> Provenance:
        return self.runs[self.run_id]

    @property
    def failed_sources(self) -> list[str]:
        """What went wrong with each source that could not be downloaded."""
        return list(dict.fromkeys(source["stale_reason"] for source in self.sources if source.get("stale_reason")))

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(self, default=vars), encoding="utf-8")


def read_manifest(folder: Path) -> Release:
    return _parse(folder / MANIFEST, (folder / MANIFEST).read_bytes())


@lru_cache(maxsize=8)
def _parse(path: Path, text: bytes) -> Release:
    try:
        raw = json.loads(text)
        if raw["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {raw['format_version']}, and this firehorizon writes format {FORMAT_VERSION}. "
                "Upgrade firehorizon, or choose another folder with --out."
            )
        runs = {run_id: Provenance(**run) for run_id, run in raw["runs"].items()}
        return Release(**raw | {"runs": runs, "tables": {name: Entry(**t) for name, t in raw["tables"].items()}})
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Restore it from a backup, or choose another folder.") from None
