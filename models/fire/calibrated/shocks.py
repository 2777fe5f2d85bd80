"""What makes regions and months burn together beyond their weather: lightning, wind, and stretched crews.

A shock is the sum of six independent Gaussian parts. Three last a calendar year and three a month. Of each three,
one is common to all regions, one fades with distance, and one is the region's own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

_RANGE_KM = 500.0
_PRIOR_SHARES = np.array([0.05, 0.1, 0.1, 0.1, 0.35])
_PRIOR_WEIGHT = 20.0
"""As many pairs of busy months as the prior shares count for. They decide only where fires are few."""


@dataclass(frozen=True)
class Shocks:
    """Square roots of the yearly and monthly parts' `(region, region)` covariances. Their variances sum to one."""

    yearly: np.ndarray
    monthly: np.ndarray

    def draw(self, years: np.ndarray, draws: int, random: np.random.Generator) -> np.ndarray:
        """Standard normal shocks as `(region, month, draw)`, for months in the given `years`."""
        distinct, year = np.unique(years, return_inverse=True)
        yearly = self.yearly @ random.standard_normal((len(distinct), self.yearly.shape[1], draws))
        monthly = self.monthly @ random.standard_normal((len(years), self.monthly.shape[1], draws))
        return (yearly[year] + monthly).transpose(1, 0, 2)


def fit_shocks(
    counts: np.ndarray, mean: np.ndarray, variance: np.ndarray, distances: np.ndarray, years: np.ndarray
) -> Shocks:
    """The share of each part, by the method of moments. `variance` is that of each region's shock.

    With weights w = m / (1 + m), the residuals u = (count - m) / (1 + m) of two different cells have
    E[u u'] = w w' (exp(s s' r) - 1), where r is the correlation of their shocks. That is solved for the shares by
    non-negative least squares over all pairs of cells in one year, linearised about the last estimate of r.
    """
    residual, weight = (counts - mean) / (1 + mean), mean / (1 + mean)
    own = np.eye(len(counts))
    reach = np.array([np.ones_like(own), np.exp(-distances / _RANGE_KM), own])
    firsts = np.unique(years, return_index=True)[1]

    def pair_sums(values: np.ndarray) -> np.ndarray:
        """Sums of products for each two regions: over different months of one year, and over the same month."""
        totals, same_month = np.add.reduceat(values, firsts, axis=1), values @ values.T
        return np.array([totals @ totals.T - same_month, same_month * (1 - own)])

    products, information = pair_sums(residual * weight), pair_sums(weight**2)
    parts = np.array([[part, part] for part in reach] + [[0 * part, part] for part in reach[:2]])
    scale = np.sqrt(variance * variance.T)
    shares = _PRIOR_SHARES
    for _ in range(4):
        covariance = (scale * np.tensordot(shares, parts, 1)).clip(1e-9)
        slopes = (parts * scale * np.expm1(covariance) / covariance).reshape(len(parts), -1)
        gram = (slopes * information.ravel()) @ slopes.T + _PRIOR_WEIGHT * np.eye(len(parts))
        root = np.linalg.cholesky(gram)
        shares = nnls(root.T, np.linalg.solve(root, slopes @ products.ravel() + _PRIOR_WEIGHT * _PRIOR_SHARES))[0]
        shares = shares / max(shares.sum(), 1)
    shares = np.append(shares, 1 - shares.sum())
    yearly, monthly = (np.tensordot(three, reach, 1) + 1e-9 * own for three in (shares[:3], shares[3:]))
    return Shocks(np.linalg.cholesky(yearly), np.linalg.cholesky(monthly))
