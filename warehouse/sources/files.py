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
from firehorizon.warehouse.sources.local import store_kind

GRID_KINDS = ("netcdf", "grib", "zarr")
TABLE_KINDS = ("text", "parquet", "workbook")
HEAD_BYTES = 2048
_SIGNATURES = {
    b"CDF\x01": "netcdf",
    b"CDF\x02": "netcdf",
    b"CDF\x05": "netcdf",
    b"\x89HDF": "netcdf",
    b"GRIB": "grib",
    b"PK\x03\x04": "zip",
    b"\x1f\x8b": "gzip",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
    b"SQLite format": "vector",
    b"\x00\x00\x27\x0a": "vector",
    b"fgb": "vector",
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_SHAPEFILE_COMPANIONS = (".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".xml")


@dataclass(frozen=True)
class File:
    """An input file. `entry` is its place in the setting's list, and `layer` the layer or sheet that the user chose."""

    path: Path
    sha256: str
    entry: int = 0
    layer: str | None = None

    def __str__(self) -> str:
        return str(self.path)


def listed(rows: pl.DataFrame) -> list[File]:
    """The rows of a table of input files."""
    return [File(Path(path), *rest) for path, *rest in rows.select("path", "sha256", "entry", "layer").rows()]


def is_companion(path: Path) -> bool:
    """Whether the file only completes a shapefile."""
    return path.suffix.lower() in _SHAPEFILE_COMPANIONS


def kind_of(path: Path) -> str:
    """The format, whatever the name says. `text` stands for anything else."""
    if kind := store_kind(path):
        return kind
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return "workbook" if kind == "zip" and _is_workbook(path) else kind
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not text.strip(b"\0"):
        raise InputError(f"{path}: the file is empty or holds only zeros. Download it again.")
    if text.startswith(b"<") and b"<kml" not in text:
        raise InputError(f"{path}: this is an HTML or XML page, not data. Download the file again.")
    return "vector" if text.startswith((b"{", b"<")) else "text"


def _is_workbook(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
    return False


@contextmanager
def unpacked(path: Path, only: str | None = None) -> Iterator[dict[str, Path]]:
    """The members of a zip or gzip file as temporary files, by name. Any other file is its own member, ``.

    A geodatabase or a Zarr store is one member, a folder.
    """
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
        names = [i.filename for i in archive.infolist() if not i.is_dir() and not i.filename.startswith("__MACOSX/")]
        wanted = [name for name in sorted(names) if only in (None, ".", name) or name.startswith(f"{only}/")]
        files = {name: Path(archive.extract(name, folder)) for name in wanted}
    folders = {parent for file in files.values() for parent in file.relative_to(folder).parents}
    stores = {parent for parent in folders if store_kind(folder / parent)}
    members = {}
    for name, file in files.items():
        store = next((parent for parent in file.relative_to(folder).parents[::-1] if parent in stores), None)
        members[str(store or name)] = folder / store if store else file
    return members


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
