"""Planning reductions, and running those that the cache lacks: here, or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.models.parallel import cores
from firehorizon.warehouse.sources.context import Context, readers_version
from firehorizon.warehouse.sources.grids.area_weights import Grid, Weights
from firehorizon.warehouse.sources.grids.monthly_means import Job, Months, reduce
from firehorizon.warehouse.sources.grids.recognition import Field

_SECONDS_BETWEEN_REPORTS = 15
_SECONDS_TO_WAIT_FOR_CLUSTER = 30

type Task = tuple[Job, Weights]


def plan(ingredients: Sequence[Sequence[Field]], formula: Callable[..., np.ndarray] | None = None) -> list[Job]:
    """A job for each stretch of time that one field of every ingredient covers, however the files are split."""
    jobs = [Job((field,), (0,), len(field.times), formula) for field in ingredients[0]]
    for fields in ingredients[1:]:
        first = jobs[0].fields[0]
        jobs = [joined for job in jobs for field in fields for joined in _join(job, field)]
        if not jobs:
            raise InputError(
                f"{first} and {fields[0]} share no time steps. Give both for the same period, daily or monthly alike."
            )
    return jobs


def _join(job: Job, field: Field) -> Iterator[Job]:
    ours, theirs = job.times, field.times
    if ours.per_day != theirs.per_day or ours.month[0] > theirs.month[-1] or ours.month[-1] < theirs.month[0]:
        return
    _, here, there = np.intersect1d(ours.slots, theirs.slots, return_indices=True)
    if not len(here):
        return
    if not job.fields[0].variable.grid.matches(field.variable.grid):
        raise InputError(
            f"{job.fields[0]} and {field} are combined cell by cell, but their grids differ. Put them on one grid."
        )
    breaks = np.flatnonzero((np.diff(here) != 1) | (np.diff(there) != 1)) + 1
    for a, b in zip(np.split(here, breaks), np.split(there, breaks), strict=True):
        starts = (*(start + int(a[0]) for start in job.starts), int(b[0]))
        yield Job((*job.fields, field), starts, len(a), job.formula)


def run(jobs: Sequence[Job], weigh: Callable[[Grid], Weights], context: Context) -> dict[Job, Months]:
    """Reduce each job with the weights of its grid. Each result is cached as it arrives, so a rerun resumes."""
    grids = {job.fields[0].variable.grid.key: job.fields[0].variable.grid for job in jobs}
    weights = cache(lambda key: weigh(grids[key]))
    tasks = [(job, weights(job.fields[0].variable.grid.key)) for job in jobs]
    keys = {job: ["months", job.key, weight.key] for job, weight in tasks}
    done = {job: found for job in jobs if isinstance(found := context.cache.get(keys[job]), Months)}
    todo = [task for task in tasks if task[0] not in done]
    reported = time.monotonic()
    for job, months in _on_cluster(todo, context.dask_scheduler) if todo and context.dask_scheduler else _here(todo):
        context.cache.put(keys[job], months)
        done[job] = months
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            context.say(f"{context.setting}: reduced {len(done):,} of {len(jobs):,} grids.")
            reported = time.monotonic()
    context.cache.prune()
    return done


def _here(tasks: list[Task]) -> Iterator[tuple[Job, Months]]:
    pool = ThreadPoolExecutor(cores())
    try:
        yield from pool.map(lambda task: (task[0], reduce(*task)), tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _reduce_on_worker(job: Job, weights: Weights, version: str) -> Months:
    if version != readers_version():
        raise InputError("dask_scheduler: a worker has other versions of firehorizon, NumPy or Shapely. Install these.")
    for field in job.fields:
        if not field.variable.file.path.is_file():
            raise InputError(f"{field.variable.file}: a Dask worker cannot see this file. Share it at the same path.")
    return reduce(job, weights)


def _on_cluster(tasks: list[Task], address: str) -> Iterator[tuple[Job, Months]]:
    import dask
    import distributed

    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_WAIT_FOR_CLUSTER, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"dask_scheduler: cannot reach {address} ({error}). Start it, or remove the setting."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT_FOR_CLUSTER)
            # Weights travel in the graph, once. Scattered data would be lost with the worker that held it.
            shared = {weights: dask.delayed(weights, name=weights.key, traverse=False) for _, weights in tasks}
            call = dask.delayed(_reduce_on_worker)
            calls = [call(dask.delayed(job, traverse=False), shared[w], readers_version()) for job, w in tasks]
            jobs = dict(zip(client.compute(calls), (job for job, _ in tasks), strict=True))
            for future in distributed.as_completed(list(jobs), loop=client.loop):
                yield jobs.pop(future), future.result()
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise InputError(f"dask_scheduler: the cluster at {address} has no working worker ({error}).") from None
