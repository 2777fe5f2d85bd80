"""The Dagster instance, which keeps the run history inside the output folder."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage

from firehorizon.warehouse.release.folder import Folder

_CONFIG = """\
# Written by firehorizon on every run.
telemetry:
  enabled: false
nux:
  enabled: false
# Capturing each step's output would start two processes a step.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
event_log_storage:
  module: orchestration.instance
  class: EventLog
  config:
    base_dir:
      env: DAGSTER_HOME
"""


class EventLog(SqliteEventLogStorage):
    """Dagster's event log, with its connections kept open.

    A run logs thousands of events. The original opens, syncs and closes a database for each, which takes longer
    than the small demo's science.
    """

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engine = lru_cache(maxsize=4)(self._open)
        super().__init__(str(Path(base_dir, "history", "runs")), inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(config_value["base_dir"], inst_data)

    def _open(self, shard: str) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self.conn_string_for_shard(shard), connect_args={"timeout": 60})
        # With a write-ahead log this survives a kill; a power cut can lose the last events, never the file.
        sqlalchemy.event.listen(engine, "connect", lambda db, _: db.execute("PRAGMA synchronous = NORMAL"))
        self._initdb(engine)
        return engine

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock, self._engine(shard).begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._engine.cache_clear()
        super().dispose()


def open_instance(folder: Folder) -> dg.DagsterInstance:
    """Point `DAGSTER_HOME` into the folder, whose lock the caller holds, and open the instance there."""
    work = folder.work
    if re.search(r"[%*\[]", str(work)):
        # Dagster takes its home for a glob and for a URL, and would silently miss the configuration above.
        work = Path(tempfile.mkdtemp(prefix="firehorizon-")) / "work"
        work.symlink_to(folder.work)
    home = work / "dagster"
    if not home.exists():
        # Set up aside and renamed, so that a killed run cannot leave it half made.
        draft = work / "dagster-draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        _open_at(draft).dispose()
        draft.rename(home)
    return _open_at(home)


def _open_at(home: Path) -> dg.DagsterInstance:
    (home / "dagster.yaml.new").write_text(_CONFIG)
    (home / "dagster.yaml.new").replace(home / "dagster.yaml")
    os.environ["DAGSTER_HOME"] = str(home)
    return dg.DagsterInstance.get()
