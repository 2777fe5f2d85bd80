"""Turning any failure into one message."""

import shutil
from pathlib import Path

from firehorizon.models.errors import InputError

# The last is SQLite's, when Dagster's history meets a quota.
_FULL_DISK = ("No space left on device", "disk is full", "Disk quota exceeded", "File too large", "disk I/O error")
_NEARLY_FULL_BYTES = 1 << 20


def explain(error: BaseException, doing: str, out: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    cause = (str(error).strip().splitlines() or [""])[0]
    is_full = out.exists() and shutil.disk_usage(out).free < _NEARLY_FULL_BYTES
    if is_full or any(sign in str(error) for sign in _FULL_DISK):
        return f"There is no room left to write in {out} ({cause}). Free some disk space and run again."
    if isinstance(error, MemoryError):
        return f"Memory ran out during {doing}. Free some, or coarsen the inputs, and run again."
    if isinstance(error, OSError):
        return f"{doing} could not use a file: {cause}. Check the path and its permissions."
    return (
        f"{doing} failed unexpectedly: {type(error).__name__}: {cause}. "
        "Please report this, with the traceback that `firehorizon ui` shows under Runs."
    )
