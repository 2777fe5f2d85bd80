"""Whether a file can be loaded, judged on its own: for a download, before it replaces the last good copy."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.options import FireColumns, RegionSet
from firehorizon.warehouse.sources.preview import whole_months
from firehorizon.warehouse.sources.regions.features import read_features
from firehorizon.warehouse.sources.tables.fires import read_fires


def verify(path: Path, setting: str, name_column: str = "") -> list[date]:
    """Raise an `InputError` if the file is unreadable or implausible as an input of `setting`, such as `fires`.

    Returns the whole months of a grid, which may hold a single variable, and nothing for fires or regions.
    """
    file, kind = File(path, ""), setting.split(".")[-1]
    if kind == "fires":
        read_fires([file], FireColumns.model_validate({}), Context(setting, Cache(path.parent)))
        return []
    if kind == "regions":
        chosen = RegionSet.model_validate({"path": str(path), "name": name_column})
        read_features(replace(file, layer="*"), chosen, lambda message: None)
        return []
    return whole_months(file, setting)
