"""Area-weighted EOFs, refitted for any training seasons from one Gram matrix of the field."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy.sparse.linalg import LinearOperator, eigsh

from firehorizon.models.errors import InputError
from firehorizon.models.vpd.anomalies import Baseline

SETTING = {"sst": "sst", "soil_moisture": "soil_moisture", "vpd": "atmosphere"}
"""The setting that names each field's files."""
_BY_COMPONENT = ("field", "eof", "shares", "scale", "regression")
_FIRST_TRY = 6
_RANK_TOLERANCE = 1e-7
"""An EOF with less of the variance than this is the rounding of single-precision input."""


def area_shares(field: xr.DataArray) -> np.ndarray:
    """Each cell's share of the field's area, on a regular grid."""
    area = np.cos(np.deg2rad(field["lat"].values))
    return area / area.sum()


class Field:
    """A `(month, cell)` field, with the area-weighted products of all its pairs of times.

    A fold then costs the same whatever the size of the grid.
    """

    def __init__(self, name: str, array: xr.DataArray) -> None:
        self.name, self.array, self.values = name, array, array.values
        weighted = self.values * np.sqrt(area_shares(array))
        self.gram = weighted @ weighted.T


@dataclass(frozen=True)
class State:
    """The principal components (PCs) of one or more fields' anomalies, each field scaled to unit total variance."""

    baseline: Baseline
    pcs: np.ndarray
    """`(time, component)`, at every time. Their variance over the training times is `shares`."""
    field: np.ndarray
    eof: np.ndarray
    """Each component's number within its field, from 1."""
    shares: np.ndarray
    scale: np.ndarray
    """The root of the area-mean variance of each component's field."""
    regression: np.ndarray
    """`(component, time)`: times the field's values, this gives each EOF in the field's units per unit of its PC."""

    @staticmethod
    def join(states: Sequence["State"]) -> "State":
        """Several fields side by side."""
        arrays = {name: np.concatenate([getattr(state, name) for state in states]) for name in _BY_COMPONENT}
        return State(states[0].baseline, np.hstack([state.pcs for state in states]), **arrays)

    def take(self, kept: np.ndarray) -> "State":
        """Some of the components."""
        return State(self.baseline, self.pcs[:, kept], **{name: getattr(self, name)[kept] for name in _BY_COMPONENT})

    def patterns(self, field: str, values: np.ndarray) -> np.ndarray:
        """`(component, location)`: what turns PCs into anomalies of a field, given its `values (time, location)`."""
        return (self.regression * (self.field == field)[:, None]) @ values


def fit_eofs(field: Field, baseline: Baseline, share: float, most: int) -> State:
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
    names, scale = np.full(len(shares), field.name), np.full(len(shares), np.sqrt(total / seasons))
    return State(baseline, pcs, names, np.arange(1, len(shares) + 1), shares, scale, regression.T)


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
