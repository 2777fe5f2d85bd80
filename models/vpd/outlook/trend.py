"""The moving normal: each calendar month's mean and trend, and the usual size of departures from them."""

from dataclasses import dataclass, replace

import numpy as np

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.forecast import TINY_HPA
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.outlook.cycle import calendar_means, harmonics, smooth
from firehorizon.models.vpd.outlook.neighbours import Neighbourhood

_WAVES = harmonics(2)
_SAME_HARMONIC = np.equal.outer(*2 * [(np.arange(_WAVES.shape[1]) + 1) // 2])


@dataclass(frozen=True)
class MonthlyLines:
    """A straight line through each calendar month, or season. Arrays are `(calendar month, cell)`.

    Time is the position in the record, which starts in the calendar month `first`.
    """

    first: int
    mean: np.ndarray
    slope: np.ndarray
    centre: np.ndarray
    """`(calendar month,)`: the mean time of the training cases, where the line passes through `mean`."""

    def calendar(self, times: np.ndarray) -> np.ndarray:
        return (times + self.first) % 12

    def elapsed(self, times: np.ndarray) -> np.ndarray:
        return times - self.centre[self.calendar(times)]

    def at(self, times: np.ndarray) -> np.ndarray:
        """The line at these times, which may lie beyond the record, as `(time, cell)`."""
        calendar = self.calendar(times)
        return self.mean[calendar] + self.slope[calendar] * self.elapsed(times)[:, None]


def least_squares_trend(values: np.ndarray, months: np.ndarray, training: np.ndarray) -> MonthlyLines:
    """Each calendar month's own line through `values (time, cell)`."""
    times, calendar = np.flatnonzero(training), calendar_index(months[training])
    centre = calendar_means(times[:, None].astype(float), calendar)
    elapsed = times[:, None] - centre[calendar]
    slope = calendar_means(values[times] * elapsed, calendar) / calendar_means(elapsed**2, calendar)
    return MonthlyLines(int(calendar_index(months[0])), calendar_means(values[times], calendar), slope, centre[:, 0])


def moving_normal(observations: Observations, training: np.ndarray) -> tuple[MonthlyLines, np.ndarray]:
    """The trend with its noise shrunk away, and the `(calendar month, cell)` standard deviation about it."""
    vpd, times = observations.vpd.values, np.flatnonzero(training)
    fitted = least_squares_trend(vpd, observations.months, training)
    calendar = fitted.calendar(times)
    residuals = vpd[times] - fitted.at(times)
    raw = np.sqrt(calendar_means(residuals**2, calendar))
    level = np.maximum(fitted.mean, TINY_HPA)
    # Relative variability changes little from month to month. The cap keeps a constant month constant.
    scale = np.maximum(np.minimum(level * smooth(raw / level), 2 * raw), TINY_HPA)
    terms = _WAVES.T @ (fitted.slope / scale) / 12
    noise = _sampling_variance(fitted, times, residuals / scale[calendar])
    nearby = Neighbourhood(observations.vpd)
    signal = nearby.mean(_SAME_HARMONIC @ terms**2) + 1e-30
    noise = nearby.mean(_SAME_HARMONIC @ noise) + 1e-30
    kept = np.maximum(1 - noise / signal, 0)
    # A year-round trend is expected of a warming climate, so weak evidence halves it rather than removes it.
    kept[0] = signal[0] / (signal[0] + noise[0])
    return replace(fitted, slope=scale * (_WAVES @ (terms * kept))), scale


def _sampling_variance(trend: MonthlyLines, times: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Of each harmonic term of the slope, as `(term, cell)`. Months are not independent, so whole years are summed."""
    elapsed, year = trend.elapsed(times), times // 12
    influence = _WAVES[trend.calendar(times)].T * elapsed / (elapsed @ elapsed)
    by_year = (influence[:, None] * (year == np.unique(year)[:, None])) @ residuals
    return (by_year**2).sum(axis=1) * len(times) / (len(times) - 24)
