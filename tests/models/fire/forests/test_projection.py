import numpy as np
import pytest
import xarray as xr
from scipy import stats

from firehorizon.models.fire.forests import breakdown, change
from firehorizon.models.fire.forests.assessment import assess, count_distribution
from firehorizon.models.fire.forests.ensemble import Members, bootstrap_weights
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.options import ForestOptions, WindowOptions

WINDOWS = WindowOptions()
MONTHS = np.arange("1950-01", "2100-01", dtype="datetime64[M]").astype("datetime64[s]")
IS_FUTURE = np.datetime64("2006") <= MONTHS


def series(values, *dims):
    return xr.DataArray(values, {"month": MONTHS}, (*dims, "month"))


def stepped(past, future, *dims):
    return series(np.where(IS_FUTURE, np.asarray(future)[..., None], np.asarray(past)[..., None]), *dims)


def test_the_average_is_the_papers_double_sum_over_the_runs_present():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2, 100))
    forests = fit_forests(x, x[0] + rng.normal(size=100) > 0, x[1] > 0.5, ForestOptions(trees=5), 0)
    climate = rng.normal(size=(2, 3, len(MONTHS)))
    climate[:, 0], climate[:, 2, -1] = np.nan, np.nan
    weights = bootstrap_weights(5, 3, 4, rng)
    averages = Members.predict(forests, series(climate, "predictor", "climate_model")).average(weights)
    for forest, trees, average in zip(forests, weights[:2], averages, strict=True):
        p, v = forest.predict(climate), weights.models[:, 1:] / weights.models[:, 1:].sum(axis=1, keepdims=True)
        assert average.values[:, :-1] == pytest.approx(np.einsum("di,dj,ijt->dt", trees, v, p[:, 1:, :-1]), rel=1e-5)
        assert average.values[:, -1] == pytest.approx(trees @ p[:, 1, -1], rel=1e-5)


def test_a_projection_of_known_odds():
    rng = np.random.default_rng(0)
    past = np.full(4000, 0.1)
    draws, members = stepped(past, rng.normal(0.2, 0.01, 4000), "draw"), stepped(past, 2 * past, "draw")
    by_model = stepped([0.1, 0.1, 0.1], [0.3, 0.25, 0.05], "climate_model")
    outside = stepped([0.0, 0.0], [1.0, 0.5], "climate_model")
    row = change.projection(stepped(0.1, 0.2), draws, members, by_model, outside, WINDOWS, rng)
    assert [row[name] for name in ("historical_months_per_decade", "change_mean")] == pytest.approx([12, 12])
    assert [row["change_low"], row["change_high"]] == pytest.approx(stats.norm(12, 1.2).interval(0.95), abs=0.15)
    assert [row["future_decade_low"], row["future_decade_high"]] == pytest.approx(
        stats.binom(120, 0.2).interval(0.95), abs=1
    )
    assert (row["climate_models"], row["climate_models_agreeing"], row["outside_training_share"]) == (3, 2, 0.75)


def test_missing_months_do_not_tilt_a_seasonal_rate():
    july = series((MONTHS.astype("datetime64[M]").astype(int) % 12 == 6).astype(float))
    assert change.per_decade(july[:-5], WINDOWS) == pytest.approx((10, 10))


@pytest.mark.parametrize(("large", "conditional", "parts"), [(0.6, 0.2, [4.8, 0]), (0.4, 0.3, [0, 4.8])])
def test_a_change_is_put_down_to_the_component_that_changed(large, conditional, parts):
    a, b = stepped([0.4] * 3, [large] * 3, "draw"), stepped([0.2] * 3, [conditional] * 3, "draw")
    assert breakdown.by_component(a, b, a * b, WINDOWS)["change_months_per_decade"].values == pytest.approx(parts)


def test_variance_is_split_as_planted():
    future = 0.3 + np.array([-0.03, 0.03])[:, None] + np.array([-0.01, 0.01])
    shares = breakdown.variance_shares(stepped(np.full((2, 2), 0.1), future, "tree", "climate_model"), WINDOWS)
    assert shares["tree_share"].values == pytest.approx([0.9] * 3)
    assert shares["climate_model_share"].values == pytest.approx([0.1] * 3)


def test_counts_follow_the_poisson_binomial_mixture():
    p = np.random.default_rng(0).beta(0.5, [[4], [1]], (2, 264))
    expected = np.mean([stats.poisson_binom(line).pmf(np.arange(265)) for line in p], axis=0)
    assert count_distribution(p) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("observed", "is_covered"), [(12, True), (25, False), (0, False)])
def test_the_assessment_places_the_observed_count(observed, is_covered):
    happened = xr.DataArray(np.arange(120) < observed, {"month": MONTHS[600:720]})
    verdict, counts = assess(stepped([0.1], [0.1], "draw"), happened, 100_000, np.random.default_rng(0))
    assert verdict["observed_percentile"] == pytest.approx(100 * stats.binom.cdf(observed, 120, 0.1), abs=0.5)
    assert (verdict["simulated_low"], verdict["simulated_high"]) == stats.binom(120, 0.1).interval(0.95)
    assert (verdict["is_covered"], counts["simulations"].sum()) == (is_covered, 100_000)
