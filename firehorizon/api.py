"""The warehouse from Python. `settings` is the path of a settings file, or a dict of the same keys."""

import json
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from firehorizon.models.errors import InputError
from firehorizon.warehouse.release.manifest import DATABASE

if TYPE_CHECKING:
    import dagster as dg
    import polars as pl

type Settings = str | PathLike[str] | Mapping[str, Any]


def run(settings: Settings, out: str | PathLike[str], as_of: str | None = None) -> Path:
    """Build the warehouse in the folder `out`, as `firehorizon run` does, and return that folder.

    With `as_of`, such as `"2012-04"`, only what was known by the end of that month is used. What the run has to
    say comes as warnings.

    >>> import firehorizon
    >>> out = firehorizon.run("firehorizon.toml", "firehorizon-out")
    >>> (out / "report.html").is_file()
    True
    """
    from firehorizon.orchestration.commands import update

    file, changes = _split(settings)
    with _as_warnings() as say:
        return update(file, changes | ({"as_of": as_of} if as_of else {}), Path(out), say, lambda line: None).root


def connect(out: str | PathLike[str]) -> duckdb.DuckDBPyConnection:
    """A read-only DuckDB connection to the release that the folder `out` serves now.

    >>> import firehorizon
    >>> with firehorizon.connect("firehorizon-out") as db:
    ...     db.sql("SELECT region, valid_month, p_above FROM mart_vpd_outlook").pl().columns
    ['region', 'valid_month', 'p_above']
    """
    path = Path(out).expanduser() / DATABASE
    if not path.exists():
        raise InputError(f"{path} does not exist. Build it with `firehorizon.run`.")
    # DuckDB shares one database among a process's connections to a path, so the link would pin an old release.
    return duckdb.connect(path.resolve(), read_only=True)


def load(table: str, settings: Settings) -> "pl.DataFrame":
    """One table, such as `"weather_monthly"`, as a Polars frame. Nothing is published or kept.

    The settings need only the inputs that the table depends on. What a run would print comes as warnings.

    >>> import firehorizon
    >>> firehorizon.load("sst_grid", {"vpd": {"sst": "sst.nc"}}).columns
    ['month', 'lat', 'lon', 'sst_c']
    """
    from firehorizon.orchestration.one_table import build_one

    with tempfile.TemporaryDirectory(prefix="firehorizon-") as folder, _as_warnings() as say:
        return build_one(table, *_split(settings), Path(folder), say)


def definitions(
    settings: Settings, out: str | PathLike[str], key_prefix: str | Sequence[str] | None = None
) -> "dg.Definitions":
    """The assets, checks, jobs and (stopped) schedule, to merge into a Dagster project of one's own.

    Asset keys, and the names of everything else, start with `key_prefix`. No input file is opened until a run.

    >>> import dagster as dg, firehorizon
    >>> ours = firehorizon.definitions("firehorizon.toml", "firehorizon-out", key_prefix="fire")
    >>> defs = dg.Definitions.merge(dg.Definitions(), ours)
    >>> defs.resolve_job_def("fire_build_warehouse").name
    'fire_build_warehouse'
    """
    from firehorizon.orchestration.definitions import Graph
    from firehorizon.orchestration.resources import SettingsResource

    prefix = (key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix or ())
    return Graph(SettingsResource.of(*_split(settings), Path(out)), prefix).definitions()


def _split(settings: Settings) -> tuple[Path | None, dict[str, Any]]:
    """A file and the changes to it, as plain values that Dagster can hold."""
    if isinstance(settings, Mapping):
        return None, json.loads(json.dumps(dict(settings), default=str))
    return Path(settings), {}


@contextmanager
def _as_warnings() -> Iterator[Callable[[str], None]]:
    """Gather messages, and warn of each at the line of the user's own call."""
    messages: list[str] = []
    try:
        yield messages.append
    finally:
        for message in messages:
            warnings.warn(message, stacklevel=4)
