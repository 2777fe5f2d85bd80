"""The state of a LIM: how many EOFs of each field it holds, so that the fit is valid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.models.vpd.anomalies import Baseline
from firehorizon.models.vpd.eofs import Field, fit_eofs
from firehorizon.models.vpd.lim import Lim, fit_lim, lag_covariances
from firehorizon.models.vpd.options import LimOptions


@dataclass(frozen=True)
class State:
    """The PCs of several fields side by side. Arrays are those of `Eofs`, by component."""

    baseline: Baseline
    field: np.ndarray
    eof: np.ndarray
    """Each component's number within its field, from 1."""
    shares: np.ndarray
    scale: np.ndarray
    pcs: np.ndarray
    regression: np.ndarray

    def take(self, kept: np.ndarray) -> "State":
        arrays = {name: getattr(self, name)[kept] for name in ("field", "eof", "shares", "scale", "regression")}
        return replace(self, pcs=self.pcs[:, kept], **arrays)

    def patterns(self, field: str, values: np.ndarray) -> np.ndarray:
        """`(component, place)`: what turns a state into anomalies of this field, given its `values (season, place)`."""
        return (self.regression * (self.field == field)[:, None]) @ values


@dataclass(frozen=True)
class Fit:
    """A valid LIM and its state."""

    state: State
    lim: Lim
    training: np.ndarray
    """The seasons that the operator learned from."""
    offered: State
    """The state before any EOF was dropped to make the fit valid."""
    lag: int


def fit_state(fields: Sequence[Field], baseline: Baseline, options: LimOptions) -> State:
    """Each field's EOFs up to its variance share. A record too short for them all keeps the strongest."""
    most = max(len(fields), int(baseline.training.sum() / 12 / options.years_per_component))
    eofs = [fit_eofs(f, baseline, getattr(options, f"{f.name}_variance_share"), most) for f in fields]
    counts = [len(e.shares) for e in eofs]
    state = State(
        baseline,
        np.repeat([f.name for f in fields], counts),
        np.concatenate([np.arange(1, count + 1) for count in counts]),
        np.concatenate([e.shares for e in eofs]),
        np.repeat([e.scale for e in eofs], counts),
        np.hstack([e.pcs for e in eofs]),
        np.vstack([e.regression for e in eofs]),
    )
    return state.take(np.sort(np.lexsort((-state.shares, state.eof > 1))[:most]))


def fit_operator(state: State, training: np.ndarray, lag: int) -> Fit:
    """The valid LIM that keeps the most variance.

    One unlucky fold should not stop the run, so a fold with no valid LIM tries a shorter lag. The whole record may not.
    """
    covariance, lagged = lag_covariances(state.pcs, training, lag)
    for kept in _truncations(state):
        if lim := fit_lim(covariance[np.ix_(kept, kept)], lagged[np.ix_(kept, kept)], lag):
            return Fit(state.take(kept), lim, training, state, lag)
    if lag > 1 and not training.all():
        return fit_operator(state, training, lag - 1)
    raise InputError(
        f"No choice of EOFs gives a valid linear inverse model at `vpd.lag_months` = {lag}: each has a mode that "
        "grows, or that changes sign within the lag. Lower `vpd.lag_months` if the anomalies have less memory than "
        "that, and check that `vpd.sst` and `vpd.atmosphere` are different fields, with no jump between files."
    )


def _truncations(state: State) -> Iterator[np.ndarray]:
    """Every way to drop trailing EOFs, the least variance first. Only soil moisture may go altogether."""
    yield np.ones(len(state.eof), bool)
    names, field = np.unique(state.field, return_inverse=True)
    choices = [range(name != "soil_moisture", (state.field == name).sum() + 1) for name in names]
    kept = state.eof <= np.array(list(product(*choices)))[:, field]
    yield from kept[np.argsort(-(kept @ state.shares), kind="stable")[1:]]
