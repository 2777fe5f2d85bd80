import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.models.verification.acc_bootstrap import Resamples
from firehorizon.models.verification.bootstrap import bounds, resample_counts, tail_draws
from firehorizon.models.verification.scores import moments


def test_counts_are_multinomial_and_seeded():
    counts = resample_counts(20, 5000, seed=1)
    assert (counts.sum(axis=1) == 20).all()
    assert counts.var() == pytest.approx(19 / 20, rel=0.02)
    assert np.array_equal(counts, resample_counts(20, 5000, seed=1))


def test_bounds_leave_the_same_tail_on_each_side():
    values = np.random.default_rng(0).permuted(np.tile(np.arange(10_000.0), (3, 1)), axis=1)
    assert bounds(values).tolist() == [[250] * 3, [9749] * 3]


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(8, 140), st.integers(100, 1100))
def test_each_draw_is_the_correlation_of_its_resampled_years(years, draws):
    rng = np.random.default_rng(years)
    year = rng.integers(years, size=6 * years)
    observed = rng.normal(3, 2, size=(len(year), 3)).astype(np.float32)
    forecast = (observed + rng.normal(size=(2, *observed.shape))).astype(np.float32)
    resamples = Resamples(years, draws, seed=0)
    acc = np.concatenate(list(resamples.acc(moments(forecast, observed, year, years))), axis=1)
    assert acc.shape == (2, 3, draws)
    for draw in [*rng.integers(draws, size=8), draws - 1]:
        cases = np.repeat(np.arange(len(year)), resamples.counts[draw, year].astype(int))
        assert acc[1, 2, draw] == pytest.approx(np.corrcoef(forecast[1, cases, 2], observed[cases, 2])[0, 1], abs=1e-4)


@pytest.mark.parametrize("years", [21, 64])
def test_families_of_resamples_give_the_bounds_of_independent_ones_as_precisely(years):
    values = np.linspace(-1, 1, years) ** 2 + np.random.default_rng(0).normal(0, 0.2, years)

    def upper(counts):
        return bounds(counts @ values / counts.sum(axis=1))[1]

    families = [upper(Resamples(years, 1024, seed).counts) for seed in range(150)]
    independent = [upper(resample_counts(years, 1024, seed)) for seed in range(150)]
    assert np.mean(families) == pytest.approx(np.mean(independent), abs=0.5 * np.std(independent))
    assert np.std(families) < 1.3 * np.std(independent)


@pytest.mark.parametrize("years", [21, 64])
def test_forecasts_without_skill_are_rarely_significant(years):
    forecast, observed = np.random.default_rng(0).normal(size=(2, years, 2000)).astype(np.float32)
    yearly = moments(forecast[None], observed, np.arange(years), years)
    _, failures = Resamples(years, 1000, seed=0).mean_acc(yearly, np.ones((2000, 1)))
    assert 0.01 < (failures <= tail_draws(1000, 0.95)).mean() < 0.05
