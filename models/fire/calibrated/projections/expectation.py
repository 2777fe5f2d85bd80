"""Expected fires, area and very-large-fire months at today's level of fire, for any effect of the weather."""

import numpy as np
from scipy.interpolate import make_interp_spline

from firehorizon.models.fire.calibrated.fit import Fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.projections.regions import QUANTITIES

_YEARS_BACK = 5
_REACH, _STEP = 10.0, 0.02
_KNOTS = np.linspace(-_REACH, _REACH, 41)
_GRID = np.linspace(-_REACH, _REACH, round(2 * _REACH / _STEP) + 1)


def todays_forecast(fit: Fit, response: np.ndarray) -> Forecast:
    """Fire at today's level, when the weather adds `(region, case, calendar month)` to the log rate.

    Today's level is that in the middle of the record's last decade. The level of its very last year rests on few
    fires, which is too little to carry through a century.
    """
    regions, cases, _ = response.shape
    year = max(fit.trained[1] - _YEARS_BACK, fit.trained[0])
    months = np.tile(np.arange(f"{year}-01", f"{year + 1}-01", dtype="datetime64[M]"), cases).astype("datetime64[s]")
    return Forecast(
        fit, months, np.zeros((regions, len(months), len(fit.normals.names))), response.reshape(regions, -1)
    )


def normal_year(fit: Fit) -> Forecast:
    """Twelve months of normal weather at today's level."""
    return todays_forecast(fit, np.zeros((len(fit.regions), 1, 12)))


class Expectations:
    """The `QUANTITIES` of each region and calendar month, tabulated against the weather's effect on the log rate.

    An ensemble has tens of millions of months, and a look-up is far quicker than the quadrature that it holds.
    """

    def __init__(self, fit: Fit, cutoff_ha: np.ndarray) -> None:
        shape = len(fit.regions), len(_KNOTS), 12
        exact = todays_forecast(fit, np.broadcast_to(_KNOTS[:, None], shape)).summary(cutoff_ha)
        logs = np.log([exact[name].values.reshape(shape) for name in QUANTITIES.values()])
        table = np.exp(make_interp_spline(_KNOTS, logs, axis=2)(_GRID), dtype=np.float32)
        table[0] = table[0].clip(max=1)
        self._table = table.transpose(0, 1, 3, 2).reshape(len(QUANTITIES), -1)

    def yearly(self, response: np.ndarray, regions: np.ndarray) -> np.ndarray:
        """Yearly totals as `(quantity, region, ...)`, from a response that is `(region, ..., calendar month)`."""
        rows = 12 * regions.reshape(-1, *[1] * (response.ndim - 1)) + np.arange(12)
        index = ((response.clip(-_REACH, _REACH) + _REACH) / _STEP + 0.5).astype(np.intp) + rows * len(_GRID)
        return np.array([values.take(index) @ np.ones(12, np.float32) for values in self._table], float)
