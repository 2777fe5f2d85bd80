"""From an input setting to the files that it names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.options import Options
from warehouse.sources.local import find, remembered_sha256
from warehouse.sources.options import Location, PublicSource, RegionSet


def locations(inputs: Options, setting: str) -> list[Location]:
    """The paths, globs and public sources that a setting lists."""
    return [item.path if isinstance(item, RegionSet) else item for item in getattr(inputs, setting) or ()]


def list_files(named: list[Location], setting: str, cache: Path, say: Callable[[str], None]) -> list[dict[str, Any]]:
    """A row for each file of an input, as `INPUT_FILES` declares it."""
    rows = []
    for entry, location in enumerate(named):
        if isinstance(location, PublicSource):
            raise InputError(f"{setting}: there is no public source named {location.source}.")
        for path in find(location, setting):
            checksum = remembered_sha256(path, cache)
            rows.append({"entry": entry, "path": str(path), "sha256": checksum, "bytes": path.stat().st_size})
    return rows
