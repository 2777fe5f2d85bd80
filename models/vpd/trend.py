"""The trend: the smoothed amplitude of the least-damped real mode, or a straight line."""

from dataclasses import dataclass

import numpy as np

from firehorizon.models.vpd.options import LimOptions
from firehorizon.models.vpd.state import Fit


@dataclass(frozen=True)
class Trend:
    """A series that rises with time, with zero mean and unit variance over the training seasons."""

    series: np.ndarray
    mode: int | None
    """The mode that it comes from; None for a straight line."""

    @property
    def method(self) -> str:
        return "linear" if self.mode is None else "mode"

    def change(self, leads: np.ndarray) -> np.ndarray:
        """How far the series is expected to move by each lead: a line goes on, and a mode's trend stays."""
        return leads * (self.series[1] - self.series[0] if self.mode is None else 0.0)


def linear_trend(training: np.ndarray) -> Trend:
    return Trend(_standardize(np.arange(len(training)), training), None)


def find_trend(fit: Fit, options: LimOptions) -> Trend:
    """The trend of the least-damped real mode, or a straight line if that mode does not follow time."""
    training = fit.state.baseline.training
    line = linear_trend(training)
    real = np.flatnonzero(fit.lim.rates.imag == 0)
    if options.detrending == "linear" or not len(real):
        return line
    amplitude = fit.state.pcs @ fit.lim.adjoints[real[0]].real
    series = _standardize(_trailing_mean(amplitude, training, options.trend_smoothing_months), training)
    correlation = np.mean((series * line.series)[training])
    if abs(correlation) < options.trend_min_correlation:
        return line
    return Trend(series * np.sign(correlation), int(real[0]))


def _trailing_mean(values: np.ndarray, training: np.ndarray, months: int) -> np.ndarray:
    """Looks only back, so a start knows nothing of its future; and from a training season, only at others."""

    def total(series: np.ndarray) -> np.ndarray:
        return np.convolve(series, np.ones(months))[: len(series)]

    among_training = total(values * training) / np.maximum(total(training), 1)
    return np.where(training, among_training, total(values) / total(np.ones(len(values))))


def _standardize(series: np.ndarray, training: np.ndarray) -> np.ndarray:
    return (series - series[training].mean()) / series[training].std()
