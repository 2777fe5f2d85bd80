"""The Dagster instance, which keeps the run history inside the output folder."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import dagster as dg

from firehorizon.orchestration.definitions import JOB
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
"""
_KEPT_RUNS = 20


def open_instance(folder: Folder) -> dg.DagsterInstance:
    """Point `DAGSTER_HOME` into the folder, whose lock the caller holds, open it there and prune it."""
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
    instance = _open_at(home)
    # Runs of a month's partition stay, since the UI draws the partitions' status from them.
    for run in instance.get_runs(dg.RunsFilter(job_name=JOB))[_KEPT_RUNS:]:
        instance.delete_run(run.run_id)
    return instance


def _open_at(home: Path) -> dg.DagsterInstance:
    (home / "dagster.yaml.new").write_text(_CONFIG)
    (home / "dagster.yaml.new").replace(home / "dagster.yaml")
    os.environ["DAGSTER_HOME"] = str(home)
    return dg.DagsterInstance.get()
