"""Telling from a target's name what kind of export it is.

A target may hold a password, even one that is mistyped, so no message repeats one that is not a plain path.
"""

import importlib.util
import re
from pathlib import Path

from firehorizon.models.errors import InputError
from firehorizon.warehouse.export.folder import LocalFolder, write_package
from firehorizon.warehouse.export.selection import Selection

_ADDRESS = re.compile(r"^\s*[a-z][\w+.:-]+:/|:[^/]*@|\b(password|host|dbname)\s*=", re.IGNORECASE)
_OTHER_FORMATS = (".csv", ".db", ".duckdb", ".json", ".ods", ".parquet", ".sqlite", ".tsv", ".xls", ".xlsm", ".zip")
_KINDS = "a file ending in .xlsx, a folder, postgresql://USER@HOST/DATABASE or s3://BUCKET/PREFIX"


def is_address(text: str) -> bool:
    """Whether this looks like the address of a server, rather than a path or a name."""
    return bool(_ADDRESS.search(text))


def export(selection: Selection, target: str, schema: str | None) -> list[str]:
    """Write the selection to `target`, and return what to tell the user."""
    if target.startswith(("postgresql://", "postgres://")):
        _require("psycopg", "postgres")
        from firehorizon.warehouse.export.postgres import write_schema

        return write_schema(selection, target, "firehorizon" if schema is None else schema)
    if schema is not None:
        raise InputError("--schema is only for a postgresql:// target.")
    if target.startswith("s3://"):
        _require("boto3", "s3")
        from firehorizon.warehouse.export.s3 import S3Prefix

        return write_package(selection, S3Prefix(target))
    if is_address(target) or not target.strip():
        raise InputError(f"The target must be {_KINDS}.")
    path = Path(target).expanduser()
    if path.suffix.lower() == ".xlsx":
        _require("xlsxwriter", "excel")
        from firehorizon.warehouse.export.excel import write_workbook

        return write_workbook(selection, path)
    if path.suffix.lower() in _OTHER_FORMATS and not path.is_dir():
        raise InputError(f"{path}: the target must be {_KINDS}. For one table as CSV or JSON, use `firehorizon sql`.")
    return write_package(selection, LocalFolder(path))


def _require(library: str, extra: str) -> None:
    if importlib.util.find_spec(library) is None:
        raise InputError(
            f"This export needs the package {library}. In firehorizon's folder, run: pip install '.[{extra}]'"
        )
