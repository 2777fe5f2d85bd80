"""What every benchmark shares."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One comparison. `ours` and `peer` are seconds, or with `is_rate` work per second."""

    name: str
    ours: float
    peer: float
    peer_name: str
    agreement: str
    """How closely the two results agreed. A benchmark raises if they do not."""
    is_rate: bool = False
    ours_compile_s: float = 0.0
    peer_compile_s: float = 0.0

    @property
    def ratio(self) -> float:
        return self.ours / self.peer if self.is_rate else self.peer / self.ours


def timed[R](work: Callable[[], R], repeats: int = 1) -> tuple[float, R]:
    """The shortest wall time of `repeats` calls, and the last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result
