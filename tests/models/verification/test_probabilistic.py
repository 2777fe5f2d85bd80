import numpy as np
import pytest
import scoringrules
import xarray as xr
import xskillscore
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.models.verification.bootstrap import resample_counts
from firehorizon.models.verification.probabilistic import (
    crps_lognormal,
    ranked_probability_score,
    ratio_with_bounds,
    reliability,
)


@settings(derandomize=True, deadline=None)
@given(observed=st.floats(1e-3, 100), mean=st.floats(1e-2, 60), sigma=st.floats(1e-3, 1.5))
def test_crps_agrees_with_scoringrules(observed, mean, sigma):
    expected = scoringrules.crps_lognormal(observed, np.log(mean) - sigma**2 / 2, sigma)
    assert crps_lognormal(observed, mean, sigma) == pytest.approx(expected, abs=1e-9)


def test_crps_grows_one_for_one_below_zero():
    at_zero, below = crps_lognormal(np.array([0.0, -1.0]), 3.0, 0.4)
    assert below == pytest.approx(at_zero + 1)


def test_ranked_probability_score_agrees_with_scoringrules():
    rng = np.random.default_rng(0)
    shares, category = rng.dirichlet(np.ones(3), 50), rng.integers(3, size=50)
    found = ranked_probability_score(shares.cumsum(axis=1).T[:2], category <= np.arange(2)[:, None])
    np.testing.assert_allclose(found, scoringrules.rps_score(category + 1, shares))


def test_reliability_agrees_with_xskillscore():
    rng = np.random.default_rng(0)
    probability = np.append(rng.uniform(size=500), [0, 1])
    happened = rng.uniform(size=502) < probability**2
    expected = xskillscore.reliability(xr.DataArray(happened), xr.DataArray(probability))
    count, _, frequency = reliability(np.append(probability, np.nan), np.append(happened, True), 5)
    np.testing.assert_allclose([count, frequency], [expected["samples"], expected])


def test_bounds_cover_the_true_ratio_when_the_months_of_a_year_move_together():
    year = np.repeat(np.arange(40), 12)
    loss = np.random.default_rng(0).gamma(8, 1 / 16, (500, 40))[:, year]
    _, low, high = ratio_with_bounds(loss, np.ones(480), year, resample_counts(40, 1000, 0), 0.95)
    assert np.mean((low < 0.5) & (high > 0.5)) == pytest.approx(0.95, abs=0.035)
