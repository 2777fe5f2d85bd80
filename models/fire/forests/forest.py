"""Forests of probability estimation trees (the paper's Section 2.3). Predictors are `(predictor, ...)`."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from firehorizon.models.fire.forests import c45
from firehorizon.models.fire.options import ForestOptions


@dataclass(frozen=True)
class Forest:
    """Trees as `(tree, node)` arrays, laid out as `c45` says. Tree `t` has `nodes[t]` nodes; the rest is padding."""

    nodes: np.ndarray
    predictor: np.ndarray
    threshold: np.ndarray
    high_child: np.ndarray
    probability: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Each tree's probability as `(tree, ...)`; NaN where any predictor is."""
        found = self._read(x, self.probability)
        found[:, np.isnan(x).any(axis=0)] = np.nan
        return found

    def tally(self, x: np.ndarray) -> np.ndarray:
        """How many rows of `x` end at each `(tree, node)`."""
        indices = np.arange(self.predictor.size).reshape(self.predictor.shape)
        return np.bincount(self._read(x, indices).ravel(), minlength=indices.size).reshape(indices.shape)

    def _read(self, x: np.ndarray, value: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(x, np.float32).reshape(len(x), -1)
        out = np.empty((len(self.nodes), rows.shape[1]), value.dtype)
        c45.read_leaves(rows, self.nodes, self.predictor, self.threshold, self.high_child, value, out)
        return out.reshape(len(out), *x.shape[1:])


def balanced_bags(y: np.ndarray, bags: int, rng: np.random.Generator) -> np.ndarray:
    """Roughly balanced bags (Hido et al. 2009), as the number of copies of each row: `(bag, row)`.

    The rarer class is resampled at its own size, and the other at a negative binomial size of the same mean.
    """
    rare, common = sorted([np.flatnonzero(y), np.flatnonzero(~y)], key=len)
    copies = np.zeros((bags, len(y)), np.int64)
    if len(rare):
        for rows, sizes in (rare, np.full(bags, len(rare))), (common, rng.negative_binomial(len(rare), 0.5, bags)):
            np.add.at(copies, (np.repeat(np.arange(bags), sizes), rng.choice(rows, sizes.sum())), 1)
    return copies


def grow_forest(x: np.ndarray, y: np.ndarray, bags: np.ndarray, options: ForestOptions) -> Forest:
    """One tree for each bag. Leaves take their frequency from all rows, since a balanced bag's is far too high."""
    exact = np.ascontiguousarray(x, np.float32).astype(np.float64)
    order, labels = np.argsort(exact, axis=1, kind="stable"), y.astype(np.int64)
    counts = np.arange(bags.sum(axis=1).max() + 1)
    n_log_n = xlogy(counts, counts) / np.log(2)
    nodes, *arrays = c45.grow_trees(exact, order, labels, bags, options.min_leaf_cases, n_log_n)
    predictor, threshold, high_child = (array[:, : nodes.max()].copy() for array in arrays)
    forest = Forest(nodes, predictor, threshold, high_child, np.empty_like(threshold))
    overall, added = (y.sum() + 0.5) / (len(y) + 1), options.leaf_smoothing
    forest.probability[:] = (forest.tally(x[:, y]) + added * overall) / (forest.tally(x) + added)
    return forest


def fit_forest(x: np.ndarray, y: np.ndarray, options: ForestOptions, rng: np.random.Generator) -> Forest:
    """A forest for the boolean outcomes `y` of the months in `x`, which is `(predictor, month)`."""
    return grow_forest(x, y, balanced_bags(y, options.trees, rng), options)


def fit_forests(
    x: np.ndarray, had_large: np.ndarray, had_very_large: np.ndarray, options: ForestOptions, seed: int
) -> tuple[Forest, Forest]:
    """A region's two forests: for a large fire, and for a very large one given a large one."""
    rng = np.random.default_rng(seed)
    return fit_forest(x, had_large, options, rng), fit_forest(x[:, had_large], had_very_large[had_large], options, rng)
