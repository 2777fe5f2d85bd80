import numpy as np
import pytest
from sklearn.linear_model import PoissonRegressor

from firehorizon.models.fire.calibrated.counts import negative_binomial
from firehorizon.models.fire.calibrated.solver import Curvature, Design, maximise


def random_design(seed):
    random = np.random.default_rng(seed)
    regions, terms, patterns = random.integers(1, 6, 3)
    shared_sd = random.uniform(0.1, 1, (patterns, terms)) * (random.random((patterns, terms)) < 0.7)
    shared_sd[0, 0] = 1
    own_sd = random.uniform(0.1, 1, terms) * (random.random(terms) < 0.7)
    arrays = random.normal(size=(regions, 40, terms)), random.normal(size=(regions, patterns))
    return Design(*arrays, shared_sd, own_sd), random


@pytest.mark.parametrize("seed", range(8))
def test_eliminating_blocks_solves_the_whole_system(seed):
    design, random = random_design(seed)
    weights, right = random.random(design.terms.shape[:2]), random.normal(size=(design.size, 3))
    matrix = design.matrix().toarray()
    whole = matrix.T @ (matrix * weights.reshape(-1, 1)) + np.eye(design.size)
    assert Curvature(design, weights).solve(right) == pytest.approx(np.linalg.solve(whole, right))


@pytest.mark.parametrize("seed", range(4))
def test_the_mode_is_scikit_learns_in_the_poisson_limit(seed):
    design, random = random_design(seed)
    counts = random.poisson(3, design.terms.shape[:2])
    mode = maximise(design, negative_binomial(counts, np.zeros(1), shape=1e6), tolerance=1e-5)
    peer = PoissonRegressor(alpha=1 / counts.size, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    assert mode.parameters == pytest.approx(peer.fit(design.matrix().toarray(), counts.ravel()).coef_, abs=1e-4)


@pytest.mark.parametrize("offset", [-12, 0, 12])
def test_a_start_far_from_the_mode_still_finds_it(offset):
    design = Design(np.ones((3, 200, 1)), np.ones((3, 1)), np.array([[100.0]]), np.array([0.1]))
    mode = maximise(design, negative_binomial(np.full((3, 200), 5), np.array(offset)))
    assert np.exp(mode.predictor + offset) == pytest.approx(5, rel=1e-3)
