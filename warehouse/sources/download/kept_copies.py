"""The copies kept on disk, each with a record of where and when it came from."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import Remote


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Record:
    sha256: str
    url: str
    downloaded_at: str
    """When these bytes first came, from `url`."""
    checked_at: str
    """When a host last confirmed them."""
    version: dict
    """What that host said of the file."""
    months: int
    """How many whole months a grid holds."""


@dataclass(frozen=True)
class Copy:
    """The place of one remote file in the cache."""

    wanted: PublicSource
    remote: Remote
    cache: Path

    @property
    def path(self) -> Path:
        return self.cache / "downloads" / self.wanted.source / self.remote.name

    @property
    def incoming(self) -> Path:
        """The folder in which new copies wait until one is found good."""
        return self.path.parent / "incoming" / self.path.name

    @property
    def _record_path(self) -> Path:
        return self.path.parent / "records" / f"{self.path.name}.json"

    def record(self) -> Record | None:
        """The record, if both it and the file are there."""
        try:
            return Record(**json.loads(self._record_path.read_text())) if self.path.is_file() else None
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def save(self, record: Record) -> None:
        self._record_path.parent.mkdir(exist_ok=True)
        draft = self._record_path.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(record), indent=2))
        draft.replace(self._record_path)

    def is_due(self, record: Record) -> bool:
        """Whether the host may by now have changed the file."""
        checked = datetime.fromisoformat(record.checked_at)
        hours = self.wanted.refresh_hours
        if hours is None:
            # Only whole months are used, and such a host would send the whole file again for one more day.
            hours = 14 * 24 if self.remote.months_by_now and record.months >= self.remote.months_by_now else 24
        return checked.date() < self.remote.final_on and now() - checked >= timedelta(hours=hours)
