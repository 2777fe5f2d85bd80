"""The Dagster instance, which keeps the run history inside the output folder."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import sqlalchemy

from firehorizon.orchestration.definitions import JOB
from firehorizon.warehouse.release.folder import Folder

_CONFIG = """\
# Written by firehorizon on every run.
telemetry:
  enabled: false
nux:
  enabled: false
# The history keeps every event. The terminal would get a thousand lines a run.
python_logs:
  python_log_level: INFO
# Capturing each step's output would start two processes a step.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""
_KEPT_RUNS = 20


def dagster_home(folder: Folder) -> Path:
    """The instance's home in the folder, whose lock the caller holds."""
    work = folder.work
    if re.search(r"[%*\[]", str(work)):
        # Dagster takes its home for a glob and for a URL, and would silently miss the configuration above.
        work = Path(tempfile.mkdtemp(prefix="firehorizon-")) / "work"
        work.symlink_to(folder.work)
    if not (home := work / "dagster").exists():
        # Set up aside and renamed, so that a killed run cannot leave it half made.
        shutil.rmtree(draft := work / "dagster-draft", ignore_errors=True)
        draft.mkdir()
        open_instance(draft).dispose()
        draft.rename(home)
    return home


def open_instance(home: Path) -> dg.DagsterInstance:
    """A stock instance, less its oldest runs. Runs of a month's partition stay: the UI draws its status from them."""
    (home / "dagster.yaml.new").write_text(_CONFIG)
    (home / "dagster.yaml.new").replace(home / "dagster.yaml")
    instance = dg.DagsterInstance.from_config(str(home))
    for run in instance.get_runs(dg.RunsFilter(job_name=JOB))[_KEPT_RUNS:]:
        instance.delete_run(run.run_id)
    return instance


@contextmanager
def quick_history(home: Path) -> Iterator[None]:
    """Spare the history's SQLite files a flush to disk for each of a run's thousand events.

    Dagster connects anew for each event. SQLite flushes at every commit, and again when a file's last connection
    closes. So commits go to the write-ahead log unflushed, and one connection to each file is held meanwhile. That
    survives a kill; a power cut can lose the last events, never the file.
    """
    held: dict[str, sqlite3.Connection] = {}

    def on_connect(db: object, _: object) -> None:
        if isinstance(db, sqlite3.Connection):
            file = db.execute("PRAGMA database_list").fetchone()[2]
            if Path(file).is_relative_to(home.resolve()) and db.execute("PRAGMA journal_mode").fetchone() == ("wal",):
                db.execute("PRAGMA synchronous = NORMAL")
                if file not in held:
                    held[file] = sqlite3.connect(file, check_same_thread=False)
                    held[file].execute("PRAGMA schema_version").fetchall()

    sqlalchemy.event.listen(sqlalchemy.Engine, "connect", on_connect)
    try:
        yield
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "connect", on_connect)
        for db in held.values():
            db.close()
