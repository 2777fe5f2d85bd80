"""EOFs against xeofs; L, G, Q and optimal growth against linear-inverse-model."""

import numpy as np
import pytest
from linear_inverse_model import STLIM
from xeofs.single import EOF

from firehorizon.models.vpd.anomalies import fit_baseline
from firehorizon.models.vpd.eofs import Field, fit_eofs
from firehorizon.models.vpd.lim.operator import fit_operator, lag_covariances
from firehorizon.models.vpd.lim.optimal import optimal_growth
from tests.vpd_support import on_grid, simulate


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_eofs_of_training_seasons_agree_with_xeofs():
    rng = np.random.default_rng(0)
    values = 280 + rng.normal(size=(240, 30)) / np.arange(1, 31) ** 0.5 @ rng.normal(size=(30, 30))
    field, training = on_grid(values, np.arange(0, 75, 15), np.arange(6)), abs(np.arange(240) - 100) > 30
    eofs = fit_eofs(Field("sst", field), fit_baseline(field["month"].values, training), share=0.85, most=20)

    grid = field.set_index(cell=["lat", "lon"]).unstack().rename(month="time")
    anomalies = (grid.groupby("time.month") - grid[training].groupby("time.month").mean()).drop_vars("month")
    oracle = EOF(len(eofs.shares), use_coslat=True, solver="full").fit(anomalies[training], "time")
    assert eofs.shares[:-1].sum() < 0.85 <= eofs.shares.sum()
    assert len(eofs.shares) > 6, "the solver has to ask for more than it first tries"
    np.testing.assert_allclose(eofs.shares, oracle.explained_variance_ratio(), atol=1e-9)
    scores = oracle.transform(anomalies)
    # xeofs leaves the field unscaled, and its weights do not add up to one.
    scale = eofs.scale * np.sqrt(np.cos(np.deg2rad(field["lat"].values)).sum())
    np.testing.assert_allclose(np.abs(eofs.pcs), np.abs(scores.transpose("time", "mode")) / scale, atol=1e-7)
    rebuilt = oracle.inverse_transform(scores).transpose("time", "lat", "lon").values.reshape(240, -1)
    np.testing.assert_allclose(eofs.pcs @ eofs.regression @ values, rebuilt, atol=1e-6)


@pytest.fixture(scope="module")
def fitted():
    """The oracle leaves the last three months out of C0, and divides both sums of products by its count less one."""
    state = simulate(3000)
    covariance, lagged = lag_covariances(state, np.ones(3000, bool), 3)
    matched = (3000 * covariance - state[-3:].T @ state[-3:]) / 2996, 2997 * lagged / 2996
    return fit_operator(*matched, 3), STLIM(state.T, 3)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_operator_propagators_and_noise_agree_with_linear_inverse_model(fitted):
    lim, oracle = fitted
    leads = np.arange(1, 19)
    np.testing.assert_allclose(lim.matrix, oracle.dynamical_operator_L(), atol=1e-12)
    np.testing.assert_allclose(lim.propagators(leads), oracle.propagation_operator_G(leads).real, atol=1e-12)
    np.testing.assert_allclose(lim.noise_covariance, oracle.noise_covariance_Q()[4], atol=1e-12)


def test_optimal_growth_agrees_with_linear_inverse_model(fitted):
    lim, oracle = fitted
    growth = optimal_growth(lim, 18).sel(pattern=1)
    amplification = [oracle.optimal_initial_condition(months)[0].real for months in range(1, 19)]
    np.testing.assert_allclose(growth["amplification"], amplification, atol=1e-10)
    peak = int(np.argmax(amplification)) + 1
    assert growth["is_peak"].sel(growth_months=peak)
    _, initial, evolved = oracle.optimal_initial_condition(peak)
    sign = np.sign(initial.real @ growth["initial"].values)
    np.testing.assert_allclose(growth["initial"], sign * initial.real, atol=1e-10)
    np.testing.assert_allclose(growth["evolved"], sign * evolved.real, atol=1e-10)
