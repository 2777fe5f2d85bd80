"""Parquet files in a plain folder or under an S3 prefix.

Neither can replace several files in one step without links. So each export goes to a new subfolder, and one file,
`datapackage.json`, is replaced last to name it. The export before is kept, for readers who are halfway through it.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from firehorizon.models.errors import InputError
from firehorizon.warehouse.export.files import delete_partial_files, replace_file
from firehorizon.warehouse.export.selection import ExportedTable, Selection

PACKAGE = "datapackage.json"
_SUBFOLDER = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{8}")


class Destination(Protocol):
    """Files by their relative names. A write is whole or not there."""

    def opened(self) -> AbstractContextManager[None]: ...
    def subfolders(self) -> list[str]: ...
    def read(self, name: str) -> bytes | None: ...
    def write(self, name: str, content: bytes) -> None: ...
    def delete(self, name: str) -> None: ...


class LocalFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def __str__(self) -> str:
        return str(self.root)

    @contextmanager
    def opened(self) -> Iterator[None]:
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Name a folder, or a workbook that ends in .xlsx.")
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".firehorizon-export.lock"):
            yield

    def subfolders(self) -> list[str]:
        return [path.name for path in self.root.iterdir() if path.is_dir()]

    def read(self, name: str) -> bytes | None:
        path = self.root / name
        return path.read_bytes() if path.exists() else None

    def write(self, name: str, content: bytes) -> None:
        (self.root / name).parent.mkdir(exist_ok=True)
        replace_file(self.root / name, content)

    def delete(self, name: str) -> None:
        path = self.root / name
        path.unlink(missing_ok=True)
        delete_partial_files(path)
        with suppress(OSError):
            path.parent.rmdir()


def write_package(selection: Selection, destination: Destination) -> list[str]:
    subfolder = f"{selection.built_at:%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
    with destination.opened():
        served = _served_subfolder(destination)
        outdated = [name for name in destination.subfolders() if _SUBFOLDER.fullmatch(name) and name != served]
        files = {table.name: _parquet(selection, table) for table in selection.tables}

        # The subfolder's own list comes first, so that the files of a killed export are known to be ours.
        destination.write(f"{subfolder}/{PACKAGE}", _package(selection, files, ""))
        for name, content in files.items():
            destination.write(f"{subfolder}/{name}.parquet", content)
        destination.write(PACKAGE, _package(selection, files, f"{subfolder}/"))

        for name in outdated:
            _delete_export(destination, name)
    return [f"Exported {len(files)} tables to {destination}/{subfolder}, which {destination}/{PACKAGE} now names."]


def _parquet(selection: Selection, table: ExportedTable) -> bytes:
    rows = selection.rows(table).to_arrow_table()
    fields = [rows.field(column.name).with_metadata({"description": column.comment}) for column in table.columns]
    about = {"description": table.comment, "run_id": selection.package["id"]}
    buffer = pa.BufferOutputStream()
    pq.write_table(rows.cast(pa.schema(fields, about)), buffer, compression="zstd")
    return buffer.getvalue().to_pybytes()


def _checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def _package(selection: Selection, files: dict[str, bytes], prefix: str) -> bytes:
    described = {resource["name"]: resource for resource in selection.package["resources"]}
    resources = [
        described[name] | {"path": f"{prefix}{name}.parquet", "hash": _checksum(content)}
        for name, content in files.items()
    ]
    package = selection.package | {"resources": resources}
    return _encoded(package | {"export_checksum": _checksum(_encoded(package))})


def _encoded(package: dict[str, Any]) -> bytes:
    return json.dumps(package, indent=1, ensure_ascii=False).encode()


def _our_resources(content: bytes) -> list[dict[str, Any]]:
    """What a `datapackage.json` lists, if an export wrote it and nobody has changed it."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        package = json.loads(content)
        if package.pop("export_checksum") == _checksum(_encoded(package)):
            return package["resources"]
    return []


def _served_subfolder(destination: Destination) -> str | None:
    if (content := destination.read(PACKAGE)) is None:
        return None
    if not (resources := _our_resources(content)):
        raise InputError(
            f"{destination}/{PACKAGE} is not as an export wrote it, and this one would replace it. "
            "Move it away, or choose another target."
        )
    return resources[0]["path"].split("/")[0]


def _delete_export(destination: Destination, subfolder: str) -> None:
    """Files that were added or edited stay."""
    if resources := _our_resources(destination.read(f"{subfolder}/{PACKAGE}") or b""):
        for resource in resources:
            content = destination.read(name := f"{subfolder}/{resource['path']}")
            if content is None or _checksum(content) == resource["hash"]:
                destination.delete(name)
        destination.delete(f"{subfolder}/{PACKAGE}")
