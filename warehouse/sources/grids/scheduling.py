"""Planning reductions, and running those that the cache lacks."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import joblib
import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.models.parallel import cores
from firehorizon.models.vpd import humidity
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.grids.area_weights import Grid, Weights
from firehorizon.warehouse.sources.grids.monthly_means import Job, Months, checked, reduce
from firehorizon.warehouse.sources.grids.recognition import Field
from firehorizon.warehouse.version import code_version

_SECONDS_BETWEEN_REPORTS = 15
_VALUES_WORTH_PROCESSES = 3e8
"""Fewer than these are reduced in less time than it takes to start processes."""


def plan(ingredients: Sequence[Sequence[Field]], formula: Callable[..., np.ndarray] | None = None) -> list[Job]:
    """A job for each stretch of time that one field of every ingredient covers, however the files are split."""
    jobs = [Job((field,), (0,), len(field.times), formula) for field in ingredients[0]]
    for fields in ingredients[1:]:
        first = jobs[0].fields[0]
        jobs = [joined for job in jobs for field in fields for joined in _join(job, field)]
        if not jobs:
            raise InputError(
                f"{first} and {fields[0]} share no time steps. Give both for the same period and time step."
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
    """Reduce each job with the weights of its grid. Each result is cached as it arrives, so a rerun resumes.

    A replay cuts and checks the same cached results, and reads nothing again.
    """
    grids = {job.fields[0].variable.grid.key: job.fields[0].variable.grid for job in jobs}
    weights = cache(lambda key: weigh(grids[key]))
    tasks = [(job, weights(job.fields[0].variable.grid.key)) for job in jobs]
    version = code_version(__name__, humidity.__name__)
    keys = {job: [version, job.key, weight.key] for job, weight in tasks}
    done = {job: found for job in jobs if isinstance(found := context.cache.get(keys[job]), Months)}
    todo = [task for task in tasks if task[0] not in done]
    reported = time.monotonic()
    for (job, _), months in zip(todo, reduce_all(todo), strict=True):
        context.cache.put(keys[job], months)
        done[job] = months
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            context.say(f"{context.setting}: reduced {len(done):,} of {len(jobs):,} grids.")
            reported = time.monotonic()
    context.cache.prune()
    return {job: checked(job, done[job], context.through) for job in jobs}


def reduce_all(tasks: Sequence[tuple[Job, Weights]]) -> Iterator[Months]:
    """The results in order. Large work goes to a process a core, since the netCDF library reads on one thread."""
    values = sum(job.steps * len(job.fields) * int((w.stop - w.start).sum()) for job, w in tasks)
    processes = min(cores(), len(tasks)) if values > _VALUES_WORTH_PROCESSES else 1
    parallel = joblib.Parallel(processes, return_as="generator", batch_size=1, max_nbytes=None)
    return parallel(joblib.delayed(reduce)(*task) for task in tasks)
