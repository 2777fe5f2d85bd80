"""Forests as rows of nodes. Trees and nodes are numbered from 1."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from firehorizon.models.fire.forests.c45 import LEAF
from firehorizon.models.fire.forests.change import along
from firehorizon.models.fire.forests.forest import Forest
from firehorizon.models.fire.forests.model import TreeEnsemble
from firehorizon.models.fire.forests.posterior import COMPONENTS


def to_nodes(model: TreeEnsemble) -> list[xr.Dataset]:
    """The nodes of each of the fitted model's two forests."""
    x, (large, very_large) = model.x, model.outcomes
    return [
        forest_nodes(model.forests[0], x, large, model.predictors).assign(component=COMPONENTS[0]),
        forest_nodes(model.forests[1], x[:, large], very_large[large], model.predictors).assign(
            component=COMPONENTS[1]
        ),
    ]


def forest_nodes(forest: Forest, x: np.ndarray, y: np.ndarray, predictors: Sequence[str]) -> xr.Dataset:
    """Every node, with the training months `x` that reach it and the outcomes `y` among them."""
    trees, width = forest.predictor.shape
    tree, node = np.nonzero(np.arange(width) < forest.nodes[:, None])
    splits = [
        (t, n, forest.high_child[t, n]) for t, n in zip(tree, node, strict=True) if forest.predictor[t, n] != LEAF
    ]
    depth, months, events = np.zeros((trees, width), int), forest.tally(x), forest.tally(x[:, y])
    for t, split, high in splits:
        depth[t, split + 1] = depth[t, high] = depth[t, split] + 1
    for t, split, high in reversed(splits):
        for tally in months, events:
            tally[t, split] = tally[t, split + 1] + tally[t, high]
    is_leaf = forest.predictor[tree, node] == LEAF
    columns = {
        "tree": tree + 1,
        "node": node + 1,
        "depth": depth[tree, node],
        "is_leaf": is_leaf,
        "predictor": np.where(is_leaf, None, np.array(predictors, object)[forest.predictor[tree, node]]),
        "threshold": np.where(is_leaf, np.nan, forest.threshold[tree, node]),
        "low_child": np.where(is_leaf, np.nan, node + 2),
        "high_child": np.where(is_leaf, np.nan, forest.high_child[tree, node] + 1),
        "months": months[tree, node],
        "event_months": events[tree, node],
        "probability": np.where(is_leaf, forest.probability[tree, node], np.nan),
    }
    return along("row", columns)
