"""What identifies the code that made a table."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

from firehorizon.warehouse.queries import SQL_DIR
from firehorizon.warehouse.sources.local import digest, sha256

_ROOT = Path(__file__).parent.parent
_NUMERICAL = ("duckdb", "numba", "numpy", "polars", "scikit-learn", "scipy", "shapely", "xarray")


@cache
def code_version() -> str:
    """The release number, and a checksum of the source and of the numerical libraries' versions."""
    folders = [_ROOT / "orchestration", _ROOT / "models", _ROOT / "warehouse", SQL_DIR]
    files = {p for folder in folders for p in folder.rglob("*.*") if p.is_file() and "__pycache__" not in p.parts}
    checksum = digest([sorted(map(sha256, files)), [version(name) for name in _NUMERICAL]])
    return f"{version('firehorizon')}+{checksum[:12]}"
