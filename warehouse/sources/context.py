"""What every reader shares: the cache, and the tally of what is left out."""

import os
import pickle
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from firehorizon.warehouse.sources.grids.time_axis import month_name, month_number
from firehorizon.warehouse.sources.local import digest
from firehorizon.warehouse.version import code_version

_KEEP_UNUSED_SECONDS = 60 * 86_400
_BUILDERS = {
    *(("numpy", name) for name in ("dtype", "ndarray", "scalar", "_reconstruct", "_frombuffer")),
    ("pathlib", "PosixPath"),
    ("shapely", "from_wkb"),
}


class _Data(pickle.Unpickler):
    """Builds arrays, shapes and the readers' own records, and nothing else: a folder from someone else runs no code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module.partition(".")[0], name) in _BUILDERS:
            return super().find_class(module, name)
        if module.startswith(f"{__package__}.") and is_dataclass(found := super().find_class(module, name)):
            return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data.")


@dataclass(frozen=True)
class Cache:
    """Results kept under a checksum of what they were made from. Without a folder, nothing is kept."""

    folder: Path | None

    def _path(self, key: object) -> Path:
        assert self.folder
        return self.folder / digest(key)

    def get(self, key: object) -> object | None:
        if not self.folder:
            return None
        try:
            os.utime(path := self._path(key))
            with path.open("rb") as file:
                return _Data(file).load()
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            return None

    def put(self, key: object, value: object) -> None:
        if not self.folder:
            return
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
            pickle.dump(value, file, protocol=5)
        Path(file.name).replace(path)

    def prune(self) -> None:
        """Forget what has long gone unused. Sources that are rewritten each month would otherwise fill the disk."""
        for path in self.folder.glob("*") if self.folder else ():
            if path.stat().st_mtime < time.time() - _KEEP_UNUSED_SECONDS:
                path.unlink()

    def remember[T](self, key: object, compute: Callable[[], T]) -> T:
        """The result of `compute`, kept until the key changes, or the code or libraries that its module uses."""
        key = [code_version(compute.__module__), key]
        value = self.get(key)
        if value is None:
            self.put(key, value := compute())
        return value  # type: ignore[return-value]


@dataclass(frozen=True)
class Context:
    """The reading of one setting's files, such as `fire.weather`."""

    setting: str
    cache: Cache
    say: Callable[[str], None] = lambda message: None
    variable_names: Mapping[str, str] = field(default_factory=dict)
    last_month: date | None = None
    """In a replay, the last month of observations that may be used."""
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    ignored: dict[str, str] = field(default_factory=dict)

    @property
    def through(self) -> int:
        """The number of the last month that may be used."""
        return month_number(self.last_month or date.max)

    def ignore(self, reasons: Mapping[str, str]) -> None:
        """Name variables or columns that are not used, each once, with the first reason given for it."""
        new = {name: why for name, why in reasons.items() if name not in self.ignored}
        self.ignored.update(new)
        for name, why in new.items():
            self.leave_out(1, "variables", f"{name}: {why}")
        if new:
            half = self.setting.partition(".")[0]
            self.say(
                f"{self.setting}: not used: {', '.join(new)}. `{half}_left_out` says why; "
                "`variable_names` can say what a variable holds."
            )

    def leave_out(self, count: int | np.integer, item: str, reason: str) -> None:
        if count:
            self.left_out[item, reason] += int(count)

    def leave_out_month(self, month: int) -> None:
        """Counted once, however many variables have it."""
        self.left_out["months", f"{month_name(month)} is incomplete"] = 1

    def left_out_rows(self) -> pl.DataFrame:
        name = self.setting.split(".")[-1]
        return pl.DataFrame(
            [{"input": name, "item": item, "reason": why, "count": n} for (item, why), n in self.left_out.items()]
        )
