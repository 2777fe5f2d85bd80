"""What `firehorizon ui` loads. `FIREHORIZON_SETTINGS` names the settings file, `FIREHORIZON_OUT` the folder."""

import os

import dagster as dg

from firehorizon.orchestration.definitions import Graph
from firehorizon.orchestration.resources import SettingsResource
from firehorizon.orchestration.runner import standalone


@dg.definitions
def defs() -> dg.Definitions:
    settings = SettingsResource(file=os.environ["FIREHORIZON_SETTINGS"], out=os.environ["FIREHORIZON_OUT"])
    return standalone(Graph(settings))
