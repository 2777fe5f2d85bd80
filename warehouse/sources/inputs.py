"""From an input setting to the files that it names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from firehorizon.models.errors import InputError
from firehorizon.models.options import Options
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import NATIONAL_STRIDE, SOURCES, SOURCES_OF_INPUT
from firehorizon.warehouse.sources.local import find, remembered_sha256, size
from firehorizon.warehouse.sources.options import FileNotes, FireRegionReading, Location, OwnFiles, RegionSet

type Entry = Location | RegionSet
"""One item of an input setting's list."""


def location(entry: Entry) -> str | PublicSource:
    """The path, glob or public source that an entry names."""
    return location(entry.path) if isinstance(entry, RegionSet | OwnFiles) else entry


def locations(inputs: Options, setting: str) -> list[str | PublicSource]:
    return [location(entry) for entry in getattr(inputs, setting) or ()]


def notes(entry: Entry) -> dict[str, str]:
    """The layer, citation and licence of an entry, as far as they are known."""
    if isinstance(entry, PublicSource):
        return {"layer": layer} if (layer := SOURCES[entry.source].layer) else {}
    if isinstance(entry, str):
        return {}
    return notes(entry.path) | entry.model_dump(include=set(FileNotes.model_fields), exclude_none=True)


def require_suitable(wanted: PublicSource, setting: str) -> None:
    if wanted.source not in (suitable := SOURCES_OF_INPUT[setting.partition(".")[2]]):
        raise InputError(f"{setting}: the source {wanted.source} holds no such data. Use {' or '.join(suitable)}.")
    if wanted.stride == "fit" and setting != "fire.weather":
        raise InputError(f'{setting}: `stride = "fit"` is for `fire.weather` alone. Give a number, such as 8.')


def list_files(entries: list[Entry], setting: str, cache: Path, say: Callable[[str], None]) -> list[dict[str, Any]]:
    """A row for each file of an input, as `INPUT_FILES` declares it. Raises `SourceFailed` if a download does."""
    rows = []
    for number, entry in enumerate(entries):
        if isinstance(named := location(entry), PublicSource):
            found = _public_files(named, setting, cache, say)
        else:
            found = _own_files(named, setting, cache)
        rows += [{"entry": number, **row, **notes(entry)} for row in found]
    return rows


def _own_files(pattern: str, setting: str, cache: Path) -> list[dict[str, Any]]:
    return [
        {"path": str(path), "sha256": remembered_sha256(path, cache), "bytes": size(path)}
        for path in find(pattern, setting)
    ]


def _public_files(wanted: PublicSource, setting: str, cache: Path, say: Callable[[str], None]) -> list[dict[str, Any]]:
    # These are slow to import, and a run on the user's own files needs neither.
    from firehorizon.warehouse.sources.download.download import download
    from firehorizon.warehouse.sources.download.verify import verify

    require_suitable(wanted, setting)
    column = SOURCES[wanted.source].name_column
    return download(wanted, setting, cache, say, lambda path: len(verify(path, setting, column)))


def fitted_weather(
    entries: list[Entry], where: FireRegionReading, cache: Path, say: Callable[[str], None]
) -> list[Entry]:
    """The entries of `fire.weather`, with each `stride = "fit"` resolved. That downloads the regions, if need be."""
    if not any(isinstance(entry, PublicSource) and entry.stride == "fit" for entry in entries):
        return entries
    from firehorizon.warehouse.sources.context import Cache, Context
    from firehorizon.warehouse.sources.download.notice import amount, outstanding
    from firehorizon.warehouse.sources.download.thinning import fit_to
    from firehorizon.warehouse.sources.files import File
    from firehorizon.warehouse.sources.regions.polygons import read_regions

    rows = list_files([*where.regions], "fire.regions", cache, say)
    files = [File(Path(row["path"]), row["sha256"], row["entry"], row.get("layer")) for row in rows]
    context = Context("fire.regions", Cache(cache / "read" / "fire_regions"))
    shapes = [region.shape for region in read_regions(files, where.regions, where.domain, context).named]
    fitted = {e: fit_to(e, shapes) for e in entries if isinstance(e, PublicSource) and e.stride == "fit"}
    for wanted in fitted.values():
        if (wanted.box or wanted.stride != NATIONAL_STRIDE) and (missing := outstanding([wanted], cache)[0]):
            say(f"These regions need gridMET at stride {wanted.stride}: {amount(missing)}.")
    return [fitted.get(e, e) if isinstance(e, PublicSource) else e for e in entries]
