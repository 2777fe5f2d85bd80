"""Spreading independent work over the cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map` on every core, in order. BLAS gets one thread a task, so results do not depend on the core count."""
    return list(thread_stream(function, items))


def thread_stream[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """The results of `thread_map`, each as soon as it is ready."""
    with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(function, items)
