"""What every benchmark shares."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

REPEATS = int(os.environ.get("BENCH_REPEATS", 3))
"""How often each side of each comparison runs."""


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


def race[R](sides: Mapping[str, Callable[[], R]]) -> dict[str, tuple[float, R]]:
    """Each side's shortest wall time and its result. They take turns, so that a busy spell slows them alike."""
    rounds = [{name: timed(work) for name, work in sides.items()} for _ in range(REPEATS)]
    return {name: min((found[name] for found in rounds), key=lambda timing: timing[0]) for name in sides}
