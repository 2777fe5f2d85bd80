"""Writing a file so that it is either whole or as it was."""

import glob
import os
import secrets
from pathlib import Path

_PARTIAL = ".firehorizon-partial"


def replace_file(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}{_PARTIAL}")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        delete_partial_files(path)


def delete_partial_files(path: Path) -> None:
    """Delete what failed or killed writes of `path` left beside it."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.*{_PARTIAL}"):
        partial.unlink(missing_ok=True)
