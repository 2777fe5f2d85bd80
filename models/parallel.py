"""Spreading independent work over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map` on every core, in order. BLAS gets one thread a task, so results do not depend on the core count."""
    with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(function, items))
