"""The output folder.

What users open (`firehorizon.duckdb`, `parquet/*` and so on) are relative links through `releases/latest`, itself
a link. Replacing that one link publishes every file at once, and disturbs no reader of the release before.
Nothing is deleted or replaced unless it is byte for byte what a release wrote.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from firehorizon.models.errors import InputError
from firehorizon.warehouse.release.manifest import DATABASE, MANIFEST, Release, read_manifest
from firehorizon.warehouse.sources.local import remembered_sha256

_RELEASE_NAME = re.compile(r"\d{6}-\d{8}T\d{6}Z")
_SUBFOLDERS = ("parquet", "exports")


class Folder:
    def __init__(self, root: Path) -> None:
        if re.match(r"[a-z][a-z0-9+]+:(/|$)", root.as_posix()):
            raise InputError(
                f"The output folder must be on a local disk, not at a `{root.parts[0]}//` address. Publish in a "
                "folder, and copy the tables there with `firehorizon export`."
            )
        self.root = root.expanduser().resolve()
        self.work = self.root / ".firehorizon"
        self.cache = self.work / "cache"
        self.releases = self.root / "releases"
        self.latest = self.releases / "latest"

    @contextmanager
    def locked(self, say: Callable[[str], None]) -> Iterator[None]:
        """One run at a time. The system frees the lock of a run that is killed."""
        if "?" in str(self.root):
            raise InputError(f"{self.root}: DuckDB cannot write to a path that holds `?`. Choose another with --out.")
        self.work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.work / "lock", is_singleton=True, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            say(f"Waiting for another run on {self.root} to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def history(self) -> list[Path]:
        """The kept releases, oldest first."""
        return sorted(p.parent for p in self.releases.glob(f"*/{MANIFEST}") if _RELEASE_NAME.fullmatch(p.parent.name))

    def kept(self) -> list[Release]:
        """Every release that is still there, oldest first."""
        found = {path.name: read_manifest(path) for path in self.history()}
        served = {current.name: current} if (current := self.current()) else {}
        return [release for _, release in sorted((served | found).items())]

    def current(self) -> Release | None:
        """The release being served. A copy that lost its links falls back on its newest."""
        found = [self.latest] if (self.latest / MANIFEST).exists() else self.history()
        return read_manifest(found[-1]) if found else None

    def is_serving(self, release: Release) -> bool:
        """Whether every file that users open is as this release wrote it."""
        return all(self._matches(self.root / name, checksum) for name, checksum in release.files.items())

    def is_intact(self, release: Release, name: str) -> bool:
        return self._matches(self.home(release) / name, release.files[name])

    def home(self, release: Release) -> Path:
        """The folder that holds a release. In a copy that followed the links, that may be `latest` alone."""
        return home if (home := self.releases / release.name).exists() else self.latest

    def ledger(self, name: str, is_synthetic: bool) -> Path:
        """Where the `Ledger` keeps an archive."""
        return self.releases / "archive" / ("synthetic" if is_synthetic else "real") / name

    def ledger_files(self, name: str, is_synthetic: bool) -> list[Path]:
        """Each is named `<rows>-<checksum>.parquet`."""
        return sorted(self.ledger(name, is_synthetic).glob("*-*.parquet"))

    def ledger_rows(self, name: str, is_synthetic: bool) -> int:
        return sum(int(path.name.partition("-")[0]) for path in self.ledger_files(name, is_synthetic))

    def has_whole_archives(self, release: Release) -> bool:
        """Whether a release holds as many archived rows as the ledger."""
        is_synthetic, rows = (
            release.provenance.is_synthetic,
            {name: entry.rows for name, entry in release.tables.items()},
        )
        archives = [path.name for path in self.ledger("", is_synthetic).glob("*_archive")]
        return all(rows.get(name, 0) >= self.ledger_rows(name, is_synthetic) for name in archives)

    def intact_file(self, release: Release, name: str) -> Path:
        """A file of a release, which must not have changed."""
        path = self.home(release) / name
        if not self.is_intact(release, name):
            raise InputError(
                f"{path} was changed or deleted, and this run must carry it over. "
                "Restore it from a backup, or choose another folder with --out."
            )
        return path

    def refuse_to_overwrite(self, names: Iterable[str]) -> None:
        """Stop if something that firehorizon did not write has one of these names."""
        current = self.current()
        written = current.files if current else {}
        taken = [
            path
            for name in names
            if os.path.lexists(path := self.root / name)
            and not self._is_link(name)
            and not self._matches(path, written.get(name))
        ]
        taken += [p for name in _SUBFOLDERS if (p := self.root / name).is_symlink() or p.is_file()]
        if self.latest.exists() and not (self.latest / MANIFEST).exists():
            taken.append(self.latest)
        if taken:
            raise InputError(
                f"{taken[0]} is not as firehorizon wrote it, and publishing would replace it. "
                "Move it away, or choose another folder with --out."
            )

    def new_staging(self) -> Path:
        """An empty folder to build a release in."""
        staging = self.work / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        for name in _SUBFOLDERS:
            (staging / name).mkdir(parents=True)
        return staging

    def next_name(self) -> str:
        names = [p.name for p in self.releases.glob("*") if _RELEASE_NAME.fullmatch(p.name)]
        return f"{max((int(name[:6]) for name in names), default=0) + 1:06d}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"

    def publish(self, staging: Path, release: Release, keep: int) -> None:
        """Serve a finished release, and delete all but the last `keep`."""
        self.refuse_to_overwrite(release.files)
        previous = self.current()
        release.save(staging)
        for path in [*staging.rglob("*"), staging]:
            flush(path)
        self.releases.mkdir(exist_ok=True)
        if previous:
            self._relink(previous)
        staging.rename(self.releases / release.name)
        for name in release.files:
            self._link(name)
        if previous and (log := self.root / f"{DATABASE}.wal").exists():
            # A client wrote to the old database. Its log must not be replayed on the new one.
            log.rename(self.releases / previous.name / log.name)
        self._point(self.latest, release.name)
        flush(self.releases)
        self.tidy(release, keep)

    def tidy(self, release: Release, keep: int) -> None:
        """Remove links to tables that are gone, and the oldest releases. One newer than `release` is never removed."""
        for path in [path for name in _SUBFOLDERS for path in (self.root / name).glob("*")]:
            name = path.relative_to(self.root).as_posix()
            if name not in release.files and self._is_link(name):
                path.unlink()
        earlier = [path for path in self.history() if path.name < release.name]
        for path in earlier[::-1][keep - 1 :]:
            self._delete(path)

    def _relink(self, release: Release) -> None:
        """Put the links back in a folder that was copied by following them."""
        if self.latest.is_dir() and not self.latest.is_symlink():
            if (home := self.releases / release.name).exists():
                self._delete(self.latest.rename(self.releases / f"{release.name}-copy"))
            else:
                self.latest.rename(home)
        self._point(self.latest, release.name)
        for name, checksum in release.files.items():
            if not self._is_link(name) and self._matches(self.root / name, checksum):
                self._link(name)

    def _delete(self, folder: Path) -> None:
        """Delete what a release wrote. Files that were added or edited stay."""
        for name, checksum in read_manifest(folder).files.items():
            if not (folder / f"{name}.wal").exists() and self._matches(folder / name, checksum):
                (folder / name).unlink()
        (folder / MANIFEST).unlink()
        for path in [*(folder / name for name in _SUBFOLDERS), folder]:
            with suppress(OSError):
                path.rmdir()

    def _matches(self, path: Path, checksum: str | None) -> bool:
        return path.is_file() and remembered_sha256(path, self.cache) == checksum

    def _target(self, name: str) -> str:
        return os.path.relpath(self.latest / name, (self.root / name).parent)

    def _is_link(self, name: str) -> bool:
        path = self.root / name
        return path.is_symlink() and str(path.readlink()) == self._target(name)

    def _link(self, name: str) -> None:
        if not self._is_link(name):
            (self.root / name).parent.mkdir(exist_ok=True)
            self._point(self.root / name, self._target(name))

    def _point(self, link: Path, target: str) -> None:
        """Create or replace a link in one step."""
        spare = self.work / "link"
        spare.unlink(missing_ok=True)
        spare.symlink_to(target)
        spare.replace(link)


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
