"""A gridded variable as its file describes it, whatever the format."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids.area_weights import Grid
from firehorizon.warehouse.sources.grids.time_axis import Times


@dataclass(frozen=True)
class Packing:
    """A stored number means `scale` times itself plus `offset`, unless it is NaN or one of `fills`."""

    scale: float = 1.0
    offset: float = 0.0
    fills: tuple[float, float] = (np.nan, np.nan)

    def with_nan(self, stored: np.ndarray) -> np.ndarray:
        """Stored numbers, as 32-bit floats, with NaN for the fills."""
        first, second = np.array(self.fills, np.float32)
        return np.where((stored == first) | (stored == second), np.nan, stored)


@dataclass(frozen=True, eq=False)
class Variable:
    """Values over time, latitude and longitude. Each level, layer or member of a file's array is one of these."""

    file: File
    member: str
    """Its file's name inside an archive."""
    name: str
    attrs: dict[str, str]
    file_attrs: dict[str, str]
    grid: Grid
    times: Times | None
    """None for a map that does not change."""
    address: tuple[int | str, ...]
    """Where the values are, in the format's own terms."""
    labels: dict[str, str] = field(default_factory=dict)
    """Its place along any other dimensions."""
    is_aloft: bool = False
    packing: Packing = Packing()

    @property
    def key(self) -> list[object]:
        return [self.file.sha256, self.member, self.name, self.address]

    @property
    def file_name(self) -> str:
        return self.member.rsplit("/", 1)[-1] or self.file.path.name

    def __str__(self) -> str:
        return f"{self.file}: `{self.name}`" + "".join(f" at {dim} {label}" for dim, label in self.labels.items())


@dataclass(frozen=True)
class Cube:
    """An open variable. `read` takes slices of time, latitude and longitude, from any thread, and gives stored
    numbers in that order. It is fastest on whole chunks."""

    read: Callable[[slice, slice, slice], np.ndarray]
    chunk: tuple[int, ...] | None = None
