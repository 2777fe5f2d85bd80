"""Adding the latest forecasts to the archives, and scoring all that can be scored by now."""

from datetime import UTC, date, datetime

import polars as pl

from firehorizon.models.errors import TooLittleData
from firehorizon.orchestration.freshness import is_synthetic
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.release.archive import ARCHIVES, VPD, Archive, scored, take_in_releases, with_latest
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.ledger import Ledger
from firehorizon.warehouse.sources.local import digest
from firehorizon.warehouse.steps import Half, Outputs, Run, Step
from firehorizon.warehouse.version import release_version


def ledger_of(run: Run) -> Ledger:
    """The output folder's ledger, for a step that declares the whole `Settings`."""
    return Ledger(Folder(run.out), is_synthetic(run.options(Settings)))


def _archive_step(archive: Archive) -> Step:
    """It belongs to neither half, so that an archive outlives the settings that filled it."""
    files = [
        table
        for (half, setting), table in INPUT_FILES.items()
        if half in ("vpd", archive.observed.half) and setting != "climate_models"
    ]

    def add(run: Run) -> Outputs:
        ledger = ledger_of(run)
        take_in_releases(archive, ledger)
        checksums = pl.concat(run.read(table).unique("path")["sha256"] for table in files)
        stamp: dict[str, str | date] = {
            "issued_on": datetime.now(UTC).date(),
            "inputs_sha256": digest(sorted(checksums)),
            "code_version": release_version(),
        }
        rows = with_latest(archive, run.paths, ledger, stamp, is_replay=bool(run.options(Settings).as_of))
        return {archive.table: rows if len(rows) else TooLittleData("No such forecast has been issued.")}

    about = f"Adds `{archive.forecast.name}` to all that this folder has issued."
    inputs = (archive.forecast, *archive.observed.tables, *files)
    name, writes = f"archive_{archive.forecast.name}", (archive.table,)
    return Step(name, about, add, "archive", "archive", (), writes, (Settings,), is_always_run=True, may_read=inputs)


def _score_step(archive: Archive, scores: Table) -> Step:
    def score(run: Run) -> Outputs:
        return {scores: scored(archive, scores, run.paths, ledger_of(run))}

    about = f"Sets `{archive.table.name}` beside what has since been observed."
    half: Half = "vpd" if archive.observed is VPD else "fire"
    reads = (archive.table, *archive.observed.tables)
    return Step(f"score_{archive.table.name}", about, score, half, "archive", reads, (scores,), (Settings,))


STEPS = [
    *map(_archive_step, ARCHIVES),
    *(_score_step(archive, archive.scores) for archive in ARCHIVES if archive.scores),
]
