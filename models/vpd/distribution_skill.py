"""How good the forecast distributions were: skill over climatology, coverage of the interval, and reliability."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.bootstrap import resample_counts
from firehorizon.models.verification.folds import Fold, calendar_index, years_of
from firehorizon.models.verification.probabilistic import ranked_probability_score, ratio_with_bounds, reliability
from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.forecast import EVERYWHERE, TINY_HPA, Lognormal, Model
from firehorizon.models.vpd.hindcast import CASE, over_validation
from firehorizon.models.vpd.observations import SEASONS, Observations
from firehorizon.models.vpd.options import Validation, ValidationOptions, VpdOptions
from firehorizon.models.vpd.outlook.cycle import calendar_means
from firehorizon.models.vpd.terciles import TERCILES, normals, tercile_shares

SCALES = ("regional_mean", "cells")
SCORES = ("mse_skill", "crps_skill", "rps_skill", "coverage")
_SCORED_SEASONS = ("DJF", "MAM", "JJA", "SON", "ALL")
_EQUAL_ODDS = np.array([1 / 3, 2 / 3], np.float32).reshape(2, 1, 1, 1)
_BINS = 10


def score_cases(
    observations: Observations, models: Mapping[str, Model], validation: Validation, options: VpdOptions
) -> xr.Dataset:
    """Each hindcast's `loss`, climatology's `reference` loss, and regional tercile probabilities and outcomes.

    Terciles and climatology are those of each fold's training seasons. Losses are NaN beyond the record.
    """
    return over_validation(partial(_score_fold, observations, models, options), observations, validation, options)


def _score_fold(observations: Observations, models: Mapping[str, Model], options: VpdOptions, fold: Fold) -> xr.Dataset:
    leads, cells = options.max_lead_months, observations.cells.stop
    scored = xr.Dataset(coords={**observations.labels(fold.starts, leads), "model": list(models)})
    calendar, values = calendar_index(scored["valid_month"].values), observations.seasonal_vpd.astype(np.float32)
    past, past_months = values[fold.training], observations.centres[fold.training]
    edges = normals(past, past_months, options.tercile_base_years)[1:, calendar].astype(np.float32)
    observed = at_leads(values, fold.starts, leads)
    shares, blank = observations.region_shares.astype(np.float32), 0 * observed[..., cells:]
    is_under = np.stack([observed < edges[0], observed <= edges[1]])

    def by_scale(*losses: np.ndarray) -> np.ndarray:
        scales = [(loss[..., cells:], np.tensordot(loss[..., :cells], shares, axes=1)) for loss in losses]
        return np.stack(scales, axis=1) + blank

    loss, probability = [], []
    for model in models.values():
        forecast = model(observations, fold, options)
        low, high = forecast.interval(EVERYWHERE)
        cumulative = forecast.cdf(edges)
        is_covered = (low <= observed) & (observed <= high)
        rps = ranked_probability_score(cumulative, is_under)
        loss.append(by_scale(np.square(forecast.mean - observed), forecast.crps(observed), rps, is_covered))
        probability.append(tercile_shares(cumulative[..., cells:]) + blank)
    reach = slice(fold.starts[0], fold.starts[-1] + leads + 1)
    usual = _climatology(past, calendar_index(past_months))[calendar_index(observations.centres[reach])]
    errors = (np.square(usual.mean - values[reach]), usual.crps(values[reach]))
    rps = ranked_probability_score(_EQUAL_ODDS, is_under)
    reference = by_scale(*(at_leads(e, fold.starts - reach.start, leads) for e in errors), rps, np.ones_like(rps))
    return scored.assign(
        loss=(("model", "scale", "score", *CASE, "region"), np.stack(loss)),
        reference=(("scale", "score", *CASE, "region"), reference),
        probability=(("model", "tercile", *CASE, "region"), np.stack(probability)),
        happened=(("tercile", *CASE, "region"), tercile_shares(is_under[..., cells:].astype(np.float32))),
    ).assign_coords(scale=list(SCALES), score=list(SCORES), tercile=list(TERCILES))


def _climatology(values: np.ndarray, calendar: np.ndarray) -> Lognormal:
    """The lognormal with each season's mean and variance, `(calendar month, location)`."""
    mean = calendar_means(values, calendar)
    variance = calendar_means(np.square(values - mean[calendar]), calendar)
    mean, variance = mean.astype(np.float32), variance.astype(np.float32)
    return Lognormal.of(np.zeros_like(mean), mean, variance / np.square(mean + TINY_HPA))


def skill_table(scored: xr.Dataset, options: ValidationOptions, seed: int) -> xr.Dataset:
    """Skill and coverage with their bounds, from the result of `score_cases`."""
    valid = scored["valid_month"].values
    year, season = years_of(valid) - years_of(valid).min(), np.array(SEASONS)[calendar_index(valid)]
    loss, reference = (
        scored[name].transpose("lead_months", ..., "init_month").values for name in ("loss", "reference")
    )
    is_verified = ~np.isnan(reference[:, 0, 0, 0]).T
    counts = resample_counts(year[is_verified].max() + 1, options.bootstrap_draws, seed)

    def ratios(lead: int) -> list[np.ndarray]:
        chosen = (is_verified[:, lead] & ((season[:, lead] == name) | (name == "ALL")) for name in _SCORED_SEASONS)
        return [
            ratio_with_bounds(loss[lead][..., c], reference[lead][..., c], year[c, lead], counts, options.confidence)
            for c in chosen
        ]

    found = np.array(thread_map(ratios, range(valid.shape[1])))
    dims = ("lead_months", "season", "model", "scale", "region")
    table = scored.drop_dims(["init_month", "score", "tercile"]).assign_coords(season=list(_SCORED_SEASONS))
    for index, name in enumerate(SCORES):
        ratio, low, high = np.moveaxis(found[..., index, :], 2, 0)
        values = np.clip([ratio, low, high], 0, 1) if name == "coverage" else (1 - ratio, 1 - high, 1 - low)
        table.update({name + end: (dims, value) for end, value in zip(("", "_low", "_high"), values, strict=True)})
    return table.where(table["mse_skill"].notnull() & table["crps_skill"].notnull())


def reliability_table(scored: xr.Dataset) -> xr.Dataset:
    """How often each tercile of the regional mean occurred, by the probability that it was given."""
    dims = ("model", "tercile", "lead_months", "region")
    probability = scored["probability"].transpose("init_month", *dims)
    found = reliability(probability.values, scored["happened"].broadcast_like(probability).values, _BINS)
    names = ("forecasts", "mean_probability", "observed_frequency")
    table = scored.drop_dims(["init_month", "score", "scale"]).assign_coords(probability_from=np.arange(_BINS) / _BINS)
    return table.assign({name: (("probability_from", *dims), value) for name, value in zip(names, found, strict=True)})
