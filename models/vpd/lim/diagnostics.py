"""What is inside the two LIMs, and whether they are valid (Sect. 2.2.1)."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.lim.fit import Lim
from firehorizon.models.vpd.lim.operator import fit_operator, lag_covariances
from firehorizon.models.vpd.lim.pair import LimPair, fit_pair
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions

FIELDS = ("sst", "soil_moisture", "vpd")
_TAU_TEST_LAGS = np.arange(1, 13)


def validity(
    observations: Observations, validation: str, folds: Sequence[Fold], options: VpdOptions
) -> list[dict[str, object]]:
    """The size and validity of both LIMs in each fold, as rows."""
    rows = []
    for fold in folds:
        pair = fit_pair(observations, fold, options)
        first = observations.centres[fold.starts[0]].astype("datetime64[D]").item()
        labels = {"validation": validation, "first_init_month": first, "trend_method": pair.trend.method}
        rows += [{"model": name, **labels, **_validity(lim)} for name, lim in pair.by_name.items()]
    return rows


def _validity(lim: Lim) -> dict[str, float]:
    state, rates = lim.state, lim.operator.rates
    noise = np.linalg.eigvalsh(lim.operator.noise_covariance)
    return {
        "training_seasons": lim.training.sum(),
        **{f"{name}_eofs": (state.field == name).sum() for name in FIELDS},
        **{f"{name}_variance_pct": min(100.0, 100 * state.shares[state.field == name].sum()) for name in FIELDS},
        "dropped_eofs": len(lim.untruncated.eof) - len(state.eof),
        "lag_months": lim.lag,
        "max_growth_per_month": rates.real.max(),
        "nyquist_ratio": np.abs(rates.imag).max() * lim.lag / np.pi,
        "negative_noise_eigenvalues": (noise < 0).sum(),
        "negative_noise_pct": _negative_pct(noise),
        "resolved_negative_noise_pct": _negative_pct(resolved_noise_spectrum(lim)),
    }


def resolved_noise_spectrum(lim: Lim) -> np.ndarray:
    """The eigenvalues of Q among the modes whose e-folding time is at least half of the fitting lag.

    Under 14% of a quicker mode is left at that lag. That is near the sampling error of a correlation, so the logarithm
    in Eq. 5 makes noise of its rate, and Q has negative eigenvalues even in an exactly linear system.
    """
    is_resolved = -1 / lim.operator.rates.real >= lim.lag / 2
    projection = lim.operator.propagators(np.zeros(1), is_resolved)[0]
    return np.linalg.eigvalsh(projection @ lim.operator.noise_covariance @ projection.T)


def _negative_pct(eigenvalues: np.ndarray) -> float:
    return 100 * np.maximum(-eigenvalues, 0).sum() / max(np.abs(eigenvalues).sum(), 1e-30)


def tau_test(lim: Lim) -> xr.Dataset:
    """Each field's lagged covariance, observed and as the LIM predicts it; and how L changes with the fitting lag."""
    names = list(dict.fromkeys(lim.state.field))
    member = lim.state.field == np.array(names)[:, None]
    observed, predicted, change = [], [], []
    for lag, propagator in zip(_TAU_TEST_LAGS.tolist(), lim.operator.propagators(_TAU_TEST_LAGS), strict=True):
        covariance, lagged = lag_covariances(lim.state.pcs, lim.training, lag)
        variance = member @ np.diag(covariance)
        observed.append(member @ np.diag(lagged) / variance)
        predicted.append(member @ np.diag(propagator @ covariance) / variance)
        other = fit_operator(covariance, lagged, lag)
        change.append(np.linalg.norm(other.matrix - lim.operator.matrix) if other else np.nan)
    variables = {
        "observed_autocorrelation": (("lag_months", "field"), observed),
        "predicted_autocorrelation": (("lag_months", "field"), predicted),
        "operator_change": ("lag_months", np.array(change) / np.linalg.norm(lim.operator.matrix)),
    }
    return xr.Dataset(variables, {"lag_months": _TAU_TEST_LAGS, "field": names})


def modes(pair: LimPair, lim: Lim) -> xr.Dataset:
    """The decay time, period and subspace of each mode of one of the pair."""
    rates, number = lim.operator.rates, np.arange(len(lim.operator.rates))
    if lim is pair.with_trend:
        subspace = np.where(number == pair.trend.mode, "trend", "variability")
    else:
        subspace = np.where(pair.subspaces["sst_coupled"], "sst_coupled", "vpd_only")
    columns = {
        "growth_per_month": rates.real,
        "frequency_rad_per_month": rates.imag,
        "e_folding_months": -1 / rates.real,
        "period_months": 2 * np.pi / np.where(rates.imag == 0, np.nan, np.abs(rates.imag)),
        **{f"{name}_share": lim.mode_shares(name) for name in FIELDS},
        "subspace": subspace,
    }
    return xr.Dataset({name: ("mode", values) for name, values in columns.items()}, {"mode": number + 1})


def components(lim: Lim) -> xr.Dataset:
    """The field, EOF and share of variance of each component of the state."""
    state = lim.state
    columns = {"field": state.field, "eof": state.eof, "variance_pct": np.minimum(100 * state.shares, 100)}
    number = np.arange(len(state.eof)) + 1
    return xr.Dataset({name: ("component", values) for name, values in columns.items()}, {"component": number})


def noise_spectrum(lim: Lim) -> xr.Dataset:
    """The eigenvalues of Q, from the largest."""
    values = np.linalg.eigvalsh(lim.operator.noise_covariance)[::-1]
    return xr.Dataset({"eigenvalue_per_month": ("rank", values)}, {"rank": np.arange(len(values)) + 1})


def matrices(lim: Lim) -> xr.Dataset:
    """L, G at the fitting lag, C0 and Q."""
    entries = {
        "operator_per_month": lim.operator.matrix,
        "propagator": lim.operator.propagators(np.array([lim.lag]))[0],
        "covariance": lim.operator.covariance,
        "noise_covariance_per_month": lim.operator.noise_covariance,
    }
    dims, number = ("to_component", "from_component"), np.arange(len(lim.operator.rates)) + 1
    return xr.Dataset({name: (dims, matrix) for name, matrix in entries.items()}, dict.fromkeys(dims, number))


def trend_series(observations: Observations, pair: LimPair) -> xr.Dataset:
    """Fig. 4d: the time series of the trend."""
    labels = {"month": observations.centres, "trend_method": pair.trend.method}
    return xr.Dataset({"trend_sd": ("month", pair.trend.series)}, labels)
