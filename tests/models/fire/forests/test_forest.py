import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.models.fire.forests.forest import balanced_bags, fit_forest, grow_forest
from firehorizon.models.fire.forests.nodes import forest_nodes
from firehorizon.models.fire.options import ForestOptions
from firehorizon.warehouse.adapter import to_frame


def test_bags_hold_the_rare_class_at_its_size_and_a_negative_binomial_rest():
    y = np.arange(120) < 15
    bags = balanced_bags(y, 4000, np.random.default_rng(0))
    assert (bags[:, y].sum(axis=1) == 15).all()
    assert bags[:, ~y].sum(axis=1).mean() == pytest.approx(15, rel=0.03)
    assert bags[:, ~y].sum(axis=1).var() == pytest.approx(30, rel=0.1)


def test_leaves_take_their_smoothed_frequency_from_all_months():
    x, y = np.arange(20.0)[None], np.isin(np.arange(20), [3, 16, 17, 18, 19])
    bag = np.isin(np.arange(20), [0, 1, 2, 14, 17, 18, 19]).astype(np.int64)
    forest = grow_forest(x, y, bag[None], ForestOptions())
    overall = 5.5 / 21
    assert forest.predict(np.array([[-99, 14, 14.5, 99]]))[0] == pytest.approx(
        [(1 + overall) / 16] * 2 + [(4 + overall) / 6] * 2
    )


def test_a_forest_finds_planted_odds_at_their_true_level():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 1500))
    y = rng.random(1500) < np.where(x[2] > 1, 0.6, 0.03)
    fresh = rng.normal(size=(4, 3000))
    p = fit_forest(x, y, ForestOptions(trees=30), rng).predict(fresh).mean(axis=0)
    assert p[fresh[2] > 1.1].mean() == pytest.approx(0.6, abs=0.1)
    assert p[fresh[2] < 0.9].mean() == pytest.approx(0.03, abs=0.015)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(1, 90), st.sampled_from([0, 0.1, 0.5, 1]))
def test_the_table_of_nodes_is_the_forest(seed, months, rate):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(3, months)).round(1).astype(np.float32)
    y = rng.random(months) < rate * (1 + (x[0] > 0))
    forest = fit_forest(x, y, ForestOptions(trees=3), rng)
    rows = to_frame(forest_nodes(forest, x, y, list("abc")))
    nodes = {(row["tree"], row["node"]): row for row in rows.to_dicts()}

    def walk(tree, values):
        node = nodes[tree, 1]
        while not node["is_leaf"]:
            is_low = values["abc".index(node["predictor"])] <= node["threshold"]
            node = nodes[tree, node["low_child" if is_low else "high_child"]]
        return node["probability"]

    fresh = rng.normal(size=(3, 1100)).round(1).astype(np.float32)
    p = forest.predict(fresh)
    assert p.tolist() == [[walk(tree, values) for values in fresh.T] for tree in (1, 2, 3)]
    assert ((p > 0) & (p < 1)).all()
    assert rows.filter(node=1).select("months", "event_months").unique().rows() == [(months, y.sum())]
