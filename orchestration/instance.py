"""The Dagster instance, which keeps the run history inside the output folder."""

import re
import shutil
import tempfile
from pathlib import Path

import dagster as dg

from warehouse.release.folder import Folder

_CONFIG = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Capturing each step's output would start two processes a step.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def home(folder: Folder) -> Path:
    """`DAGSTER_HOME`. It is set up aside and renamed, so a killed run cannot leave it half made."""
    work = folder.work
    if re.search(r"[?%*\[]", str(work)):
        # Dagster takes its home for a glob and for a URL, and would silently miss the configuration above.
        work = Path(tempfile.mkdtemp(prefix="firehorizon-")) / "work"
        work.symlink_to(folder.work)
    path = work / "dagster"
    if not path.exists():
        draft = work / "dagster-draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        (draft / "dagster.yaml").write_text(_CONFIG)
        with dg.DagsterInstance.from_config(str(draft)) as instance:
            instance.get_runs_count(), instance.all_asset_keys(), instance.all_instigator_state()
        draft.rename(path)
    return path
