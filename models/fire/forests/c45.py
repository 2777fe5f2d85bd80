"""Unpruned C4.5 (release 8) for numeric predictors and two classes, with the tolerances of Weka's `J48 -U`.

A tree is stored depth first: a split's low child is the next node, and `high_child` names the other.
"""

import numpy as np
from numba import njit

LEAF = -1
_TIE = 1e-6
_SAME_VALUE = 1e-5
_GAIN_SLACK = 1e-3
_BLOCK = 4096


@njit(nogil=True, cache=True, inline="always")
def _bits(n_log_n: np.ndarray, cases: int, events: int) -> float:
    """The entropy of the classes, times the number of cases."""
    return n_log_n[cases] - n_log_n[events] - n_log_n[cases - events]


@njit(nogil=True, cache=True)
def _best_cut(
    values: np.ndarray,
    rows: np.ndarray,
    copies: np.ndarray,
    y: np.ndarray,
    cases: int,
    events: int,
    min_cases: int,
    n_log_n: np.ndarray,
) -> tuple[float, float, float]:
    """Gain, gain ratio and midpoint of one predictor's best cut. `rows` are the node's, in order of `values`."""
    fewest = min_cases if 0.05 * cases <= min_cases else min(0.05 * cases, 25.0)
    before = _bits(n_log_n, cases, events)
    best, best_cases, midpoint, candidates = 0.0, 0, 0.0, 0
    low_cases, low_events = 0, 0
    for k in range(len(rows) - 1):
        row = rows[k]
        low_cases += copies[row]
        low_events += copies[row] * y[row]
        below, above = values[row], values[rows[k + 1]]
        if below + _SAME_VALUE < above and min(low_cases, cases - low_cases) > fewest - _TIE:
            candidates += 1
            after = _bits(n_log_n, low_cases, low_events) + _bits(n_log_n, cases - low_cases, events - low_events)
            gain = (before - after) / cases
            if gain > best + _TIE:
                best, best_cases, midpoint = gain, low_cases, (below + above) / 2
    if best_cases == 0:
        return 0.0, 0.0, 0.0
    # Choosing among many thresholds finds gain by chance; this is the price of naming one.
    best -= np.log2(candidates) / cases
    return best, best * cases / _bits(n_log_n, cases, best_cases), midpoint


@njit(nogil=True, cache=True)
def _choose(gains: np.ndarray, ratios: np.ndarray) -> int:
    """The predictor with the best gain ratio among those of at least average gain."""
    total, useful = 0.0, 0
    for gain in gains:
        if gain >= _TIE:
            total += gain
            useful += 1
    chosen, best = LEAF, 0.0
    for p in range(len(gains)):
        if gains[p] >= _TIE and gains[p] >= total / useful - _GAIN_SLACK and ratios[p] > best + _TIE:
            chosen, best = p, ratios[p]
    return chosen


