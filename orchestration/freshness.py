"""Whether the published release already answers these settings. Light, so that an idle rerun is quick."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from firehorizon.models.errors import InputError
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.inputs import locations
from firehorizon.warehouse.sources.local import SYNTHETIC_MARKER, digest, find, remembered_sha256
from firehorizon.warehouse.version import release_version


def input_locations(settings: Settings) -> dict[str, list[str | PublicSource]]:
    """What each input setting names."""
    return {
        f"{half}.{setting}": locations(section, setting)
        for half, setting in INPUT_FILES
        if (section := getattr(settings, half))
    }


def local_files(settings: Settings) -> list[Path]:
    """The input files that need no download, as far as they are there. The run itself names any that are missing."""
    found = []
    for name, items in input_locations(settings).items():
        for pattern in (item for item in items if isinstance(item, str)):
            with suppress(InputError):
                found += find(pattern, name)
    return found


def is_synthetic(settings: Settings) -> bool:
    """The demo's files stay synthetic whichever settings file names them."""
    folders = {path.parent for path in local_files(settings)}
    return settings.synthetic or any((folder / SYNTHETIC_MARKER).exists() for folder in folders)


def refuse_synthetic_over_real(folder: Folder) -> None:
    if (current := folder.current()) and not current.provenance.is_synthetic:
        raise InputError(
            f"{folder.root} holds a warehouse of real data, and this run's inputs are synthetic. "
            "Choose another folder with --out."
        )


def fingerprint(settings: Settings, checksums: Iterable[tuple[str, str]]) -> str:
    """Everything that a release depends on: code, settings, each input's path and state, and today's month.

    The month counts because an outlook grows stale.
    """
    relevant = settings.model_dump(mode="json", exclude={"keep_releases", "accept_gone_inputs"})
    month = None if settings.as_of else f"{datetime.now(UTC):%Y-%m}"
    return digest([release_version(), relevant, is_synthetic(settings), sorted(set(checksums)), month])


def is_published(folder: Folder, wanted: str) -> bool:
    """Whether the release being served has this fingerprint, is undamaged, and holds the whole archives."""
    current = folder.current()
    return (
        current is not None
        and current.fingerprint == wanted
        and folder.is_serving(current)
        and folder.has_whole_archives(current)
    )


def is_up_to_date(settings: Settings, folder: Folder) -> bool:
    """False wherever a public source is named, since only a run can tell whether it has news."""
    checksums = [(str(path), remembered_sha256(path, folder.cache)) for path in local_files(settings)]
    is_local = all(isinstance(item, str) for items in input_locations(settings).values() for item in items)
    return is_local and is_published(folder, fingerprint(settings, checksums))
