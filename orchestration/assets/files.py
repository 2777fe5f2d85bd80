"""The roots of the graph: one step for each input setting, which finds or downloads its files."""

import polars as pl

from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.sources.inputs import fitted_weather, list_files
from firehorizon.warehouse.sources.options import FireInputs, FireRegionReading, VpdInputs
from firehorizon.warehouse.steps import Half, Outputs, Run, Step


def _files_step(half: Half, setting: str) -> Step:
    table = INPUT_FILES[half, setting]
    group = VpdInputs if half == "vpd" else FireInputs
    options = (group, FireRegionReading) if setting == "weather" else (group,)

    def gather(run: Run) -> Outputs:
        entries = [*(getattr(run.options(group), setting) or ())]
        if setting == "weather":
            entries = fitted_weather(entries, run.options(FireRegionReading), run.cache, run.say)
        rows = list_files(entries, f"{half}.{setting}", run.cache, run.say)
        return {table: pl.DataFrame(rows, infer_schema_length=None)}

    about = f"Finds or downloads the files of `{half}.{setting}`, and takes their checksums."
    return Step(f"find_{half}_{setting}", about, gather, half, "sources", (), (table,), options, False, True)


STEPS = [_files_step("vpd" if half == "vpd" else "fire", setting) for half, setting in INPUT_FILES]
