"""Results of steps, kept under a checksum of everything that went into them."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import polars as pl
from threadpoolctl import threadpool_limits

from firehorizon.models.errors import InputError
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.checks import Result, run_checks
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.lineage import Lineage, column_lineage
from firehorizon.warehouse.sources.local import remembered_sha256
from firehorizon.warehouse.steps import Rows, Run, Step


@dataclass(frozen=True)
class Stored:
    """One table as a step left it."""

    path: Path
    sha256: str
    rows: int
    checks: list[Result]
    lineage: Lineage = field(default_factory=dict)

    @property
    def failures(self) -> list[Result]:
        return [check for check in self.checks if check.is_blocking and not check.is_passed]

    def require_checks(self) -> None:
        for check in self.failures:
            raise InputError(
                f"Table {self.path.stem} failed its `{check.check_name}` check, so nothing was published. "
                f"{check.description} Found: {check.detail}. The rows are in {self.path}."
            )


@dataclass(frozen=True)
class Outcome:
    tables: dict[str, Stored]
    is_reused: bool
    seconds: dict[str, float] = field(default_factory=dict)


class Store:
    """Holds the latest result of each step. A result counts once its manifest is there, which is written last."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder, self.cache = folder, cache

    def find(self, step: Step, key: str) -> Outcome | None:
        """The result for this key, if it is there and undamaged."""
        folder = self.folder / step.name
        try:
            manifest = json.loads((folder / "manifest.json").read_text())
            tables = {
                name: Stored(**{**t, "path": folder / f"{name}.parquet", "checks": [Result(**c) for c in t["checks"]]})
                for name, t in manifest["tables"].items()
                if manifest["key"] == key
            }
            if tables and all(remembered_sha256(t.path, self.cache) == t.sha256 for t in tables.values()):
                return Outcome(tables, is_reused=True)
        except (FileNotFoundError, json.JSONDecodeError):
            pass
        return None

    def build(self, step: Step, key: str, run: Run, regions: Callable[[], pl.DataFrame] | None) -> Outcome:
        """Run the step, then write and check its tables."""
        started = time.perf_counter()
        with threadpool_limits(1):  # BLAS rounds differently on more threads; steps use `thread_map` instead.
            outputs = step.function(run)
        computed = time.perf_counter()
        folder = self.folder / step.name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        tables = {}
        for table in step.writes:
            rows = outputs[table]
            pieces: list[Rows] = list(rows) if isinstance(rows, Sequence) else [rows]
            query = next((queries.text(name) for name, result in run.queries_run if result is rows), None)
            stored = self.write(table, conform(table, pieces, regions), folder)
            tables[table.name] = replace(stored, lineage=column_lineage(table, step.reads, query))
        manifest = {"key": key, "tables": {name: asdict(stored) for name, stored in tables.items()}}
        (folder / "manifest.json").write_text(json.dumps(manifest, default=lambda path: path.name))
        return Outcome(tables, False, {"compute": computed - started, "write": time.perf_counter() - computed})

    def write(self, table: Table, rows: pl.DataFrame, folder: Path) -> Stored:
        """Write conformed rows into `folder`, and check them."""
        path = folder / f"{table.name}.parquet"
        with path.open("wb") as file:
            rows.rechunk().write_parquet(file, compression="zstd", compression_level=1, row_group_size=122_880)
        checks = run_checks(table, rows, path)
        return Stored(path, remembered_sha256(path, self.cache), len(rows), checks)
