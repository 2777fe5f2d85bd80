"""The size of a large fire: a tapered power law that ends at the size of its landscape.

    P(size > x) = exp(-H(x) / exp(η)),   H(x) = log(x / x0)^c + (x / θ)^0.7 - (x0 / θ)^0.7

x0 is the threshold of a large fire. The first term is a power law if c = 1, and the second bends its far tail down.
The scale η is a pooled regression, and rises with the month's rate of fires.
The law is cut off at each region's `largest_ha` and scaled back to one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from firehorizon.models.fire.calibrated.pooling import Priors
from firehorizon.models.fire.calibrated.solver import Likelihood

# In log scale: shared, for each unit of wetness, of warmth, smooth over the map, and the region's own.
SIZE_PRIORS: Priors = {
    "activity": (0.2, 0.1, 0, 0.05, 0.04),
    "level": (1, 0.3, 0.2, 0.3, 0.15),
    "wave_1": (0.2, 0, 0, 0.15, 0.08),
    "wave_2": (0.1, 0, 0, 0.08, 0),
    "trend": (0.1, 0, 0, 0.06, 0.03),
}
SMALLEST_LANDSCAPE_HA = 100_000.0
"""A fire counts where it starts, so it can outgrow a small region. Its landscape is at least this large."""
_LARGEST_LANDSCAPE_HA = 2_000_000.0
_HEADROOM = 1.5
_TAPER_POWER = 0.7
# Mean and standard deviation of the priors of log c and of log θ, with θ in hectares.
_SHAPE_PRIOR = np.array([[0.15, np.log(10_000)], [0.2, 1.0]])
_SCALES = np.linspace(-4, 6, 101)


def landscapes_ha(area_km2: np.ndarray, largest_seen_ha: np.ndarray, threshold_ha: float) -> np.ndarray:
    """The largest fire that each region allows: its area within set limits, or more if its record asks for it."""
    area_ha = (100 * area_km2).clip(SMALLEST_LANDSCAPE_HA, _LARGEST_LANDSCAPE_HA)
    return np.maximum(area_ha, _HEADROOM * np.maximum(largest_seen_ha, threshold_ha))


def exponential(counts: np.ndarray, hazards: np.ndarray) -> Likelihood:
    """The likelihood of the scale η in cells with `counts` fires whose H sum to `hazards`."""

    def likelihood(scale: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        expected = hazards * np.exp(-scale)
        return -np.sum(counts * scale + expected), expected - counts, expected

    return likelihood


@dataclass(frozen=True)
class SizeLaw:
    """The law's shape. Scales η have regions on their first axis."""

    threshold_ha: float
    largest_ha: np.ndarray
    power: float = float(np.exp(_SHAPE_PRIOR[0, 0]))
    taper_ha: float = float(np.exp(_SHAPE_PRIOR[0, 1]))

    def hazard(self, area_ha: np.ndarray) -> np.ndarray:
        """H."""
        area_ha = np.maximum(area_ha, self.threshold_ha)
        taper = (area_ha**_TAPER_POWER - self.threshold_ha**_TAPER_POWER) / self.taper_ha**_TAPER_POWER
        return np.log(area_ha / self.threshold_ha) ** self.power + taper

    def refitted(self, area_ha: np.ndarray, scale: np.ndarray) -> "SizeLaw":
        """With the most probable c and θ for fires of these sizes and scales, which may all move by one constant."""
        log_ratio, tapering = np.log(area_ha / self.threshold_ha).clip(1e-3), area_ha**_TAPER_POWER
        centre, width = _SHAPE_PRIOR

        def cost(parameters: np.ndarray) -> float:
            (power, taper_ha), moved = np.exp(parameters[:2]), scale + parameters[2]
            powered, taper = log_ratio**power, tapering / taper_ha**_TAPER_POWER
            hazard = powered + taper - (self.threshold_ha / taper_ha) ** _TAPER_POWER
            slope = power * powered / log_ratio + _TAPER_POWER * taper
            away = (parameters[:2] - centre) / width
            return np.sum(hazard * np.exp(-moved) + moved - np.log(slope)) + away @ away / 2

        start = [np.log(self.power), np.log(self.taper_ha), 0]
        best = minimize(cost, start, bounds=[(-1, 2), (4, 20), (-5, 5)], options={"ftol": 1e-7}).x
        return SizeLaw(self.threshold_ha, self.largest_ha, *np.exp(best[:2]))

    def exceedance(self, area_ha: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """The chance that a fire is larger than each region's `area_ha`."""
        by_region = (-1,) + (1,) * (scale.ndim - 1)
        rate = np.exp(-scale)
        at_end = np.exp(-self.hazard(self.largest_ha).reshape(by_region) * rate)
        return (np.exp(-self.hazard(area_ha).reshape(by_region) * rate) - at_end).clip(0) / (1 - at_end)

    def mean_ha(self, scale: np.ndarray) -> np.ndarray:
        """The mean size."""
        return np.exp([np.interp(own, _SCALES, table) for own, table in zip(scale, self._log_means, strict=True)])

    @cached_property
    def _log_means(self) -> np.ndarray:
        """`(region, scale)`: the mean is x0 plus the integral of the exceedance, taken over log x by Gauss-Legendre."""
        nodes, weights = np.polynomial.legendre.leggauss(32)
        span = np.log(self.largest_ha / self.threshold_ha)
        scales = np.broadcast_to(_SCALES, (len(span), len(_SCALES)))
        total = np.full(scales.shape, float(self.threshold_ha))
        for node, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            area_ha = self.threshold_ha * np.exp(span * node)
            total += (weight * span * area_ha)[:, None] * self.exceedance(area_ha, scales)
        return np.log(total)

    def draw(self, region: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """One size for each fire's region and scale, by inverting the distribution."""
        mean = np.exp(scale)
        allowed = -np.expm1(-self.hazard(self.largest_ha)[region] / mean)
        hazard = -mean * np.log1p(-allowed * random.random(len(scale)))
        step, sizes = self._inverse
        place = np.sqrt(hazard) / step
        below = place.astype(np.intp)
        area_ha = sizes[below] + np.diff(sizes)[below] * (place - below)
        return np.minimum(area_ha, self.largest_ha[region])

    @cached_property
    def _inverse(self) -> tuple[float, np.ndarray]:
        """An even step in the root of H, and the size at each step, so that inverting H needs no search."""
        sizes = np.geomspace(self.threshold_ha * (1 + 1e-5), 1.1 * self.largest_ha.max(), 4096)
        roots = np.sqrt(self.hazard(sizes))
        even, step = np.linspace(0, roots[-1], len(sizes), retstep=True)
        return float(step), np.interp(even, roots, sizes)
