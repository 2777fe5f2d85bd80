"""The joint distribution of large fires in some months: its probabilities in closed form, and simulated fires.

In each region and month the log rate is Gaussian. Its variance adds the shock, the fit's error, the level's walk
and, in an outlook, the error of the weather. Given the rate, the count is negative binomial and sizes are
independent, with a scale that rises with the rate. Probabilities average over that by Gauss-Hermite quadrature, and
`simulate` draws from it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.counts import COUNT_PRIORS, log_probability, normal_nodes, stratified
from firehorizon.models.fire.calibrated.fit import Fit, uplift
from firehorizon.models.fire.calibrated.pooling import calendar_terms, stacked
from firehorizon.models.fire.calibrated.sizes import SIZE_PRIORS

SMALLEST_PROBABILITY = 1e-6
"""No model is surer than this, either way."""
_LARGEST_FIT_VARIANCE = 1.5
"""A log rate that no fire pins down is unsure only downwards, so a wider Gaussian would invent busy months."""
_WALK_SD = 0.08
"""After the last training year the level of all regions walks at random, by this much a year in log rate."""
_LONGEST_WALK_YEARS = 10
_CELLS_AT_ONCE = 2_000_000
_STRATIFIED_CELLS_AT_ONCE = 8_000_000
_STRATIFIED_COUNTS = 12
_FIRES_AT_ONCE = 4_000_000


class Fires(NamedTuple):
    """Simulated fires, in order of draw, region and month. Each of those is a position, from zero."""

    draw: np.ndarray
    region: np.ndarray
    month: np.ndarray
    area_ha: np.ndarray


@dataclass(frozen=True)
class Forecast:
    """Fires in the fit's regions in `months`. Arrays are `(region, month)` unless they say otherwise."""

    fit: Fit
    months: np.ndarray
    predictors: np.ndarray
    """`(region, month, predictor)`, as far as they are known. They decide how much the fit's error matters."""
    response: np.ndarray
    """What the weather adds to the log rate, or is expected to."""
    weather_errors: np.ndarray | None = None
    """`(region, month, factor)`. Times standard normal factors, it is one joint draw of the error of `response`."""
    scale_shift: np.ndarray | float = 0.0
    """Added to the sizes' scale."""

    @classmethod
    def given(cls, fit: Fit, weather: xr.Dataset, months: np.ndarray) -> "Forecast":
        """For those `months` of observed weather."""
        predictors = fit.predictors(weather)[:, np.isin(weather["month"].values, months)]
        return cls(fit, months, predictors, fit.response(predictors))

    @cached_property
    def _rate_terms(self) -> np.ndarray:
        terms = calendar_terms(self.months, self.fit.trained) | {"weather": self.predictors}
        return stacked(terms, COUNT_PRIORS, len(self.fit.regions))

    @cached_property
    def _scale_terms(self) -> np.ndarray:
        """With the first term, activity, at zero."""
        terms = calendar_terms(self.months, self.fit.trained) | {"activity": np.zeros((len(self.months), 1))}
        return stacked(terms, SIZE_PRIORS, len(self.fit.regions))

    @cached_property
    def _fit_variance(self) -> np.ndarray:
        return self.fit.rates.variance(self._rate_terms)

    @cached_property
    def _weather_variance(self) -> np.ndarray | float:
        return 0.0 if self.weather_errors is None else np.sum(self.weather_errors**2, axis=-1)

    @cached_property
    def _years_walked(self) -> np.ndarray:
        years = self.months.astype("datetime64[Y]").astype(int) + 1970
        return (years - self.fit.trained[1]).clip(0, _LONGEST_WALK_YEARS)

    @cached_property
    def _variance(self) -> np.ndarray:
        """Of the log rate."""
        of_fit = np.minimum(self._fit_variance, _LARGEST_FIT_VARIANCE)
        return self.fit.scatter.shock_variance + of_fit + _WALK_SD**2 * self._years_walked + self._weather_variance

    @cached_property
    def log_mean(self) -> np.ndarray:
        """The logarithm of the expected number of large fires."""
        rest = slice(self.predictors.shape[-1], None)
        baseline = np.einsum("rmj,rj->rm", self._rate_terms[..., rest], self.fit.rates.best[:, rest])
        return self.fit.offset + baseline + self.response + uplift(self._fit_variance) + self._weather_variance / 2

    @cached_property
    def _shape(self) -> np.ndarray:
        return self.fit.scatter.shape(self.log_mean)

    @cached_property
    def _usual_scale(self) -> np.ndarray:
        return self.fit.scales.predictor(self._scale_terms) + self.scale_shift

    @cached_property
    def _scale_variance(self) -> np.ndarray:
        return self.fit.scales.variance(self._scale_terms)

    def _scale(self, log_rate: np.ndarray) -> np.ndarray:
        """The sizes' scale at log rates `(region, month, any)`."""
        activity = log_rate - self.fit.usual_log_rate[..., None]
        return self._usual_scale[..., None] + self.fit.scales.best[:, :1, None] * activity

    def _log_rates(self, nodes: np.ndarray) -> np.ndarray:
        """The log rate at standard normal `nodes`, along a last axis."""
        return (self.log_mean - self._variance / 2)[..., None] + np.sqrt(self._variance)[..., None] * nodes

    def p_fire(self, above_ha: np.ndarray | None = None) -> np.ndarray:
        """The chance of at least one large fire, or of one larger than each region's `above_ha`.

        Keeping a share q of negative binomial fires leaves none with probability (1 + q m / k)^-k.
        """
        nodes, weights = normal_nodes(11)
        log_rate, shape = self._log_rates(nodes), self._shape[..., None]
        ratio = np.exp(log_rate) / shape
        kept: list[tuple[np.ndarray | float, float]] = [(1.0, 1.0)]
        if above_ha is not None:
            scale, error = self._scale(log_rate), np.sqrt(self._scale_variance)[..., None]
            at_nodes = zip(*normal_nodes(3), strict=True)
            kept = [(self.fit.sizes.exceedance(above_ha, scale + error * z), weight) for z, weight in at_nodes]
        chance = sum(weight * -np.expm1(-shape * np.log1p(share * ratio)) @ weights for share, weight in kept)
        return np.clip(chance, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)

    def expected_area_ha(self) -> np.ndarray:
        """The expected area of the large fires that start in the month.

        A fire is likelier to come from a busy month: weighted by the rate, the log rate's mean rises by its variance.
        """
        nodes, weights = normal_nodes(5)
        centre = self._scale((self.log_mean + self._variance / 2)[..., None])
        variance = self.fit.scales.best[:, :1] ** 2 * self._variance + self._scale_variance
        mean_ha = self.fit.sizes.mean_ha(centre + np.sqrt(variance)[..., None] * nodes) @ weights
        return np.exp(self.log_mean) * mean_ha

    def log_probability(self, counts: np.ndarray) -> np.ndarray:
        """The log probability of `counts` large fires."""
        nodes, weights = normal_nodes(41)
        at_nodes = log_probability(counts[..., None], np.exp(self._log_rates(nodes)), self._shape[..., None])
        return np.logaddexp.reduce(at_nodes + np.log(weights), axis=-1)

    @cached_property
    def _small_count_cdf(self) -> np.ndarray:
        """The chance of at most 0, 1, 2 ... fires, along a last axis."""
        chances = [np.exp(self.log_probability(np.array(count))) for count in range(_STRATIFIED_COUNTS)]
        return np.stack(chances, axis=-1).cumsum(-1)

    def summary(self, cutoff_ha: np.ndarray) -> xr.Dataset:
        """`fires_expected`, `area_expected_ha`, `p_large_fire`, and `p_very_large_fire` for each region's cutoff."""
        large = self.p_fire()
        variables = {
            "fires_expected": np.exp(self.log_mean),
            "area_expected_ha": self.expected_area_ha(),
            "p_large_fire": large,
            "p_very_large_fire": np.minimum(self.p_fire(cutoff_ha), large),
        }
        coords = {"region": self.fit.regions, "month": self.months}
        return xr.Dataset({name: (("region", "month"), values) for name, values in variables.items()}, coords)

    def fit_errors(self, factors: np.ndarray) -> np.ndarray:
        """The fit's error in the log rate as `(region, month, draw)`, given standard normal `(factor, draw)`."""
        narrowing = np.sqrt(_LARGEST_FIT_VARIANCE / np.maximum(self._fit_variance, _LARGEST_FIT_VARIANCE))
        return self.fit.rates.draw_errors(self._rate_terms * narrowing[..., None], factors)

    def simulate(self, draws: int, random: np.random.Generator, added: np.ndarray | None = None) -> Iterator[Fires]:
        """The fires of `draws` joint draws, some draws at a time.

        `added` is `(region, month, draw)`, and goes onto `log_mean`, so that each draw can have its own weather.
        Without it the counts are stratified, so that each comes about as often as its probability says.
        """
        cells = _STRATIFIED_CELLS_AT_ONCE if added is None else _CELLS_AT_ONCE
        at_once = max(int(min(cells / self.log_mean.size, _FIRES_AT_ONCE / np.exp(self.log_mean).sum())), 1)
        for first in range(0, draws, at_once):
            last = min(first + at_once, draws)
            log_mean = self.log_mean[..., None] + (0 if added is None else added[..., first:last])
            fires = self._simulate(log_mean, last - first, random, added is None)
            yield fires._replace(draw=fires.draw + first)

    def _simulate(self, log_mean: np.ndarray, draws: int, random: np.random.Generator, stratify: bool) -> Fires:
        fit = self.fit

        def factors(errors: np.ndarray) -> np.ndarray:
            return random.standard_normal((errors.shape[-1], draws))

        shocks = fit.shocks.draw(self.months.astype("datetime64[Y]"), draws, random)
        log_rate = log_mean - self._variance[..., None] / 2 + np.sqrt(fit.scatter.shock_variance)[..., None] * shocks
        log_rate += self.fit_errors(factors(fit.rates.errors))
        steps = _WALK_SD * random.standard_normal((_LONGEST_WALK_YEARS, draws))
        log_rate += np.vstack([np.zeros(draws), steps.cumsum(0)])[self._years_walked]
        if self.weather_errors is not None:
            log_rate += self.weather_errors @ factors(self.weather_errors)

        shape = fit.scatter.shape(log_mean)
        counts = random.poisson(random.gamma(shape, np.exp(log_rate) / shape)).astype(np.int32)
        if stratify:
            counts = stratified(counts, self._small_count_cdf, random)
        scale = self._scale(log_rate) + fit.scales.draw_errors(self._scale_terms, factors(fit.scales.errors))

        by_draw = counts.transpose(2, 0, 1)
        cells = np.nonzero(by_draw)
        draw, region, month = (np.repeat(index.astype(np.int32), by_draw[cells]) for index in cells)
        area_ha = fit.sizes.draw(region, scale[region, month, draw], random).astype(np.float32)
        return Fires(draw, region, month, area_ha)
