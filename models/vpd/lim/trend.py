"""The trend (Sect. 2.2.3): the smoothed amplitude of the least-damped real mode, or a straight line."""

from dataclasses import dataclass

import numpy as np

from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.lim.fit import Lim
from firehorizon.models.vpd.options import LimOptions


@dataclass(frozen=True)
class Trend:
    """A series that rises with time, with zero mean and unit variance over the training seasons."""

    series: np.ndarray
    mode: int | None
    """The mode that it comes from; None for a straight line."""

    @property
    def method(self) -> str:
        return "linear" if self.mode is None else "mode"

    def carried_forward(self, starts: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """The series as foreseen from each start, as `(start, lead)`: a line goes on, and a mode's trend stays."""
        slope = self.series[1] - self.series[0] if self.mode is None else 0.0
        return self.series[starts, None] + slope * leads

    def forward_error(self, leads: np.ndarray) -> np.ndarray:
        """The root mean squared error of `carried_forward` over the record, at leads 1 and up."""
        starts = np.arange(len(self.series))
        errors = self.carried_forward(starts, leads) - at_leads(self.series, starts, len(leads))
        return np.sqrt(np.nanmean(np.square(errors), axis=0))


def linear_trend(training: np.ndarray) -> Trend:
    return Trend(_standardize(np.arange(len(training)), training), None)


def find_trend(lim: Lim, options: LimOptions) -> Trend:
    """The trend of the least-damped real mode, or a straight line if that mode does not follow time."""
    training = lim.state.baseline.training
    line = linear_trend(training)
    real = np.flatnonzero(lim.operator.rates.imag == 0)
    if options.detrending == "linear" or not len(real):
        return line
    amplitude = lim.state.pcs @ lim.operator.adjoints[real[0]].real
    smoothed = _trailing_mean(amplitude, training, options.trend_smoothing_months)
    series = _standardize(smoothed, training)
    correlation = np.mean((series * line.series)[training])
    if abs(correlation) < options.trend_min_correlation:
        return line
    return Trend(series * np.sign(correlation), int(real[0]))


def _trailing_mean(values: np.ndarray, training: np.ndarray, months: int) -> np.ndarray:
    """The mean of the last `months` values. At a training season, that of the training seasons among them."""

    def total(series: np.ndarray) -> np.ndarray:
        return np.convolve(series, np.ones(months))[: len(series)]

    among_training = total(values * training) / np.maximum(total(training), 1)
    return np.where(training, among_training, total(values) / total(np.ones(len(values))))


def _standardize(series: np.ndarray, training: np.ndarray) -> np.ndarray:
    return (series - series[training].mean()) / series[training].std()
