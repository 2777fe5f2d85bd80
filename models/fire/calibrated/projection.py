"""The calibrated model under climate-model weather."""

from collections.abc import Callable, Mapping

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.model import EVENTS, Fit, fit
from firehorizon.models.fire.forests.change import change, projection
from firehorizon.models.fire.months import calendar_of, years_of
from firehorizon.models.fire.options import ProjectionOptions, WindowOptions
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.bootstrap import bounds

_MOST_FITS = 200


def project_runs(
    record: xr.Dataset,
    weather: xr.Dataset,
    runs: Mapping[tuple[str, ...], xr.Dataset],
    options: ProjectionOptions,
    seed: Callable[..., int],
) -> tuple[xr.Dataset, list[xr.Dataset]]:
    """The effects of a fit on the whole record, and a row of `vlf_projection` for each `(region, scenario)` of `runs`.

    The fit uses the variables that the observations and all runs share.
    """
    shared = weather[[name for name in weather if all(name in run for run in runs.values())]]
    draws = min(options.projection_draws, _MOST_FITS)
    [fitted] = thread_map(lambda w: fit(record, w, draws, seed("calibrated")), [shared.sel(region=record["region"])])

    def row(key: tuple[str, ...]) -> xr.Dataset:
        region, scenario = key
        result = _project(fitted.of_region(region), runs[key], options, seed("calibrated", *key))
        return result.assign_coords(model="calibrated", region=region, scenario=scenario)

    return _effects(fitted), thread_map(row, runs)


def _project(fits: Fit, runs: xr.Dataset, options: ProjectionOptions, seed: int) -> xr.Dataset:
    """One region's change, from its bias-corrected weather in one scenario, by climate model and month.

    Both climates get the level of fire activity of the last training year, so only weather makes them differ.
    A draw of the ensemble's mean takes one plausible fit, and a Bayesian bootstrap of climate models and of years.
    """
    predictors, is_known = _predictors(fits, runs.transpose("climate_model", "month"), options)
    known, months = is_known.values.astype(np.float32), {"month": is_known["month"].variable}
    random = np.random.default_rng(seed)
    p, unguarded = _probabilities(fits, predictors, calendar_of(is_known), known, random)

    def by_model(values: np.ndarray) -> xr.DataArray:
        return is_known.copy(data=np.where(known, values, np.nan))

    def mean(by_climate_model: np.ndarray) -> xr.DataArray:
        return xr.DataArray(by_climate_model.sum(0) / known.sum(0), months)

    repeats, typical = -(-options.projection_draws // len(p)), p.mean(0)
    weights = random.dirichlet(np.ones(len(known)), (len(p), repeats)).astype(np.float32)
    draws = (weights @ p / (weights @ known)).reshape(-1, known.shape[1])
    draws *= _year_weights(years_of(is_known), options, len(draws), random)
    models = random.integers(len(known), size=len(draws))
    members = np.where(known[models], p[np.arange(len(draws)) % len(p), models], np.nan)
    outside = ((predictors < fits.seen.min(1)) | (predictors > fits.seen.max(1))).any(-1)
    drawn, single = (xr.DataArray(values, months, ("draw", "month")) for values in (draws, members))
    row = projection(mean(typical), drawn, single, by_model(typical), by_model(outside), options, random)
    return row.assign(change_unguarded=change(mean(unguarded), options), trained_through=fits.trained[1])


def _probabilities(
    fits: Fit, predictors: np.ndarray, calendar: np.ndarray, known: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Of a very large fire, as `(fit, climate model, month)`; and the fits' mean without the guard. Zero in gaps.

    The record cannot say whether fire keeps rising beyond the worst weather seen, so the fits disagree on it: their
    responses stop at between one and two times the extremes of training.
    """
    baseline = fits.latest_baseline()[..., calendar].astype(np.float32)
    stretch = random.permutation(np.linspace(1, 2, len(baseline)))[:, None, None, None]
    low, high = (stretch * fits.limits()).astype(np.float32)

    def probability(response: np.ndarray) -> np.ndarray:
        large, very_large = np.moveaxis((response + baseline)[:, :, 0], 1, 0)
        return 1 / (1 + np.exp(-np.minimum(large, very_large).clip(-50)))  # several times faster than SciPy's `expit`

    p, unguarded = np.empty((len(baseline), *known.shape), np.float32), np.empty_like(known)
    for model, own in enumerate(predictors):  # one at a time stays in the processor's cache
        response = fits.unguarded_response(own[None])
        p[:, model] = known[model] * probability(response.clip(low, high))
        unguarded[model] = known[model] * probability(response).mean(0)
    return p, unguarded


def _predictors(fits: Fit, runs: xr.Dataset, windows: WindowOptions) -> tuple[np.ndarray, xr.DataArray]:
    """`(climate model, month, predictor)` in the two climates, and where runs have weather. Gaps count as normal."""
    calendar, years, is_known = calendar_of(runs), years_of(runs), runs["tas_c"].notnull()
    normals = fits.normals.weather
    series = {name: np.where(is_known, runs[name], normal[:, calendar])[None] for name, normal in normals.items()}
    is_compared = np.any([(a <= years) & (years <= b) for a, b in (windows.historical_years, windows.future_years)], 0)
    predictors = fits.normals.predictors(series, calendar[None])[0]
    return predictors[:, is_compared].astype(np.float32), is_known[:, is_compared]


def _year_weights(years: np.ndarray, windows: WindowOptions, draws: int, random: np.random.Generator) -> np.ndarray:
    """`(draw, month)` weights that average one in each climate. They keep one run's luck from passing for change."""
    weights = random.standard_exponential((draws, years[-1] - years[0] + 1))[:, years - years[0]]
    is_future = years >= windows.future_years[0]
    return np.hstack([part / part.mean(1, keepdims=True) for part in (weights[:, ~is_future], weights[:, is_future])])


def _effects(fits: Fit) -> xr.Dataset:
    """How much each predictor adds to the log odds, with its 95% interval."""
    low, high = bounds(np.moveaxis(fits.slopes, 0, -1))
    dims = ("event", "region", "predictor")
    values = {"log_odds": fits.slopes.mean(0), "log_odds_low": low, "log_odds_high": high}
    coords = dict(zip(dims, (list(EVENTS), fits.regions, fits.normals.names), strict=True))
    return xr.Dataset({name: (dims, v) for name, v in values.items()}, coords | {"trained_through": fits.trained[1]})
