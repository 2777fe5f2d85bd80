"""A simulated linear system gives back what was planted in it."""

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.signal import lfilter

from firehorizon.models.errors import InputError
from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.anomalies import fit_baseline
from firehorizon.models.vpd.eofs import Field, State
from firehorizon.models.vpd.forecast import EVERYWHERE
from firehorizon.models.vpd.lim import diagnostics
from firehorizon.models.vpd.lim.fit import fit_lim, fit_state
from firehorizon.models.vpd.lim.models import with_trend
from firehorizon.models.vpd.lim.operator import fit_operator, lag_covariances
from firehorizon.models.vpd.lim.opportunities import signal_to_noise
from firehorizon.models.vpd.lim.optimal import _quantiles
from firehorizon.models.vpd.lim.pair import fit_pair
from firehorizon.models.vpd.nino import nino34
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.terciles import base_period
from tests.vpd_support import COVARIANCE, NOISE, OPERATOR, on_grid, planted_fields, planted_trend, simulate

ALL_VARIANCE = VpdOptions(sst_variance_share=0.97, vpd_variance_share=0.97)


def unsmoothed(fields):
    """Running means bias decay times, so these tests fit the months themselves."""
    record = Observations(fields)
    record.seasonal = {name: Field(name, field[1:-1]) for name, field in fields.items()}
    return record


def whole(record, options=ALL_VARIANCE):
    return fit_pair(record, record.latest, options)


def state_of(pcs, fields):
    eof = np.array([fields[: index + 1].count(name) for index, name in enumerate(fields)])
    ones = np.ones(len(fields))
    return State(None, pcs, np.array(fields), eof, 0.5**eof, ones, np.linalg.pinv(pcs))


@pytest.fixture(scope="module")
def long_run():
    state = simulate(40_000)
    return state, fit_lim(state_of(state, ["sst", "sst", "vpd", "vpd"]), np.ones(len(state), bool), 3)


@pytest.fixture(scope="module")
def century():
    fields = planted_fields(years=150, noise=0.05)
    del fields["soil_moisture"]
    record = unsmoothed(fields)
    return record, whole(record)


def test_the_operator_and_the_noise_are_recovered(long_run):
    lim = long_run[1].operator
    np.testing.assert_allclose(lim.matrix, OPERATOR, atol=0.02)
    np.testing.assert_allclose(lim.noise_covariance, NOISE, atol=0.03)
    step = expm(6 * OPERATOR)
    np.testing.assert_allclose(
        lim.error_covariances(np.array([6]))[0], COVARIANCE - step @ COVARIANCE @ step.T, atol=0.06
    )


def test_expected_skill_comes_true_and_opportunities_score_higher(long_run):
    state, fit = long_run
    ratio = signal_to_noise(fit, state[:, 2:], np.full((2, 1), 0.5), np.array([6]))[:-6, 0, 0]
    forecast, observed = (state @ fit.operator.propagators(np.array([6]))[0].T)[:-6, 2:], state[6:, 2:]
    is_sfo, skill = ratio > np.quantile(ratio, 0.85), []
    for chosen in (is_sfo, ~is_sfo):
        skill.append(np.corrcoef(forecast[chosen].ravel(), observed[chosen].ravel())[0, 1])
        assert skill[-1] == pytest.approx(np.sqrt(ratio[chosen].mean() / (1 + ratio[chosen].mean())), abs=0.02)
    assert skill[0] > skill[1] + 0.2


def test_modes_and_subspaces_are_recovered_through_the_grids(century):
    _, pair = century
    modes = diagnostics.modes(pair, pair.detrended)
    assert modes["subspace"].values.tolist() == ["sst_coupled"] * 2 + ["vpd_only"] * 2
    np.testing.assert_allclose(modes["e_folding_months"], [14, 14, 4, 3], rtol=0.3)
    np.testing.assert_allclose(modes["period_months"][:2], 48, rtol=0.15)
    assert pair.detrended.mode_shares("sst")[2:].max() < 0.05


def test_a_linear_system_passes_the_tau_test(century):
    test = diagnostics.tau_test(century[1].with_trend)
    np.testing.assert_allclose(test["predicted_autocorrelation"], test["observed_autocorrelation"], atol=0.06)
    assert test["operator_change"].sel(lag_months=3) < 1e-12


def test_spread_follows_the_seasons_and_includes_what_the_eofs_leave_out():
    fields = planted_fields(years=120)
    is_summer = fields["vpd"]["month"].dt.month.isin([5, 6, 7, 8, 9]).values[:, None]
    fields["vpd"] += np.random.default_rng(5).normal(size=fields["vpd"].shape) * np.where(is_summer, 4, 0.1)
    record, starts = Observations(fields), np.arange(600, 1432)
    forecast = with_trend(record, Fold(starts, np.arange(1438) < 600), VpdOptions(vpd_variance_share=0.3))
    spread, errors = forecast.spread(EVERYWHERE)[:, 5], forecast.mean[:, 5] - record.seasonal_vpd[starts + 6]
    january, july = ((starts + 7) % 12 == month for month in (0, 6))
    for chosen in (january, july):
        assert np.sqrt(np.mean((errors / spread)[chosen] ** 2)) == pytest.approx(1, abs=0.25)
    assert (spread[july][0] > 1.5 * spread[january][0]).all()


