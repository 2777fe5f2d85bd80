"""Noticing that files behind the last release are gone. Without them a run would quietly fit another model."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from firehorizon.models.errors import InputError
from firehorizon.orchestration.freshness import input_locations
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.release.manifest import Release
from firehorizon.warehouse.sources.local import find, remembered_sha256


def check_gone_inputs(settings: Settings, last: Release, cache: Path, say: Callable[[str], None]) -> None:
    """Name each of the user's files that is gone. Refuse if its setting is the same and no file has taken its place.

    A file that was moved, renamed or updated is not gone.
    """
    for name, locations in input_locations(settings).items():
        patterns = [location for location in locations if isinstance(location, str)]
        now: dict[str, str] = {}
        for pattern in patterns:
            with suppress(InputError):  # The step that lists the files reports this.
                now |= {str(path): remembered_sha256(path, cache) for path in find(pattern, name)}
        before = {
            s["path"]: s["sha256"] for s in last.sources if s["input"] == name and s.get("sha256") and not s["url"]
        }
        if not (gone := _unmatched(before, now)):
            continue
        message = f"{name}: gone since the last release: {', '.join(gone[:10])}{' and more' * (len(gone) > 10)}."
        is_still_named = any(Path(path).match(Path(pattern).name) for path in gone for pattern in patterns)
        if now and is_still_named and not _unmatched(now, before) and not settings.accept_gone_inputs:
            raise InputError(f"{message} Put that back, or run with --accept-gone-inputs to publish without it.")
        say(message)


def _unmatched(files: dict[str, str], others: dict[str, str]) -> list[str]:
    """The paths of `files` that share neither a name nor a checksum with any of `others`."""
    names, checksums = {Path(path).name for path in others}, set(others.values())
    return [path for path, checksum in files.items() if Path(path).name not in names and checksum not in checksums]
