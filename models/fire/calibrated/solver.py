"""Newton's method for a regression whose coefficients are partly pooled across regions.

Region r has the linear predictor `terms[r] @ beta[r]`, and its coefficient of term j is

    beta[r, j] = sum over m of loadings[r, m] * shared_sd[m, j] * g[m, j]  +  own_sd[j] * u[r, j]

where every g and u has a standard normal prior. No row holds the u of two regions, so the Hessian is block
diagonal with one border. Each region's block is eliminated on its own, which leaves the Schur complement of the g.
The work therefore grows in proportion to the number of regions.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

type Likelihood = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From the linear predictor `(region, row)` to the log likelihood, its derivative, and minus its second derivative."""

_MOST_STEPS = 100


@dataclass(frozen=True)
class Design:
    """The terms and priors of a pooled regression. A vector of parameters holds the g, then each region's u."""

    terms: np.ndarray
    """`(region, row, term)`"""
    loadings: np.ndarray
    """`(region, pattern)`: how much of each shared pattern a region takes."""
    shared_sd: np.ndarray
    """`(pattern, term)`. Where it is zero there is no parameter."""
    own_sd: np.ndarray
    """`(term,)`"""

    @property
    def shared_size(self) -> int:
        """The number of shared parameters."""
        return int(np.count_nonzero(self.shared_sd))

    @property
    def size(self) -> int:
        """The number of parameters."""
        return self.shared_size + len(self.terms) * len(self.own_sd)

    def coefficients(self, parameters: np.ndarray) -> np.ndarray:
        """From `(parameter, column)` to `(region, term, column)`."""
        shared, own = self.split(parameters)
        return self.spread(shared) + self.own_sd[:, None] * own

    def gradient(self, by_coefficient: np.ndarray) -> np.ndarray:
        """The transpose of `coefficients`: from `(region, term, column)` to `(parameter, column)`."""
        own = self.own_sd[:, None] * by_coefficient
        return np.vstack([self.gather(by_coefficient), own.reshape(-1, own.shape[-1])])

    def split(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The g as `(shared parameter, column)` and the u as `(region, term, column)`."""
        own = parameters[self.shared_size :].reshape(len(self.terms), len(self.own_sd), -1)
        return parameters[: self.shared_size], own

    def spread(self, shared: np.ndarray) -> np.ndarray:
        """What the g add to the coefficients, as `(region, term, column)`."""
        is_used = self.shared_sd > 0
        by_pattern = np.zeros((*is_used.shape, shared.shape[-1]))
        by_pattern[is_used] = self.shared_sd[is_used, None] * shared
        return np.tensordot(self.loadings, by_pattern, 1)

    def gather(self, by_coefficient: np.ndarray) -> np.ndarray:
        """The transpose of `spread`."""
        is_used = self.shared_sd > 0
        return self.shared_sd[is_used, None] * np.tensordot(self.loadings.T, by_coefficient, 1)[is_used]

    def matrix(self) -> sparse.csr_array:
        """The same regression as one `(row, parameter)` matrix. The penalty is half the parameters' sum of squares."""
        pattern, term = np.nonzero(self.shared_sd)
        shared = self.terms[..., term] * (self.loadings[:, pattern] * self.shared_sd[pattern, term])[:, None]
        own = sparse.block_diag([sparse.csr_array(block * self.own_sd) for block in self.terms])
        return sparse.hstack([sparse.csr_array(shared.reshape(own.shape[0], -1)), own], format="csr")


class Curvature:
    """Minus the Hessian of the log posterior, factorised. `weights` is minus the rows' second derivatives."""

    def __init__(self, design: Design, weights: np.ndarray) -> None:
        self._design = design
        gram = (design.terms * weights[..., None]).mT @ design.terms
        border = design.own_sd[:, None] * gram
        self._own_inverse = np.linalg.inv(border * design.own_sd + np.eye(len(design.own_sd)))
        self._elimination = self._own_inverse @ border
        remainder = gram - border.mT @ self._elimination

        # Entry (m, j), (n, k) of the Schur complement sums loadings[r, m] loadings[r, n] remainder[r, j, k] over r.
        pattern, term = np.nonzero(design.shared_sd)
        scaled = design.loadings[:, pattern] * design.shared_sd[pattern, term]
        schur = np.eye(len(term))
        for j in np.unique(term):
            schur[term == j] += scaled[:, term == j].T @ (remainder[:, j, term] * scaled)
        self._schur = cho_factor(schur, check_finite=False)

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The inverse of the curvature times `right`, which is `(parameter, column)`."""
        shared, own = self._design.split(right)
        shared = cho_solve(self._schur, shared - self._design.gather(self._elimination.mT @ own), check_finite=False)
        own = self._own_inverse @ own - self._elimination @ self._design.spread(shared)
        return np.vstack([shared, own.reshape(-1, own.shape[-1])])


@dataclass(frozen=True)
class Mode:
    """The most probable parameters, with the linear predictor and the curvature there."""

    parameters: np.ndarray
    coefficients: np.ndarray
    """`(region, term)`"""
    predictor: np.ndarray
    curvature: Curvature


def maximise(design: Design, likelihood: Likelihood, start: np.ndarray | None = None, tolerance: float = 1e-4) -> Mode:
    """The posterior mode of a concave likelihood. It stops after a step that promises under `tolerance` nats."""

    def evaluate(parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        with np.errstate(over="ignore", invalid="ignore"):
            value, slope, weights = likelihood((design.terms @ design.coefficients(parameters))[..., 0])
        return value - np.sum(parameters**2) / 2, slope, weights

    parameters = np.zeros((design.size, 1)) if start is None else start[:, None]
    value, slope, weights = evaluate(parameters)
    for _ in range(_MOST_STEPS):
        gradient = design.gradient(design.terms.mT @ slope[..., None]) - parameters
        curvature = Curvature(design, weights)
        step = curvature.solve(gradient)
        if np.sum(gradient * step) / 2 < tolerance:
            coefficients = design.coefficients(parameters + step)
            return Mode(
                (parameters + step)[:, 0], coefficients[..., 0], (design.terms @ coefficients)[..., 0], curvature
            )
        while not (trial := evaluate(parameters + step))[0] >= value:
            step = step / 2
        parameters, (value, slope, weights) = parameters + step, trial
    raise ArithmeticError(f"Newton's method did not converge in {_MOST_STEPS} steps.")
