"""From an input setting to the files that it names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from firehorizon.models.errors import InputError
from firehorizon.models.options import Options
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import SOURCES, SOURCES_OF_INPUT
from firehorizon.warehouse.sources.local import find, remembered_sha256
from firehorizon.warehouse.sources.options import Location, RegionSet


def locations(inputs: Options, setting: str) -> list[Location]:
    """The paths, globs and public sources that a setting lists."""
    return [item.path if isinstance(item, RegionSet) else item for item in getattr(inputs, setting) or ()]


def list_files(named: list[Location], setting: str, cache: Path, say: Callable[[str], None]) -> list[dict[str, Any]]:
    """A row for each file of an input, as `INPUT_FILES` declares it."""
    return [
        {"entry": entry, **row}
        for entry, location in enumerate(named)
        for row in (
            _public_files(location, setting, cache, say)
            if isinstance(location, PublicSource)
            else _own_files(location, setting, cache)
        )
    ]


def _own_files(pattern: str, setting: str, cache: Path) -> list[dict[str, Any]]:
    return [
        {"path": str(path), "sha256": remembered_sha256(path, cache), "bytes": path.stat().st_size}
        for path in find(pattern, setting)
    ]


def _public_files(wanted: PublicSource, setting: str, cache: Path, say: Callable[[str], None]) -> list[dict[str, Any]]:
    # These are slow to import, and a run on the user's own files needs neither.
    from firehorizon.warehouse.sources.download.download import download
    from firehorizon.warehouse.sources.download.verify import verify

    if wanted.source not in (suitable := SOURCES_OF_INPUT[setting.partition(".")[2]]):
        raise InputError(f"{setting}: the source {wanted.source} holds no such data. Use {' or '.join(suitable)}.")
    column = SOURCES[wanted.source].name_column
    return download(wanted, setting, cache, say, lambda path: len(verify(path, setting, column)))
