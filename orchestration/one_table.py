"""Building a single table from settings that name only the inputs it needs."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.orchestration.check import Say
from firehorizon.orchestration.graph import needed_for, plan
from firehorizon.orchestration.project import Project
from firehorizon.orchestration.settings import load_partly
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.frames import scan
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.store import Stored


def build_one(name: str, file: Path | None, changes: Mapping[str, Any], work: Path, say: Say) -> pl.DataFrame:
    """The table of this name, built in the scratch folder `work`."""
    known = [table.name for step in plan() if step.half != "archive" for table in step.writes]
    if name not in known:
        close = "".join(f" Did you mean `{other}`?" for other in difflib.get_close_matches(name, known, n=1))
        raise InputError(f"No table `{name}` is made from the inputs.{close}")
    settings, lacking = load_partly(file, changes)
    project = Project(settings, Folder(work))
    if not needed_for([name], project.steps):
        raise InputError(f"`{name}` is made from a half that the settings lack. Add its section, [vpd] or [fire].")
    given = {
        INPUT_FILES[half, key].name: Stored(work, "", 0, [], why_absent=f"`{name}` needs the setting `{half}.{key}`.")
        for half, key in lacking
    }
    stored = project.build([name], say, given)[name]
    stored.require_present()
    return scan(stored.path).collect()
