"""The spatial patterns of the LIMs, on each field's own grid."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.eofs import Field
from firehorizon.models.vpd.lim.fit import Lim
from firehorizon.models.vpd.lim.pair import LimPair
from firehorizon.models.vpd.observations import Observations

UNITS = {"sst": "°C", "soil_moisture": "as in the input", "vpd": "hPa"}


def patterns(observations: Observations, lim: Lim, growth: xr.Dataset | None = None) -> list[xr.Dataset]:
    """EOFs, modes and the optimal patterns in `growth` (Figs. 13, 14), in each field's area-mean standard deviation.

    The second of two conjugate modes is left out: it is the first with the imaginary part negated.
    """
    state, modes, frequency = lim.state, lim.operator.modes.T, lim.operator.rates.imag
    number = np.arange(len(modes)) + 1
    vectors = {
        "mode_real": (number[frequency >= 0], modes.real[frequency >= 0]),
        "mode_imaginary": (number[frequency > 0], modes.imag[frequency > 0]),
    }
    if growth is not None:
        vectors |= {f"optimal_{k}": (growth["pattern"].values, growth[k].values) for k in ("initial", "evolved")}
    maps = []
    for field in _fields(observations, lim):
        own = state.field == field.name
        eofs = state.patterns(field.name, field.values) / state.scale[own][0]
        for kind, (numbers, states) in {"eof": (state.eof[own], np.eye(len(own))[own]), **vectors}.items():
            maps.append(_on_grid(field, {"value": (("number", "cell"), states @ eofs)}, kind=kind, number=numbers))
    return maps


def trend_maps(observations: Observations, pair: LimPair) -> list[xr.Dataset]:
    """Fig. 4: the regression of every untruncated field on the trend series."""
    baseline = pair.detrended.state.baseline
    return [
        _on_grid(field, {"regression": ("cell", baseline.coefficients(field.values)[-1])}, unit=UNITS[field.name])
        for field in observations.seasonal.values()
    ]


def variance_maps(observations: Observations, pair: LimPair) -> list[xr.Dataset]:
    """Fig. 7: the variance of the detrended state, whole and filtered to each subspace."""
    lim = pair.detrended
    filters = np.concatenate([lim.operator.propagators(np.zeros(1), modes) for modes in pair.subspaces.values()])
    covariances = filters @ np.cov(lim.state.pcs.T, bias=True) @ filters.mT
    maps = []
    for field in _fields(observations, lim):
        eofs = lim.state.patterns(field.name, field.values)
        variance = np.maximum(((covariances @ eofs) * eofs).sum(axis=1), 0)
        labels = {"subspace": list(pair.subspaces), "unit": f"{UNITS[field.name]}²"}
        maps.append(_on_grid(field, {"variance": (("subspace", "cell"), variance)}, **labels))
    return maps


def _on_grid(field: Field, variables: dict, **labels: object) -> xr.Dataset:
    return xr.Dataset(variables, {"field": field.name, "lat": field.array["lat"], "lon": field.array["lon"], **labels})


def _fields(observations: Observations, lim: Lim) -> list[Field]:
    return [field for name, field in observations.seasonal.items() if name in lim.state.field]
