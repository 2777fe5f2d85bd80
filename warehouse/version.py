"""The one rule behind every cache key: work depends on the code and the libraries that its module really uses."""

import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from firehorizon.warehouse.sources.local import digest, sha256

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_QUERY = re.compile(r'"(\w+/\w*)(["{])')
_DISTRIBUTIONS = {
    "cfgrib": ("cfgrib", "eccodes"),
    "numba": ("numba", "llvmlite"),
    "sklearn": ("scikit-learn",),
    "xarray": ("xarray", "cftime", "netCDF4", "cfgrib", "eccodes", "zarr"),
}
"""What an import brings in, where that is not just the distribution of its name."""


@cache
def code_version(*modules: str) -> str:
    """A checksum of these modules and of all that they use, directly or not: modules, queries, files and libraries."""
    seen, waiting = set(modules), list(modules)
    checksums: set[str] = set()
    while waiting:
        own, imported = _uses(waiting.pop())
        checksums |= own
        waiting += imported - seen
        seen |= imported
    return digest(sorted(checksums))[:12]


@cache
def release_version() -> str:
    """The release number, and the `code_version` of the whole package."""
    paths = [path for folder in ("models", "orchestration", "warehouse") for path in (_ROOT / folder).rglob("*.py")]
    modules = [".".join(("firehorizon", *path.relative_to(_ROOT).with_suffix("").parts)) for path in paths]
    queries = sorted(map(sha256, (_ROOT / "sql").rglob("*.sql")))
    return f"{version('firehorizon')}+{digest([code_version(*modules), queries])[:12]}"


@cache
def _uses(module: str) -> tuple[set[str], set[str]]:
    """What identifies a module or a library itself, and the names that it imports."""
    package, _, inner = module.partition(".")
    if package != "firehorizon":
        return _library(package), set()
    base = _ROOT / inner.replace(".", "/")
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    if not inner or not path.is_file():
        return set(), set()  # The name of a function or a class.
    source = path.read_text(encoding="utf-8")
    imported = set()
    for parent, names, plain in _IMPORT.findall(source):
        imported |= {parent or plain, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    # `"marts/mart_x"` names one query, and `f"marts/{name}"` any in its folder.
    patterns = [f"{name}{'*' * (end == '{')}.sql" for name, end in _QUERY.findall(source)]
    queries = [query for pattern in patterns for query in (_ROOT / "sql").glob(pattern)]
    return {digest(source), *map(sha256, queries), *_data_files(path.parent)}, imported


@cache
def _library(package: str) -> set[str]:
    found = set()
    for name in _DISTRIBUTIONS.get(package, (package,)):
        with suppress(PackageNotFoundError):  # Part of Python, or an extra that is not installed.
            found.add(f"{name} {version(name)}")
    return found


@cache
def _data_files(folder: Path) -> set[str]:
    """The checksums of what a package holds besides modules and other packages, such as templates."""
    found = set()
    for path in folder.iterdir():
        if path.is_file() and path.suffix != ".py":
            found.add(sha256(path))
        elif path.is_dir() and path.name != "__pycache__" and not (path / "__init__.py").exists():
            found |= _data_files(path)
    return found
