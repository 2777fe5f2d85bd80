"""Files on disk: finding them and taking their checksums."""

import glob
import hashlib
import json
import time
from pathlib import Path

from firehorizon.models.errors import InputError

SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
SYNTHETIC_MARKER = "SYNTHETIC.txt"
"""A file that marks the inputs beside it as synthetic."""


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """A checksum of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def remembered_sha256(path: Path, cache: Path) -> str:
    """A file's checksum, read again only if its inode has been written to since."""
    stat = path.stat()
    note = cache / "checksums" / digest([stat.st_dev, stat.st_ino, stat.st_size, stat.st_ctime_ns])
    if note.exists() and len(known := note.read_text()) == 64:
        return known
    # File times tick coarsely, so a file that has only just changed could change again unseen.
    is_settled = time.time() - stat.st_ctime > 2
    checksum = sha256(path)
    if is_settled:
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(checksum)
    return checksum


def find(pattern: str, setting: str) -> list[Path]:
    """The files that a path or glob names, each shapefile with the files beside it that complete it."""
    path = Path(pattern)
    if path.is_dir():
        raise InputError(f"{setting}: {pattern} is a folder. Name its files, as in {path / '*.nc'}.")
    # The folders that exist are taken as they are spelled, brackets and all.
    root = next(folder for folder in path.parents if folder.is_dir())
    matches = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    found = [path] if path.is_file() else sorted(root / m for m in matches if (root / m).is_file())
    if not found:
        raise InputError(f"{setting}: no file matches {pattern}. Paths are relative to the settings file.")
    parts = [
        file.with_suffix(suffix)
        for file in found
        if file.suffix.lower() == ".shp"
        for suffix in (*SHAPEFILE_PARTS, *map(str.upper, SHAPEFILE_PARTS))
    ]
    return list(dict.fromkeys(found + [part for part in parts if part.is_file()]))
