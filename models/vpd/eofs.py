"""Area-weighted EOFs, refitted for any training seasons from one Gram matrix of the field."""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy.linalg import eigh

from models.errors import InputError
from models.vpd.anomalies import Baseline
from models.vpd.record import SETTING, area_shares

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
    training = baseline.training
    products = baseline.anomalies(baseline.anomalies(field.gram)[training].T)
    gram, seasons = products[training], int(training.sum())
    total = np.trace(gram)
    if total <= 1e-12 * np.trace(field.gram):
        raise InputError(
            f"`vpd.{SETTING[field.name]}` is the same in every year, so there is nothing to learn from it. "
            "Give observations, not a climatology or a constant."
        )
    values, vectors = eigh(gram, subset_by_index=(seasons - min(most, seasons), seasons - 1), check_finite=False)
    shares = values[::-1] / total
    count = min(int(np.searchsorted(np.cumsum(shares), share)) + 1, int((shares > _RANK_TOLERANCE).sum()))
    shares, vectors = shares[:count], vectors[:, ::-1][:, :count]
    # A PC's largest excursion is positive: a sign that does not depend on the solver.
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    regression = np.zeros((count, len(training)))
    regression[:, training] = (vectors / np.sqrt(shares * seasons)).T
    return Eofs(products @ regression[:, training].T * seasons / total, shares, regression, np.sqrt(total / seasons))
