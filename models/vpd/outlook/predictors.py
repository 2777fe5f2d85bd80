"""The predictors of one fit: standardised monthly departures from the moving normal, and leading EOFs."""

from dataclasses import dataclass

import numpy as np

from firehorizon.models.vpd.anomalies import fit_baseline
from firehorizon.models.vpd.eofs import Field, fit_eofs
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.outlook.neighbours import at_nearest
from firehorizon.models.vpd.outlook.trend import MonthlyLines, moving_normal

MOST_EOFS = 16
_MOST_DEVIATIONS = 5.0
"""A wilder month counts as this many standard deviations, so one bad value cannot drive a forecast."""


@dataclass(frozen=True)
class Predictors:
    """Arrays span every month of the record. Only the `training` months have shaped how they are measured."""

    training: np.ndarray
    calendar: np.ndarray
    normal: MonthlyLines
    scale: np.ndarray
    """`(calendar month, cell)`: hPa per unit of `vpd`."""
    vpd: np.ndarray
    """`(month, cell)`."""
    soil: np.ndarray | None
    """`(month, cell)`, on the cells of `vpd`."""
    pcs: dict[str, np.ndarray]
    """`(month, eof)` of each field, in standard deviations of its first."""
    patterns: np.ndarray
    """`(eof, cell)`: `vpd` per unit of each of its PCs."""

    def in_training(self, values: np.ndarray) -> np.ndarray:
        """`values (month, ...)` with the held-out months set to zero, which is normal."""
        return (values.T * self.training).T


def fit_predictors(observations: Observations, training: np.ndarray) -> Predictors:
    times = np.arange(len(training))
    normal, scale = moving_normal(observations, training)
    calendar = normal.calendar(times)
    vpd = standardize(observations.vpd.values - normal.at(times), scale[calendar])
    line = fit_baseline(observations.months, training, times / len(times))
    eofs = {
        name: fit_eofs(field, line, 1.0, MOST_EOFS) for name, field in observations.monthly.items() if name != "vpd"
    }
    departures = Field("vpd", observations.vpd.copy(data=vpd))
    eofs["vpd"] = fit_eofs(departures, fit_baseline(observations.months, training), 1.0, MOST_EOFS)
    pcs = {name: found.pcs / np.sqrt(found.shares[0]) for name, found in eofs.items()}
    patterns = eofs["vpd"].regression @ vpd * np.sqrt(eofs["vpd"].shares[0])
    soil = None
    if "soil_moisture" in observations.fields:
        nearest = at_nearest(observations.fields["soil_moisture"], observations.vpd)
        soil = line.anomalies(nearest)
        soil = standardize(soil, soil[training].std(axis=0) + 1e-6 * np.abs(nearest[training]).max() + 1e-30)
    return Predictors(training, calendar, normal, scale, vpd, soil, pcs, patterns)


def standardize(anomalies: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.clip(anomalies / scale, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
