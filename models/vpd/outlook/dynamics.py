"""Forecasts of standardised monthly VPD: a cell's own memory, the oceans' pull, and linear inverse models (LIMs).

Each part learns from series whose held-out months are zero. Such months add nothing to any sum of products, so no
pair of months needs to be picked out.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from firehorizon.models.vpd.outlook.cycle import calendar_sums
from firehorizon.models.vpd.outlook.neighbours import Neighbourhood
from firehorizon.models.vpd.outlook.predictors import WAVES, Departures, Predictors

# Ridge penalties, in months of data: the longer the record, the less they count.
_LOCAL_PENALTY = 24 * np.array([1, 2, 2])
_OCEAN_PENALTY = 300
_LIM_PENALTY = 0.005
"""As a share of each component's variance."""
_SEASON_WEIGHTS = 1 + 0.7 * np.cos(2 * np.pi / 12 * np.subtract.outer(np.arange(12), np.arange(12)))
"""How much the steps from each calendar month count in the LIM's operator for each calendar month."""
_TAPER = {12: 1.0, 18: 0.5}
"""The share of the forecast that is kept, by month ahead. Beyond a year it is mostly noise."""


class Dynamics:
    """The three parts, fitted to the `past` cases for each of `horizon` months ahead."""

    def __init__(self, departures: Departures, past: Predictors, nearby: Neighbourhood, horizon: int) -> None:
        self.horizon, self.patterns = horizon, departures.patterns
        area, months = departures.area.astype(np.float32), np.flatnonzero(departures.training)
        padded = np.pad(departures.in_training(departures.vpd), ((0, horizon), (0, 0)))
        future = sliding_window_view(padded[1:], horizon, axis=0).mT[months]
        self.local = _fit_local(past, future, area)
        """`(calendar month, month ahead, predictor)`."""
        future -= self.local[past.calendar] @ past.local
        self.ocean = nearby.mean(_fit_ocean(past, future))
        """`(predictor, month ahead, cell)`."""
        self.lim, self.lim_share = _mean_lim(departures, horizon)
        self.projection = self.patterns.T * area[:, None] / (self.patterns**2 @ area)

    def forecast(self, cases: Predictors) -> np.ndarray:
        """`(case, month ahead, cell)`."""
        return np.stack(list(self.month_by_month(cases)), axis=1)

    def month_by_month(self, cases: Predictors) -> Iterator[np.ndarray]:
        """The forecast `(case, cell)` for each month ahead in turn."""
        local = self.local[cases.calendar] @ cases.local
        lim_pcs = (cases.state[:, None, None] @ self.lim[cases.calendar])[:, :, 0]
        for index, ahead in enumerate(range(1, self.horizon + 1)):
            forecast = local[:, index] + cases.ocean @ self.ocean[:, index]
            # The leading EOFs move part of the way to the LIMs' forecast, and the rest of the field is left alone.
            # A cell's own memory is the better guide to the first months; from the third on the two count equally.
            gap = lim_pcs[:, index] - self.lim_share * (forecast @ self.projection)
            forecast += min(ahead / 6, 0.5) * gap @ self.patterns
            forecast *= float(np.interp(ahead, list(_TAPER), list(_TAPER.values())))
            yield forecast


def _fit_local(past: Predictors, future: np.ndarray, area: np.ndarray) -> np.ndarray:
    """One ridge regression for all cells on their own predictors, varying with one harmonic of the year."""
    weighted, count = past.local * area, past.local.shape[1]
    squares = calendar_sums((weighted @ past.local.mT).astype(float), past.calendar)
    products = calendar_sums((weighted @ future.mT).astype(float), past.calendar)
    size = WAVES.shape[1] * count
    normal_matrix = np.einsum("mi,mj,mkl->ikjl", WAVES, WAVES, squares).reshape(size, size)
    penalty = np.diag(np.repeat(_LOCAL_PENALTY, count))
    by_wave = np.linalg.solve(normal_matrix + penalty, np.tensordot(WAVES.T, products, axes=1).reshape(size, -1))
    return np.tensordot(WAVES, by_wave.reshape(-1, *products.shape[1:]), axes=1).mT.astype(np.float32)


def _fit_ocean(past: Predictors, residuals: np.ndarray) -> np.ndarray:
    """Each cell's ridge regression of `residuals (case, month ahead, cell)` on the ocean."""
    ocean = past.ocean.astype(float)
    estimator = np.linalg.solve(ocean.T @ ocean + _OCEAN_PENALTY * np.eye(ocean.shape[1]), ocean.T)
    return np.tensordot(estimator.astype(np.float32), residuals, axes=1)


def _mean_lim(departures: Departures, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the LIMs of every size, which spares the choice of one, and the share of them that have each EOF.

    The first is `(calendar month, month ahead, component, VPD's EOF)`.
    """
    eofs = len(departures.patterns)
    total, included = np.zeros((12, horizon, departures.state.shape[1], eofs), np.float32), np.zeros(eofs, np.float32)
    for size in departures.sizes:
        components, kept = departures.components(size), min(size, eofs)
        total[:, :, components, :kept] += _propagate(seasonal_lim(departures, components), horizon)[..., :kept]
        included[:kept] += 1
    return total / len(departures.sizes), included / len(departures.sizes)


def seasonal_lim(departures: Departures, components: np.ndarray) -> np.ndarray:
    """`(calendar month, component, component)`: what takes a row of these components from that month to the next.

    Each is a Yule-Walker estimate from all months, weighted towards that time of year.
    """
    state = departures.in_training(departures.state[:, components])
    weighted = _SEASON_WEIGHTS[:, None, departures.calendar] * state.T
    covariance = weighted @ state
    penalty = _LIM_PENALTY * covariance * np.eye(state.shape[1])
    return np.linalg.solve(covariance + penalty, weighted[..., :-1] @ state[1:])


def _propagate(steps: np.ndarray, horizon: int) -> np.ndarray:
    """The products of successive monthly `steps`, as `(calendar month, month ahead, component, component)`."""
    products = [steps]
    for ahead in range(1, horizon):
        products.append(products[-1] @ np.roll(steps, -ahead, axis=0))
    return np.stack(products, axis=1)
