"""Forecasts of standardised monthly VPD: a cell's own memory, the oceans' pull, and linear inverse models.

Each part learns from series whose held-out months are zero. Such months add nothing to any sum of products, so no
pair of months needs to be picked out, and no running mean can carry a held-out value into the training.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import toeplitz

from firehorizon.models.vpd.outlook.cycle import calendar_sums, harmonics
from firehorizon.models.vpd.outlook.predictors import MOST_EOFS, Predictors

_WAVES = harmonics(1)
# Ridge penalties, in months of data: the longer the record, the less they count.
_LOCAL_PENALTY = 24 * np.array([1, 2, 2])
_OCEAN_PENALTY = 480
_LIM_PENALTY = 0.02
"""As a share of each component's variance."""
_OCEAN_EOFS = 8
_TRUNCATIONS = (4, 6, 8, 12, MOST_EOFS)
"""EOFs of VPD and of SST in each LIM; soil moisture has half as many."""


def forecast_departures(
    state: Predictors, area: np.ndarray, past: np.ndarray, origins: np.ndarray, horizon: int
) -> np.ndarray:
    """The `horizon` months after each of the months `past`, then of `origins`, as `(case, horizon, cell)`.

    The regressions are fitted to the first. A case uses the months up to and including its own.
    """
    cases = _Cases(state, past, origins)
    padded = np.pad(state.in_training(state.vpd).astype(np.float32), ((0, horizon), (0, 0)))
    future = sliding_window_view(padded[1:], horizon, axis=0).mT
    forecast, (ocean, estimator) = _local(cases, area, future), _ocean(cases)
    patterns = state.patterns[: truncations(state)[-1]].astype(np.float32)
    projection = (patterns.T * area[:, None] / (patterns**2 @ area)).astype(np.float32)
    lims, included = _lim_forecasts(cases, horizon, len(patterns))
    for month in range(horizon):
        local = forecast[:, month]
        regressed = local + ocean @ (estimator @ (future[past, month] - local[: len(past)]))
        # The leading EOFs move part of the way to the LIMs' forecast, and the rest of the field is left alone.
        # A cell's own memory is the better guide to the first months; from the third on the two count equally.
        shift = (lims[month] - included * (regressed @ projection)) * min((month + 1) / 6, 0.5)
        np.add(regressed, shift @ patterns, out=local)
    return forecast


class _Cases:
    """The training months, as seen with the held-out months blanked, followed by the origins of real forecasts."""

    def __init__(self, state: Predictors, past: np.ndarray, origins: np.ndarray) -> None:
        self.state, self.past, self.origins = state, past, origins
        self.calendar = self.now(state.calendar)

    def now(self, values: np.ndarray) -> np.ndarray:
        return values[np.concatenate([self.past, self.origins])]

    def recent(self, values: np.ndarray, months: float) -> np.ndarray:
        """The running mean of `values (month, ...)`, whose weights fall by e in this many months."""
        decay = np.exp(-1 / months)
        weights = (1 - decay) * decay ** np.arange(len(values))
        kernel = np.tril(toeplitz(np.where(weights > 1e-9, weights, 0).astype(values.dtype)))
        return np.concatenate([kernel[self.past] * self.state.training, kernel[self.origins]]) @ values


def _local(cases: _Cases, area: np.ndarray, future: np.ndarray) -> np.ndarray:
    """One regression for all cells on their own recent VPD and soil moisture, varying with the time of year."""
    predictors, count = _local_predictors(cases, area), len(cases.past)
    weighted, calendar = predictors[:count] * area.astype(np.float32), cases.calendar[:count]
    squares = calendar_sums((weighted @ predictors[:count].mT).astype(float), calendar)
    ahead = [case @ future[month].T for case, month in zip(weighted, cases.past, strict=True)]
    products = calendar_sums(np.array(ahead, float), calendar)
    size = _WAVES.shape[1] * predictors.shape[1]
    coefficients = np.linalg.solve(
        np.einsum("mi,mj,mkl->ikjl", _WAVES, _WAVES, squares).reshape(size, size)
        + np.diag(np.repeat(_LOCAL_PENALTY, predictors.shape[1])),
        np.tensordot(_WAVES.T, products, axes=1).reshape(size, -1),
    )
    by_month = np.tensordot(_WAVES, coefficients.reshape(-1, *products.shape[1:]), axes=1).astype(np.float32)
    return by_month[cases.calendar].mT @ predictors


def _local_predictors(cases: _Cases, area: np.ndarray) -> np.ndarray:
    """`(case, predictor, cell)`. Products with a cell's traits let shared coefficients suit different climates."""

    def trait(products: np.ndarray) -> np.ndarray:
        correlation = products.sum(axis=0) / len(cases.past)
        return (correlation - correlation @ area) / 0.3

    state = cases.state
    vpd, past = state.vpd.astype(np.float32), state.in_training(state.vpd)
    month, season, memory = cases.now(vpd), cases.recent(vpd, 3), trait(past[1:] * past[:-1])
    predictors = [month, season, cases.recent(vpd, 12), month * memory, season * memory]
    if state.soil is not None:
        soil = state.soil.astype(np.float32)
        predictors += [cases.now(soil), cases.recent(soil, 4), cases.now(soil) * trait(past * soil)]
    return np.stack(predictors, axis=1, dtype=np.float32)


def _ocean(cases: _Cases) -> tuple[np.ndarray, np.ndarray]:
    """The leading SST patterns, such as ENSO, by time of year, and the estimator of a ridge regression on them."""
    pcs = cases.recent(cases.state.pcs["sst"][:, :_OCEAN_EOFS], 2)
    predictors = (pcs[:, :, None] * _WAVES[cases.calendar, None]).reshape(len(pcs), -1)
    past = predictors[: len(cases.past)]
    estimator = np.linalg.solve(past.T @ past + _OCEAN_PENALTY * np.eye(past.shape[1]), past.T)
    return predictors.astype(np.float32), estimator.astype(np.float32)


def _lim_forecasts(cases: _Cases, horizon: int, eofs: int) -> tuple[np.ndarray, np.ndarray]:
    """The LIMs' mean forecast of the VPD PCs, `(horizon, case, eof)`, and the share of the LIMs that have each EOF."""
    sizes = truncations(cases.state)
    mean, included = np.zeros((horizon, len(cases.calendar), eofs), np.float32), np.zeros(eofs, np.float32)
    for size in sizes:
        components, propagator = monthly_lim(cases.state, size)
        current, kept = cases.now(components), min(size, eofs)
        included[:kept] += 1
        for month in range(horizon):
            current = current @ propagator
            mean[month, :, :kept] += current[:, :kept]
    return mean / len(sizes), included / len(sizes)


def truncations(state: Predictors) -> list[int]:
    """The sizes of LIM that the record supports: about one component for each training year."""
    return [size for size in _TRUNCATIONS if 2.5 * size <= state.training.sum() / 12 or size == _TRUNCATIONS[0]]


def monthly_lim(state: Predictors, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The `(month, component)` state, VPD first, and the matrix that takes a row of it one month on.

    This is the Yule-Walker estimate, which has no growing mode, and its powers need no matrix logarithm.
    """
    counts = {"vpd": size, "sst": size, "soil_moisture": size // 2}
    components = np.hstack([state.pcs[name][:, :count] for name, count in counts.items() if name in state.pcs])
    past = state.in_training(components)
    covariance = past.T @ past
    penalty = _LIM_PENALTY * np.diag(np.diag(covariance))
    return components, np.linalg.solve(covariance + penalty, past[:-1].T @ past[1:])
