import numpy as np
import pytest
import scoringrules
import xarray as xr
import xskillscore
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.models.verification.binary import RELIABILITY_EDGES, Verifier
from firehorizon.models.verification.bootstrap import resample_counts

VERIFIER = Verifier(draws=400, seed=1)
POOLED = {"region": -1}


def cases(years=12, seed=0):
    """A reliable forecast, a flat reference, and outcomes."""
    random = np.random.default_rng(seed)
    months = np.datetime64("2000-01") + np.arange(12 * years)
    p = xr.DataArray(random.uniform(0.002, 0.9, (3, len(months))), {"region": ["a", "b", "c"], "month": months})
    return p, xr.full_like(p, 0.4), (random.random(p.shape) < p).astype(float)


@pytest.mark.parametrize(("name", "oracle"), [("brier", scoringrules.brier_score), ("log", scoringrules.log_score)])
def test_scores_agree_with_scoringrules(name, oracle):
    p, reference, had = cases()
    found = VERIFIER.skill(p, reference, had)
    own, base = (oracle(had.values, forecast.values) for forecast in (p, reference))
    np.testing.assert_allclose(found[f"{name}_score"], [*own.mean(1), own.mean()], rtol=1e-5)
    skill = [*(1 - own.mean(1) / base.mean(1)), 1 - own.mean() / base.mean()]
    np.testing.assert_allclose(found[f"{name}_skill"], skill, rtol=1e-4)


def test_reliability_agrees_with_xskillscore():
    p, _, had = cases()
    found = VERIFIER.reliability(p, had).isel(POOLED)
    oracle = xskillscore.reliability(had > 0, p, ["region", "month"], probability_bin_edges=RELIABILITY_EDGES)
    np.testing.assert_allclose(found["observed_frequency"], oracle)
    np.testing.assert_array_equal(found["months"], oracle["samples"])
    assert ((found["bin_low"] <= found["mean_probability"]) & (found["mean_probability"] < found["bin_high"])).all()


def test_certain_forecasts_are_counted_and_their_surprises_are_finite():
    p, reference, had = cases()
    assert VERIFIER.reliability(p.round(), had)["months"].isel(POOLED).sum() == p.size
    assert VERIFIER.skill(1 - had, reference, had)["log_score"].values == pytest.approx(-np.log(0.001))
    assert (VERIFIER.skill(had, reference, had)["brier_skill_low"] == 1).all()


def test_intervals_resample_whole_years_of_all_regions_together():
    p, reference, had = cases()
    own, base = (((f - had) ** 2).values.reshape(3, 12, 12) for f in (p, reference))
    drawn = [np.repeat(np.arange(12), counts.astype(int)) for counts in resample_counts(12, 400, 1)]
    skills = np.sort([1 - own[:, years].mean() / base[:, years].mean() for years in drawn])
    found = VERIFIER.skill(p, reference, had).isel(POOLED)
    np.testing.assert_allclose([found["brier_skill_low"], found["brier_skill_high"]], skills[[10, -11]], rtol=1e-4)


def test_too_few_years_give_a_score_but_no_interval():
    found = VERIFIER.skill(*cases(years=3))
    assert found["brier_skill"].notnull().all()
    assert found["brier_skill_low"].isnull().all()


def test_a_region_without_forecasts_leaves_the_pool_with_its_reference():
    p, reference, had = cases()
    found = VERIFIER.skill(p.where(p["region"] != "c"), reference, had)
    without = VERIFIER.skill(*(values[:2] for values in (p, reference, had)))
    xr.testing.assert_allclose(found.isel(POOLED, drop=True), without.isel(POOLED, drop=True))
    np.testing.assert_array_equal(found["regions"], [1, 1, np.nan, 2])


def test_skill_over_a_faultless_reference_is_undefined():
    p, _, had = cases()
    assert VERIFIER.skill(p, 0 * had, 0 * had)["brier_skill"].isnull().all()


@settings(derandomize=True, deadline=None, max_examples=5)
@given(st.integers(0, 1000), st.floats(0, 1))
def test_gain_is_the_difference_of_two_skills(seed, share):
    p, reference, had = cases(years=5, seed=seed)
    rival = share * p
    own, other = (VERIFIER.skill(forecast, reference, had)["brier_skill"] for forecast in (p, rival))
    np.testing.assert_allclose(VERIFIER.gain("gain", p, rival, reference, had)["gain"], own - other, atol=1e-12)
