"""Fitting the calibrated model: the rate of large fires, their scatter and shared shocks, and then their sizes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated import pooling
from firehorizon.models.fire.calibrated.counts import (
    COUNT_PRIORS,
    USUAL_FIRES_PER_KM2,
    Scatter,
    fit_scatter,
    negative_binomial,
)
from firehorizon.models.fire.calibrated.pooling import Coefficients, calendar_terms
from firehorizon.models.fire.calibrated.predictors import PREDICTORS, Normals
from firehorizon.models.fire.calibrated.shocks import Shocks, fit_shocks
from firehorizon.models.fire.calibrated.sizes import SIZE_PRIORS, SizeLaw, exponential, landscapes_ha
from firehorizon.models.fire.calibrated.solver import Design, Likelihood, maximise
from firehorizon.models.fire.months import years_of

_TOLERANCE_NATS = 0.1


def uplift(variance: np.ndarray) -> np.ndarray:
    """From the most probable log rate to the log of the mean rate, when the log rate has an error of this variance.

    A variance above one comes from having no fires, where the error is far from Gaussian and reaches only downwards.
    """
    return np.minimum(variance, 1) / 2


@dataclass(frozen=True)
class Fit:
    """A fitted model of one set of regions. `Forecast` turns it into probabilities and simulated fires."""

    regions: np.ndarray
    trained: tuple[int, int]
    normals: Normals
    rates: Coefficients
    """Of the log rate. The weather's terms come first, in the order of `normals.names`."""
    offset: np.ndarray
    """`(region, 1)`, added to the log rate: the region's area, and what makes the training total that observed."""
    response_range: np.ndarray
    """`(2, region, 1)`: the least and the most that the weather added to the log rate in training."""
    scatter: Scatter
    shocks: Shocks
    scales: Coefficients
    """Of the sizes' scale. The first term is the month's log rate, shock included, less `usual_log_rate`."""
    usual_log_rate: np.ndarray
    """`(region, 1)`: the log rate of the months in which the region's fires mostly burn."""
    sizes: SizeLaw

    def predictors(self, weather: xr.Dataset) -> np.ndarray:
        """`(region, month, predictor)` from consecutive months of weather."""
        return self.normals.predictors(self.normals.anomalies(weather))

    def response(self, predictors: np.ndarray, headroom: float = 1) -> np.ndarray:
        """What `(region, ..., predictor)` adds to the log rate, held within `headroom` times its range in training."""
        response = np.einsum("r...j,rj->r...", predictors, self.rates.best[:, : predictors.shape[-1]])
        low, high = headroom * self.response_range.reshape(2, -1, *[1] * (response.ndim - 1))
        return response.clip(low, high)


def count_regression(record: xr.Dataset, weather: xr.Dataset, normals: Normals) -> tuple[Design, np.ndarray]:
    """The regression of the log rate in the months of `record`, and its offset as `(region, 1)`."""
    years = years_of(record)
    is_recorded = np.isin(weather["month"].values, record["month"].values)
    terms = calendar_terms(record["month"].values, (int(years[0]), int(years[-1])))
    terms["weather"] = normals.predictors(normals.anomalies(weather))[:, is_recorded]
    design = pooling.design(terms, COUNT_PRIORS, pooling.loadings(_distances(record), normals))
    return design, np.log(USUAL_FIRES_PER_KM2 * record["area_km2"].values)[:, None]


def fit(record: xr.Dataset, weather: xr.Dataset, predictors: Collection[str] = PREDICTORS) -> Fit:
    """Fit on every month of `record` (see `record.py`). With no `predictors` it is the no-weather baseline.

    `weather` has the same regions and at least those months. Its later months are not looked at.
    """
    weather = weather.isel(month=weather["month"].values <= record["month"].values[-1])
    normals = Normals.of(weather, predictors)
    counts, years = record["fires"].values.astype(float), years_of(record)
    trained = (int(years[0]), int(years[-1]))

    design, offset = count_regression(record, weather, normals)
    likelihood = negative_binomial(counts, offset)
    mode = maximise(design, likelihood, tolerance=_TOLERANCE_NATS)
    rates = Coefficients.at(mode, design, likelihood, years)
    log_mean = mode.predictor + offset + uplift(rates.variance(design.terms))
    # The regression weights busy months down, so its total falls a few percent short of the fires that burned.
    shortfall = np.log((counts.sum() + 1) / (np.exp(log_mean).sum() + 1))
    log_mean += shortfall
    weather_terms = slice(len(normals.names))
    response = np.einsum("rmj,rj->rm", design.terms[..., weather_terms], rates.best[:, weather_terms])

    scatter, shock = fit_scatter(counts, log_mean, normals.wetness)
    shocks = fit_shocks(counts, np.exp(log_mean), scatter.shock_variance, _distances(record), years)

    usual_log_rate = np.average(log_mean, axis=1, weights=np.exp(log_mean), keepdims=True)
    terms = calendar_terms(record["month"].values, trained)
    terms["activity"] = (log_mean + shock - usual_log_rate)[..., None]
    scales, sizes = _fit_sizes(record, pooling.design(terms, SIZE_PRIORS, design.loadings))
    return Fit(
        regions=record["region"].values,
        trained=trained,
        normals=normals,
        rates=rates,
        offset=offset + shortfall,
        response_range=np.stack([response.min(1), response.max(1)])[..., None],
        scatter=scatter,
        shocks=shocks,
        scales=scales,
        usual_log_rate=usual_log_rate,
        sizes=sizes,
    )


def _distances(record: xr.Dataset) -> np.ndarray:
    places = record["lat"].values, record["lon"].values
    return pooling.distances_km(*places, *places)


def _fit_sizes(record: xr.Dataset, design: Design) -> tuple[Coefficients, SizeLaw]:
    """The regression of the scale and the law's shape, each in turn given the other."""
    counts, padded = record["fires"].values, record["area_ha"].values
    region, month, nth = np.nonzero(padded > 0)
    area_ha = padded[region, month, nth]
    largest = np.zeros(len(counts))
    np.maximum.at(largest, region, area_ha)
    # A record that starts well above the threshold that was asked for starts at its smallest fire.
    threshold_ha = max(record.attrs["large_fire_ha"], 0.99 * area_ha.min() if len(area_ha) >= 100 else 1)
    law = SizeLaw(threshold_ha, landscapes_ha(record["area_km2"].values, largest, threshold_ha))

    def likelihood_of(law: SizeLaw) -> Likelihood:
        hazards = np.zeros(counts.shape)
        np.add.at(hazards, (region, month), law.hazard(area_ha))
        return exponential(counts, hazards)

    mode = maximise(design, likelihood_of(law), tolerance=_TOLERANCE_NATS)
    for _ in range(2):
        law = law.refitted(area_ha, mode.predictor[region, month])
        mode = maximise(design, likelihood_of(law), mode.parameters, _TOLERANCE_NATS)
    return Coefficients.at(mode, design, likelihood_of(law), years_of(record)), law