def test_a_curved_trend_is_recovered_better_than_by_a_line():
    record = unsmoothed(planted_fields(years=64, trend=1.5))
    pair, line = whole(record), whole(record, VpdOptions(detrending="linear"))
    truth = planted_trend(768)[1:-1]
    assert (pair.trend.method, line.trend.method) == ("mode", "linear")
    assert np.std(pair.trend.series - truth) < 0.5 * np.std(line.trend.series - truth)
    pattern = pair.detrended.state.baseline.coefficients(record.seasonal["vpd"].values)[-1]
    np.testing.assert_allclose(pattern, 1.5, atol=0.3)


def test_a_record_without_a_trend_has_no_trend_mode(century):
    assert century[1].trend.method == "linear"


@pytest.mark.parametrize(
    "invalid", [np.cos(np.arange(600) * np.pi / 3), np.sin(np.linspace(0, np.pi, 600))], ids=["nyquist", "growing"]
)
def test_an_invalid_mode_is_dropped_or_refused(invalid):
    pcs = np.column_stack([simulate(600), invalid])
    training = np.ones(600, bool)
    assert fit_operator(*lag_covariances(pcs, training, 3), 3) is None
    fit = fit_lim(state_of(pcs, ["sst", "sst", "vpd", "vpd", "vpd"]), training, 3)
    assert fit.state.eof.tolist() == [1, 2, 1, 2]
    with pytest.raises(InputError, match=r"vpd\.lag_months"):
        fit_lim(state_of(pcs[:, [4, 4]], ["sst", "vpd"]), training, 3)


def test_the_noise_check_passes_linear_systems_with_quick_modes_and_fails_a_running_mean():
    def negative_pct(pcs):
        lim = fit_lim(state_of(pcs, ["sst", "sst"] + ["vpd"] * (pcs.shape[1] - 2)), np.ones(len(pcs), bool), 3)
        found = diagnostics._validity(lim)
        return found["negative_noise_pct"], found["resolved_negative_noise_pct"]

    quick = lfilter([1], [1, -0.4], np.random.default_rng(0).normal(size=(20, 480, 5)), axis=1)
    whole_q, resolved = np.transpose([negative_pct(np.c_[simulate(480, seed), quick[seed]]) for seed in range(20)])
    assert whole_q.max() > 5, "judged by all its modes, a linear system can fail"
    assert resolved.max() < 5
    slow = simulate(2000)[:, :2]
    assert negative_pct(np.c_[slow, lfilter(np.ones(6) / 6, 1, slow, axis=0)])[1] > 5


@pytest.mark.parametrize("first", [0, 48])
def test_a_record_or_fold_with_no_valid_fit_takes_a_shorter_lag(first):
    noise = np.random.default_rng(0).normal(size=605)
    pcs = np.column_stack([simulate(600)[:, 0], np.convolve(noise, [1, 1, 1, -0.2, -0.2, -0.2], "valid")])
    assert fit_lim(state_of(pcs, ["sst", "vpd"]), np.arange(600) >= first, 3).lag == 2


def test_the_state_is_capped_by_rank_and_by_the_length_of_the_record():
    noise = np.random.default_rng(0).normal(size=(240, 12))
    grids = {"sst": noise, "vpd": np.tile(noise[:, :2], 6)}
    fields = [Field(name, on_grid(values, [0, 1, 2], [0, 1, 2, 3])) for name, values in grids.items()]
    baseline = fit_baseline(fields[0].array["month"].values, np.ones(240, bool))
    state = fit_state(fields, baseline, VpdOptions(sst_variance_share=1, vpd_variance_share=1))
    assert state.field.tolist() == ["sst"] * 8 + ["vpd"] * 2


def test_resampled_quantiles_agree_with_numpy():
    rng = np.random.default_rng(0)
    values, year = np.sort(rng.random(90))[::-1].copy(), rng.integers(20, size=90)
    counts = rng.multinomial(20, np.full(20, 0.05), 30).astype(np.float32)
    levels = np.array([0.5, 0.95])
    expected = [np.quantile(np.repeat(values, c[year].astype(int)), levels, method="inverted_cdf") for c in counts]
    np.testing.assert_array_equal(_quantiles(values, year, counts, levels).T, expected)


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [(1958, 2024, (1991, 2020)), (1979, 2015, (1986, 2015)), (1995, 2030, (1995, 2024)), (2001, 2020, (2001, 2020))],
)
def test_the_base_period_is_the_nearest_that_exists(first, last, expected):
    months = np.arange(f"{first}-01", f"{last + 1}-01", dtype="datetime64[M]")
    chosen = months[base_period(months, (1991, 2020))]
    assert (str(chosen[0]), str(chosen[-1])) == (f"{expected[0]}-01", f"{expected[1]}-12")


def test_nino34_weights_coarse_cells_by_their_overlap_with_the_box():
    values = np.random.default_rng(0).normal(size=(48, 12))
    index = nino34(on_grid(values, [-20, 0, 20], [-170, -150, -130, -110]))
    box = (values[:, 4:8] @ [0.2, 0.4, 0.4, 0]).reshape(4, 12)
    np.testing.assert_allclose(index, (box - box.mean(axis=0)).ravel(), atol=1e-12)
