"""What a Dagster server loads. `FIREHORIZON_SETTINGS` names the settings file, `FIREHORIZON_OUT` the folder."""

import os
from pathlib import Path

import dagster as dg

from firehorizon.orchestration.definitions import Progress, definitions
from firehorizon.orchestration.session import Session
from firehorizon.orchestration.settings import load
from firehorizon.warehouse.release.folder import Folder


@dg.definitions
def defs() -> dg.Definitions:
    """Each run loads these afresh, so it sees the settings as they are then."""
    settings = load(Path(os.environ["FIREHORIZON_SETTINGS"]))
    return definitions(Session(settings, Folder(Path(os.environ["FIREHORIZON_OUT"]))), Progress())
