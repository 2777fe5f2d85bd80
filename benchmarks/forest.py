"""3,200 trees fitted, then read for 13 climate models under both scenarios to 2099, against scikit-learn."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from benchmarks.fire_sample import sample_regions
from benchmarks.harness import Row, race, timed
from firehorizon.models.fire.forests.forest import balanced_bags, grow_forest
from firehorizon.models.fire.options import ForestOptions
from firehorizon.models.parallel import cores, thread_map
from firehorizon.warehouse.fire_forests import predictor_dataset

OPTIONS = ForestOptions()
_WORK: list["Task"] = []
"""The tasks, in each of the peer's processes, so that sending them is not timed."""


class Task(NamedTuple):
    """One forest. Each side gets the climate runs in the layout that it reads fastest."""

    x: np.ndarray
    y: np.ndarray
    bags: np.ndarray
    climate_by_predictor: np.ndarray
    climate_by_month: np.ndarray


def tasks() -> list[Task]:
    rng, found = np.random.default_rng(0), []
    for region in sample_regions(16):
        x, climate = (
            predictor_dataset(region.training).to_dataarray().values,
            region.climate.values.reshape(len(region.climate), -1),
        )
        large, very_large = (region.training[name].to_numpy() for name in ("had_large_fire", "had_very_large_fire"))
        for rows, y in (x, large), (x[:, large], very_large[large]):
            found.append(Task(rows, y, balanced_bags(y, OPTIONS.trees, rng), climate, climate.T.copy()))
    return found


def ours(task: Task) -> np.ndarray:
    return grow_forest(task.x, task.y, task.bags, OPTIONS).predict(task.climate_by_predictor).mean(axis=0)


@config_context(assume_finite=True, skip_parameter_validation=True)
def peer(task: Task) -> np.ndarray:
    """Entropy trees with input checks off, and the same smoothed leaves from all training months."""
    x, overall = task.x.T.copy(), (task.y.sum() + 0.5) / (len(task.y) + 1)
    random_state = np.random.RandomState(0)  # Seeding one for each tree would take as long as fitting it.
    found = np.empty((len(task.bags), len(task.climate_by_month)), np.float32)
    for out, bag in zip(found, task.bags, strict=True):
        rows = np.repeat(np.arange(len(x)), bag)
        tree = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=OPTIONS.min_leaf_cases, random_state=random_state
        )
        nodes = tree.fit(x[rows], task.y[rows], check_input=False).tree_
        leaves = nodes.apply(x)
        events, months = (np.bincount(leaves, weights, nodes.node_count) for weights in (task.y, None))
        leaf = (events + OPTIONS.leaf_smoothing * overall) / (months + OPTIONS.leaf_smoothing)
        leaf.astype(np.float32).take(nodes.apply(task.climate_by_month), out=out, mode="clip")
    return found.mean(axis=0)


def _keep(work: list[Task]) -> None:
    _WORK.extend(work)


def _peer_in_process(index: int) -> np.ndarray:
    return peer(_WORK[index])


def measure() -> list[Row]:
    work = tasks()
    (ours_compile, _), (peer_compile, _) = timed(lambda: ours(work[0])), timed(lambda: peer(work[0]))
    with ProcessPoolExecutor(cores(), get_context("spawn"), _keep, (work,)) as pool:
        list(pool.map(_peer_in_process, range(4 * cores())))  # Nor is starting the processes.
        timings = race(
            {
                "ours": lambda: thread_map(ours, work),
                "in threads": lambda: thread_map(peer, work),
                "in processes": lambda: list(pool.map(_peer_in_process, range(len(work)))),
            }
        )
    ours_seconds, mine = timings.pop("ours")
    best, slower = sorted(timings, key=lambda name: timings[name][0])
    peer_seconds, theirs = timings[best]
    # scikit-learn splits by gain and not by gain ratio, so single trees differ while the forests agree.
    correlation, difference = (
        np.corrcoef(np.ravel(mine), np.ravel(theirs))[0, 1],
        np.abs(np.subtract(mine, theirs)).mean(),
    )
    if correlation < 0.97 or difference > 0.05:
        raise AssertionError(f"The forests correlate at {correlation:.3f} and differ by {difference:.3f}.")
    agreement = f"forest probabilities correlate at {correlation:.3f} and differ by {difference:.3f} on average"
    name = f"scikit-learn {best} ({slower} {timings[slower][0]:.2f} s)"
    return [Row("forest", ours_seconds, peer_seconds, name, agreement, False, ours_compile, peer_compile)]
