"""The Dagster instance, which keeps the run history inside the output folder."""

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
