"""Area-weighted EOFs, refitted for any training seasons from one Gram matrix of the field."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy.sparse.linalg import LinearOperator, eigsh

from firehorizon.models.errors import InputError
from firehorizon.models.vpd.anomalies import Baseline
from firehorizon.models.vpd.record import SETTING, area_shares

_FIRST_TRY = 6
_RANK_TOLERANCE = 1e-7
"""An EOF with less of the variance than this is the rounding of single-precision input."""


class Field:
    """A `(month, cell)` field, with the area-weighted products of all its pairs of seasons.

    A fold then costs the same whatever the size of the grid.
    """

    def __init__(self, name: str, seasons: xr.DataArray) -> None:
        self.name, self.seasons, self.values = name, seasons, seasons.values
        weighted = self.values * np.sqrt(area_shares(seasons))
        self.gram = weighted @ weighted.T


@dataclass(frozen=True)
class Eofs:
    """The leading EOFs of a field that is scaled to unit total variance."""

    pcs: np.ndarray
    """`(season, eof)`, in every season. Their variance over the training seasons is `shares`."""
    shares: np.ndarray
    regression: np.ndarray
    """`(eof, season)`: times the field's values, this gives each pattern in the field's units per unit of its PC."""
    scale: float
    """The root of the anomalies' area-mean variance."""


def fit_eofs(field: Field, baseline: Baseline, share: float, most: int) -> Eofs:
    """The fewest EOFs of the training anomalies that keep `share` of their variance, capped by `most` and by rank."""
    training, seasons = baseline.training, int(baseline.training.sum())
    design, estimator = baseline.design[training], baseline.estimator[:, training]
    gram = field.gram[training][:, training]
    total = np.trace(gram) - np.vdot(estimator @ gram, design.T)
    if total <= 1e-12 * np.trace(gram):
        raise InputError(
            f"`vpd.{SETTING[field.name]}` is the same in every year, so there is nothing to learn from it. "
            "Give observations, not a climatology or a constant."
        )

    def anomaly_gram(vector: np.ndarray) -> np.ndarray:
        product = gram @ (vector - design @ (estimator @ vector))
        return (product - design @ (estimator @ product)) / total

    shares, vectors = _leading(anomaly_gram, seasons, share, min(most, seasons - 1))
    # A PC's largest excursion is positive: a sign that does not depend on the solver.
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(shares))])
    regression = np.zeros((len(training), len(shares)))
    regression[training] = (vectors - design @ (estimator @ vectors)) / np.sqrt(shares * seasons)
    pcs = baseline.anomalies(field.gram @ regression) * seasons / total
    return Eofs(pcs, shares, regression.T, np.sqrt(total / seasons))


def _leading(
    multiply: Callable[[np.ndarray], np.ndarray], size: int, share: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """The eigenpairs of a matrix of unit trace, from the largest until they add up to `share`."""
    # Lanczos judges convergence relative to each eigenvalue. The shift lets the zeros of a field of low rank pass.
    shifted = LinearOperator((size, size), lambda vector: multiply(vector) + vector, dtype=float)
    count = min(_FIRST_TRY, most)
    while True:
        values, vectors = eigsh(shifted, count, which="LA", tol=1e-13, rng=0)
        values, vectors = values[::-1] - 1, vectors[:, ::-1]
        if values.sum() >= share or values[-1] <= _RANK_TOLERANCE or count == most:
            kept = (np.cumsum(values) - values < share) & (values > _RANK_TOLERANCE)
            return values[kept], vectors[:, kept]
        count = min(most, count + 1 + int(2 * (share - values.sum()) / values[-1]))
