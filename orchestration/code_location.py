"""What a Dagster server loads. `FIREHORIZON_SETTINGS` names the settings file, `FIREHORIZON_OUT` the folder."""

import os
from pathlib import Path

import dagster as dg

from orchestration.definitions import Progress, definitions
from orchestration.session import Session
from orchestration.settings import load
from warehouse.release.folder import Folder


@dg.definitions
def defs() -> dg.Definitions:
    """Each run loads these afresh, so it sees the settings as they are then."""
    settings = load(Path(os.environ["FIREHORIZON_SETTINGS"]))
    return definitions(Session(settings, Folder(Path(os.environ["FIREHORIZON_OUT"]))), Progress())
