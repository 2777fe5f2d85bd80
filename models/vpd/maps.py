"""The spatial patterns of the LIMs, on each field's own grid."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.eofs import Field
from firehorizon.models.vpd.family import Family, Record
from firehorizon.models.vpd.state import State

UNITS = {"sst": "°C", "soil_moisture": "as in the input", "vpd": "hPa"}


def _on_grid(field: Field, variables: dict, **labels: object) -> xr.Dataset:
    return xr.Dataset(
        variables, {"field": field.name, "lat": field.seasons["lat"], "lon": field.seasons["lon"], **labels}
    )


def patterns(record: Record, family: Family, model: str, growth: xr.Dataset) -> list[xr.Dataset]:
    """EOFs, modes and, for the detrended LIM, optimal patterns, in each field's area-mean standard deviation.

    The second of two conjugate modes is left out: it is the first with the imaginary part negated.
    """
    fit = family.fit_of(model)
    state, lim, number = fit.state, fit.lim, np.arange(len(fit.lim.rates)) + 1
    vectors = {
        "mode_real": (number[lim.rates.imag >= 0], lim.modes.real.T[lim.rates.imag >= 0]),
        "mode_imaginary": (number[lim.rates.imag > 0], lim.modes.imag.T[lim.rates.imag > 0]),
    }
    if model == "lim_detrended":
        vectors |= {f"optimal_{k}": (growth["pattern"].values, growth[k].values) for k in ("initial", "evolved")}
    maps = []
    for field in _fields(record, state):
        own = state.field == field.name
        eofs = state.patterns(field.name, field.values) / state.scale[own][0]
        for kind, (numbers, states) in {"eof": (state.eof[own], np.eye(len(own))[own]), **vectors}.items():
            value = {"value": (("number", "cell"), (states @ eofs).astype(np.float32))}
            maps.append(_on_grid(field, value, model=model, kind=kind, number=numbers))
    return maps


def trend_maps(record: Record, family: Family) -> list[xr.Dataset]:
    """The regression of every untruncated field on the trend series."""
    baseline = family.baseline("lim_detrended")
    return [
        _on_grid(field, {"regression": ("cell", baseline.coefficients(field.values)[-1])}, unit=UNITS[field.name])
        for field in record.fields.values()
    ]


def variance_maps(record: Record, family: Family) -> list[xr.Dataset]:
    """The variance of the detrended state, whole and filtered to each subspace."""
    state, lim = family.detrended.state, family.detrended.lim
    kept = {"all": np.ones_like(family.is_coupled), "sst_coupled": family.is_coupled, "vpd_only": ~family.is_coupled}
    filters = np.concatenate([lim.propagators(np.zeros(1), modes) for modes in kept.values()])
    covariances = filters @ np.cov(state.pcs.T, bias=True) @ filters.mT
    maps = []
    for field in _fields(record, state):
        eofs = state.patterns(field.name, field.values)
        variance = {"variance": (("subspace", "cell"), np.maximum(((covariances @ eofs) * eofs).sum(axis=1), 0))}
        maps.append(_on_grid(field, variance, subspace=list(kept), unit=f"{UNITS[field.name]}²"))
    return maps


def _fields(record: Record, state: State) -> list[Field]:
    return [field for field in record.fields.values() if field.name in state.field]
