"""The calibrated model under climate-model weather."""

from collections.abc import Callable, Mapping

import numpy as np
import xarray as xr

from models.fire.calibrated.model import EVENTS, Fit, fit
from models.fire.calibrated.weather import calendar_of, years_of
from models.fire.change import change, projection
from models.fire.options import ProjectionOptions, WindowOptions
from models.parallel import thread_map
from models.verification.bootstrap import bounds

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
    baseline = fits.latest_baseline()[..., calendar_of(is_known)].astype(np.float32)

    def very_large(response: np.ndarray) -> np.ndarray:
        """As `(fit, climate model, month)`, zero where a run lacks the month. Never above a large fire's."""
        log_odds = (response.reshape(*baseline.shape[:2], *known.shape) + baseline).min(axis=1)
        return known / (1 + np.exp(-log_odds.clip(-50)))  # several times faster than SciPy's `expit`

    def by_model(values: np.ndarray) -> xr.DataArray:
        return is_known.copy(data=np.where(known, values, np.nan))

    def mean(p: np.ndarray) -> xr.DataArray:
        return xr.DataArray(p.mean(0).sum(0) / known.sum(0), months)

    response = fits.unguarded_response(predictors.reshape(1, known.size, -1))
    p = very_large(fits.guarded(response))
    random, repeats = np.random.default_rng(seed), -(-options.projection_draws // len(p))
    weights = random.dirichlet(np.ones(len(known)), (len(p), repeats)).astype(np.float32)
    draws = (weights @ p / (weights @ known)).reshape(-1, known.shape[1])
    draws *= _year_weights(years_of(is_known), options, len(draws), random)
    models = random.integers(len(known), size=len(draws))
    members = np.where(known[models], p[np.arange(len(draws)) % len(p), models], np.nan)
    outside = ((predictors < fits.seen.min(1)) | (predictors > fits.seen.max(1))).any(-1)
    drawn, single = (xr.DataArray(values, months, ("draw", "month")) for values in (draws, members))
    row = projection(mean(p), drawn, single, by_model(p.mean(0)), by_model(outside), options, random)
    return row.assign(change_unguarded=change(mean(very_large(response)), options), trained_through=fits.trained[1])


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
