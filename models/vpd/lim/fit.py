"""One LIM: a state of EOFs (Eq. 3), truncated so that its operator is valid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.models.vpd.anomalies import Baseline
from firehorizon.models.vpd.eofs import Field, State, fit_eofs
from firehorizon.models.vpd.lim.operator import Modes, Operator, fit_operator, lag_covariances
from firehorizon.models.vpd.options import LimOptions


@dataclass(frozen=True)
class Lim:
    """A state, and a valid operator that was fitted to it at `lag` over the `training` seasons."""

    state: State
    operator: Operator
    training: np.ndarray
    lag: int
    untruncated: State
    """The state before any EOF was dropped to make the operator valid."""

    def evolve(self, starts: np.ndarray, leads: np.ndarray, modes: Modes = True) -> np.ndarray:
        """Eq. 6: the forecast state, as `(start, lead, component)`, from starts that are filtered to these modes."""
        return np.tensordot(self.state.pcs[starts], self.operator.propagators(leads, modes), axes=(1, 2))

    def predict(self, vpd: np.ndarray, starts: np.ndarray, leads: np.ndarray, modes: Modes = True) -> np.ndarray:
        """Forecast anomalies of `vpd (season, location)`, as `(start, lead, location)`."""
        return np.tensordot(self.evolve(starts, leads, modes), self.state.patterns("vpd", vpd), axes=1)

    def mode_shares(self, field: str) -> np.ndarray:
        """The share of each mode's squared amplitude that lies in this field."""
        amplitudes = np.abs(self.operator.modes[self.state.field == field])
        return np.minimum(np.square(amplitudes).sum(axis=0), 1)


def fit_state(fields: Sequence[Field], baseline: Baseline, options: LimOptions) -> State:
    """Each field's EOFs up to its variance share. A record too short for them all keeps the strongest."""
    most = max(len(fields), int(baseline.training.sum() / 12 / options.years_per_component))
    state = State.join([fit_eofs(f, baseline, getattr(options, f"{f.name}_variance_share"), most) for f in fields])
    ranked = np.lexsort((-state.shares, state.eof > 1))  # Each field's first EOF, then the others by variance.
    return state.take(np.sort(ranked[:most]))


def fit_lim(state: State, training: np.ndarray, lag: int) -> Lim:
    """The valid LIM that keeps the most variance. A short record may have none, and then tries a shorter lag."""
    covariance, lagged = lag_covariances(state.pcs, training, lag)
    for kept in _truncations(state):
        block = np.ix_(kept, kept)
        if operator := fit_operator(covariance[block], lagged[block], lag):
            return Lim(state.take(kept), operator, training, lag, state)
    if lag > 1:
        return fit_lim(state, training, lag - 1)
    raise InputError(
        "No choice of EOFs gives a valid linear inverse model at any lag up to `vpd.lag_months`: each has a mode that "
        "grows, or that changes sign within the lag. Check that `vpd.sst` and `vpd.atmosphere` are different fields, "
        "with no jump between files."
    )


def _truncations(state: State) -> Iterator[np.ndarray]:
    """Every way to drop trailing EOFs, the least variance first. Only soil moisture may go altogether."""
    yield np.ones(len(state.eof), bool)
    names, field = np.unique(state.field, return_inverse=True)
    sizes = [range(0 if name == "soil_moisture" else 1, (state.field == name).sum() + 1) for name in names]
    combinations = np.array(list(product(*sizes)))
    kept = state.eof <= combinations[:, field]
    variance = kept @ state.shares
    yield from kept[np.argsort(-variance, kind="stable")[1:]]
