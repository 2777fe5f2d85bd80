"""What is inside the two LIMs, and whether they are valid."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.family import Family, Record, mode_shares
from firehorizon.models.vpd.lim import fit_lim, lag_covariances
from firehorizon.models.vpd.state import Fit

LIMS = ("lim", "lim_detrended")
FIELDS = ("sst", "soil_moisture", "vpd")
_TAU_TEST_LAGS = np.arange(1, 13)


def validity(families: dict[np.datetime64, Family], validation: str) -> xr.Dataset:
    """A row for each LIM of these families, which are keyed by their first start."""
    rows = [[_validity(f.fit_of(model)) for model in LIMS] for f in families.values()]
    columns = {
        name: (("first_init_month", "model"), [[row[name] for row in pair] for pair in rows]) for name in rows[0][0]
    }
    labels = {"first_init_month": list(families), "model": list(LIMS), "validation": validation}
    return xr.Dataset(columns, labels).assign(
        trend_method=("first_init_month", [f.trend.method for f in families.values()])
    )


def _validity(fit: Fit) -> dict[str, float]:
    state, rates = fit.state, fit.lim.rates
    noise = np.linalg.eigvalsh(fit.lim.noise_covariance)
    return {
        "training_seasons": fit.training.sum(),
        **{f"{name}_eofs": (state.field == name).sum() for name in FIELDS},
        **{f"{name}_variance_pct": min(100, 100 * state.shares[state.field == name].sum()) for name in FIELDS},
        "dropped_eofs": len(fit.offered.eof) - len(state.eof),
        "lag_months": fit.lag,
        "max_growth_per_month": rates.real.max(),
        "nyquist_ratio": np.abs(rates.imag).max() * fit.lag / np.pi,
        "negative_noise_eigenvalues": (noise < 0).sum(),
        "negative_noise_pct": 100 * np.maximum(-noise, 0).sum() / np.abs(noise).sum(),
    }


def tau_test(family: Family, model: str) -> xr.Dataset:
    """Each field's lagged covariance, observed and as the LIM predicts it; and how L changes with the fitting lag."""
    fit = family.fit_of(model)
    names = list(dict.fromkeys(fit.state.field))
    member = fit.state.field == np.array(names)[:, None]
    observed, predicted, change = [], [], []
    for lag, propagator in zip(_TAU_TEST_LAGS.tolist(), fit.lim.propagators(_TAU_TEST_LAGS), strict=True):
        covariance, lagged = lag_covariances(fit.state.pcs, fit.training, lag)
        variance = member @ np.diag(covariance)
        observed.append(member @ np.diag(lagged) / variance)
        predicted.append(member @ np.diag(propagator @ covariance) / variance)
        other = fit_lim(covariance, lagged, lag)
        change.append(np.linalg.norm(other.operator - fit.lim.operator) if other else np.nan)
    variables = {
        "observed_autocorrelation": (("lag_months", "field"), observed),
        "predicted_autocorrelation": (("lag_months", "field"), predicted),
        "operator_change": ("lag_months", np.array(change) / np.linalg.norm(fit.lim.operator)),
    }
    return xr.Dataset(variables, {"model": model, "lag_months": _TAU_TEST_LAGS, "field": names})


def modes(family: Family, model: str) -> xr.Dataset:
    fit = family.fit_of(model)
    rates, number = fit.lim.rates, np.arange(len(fit.lim.rates))
    if model == "lim":
        subspace = np.where(number == family.trend.mode, "trend", "variability")
    else:
        subspace = np.where(family.is_coupled, "sst_coupled", "vpd_only")
    columns = {
        "growth_per_month": rates.real,
        "frequency_rad_per_month": rates.imag,
        "e_folding_months": -1 / rates.real,
        "period_months": 2 * np.pi / np.where(rates.imag == 0, np.nan, np.abs(rates.imag)),
        **{f"{name}_share": mode_shares(fit, name) for name in FIELDS},
        "subspace": subspace,
    }
    return xr.Dataset({name: ("mode", v) for name, v in columns.items()}, {"model": model, "mode": number + 1})


def components(family: Family, model: str) -> xr.Dataset:
    state = family.fit_of(model).state
    columns = {"field": state.field, "eof": state.eof, "variance_pct": np.minimum(100 * state.shares, 100)}
    labels = {"model": model, "component": np.arange(len(state.eof)) + 1}
    return xr.Dataset({name: ("component", values) for name, values in columns.items()}, labels)


def noise_spectrum(family: Family, model: str) -> xr.Dataset:
    values = np.linalg.eigvalsh(family.fit_of(model).lim.noise_covariance)[::-1]
    return xr.Dataset({"eigenvalue_per_month": ("rank", values)}, {"model": model, "rank": np.arange(len(values)) + 1})


def matrices(family: Family, model: str) -> xr.Dataset:
    lim = family.fit_of(model).lim
    entries = {
        "operator_per_month": lim.operator,
        "propagator": lim.propagators(np.array([family.options.lag_months]))[0],
        "covariance": lim.covariance,
        "noise_covariance_per_month": lim.noise_covariance,
    }
    number = np.arange(len(lim.rates)) + 1
    labels = {"model": model, "to_component": number, "from_component": number}
    return xr.Dataset({name: (("to_component", "from_component"), m) for name, m in entries.items()}, labels)


def trend_series(record: Record, family: Family) -> xr.Dataset:
    labels = {"month": record.months, "trend_method": family.trend.method}
    return xr.Dataset({"trend_sd": ("month", family.trend.series)}, labels)
