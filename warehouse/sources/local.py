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
_STORE_MARKERS = {"zarr.json": "zarr", ".zgroup": "zarr", ".zmetadata": "zarr", "a00000001.gdbtable": "vector"}


def sha256(path: Path) -> str:
    """The checksum of a file's bytes, or of the names and checksums of a store's files."""
    if path.is_dir():
        return digest([(part.relative_to(path), sha256(part)) for part in _parts(path)])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """A checksum of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def store_kind(path: Path) -> str | None:
    """The format of a folder that is one dataset: `zarr`, or `vector` for a File Geodatabase."""
    return next((kind for name, kind in _STORE_MARKERS.items() if (path / name).is_file()), None)


def _parts(path: Path) -> list[Path]:
    """A file, or the files of a store. ArcGIS leaves locks in a geodatabase that it has open."""
    return sorted(p for p in path.rglob("*") if p.is_file() and p.suffix != ".lock") if path.is_dir() else [path]


def size(path: Path) -> int:
    """The bytes of a file or store."""
    return sum(part.stat().st_size for part in _parts(path))


def remembered_sha256(path: Path, cache: Path) -> str:
    """The checksum of a file or store, read again only if one of its inodes has been written to since."""
    stats = [part.stat() for part in _parts(path)]
    note = cache / "checksums" / digest([(s.st_dev, s.st_ino, s.st_size, s.st_ctime_ns) for s in stats])
    if note.exists() and len(known := note.read_text()) == 64:
        return known
    # File times tick coarsely, so a file that has only just changed could change again unseen.
    is_settled = time.time() - max(stat.st_ctime for stat in stats) > 2
    checksum = sha256(path)
    if is_settled:
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(checksum)
    return checksum


def find(pattern: str, setting: str) -> list[Path]:
    """The files and stores that a path or glob names, each shapefile with the files beside it that complete it."""
    path = Path(pattern)
    if path.is_dir() and not store_kind(path):
        raise InputError(f"{setting}: {pattern} is a folder. Name its files, as in {path / '*.nc'}.")
    # The folders that exist are taken as they are spelled, brackets and all.
    root = next(folder for folder in path.parents if folder.is_dir())
    matches = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    found = (
        [path] if path.exists() else sorted(root / m for m in matches if (root / m).is_file() or store_kind(root / m))
    )
    if not found:
        raise InputError(f"{setting}: no file matches {pattern}. Paths are relative to the settings file.")
    parts = [
        file.with_suffix(suffix)
        for file in found
        if file.suffix.lower() == ".shp"
        for suffix in (*SHAPEFILE_PARTS, *map(str.upper, SHAPEFILE_PARTS))
    ]
    return list(dict.fromkeys(found + [part for part in parts if part.is_file()]))
