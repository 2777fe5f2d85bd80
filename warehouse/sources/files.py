"""Input files: what kind each is, by its first bytes, and what is inside an archive."""

import gzip
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from firehorizon.models.errors import InputError

GRID_KINDS = ("netcdf", "grib")
_SIGNATURES = {
    b"CDF\x01": "netcdf",
    b"CDF\x02": "netcdf",
    b"CDF\x05": "netcdf",
    b"\x89HDF": "netcdf",
    b"GRIB": "grib",
    b"PK\x03\x04": "zip",
    b"\x1f\x8b": "gzip",
    b"PAR1": "parquet",
    b"SQLite format": "vector",
    b"\x00\x00\x27\x0a": "vector",
    b"fgb": "vector",
}
_SHAPEFILE_COMPANIONS = (".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".xml")


@dataclass(frozen=True)
class File:
    """An input file. `entry` is its place in the setting's list."""

    path: Path
    sha256: str
    entry: int = 0

    def __str__(self) -> str:
        return str(self.path)


def listed(rows: pl.DataFrame) -> list[File]:
    """The rows of a table of input files."""
    return [File(Path(path), sha256, entry) for path, sha256, entry in rows.select("path", "sha256", "entry").rows()]


def is_companion(path: Path) -> bool:
    """Whether the file only completes a shapefile."""
    return path.suffix.lower() in _SHAPEFILE_COMPANIONS


def kind_of(path: Path) -> str:
    """The format, whatever the name says. `text` stands for anything else."""
    with path.open("rb") as file:
        head = file.read(512)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not text.strip(b"\0"):
        raise InputError(f"{path}: the file is empty or holds only zeros. Download it again.")
    if text.startswith(b"<"):
        raise InputError(f"{path}: this is an HTML or XML page, not data. Download the file again.")
    return "vector" if text.startswith(b"{") else "text"


@contextmanager
def unpacked(path: Path, only: str | None = None) -> Iterator[dict[str, Path]]:
    """The members of a zip or gzip file as temporary files, by name. Any other file is its own member, ``."""
    kind = kind_of(path)
    if kind not in ("zip", "gzip"):
        yield {"": path}
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            members = _unzip(path, folder, only) if kind == "zip" else _gunzip(path, folder)
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"{path}: the archive cannot be unpacked ({error}). Download it again.") from None
        yield members


def _unzip(path: Path, folder: str, only: str | None) -> dict[str, Path]:
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            raise InputError(f"{path}: this is an Excel workbook. Save the sheet as CSV UTF-8.")
        names = [i.filename for i in archive.infolist() if i.file_size and not i.filename.startswith("__MACOSX/")]
        return {name: Path(archive.extract(name, folder)) for name in sorted(names) if only in (None, name)}


def _gunzip(path: Path, folder: str) -> dict[str, Path]:
    target = Path(folder, path.stem)
    with gzip.open(path) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file)
    return {"": target}


def members_of_kind(members: dict[str, Path], *kinds: str) -> dict[str, Path]:
    """Archives also carry notes and metadata, which are passed over."""
    found = {}
    for name, path in members.items():
        with suppress(InputError):
            if not is_companion(path) and kind_of(path) in kinds:
                found[name] = path
    return found
