"""Keeps a good, current copy of each file of a public source."""

import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import httpx
from filelock import FileLock

from firehorizon.models.errors import InputError, SourceFailed
from firehorizon.warehouse.sources.download import gacc, kept_copies
from firehorizon.warehouse.sources.download.kept_copies import Copy, Record
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import SOURCES, remotes
from firehorizon.warehouse.sources.download.transfer import Partial, TransferError, Version, new_client
from firehorizon.warehouse.sources.local import digest, remembered_sha256, sha256

LONGEST_WAIT_SECONDS = 600
REFRESH_ATTEMPTS = 2
"""With a good copy at hand, a host that is down should not hold up the run for long."""

type Inspect = Callable[[Path], int]
"""Raises `InputError` unless a file opens and is plausible. Returns how many whole months a grid holds."""


def download(
    wanted: PublicSource, setting: str, cache: Path, say: Callable[[str], None], inspect: Inspect
) -> list[dict[str, Any]]:
    """Fetch what is missing, damaged or due for a refresh, and describe every file.

    Raises `SourceFailed` if a file has no usable copy. Only the newest year, while it is still being written, can be
    done without: the year before then carries the `stale_reason`.
    """
    source, today = SOURCES[wanted.source], kept_copies.now().date()
    about = {"source": wanted.source, "licence": source.licence, "citation": source.citation}
    copies = [Copy(wanted, remote, cache) for remote in remotes(wanted, today)]
    newest = max(copy.remote.final_on for copy in copies)
    has_earlier_years = any(copy.remote.final_on < newest for copy in copies)
    rows: list[dict[str, Any]] = []
    with FileLock(cache / "downloads" / f"{wanted.source}.lock"), new_client() as client:
        fetcher = _Fetcher(client, list(wanted.mirrors or source.mirrors), say, inspect)
        for number, copy in enumerate(copies, 1):
            try:
                record, stale_reason = fetcher.ensure(copy, f"{copy.path.name} ({number} of {len(copies)})")
            except TransferError as error:
                failure = f"{copy.path.name} could not be downloaded. {error}"
                if not (has_earlier_years and today < newest == copy.remote.final_on):
                    raise SourceFailed(
                        f"{setting}: {failure} Run again later, which goes on from here; or set other `mirrors`; "
                        "or download the files by hand and name their path instead."
                    ) from None
                rows[-1]["stale_reason"] = f"The record ends a year early, since {failure}"
                say(rows[-1]["stale_reason"])
                continue
            held = {"path": str(copy.path), "sha256": record.sha256, "bytes": copy.path.stat().st_size}
            rows.append({**held, "url": record.url, **about, "stale_reason": stale_reason})
    return rows


@dataclass
class _Fetcher:
    client: httpx.Client
    mirrors: list[str]
    say: Callable[[str], None]
    inspect: Inspect

    def ensure(self, copy: Copy, label: str) -> tuple[Record, str | None]:
        """The record of a good copy, and why it is stale if it could not be refreshed."""
        held = copy.record()
        if held and remembered_sha256(copy.path, copy.cache) != held.sha256:
            self.say(f"{copy.path} no longer matches its recorded checksum, so it is downloaded again.")
            held = None
        if held and not copy.is_due(held):
            return held, None
        try:
            return self._from_any_mirror(copy, held, label), None
        except TransferError as error:
            if held is None:
                raise
            stale = f"Could not refresh {copy.path.name}, so the copy of {held.checked_at[:10]} is used. {error}"
            self.say(stale)
            return held, stale

    def _from_any_mirror(self, copy: Copy, held: Record | None, label: str) -> Record:
        """Go through the mirrors in order, again and again, with ever longer pauses."""
        attempts = min(copy.wanted.attempts, REFRESH_ATTEMPTS) if held else copy.wanted.attempts
        errors: dict[str, TransferError] = {}
        to_ask = list(self.mirrors)
        for attempt in range(1, attempts + 1):
            for mirror in to_ask:
                try:
                    return self._from_url(mirror.rstrip("/") + copy.remote.suffix, copy, held, label)
                except TransferError as error:
                    errors[mirror] = error
                    if error.is_down:  # Spare the files that follow the wait for it.
                        self.mirrors.sort(key=mirror.__eq__)
            to_ask = [m for m in to_ask if not errors[m].is_final and errors[m].wait_seconds <= LONGEST_WAIT_SECONDS]
            if not to_ask or attempt == attempts:
                break
            pause = max(min(2 ** (attempt - 1), 60), *(errors[mirror].wait_seconds for mirror in to_ask))
            self.say(f"{copy.path.name}: {_reasons(errors)} Trying again in {pause:.0f} s.")
            time.sleep(pause)
        raise TransferError(_reasons(errors))

    def _from_url(self, url: str, copy: Copy, held: Record | None, label: str) -> Record:
        started = kept_copies.now()
        stamp, may_change = started.isoformat(timespec="seconds"), started.date() < copy.remote.final_on
        # Each mirror has its own part, or on a weak line they would keep undoing each other's progress.
        partial = Partial(copy.incoming / digest(url)[:8] / copy.path.name, may_change)
        version = partial.complete(self.client, url, label, Version(**held.version) if held else None)
        try:
            if held and (not partial.path.exists() or sha256(partial.path) == held.sha256):
                record = replace(held, checked_at=stamp, version=asdict(version))
            else:
                months = self._months_if_sound(copy.wanted, partial.path)
                record = Record(sha256(partial.path), url, stamp, stamp, asdict(version), months)
            _refuse_if_short(copy, record, held, may_change)
        except TransferError:
            partial.discard()
            raise
        if not held or record.sha256 != held.sha256:
            partial.path.replace(copy.path)
            self.say(f"Downloaded {label}")
        copy.save(record)
        shutil.rmtree(copy.incoming)
        return record

    def _months_if_sound(self, wanted: PublicSource, path: Path) -> int:
        try:
            if wanted.source == "gacc":
                gacc.add_names(path)
            return self.inspect(path)
        except InputError as error:
            raise TransferError(f"the reply was refused: {str(error).replace(str(path), path.name)}") from None


def _refuse_if_short(copy: Copy, new: Record, held: Record | None, may_change: bool) -> None:
    """A mirror that has fallen behind sends a sound file that ends too soon."""
    expected = max(held.months if held else 0, 0 if may_change else copy.remote.months)
    if new.months < expected:
        raise TransferError(f"the reply holds {new.months} whole months, not {expected}")


def _reasons(errors: dict[str, TransferError]) -> str:
    return " ".join(f"{httpx.URL(mirror).host}: {str(error).rstrip('.')}." for mirror, error in errors.items())
