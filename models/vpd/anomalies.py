"""Anomalies about a climatology, and a trend, that only the training seasons have shaped."""

from dataclasses import dataclass

import numpy as np

from firehorizon.models.verification.folds import calendar_index


@dataclass(frozen=True)
class Baseline:
    """A least-squares fit along time. It is linear, so one fit serves every field."""

    design: np.ndarray
    """`(season, term)`: the 12 calendar months, then the trend series if there is one."""
    estimator: np.ndarray
    """`(term, season)`, zero outside the training seasons."""
    training: np.ndarray

    def coefficients(self, values: np.ndarray) -> np.ndarray:
        """The climatology of `values (season, ...)` from January on, then their regression on the trend."""
        return self.estimator @ values

    def anomalies(self, values: np.ndarray) -> np.ndarray:
        """`values (season, ...)` less their baseline, in every season."""
        return values - self.design @ self.coefficients(values)


def fit_baseline(months: np.ndarray, training: np.ndarray, trend: np.ndarray | None = None) -> Baseline:
    design = np.eye(12)[calendar_index(months)]
    if trend is not None:
        design = np.column_stack([design, trend])
    in_training = design * training[:, None]
    return Baseline(design, np.linalg.solve(in_training.T @ in_training, in_training.T), training)


def at_leads(values: np.ndarray, starts: np.ndarray, max_lead: int) -> np.ndarray:
    """`values (season, ...)` at leads 1 and up, as `(start, lead, ...)`; NaN beyond the record."""
    valid = starts[:, None] + np.arange(1, max_lead + 1)
    found = values[np.minimum(valid, len(values) - 1)]
    found[valid >= len(values)] = np.nan
    return found
