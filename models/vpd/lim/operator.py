"""The operator L of dx/dt = Lx + noise (Eq. 4), fitted to the covariance of a state at one lag."""

from dataclasses import dataclass

import numpy as np

_MAX_CONDITION = 1e10

type Modes = np.ndarray | bool
"""Whether each mode is kept by a dynamical filter (Sect. 2.2.3); True keeps them all."""


@dataclass(frozen=True)
class Operator:
    """L by its modes, from the least damped on. Conjugates are neighbours, the positive frequency first."""

    rates: np.ndarray
    """The eigenvalues of L, per month."""
    modes: np.ndarray
    """`(component, mode)`, of unit length."""
    adjoints: np.ndarray
    """`(mode, component)`: times a state, these give each mode's amplitude."""
    covariance: np.ndarray
    """C0."""

    @property
    def matrix(self) -> np.ndarray:
        """L."""
        return ((self.modes * self.rates) @ self.adjoints).real

    @property
    def noise_covariance(self) -> np.ndarray:
        """Q, from the balance of fluctuation and dissipation."""
        drift = self.matrix @ self.covariance
        return -(drift + drift.T)

    def propagators(self, leads: np.ndarray, kept: Modes = True) -> np.ndarray:
        """G of Eq. 6, as `(lead, component, component)`. With `kept`, the start is filtered to those modes."""
        growth = np.exp(np.multiply.outer(leads, self.rates)) * kept
        return ((self.modes * growth[:, None, :]) @ self.adjoints).real

    def error_covariances(self, leads: np.ndarray) -> np.ndarray:
        """E of Eq. 10 at each lead. Where Q has negative eigenvalues E can too, and they count as zero."""
        g = self.propagators(leads)
        values, vectors = np.linalg.eigh(self.covariance - g @ self.covariance @ g.mT)
        return (vectors * np.maximum(values, 0)[:, None, :]) @ vectors.mT


def lag_covariances(state: np.ndarray, training: np.ndarray, lag: int) -> tuple[np.ndarray, np.ndarray]:
    """C0 of `state (season, component)` over the training seasons, and C(lag) over the pairs of them.

    C0 counts the last seasons too, which have no partner. Without them a trend that steepens would be a growing mode.
    """
    paired = training[:-lag] & training[lag:]
    known, before, after = state[training], state[:-lag][paired], state[lag:][paired]
    return known.T @ known / len(known), after.T @ before / len(before)


def fit_operator(covariance: np.ndarray, lagged: np.ndarray, lag: int) -> Operator | None:
    """Eq. 5: L = ln(C(lag) C0⁻¹) / lag. None if that has a growing mode or no real logarithm."""
    if np.linalg.cond(covariance) > _MAX_CONDITION:
        return None
    propagator = np.linalg.solve(covariance, lagged.T).T
    values, modes = np.linalg.eig(propagator)
    is_nyquist = (values.imag == 0) & (values.real <= 0)
    if is_nyquist.any() or np.abs(values).max() >= 1 or np.linalg.cond(modes) > _MAX_CONDITION:
        return None
    rates = np.log(values.astype(complex)) / lag
    order = np.lexsort((-rates.imag, -rates.real))
    modes = modes[:, order].astype(complex)
    # A mode's phase is arbitrary, so its largest entry is made real and positive.
    largest = modes[np.abs(modes).argmax(axis=0), np.arange(len(order))]
    modes *= np.abs(largest) / largest
    return Operator(rates[order], modes, np.linalg.inv(modes), covariance)
