"""`firehorizon check`, and the same trial of the inputs before a run's first bulk download."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from firehorizon.models.errors import InputError
from firehorizon.orchestration.settings import Settings, load
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.sources.download.notice import download_notice, outstanding
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.inputs import Entry, fitted_weather, location, require_suitable

type Say = Callable[[str], None]


def check_inputs(settings_path: Path, say: Say) -> None:
    """Say what each input holds. Raises an `InputError` at the end if any cannot be used."""
    from firehorizon.warehouse.sources.download.probe import probe

    settings = load(settings_path)
    answers = probe([wanted for _, wanted in _public_sources(_entries(settings))])
    faulty = []
    with tempfile.TemporaryDirectory() as cache:
        for setting, entries in _entries(settings).items():
            say(setting)
            for _, wanted in _public_sources({setting: entries}):
                say(f"  {answers[wanted].sentence(wanted)}")
                faulty += [] if answers[wanted].mirror else [setting]
            try:
                for line in _own_files(settings, setting, entries, Path(cache)):
                    say(f"  {line}")
            except InputError as error:
                say(f"  Cannot be used. {error}")
                faulty.append(setting)
    if faulty:
        raise InputError(f"{', '.join(dict.fromkeys(faulty))} cannot be used, for the reasons above.")
    say("Every input can be used, as far as its head shows.")


def before_downloads(settings: Settings, cache: Path, say: Say) -> None:
    """State what is to be downloaded. If files are missing, first find the faults that show in a minute.

    A bad local file raises an `InputError`. A source that does not answer is only named: the rest can still be built.
    """
    entries = _entries(settings)
    regions = [wanted for _, wanted in _public_sources(entries, "fire.regions")]
    if settings.fire and not any(outstanding(regions, cache)):
        entries["fire.weather"] = fitted_weather(entries["fire.weather"], settings.fire, cache, lambda message: None)
    sources = _public_sources(entries)
    missing, due = outstanding([wanted for _, wanted in sources], cache)
    if notice := download_notice(missing, due):
        say(notice)
    if not missing:
        return
    from firehorizon.warehouse.sources.download.probe import probe

    for setting, own in entries.items():
        if not settings.as_of:  # What came after a replay's month may not stop it.
            list(_own_files(settings, setting, own, cache))
    answers = probe([copy.wanted for copy in missing])
    for setting, wanted in sources:
        if wanted in answers and not answers[wanted].mirror:
            say(f"{setting}: {answers[wanted].sentence(wanted)} Unless it recovers, what needs it is left out.")


def _entries(settings: Settings) -> dict[str, list[Entry]]:
    found = {f"{half}.{name}": getattr(getattr(settings, half), name, None) for half, name in INPUT_FILES}
    return {setting: [*entries] for setting, entries in found.items() if entries}


def _public_sources(entries: dict[str, list[Entry]], only: str = "") -> list[tuple[str, PublicSource]]:
    named = [(setting, location(entry)) for setting, own in entries.items() if only in setting for entry in own]
    sources = [(setting, wanted) for setting, wanted in named if isinstance(wanted, PublicSource)]
    for setting, wanted in sources:
        require_suitable(wanted, setting)
    return sources


def _own_files(settings: Settings, setting: str, entries: list[Entry], cache: Path) -> Iterator[str]:
    if any(isinstance(location(entry), str) for entry in entries):
        from firehorizon.warehouse.sources.inspection import describe_own_files

        yield from describe_own_files(getattr(settings, setting.partition(".")[0]), setting, entries, cache)