@njit(nogil=True, cache=True)
def grow(
    x: np.ndarray,
    order: np.ndarray,
    y: np.ndarray,
    copies: np.ndarray,
    min_cases: int,
    n_log_n: np.ndarray,
    predictor: np.ndarray,
    threshold: np.ndarray,
    high_child: np.ndarray,
) -> int:
    """Write one tree into the last three arrays, and return its number of nodes.

    `x` is `(predictor, row)` and `order` sorts each of its lines. The bag holds `copies[row]` of each row.
    """
    predictors, size = x.shape
    at = np.zeros(size, np.int64)
    rows = np.empty(size, np.int64)
    gains, ratios, midpoints = np.empty(predictors), np.empty(predictors), np.empty(predictors)
    # The splits above the current node, each with its errors as a leaf and those of the leaves below it so far.
    path, as_leaf, below = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    in_bag = np.empty((predictors, np.count_nonzero(copies) + 1), np.int64)
    for p in range(predictors):
        held = 0
        for row in order[p]:
            in_bag[p, held] = row
            held += copies[row] > 0
    node, depth = 0, 0
    while True:
        cases, events = 0, 0
        for row in range(size):
            if at[row] == node:
                cases += copies[row]
                events += copies[row] * y[row]
        errors, chosen = min(events, cases - events), LEAF
        if errors > 0 and cases >= 2 * min_cases:
            for p in range(predictors):
                held = 0
                for row in in_bag[p, :-1]:
                    rows[held] = row
                    held += at[row] == node
                gains[p], ratios[p], midpoints[p] = _best_cut(
                    x[p], rows[:held], copies, y, cases, events, min_cases, n_log_n
                )
            chosen = _choose(gains, ratios)
        predictor[node], high_child[node] = chosen, 0
        if chosen != LEAF:
            # The threshold is the bag's largest value up to the midpoint. High rows wait under a negative label.
            for row in order[chosen]:
                is_low = x[chosen, row] < midpoints[chosen] + _TIE
                if is_low and copies[row] > 0:
                    threshold[node] = x[chosen, row]
                if at[row] == node:
                    at[row] = node + 1 if is_low else -1 - node
            path[depth], as_leaf[depth], below[depth] = node, errors, 0
            node, depth = node + 1, depth + 1
            continue
        # Close every split that this leaf completes, and undo it if it corrects no error.
        node += 1
        while depth > 0 and high_child[path[depth - 1]] > 0:
            depth -= 1
            errors += below[depth]
            if errors >= as_leaf[depth]:
                predictor[path[depth]], high_child[path[depth]] = LEAF, 0
                node, errors = path[depth] + 1, as_leaf[depth]
        if depth == 0:
            return node
        split = path[depth - 1]
        below[depth - 1], high_child[split] = errors, node
        for row in range(size):
            if at[row] == -1 - split:
                at[row] = node
            elif at[row] >= 0:
                at[row] = 0


@njit(nogil=True, cache=True)
def grow_trees(
    x: np.ndarray, order: np.ndarray, y: np.ndarray, bags: np.ndarray, min_cases: int, n_log_n: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`grow` for each of the `bags`: the numbers of nodes, and the three arrays as `(tree, node)`.

    A tree takes microseconds, so threads that returned to Python after each would queue for its lock.
    """
    nodes, shape = np.empty(len(bags), np.int64), (len(bags), 2 * len(y) + 1)
    predictor, threshold, high_child = np.zeros(shape, np.int32), np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    for tree, bag in enumerate(bags):
        nodes[tree] = grow(x, order, y, bag, min_cases, n_log_n, predictor[tree], threshold[tree], high_child[tree])
    return nodes, predictor, threshold, high_child


@njit(nogil=True, cache=True)
def read_leaves(
    x: np.ndarray,
    nodes: np.ndarray,
    predictor: np.ndarray,
    threshold: np.ndarray,
    high_child: np.ndarray,
    value: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set `out[tree, row]` to the `value[tree, node]` of the leaf that the row of `x` falls in.

    The trees are small, so passing a block of rows through every node, without branches, beats walking each down.
    """
    at = np.empty(_BLOCK, np.uint32)
    for start in range(0, x.shape[1], _BLOCK):
        size = min(_BLOCK, x.shape[1] - start)
        for tree in range(len(nodes)):
            for row in range(size):
                at[row] = 0
            found = out[tree, start:]
            for node in range(nodes[tree]):
                here = np.uint32(node)
                if predictor[tree, node] == LEAF:
                    leaf = value[tree, node]
                    for row in range(size):
                        found[row] = leaf if at[row] == here else found[row]
                else:
                    values, limit = x[predictor[tree, node], start:], threshold[tree, node]
                    low, high = np.uint32(node + 1), np.uint32(high_child[tree, node])
                    for row in range(size):
                        child = low if values[row] <= limit else high
                        at[row] = child if at[row] == here else at[row]
