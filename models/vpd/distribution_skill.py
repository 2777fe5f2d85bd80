"""How good the forecast distributions were, for seasons and for single months: skill, coverage and reliability."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.bootstrap import resample_counts
from firehorizon.models.verification.folds import Fold, calendar_index, years_of
from firehorizon.models.verification.probabilistic import ranked_probability_score, ratio_with_bounds, reliability
from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.forecast import EVERYWHERE, Forecast, Model
from firehorizon.models.vpd.hindcast import CASE, over_validation
from firehorizon.models.vpd.observations import SEASONS, Observations
from firehorizon.models.vpd.options import LeadOptions, Validation, ValidationOptions, VpdOptions
from firehorizon.models.vpd.terciles import TERCILES, climatology, normals, tercile_shares

_MOST_DRAWS = 1000
"""These bounds are read to two decimals, and no paper sets their number of resamples."""
_SKILLS = ("mse_skill", "crps_skill", "rps_skill")
_SHARES = ("coverage", "above_p90_share")
_EQUAL_ODDS = np.array([1 / 3, 2 / 3], np.float32).reshape(2, 1, 1, 1)
_BINS = 10

type Scales = Mapping[str, Callable[[np.ndarray], np.ndarray]]
"""How a loss by location becomes one by region, at each scale."""


def score_cases(
    observations: Observations, models: Mapping[str, Model], validation: Validation, options: VpdOptions
) -> xr.Dataset:
    """The result of `score_fold` for every hindcast of a season, for the regional mean and for the region's cells."""
    values, shares = observations.seasonal_vpd.astype(np.float32), observations.region_shares.astype(np.float32)
    scales: Scales = {
        "regional_mean": lambda loss: loss[..., observations.regions],
        "cells": lambda loss: np.tensordot(loss[..., observations.cells], shares, axes=1),
    }

    def score(fold: Fold) -> xr.Dataset:
        forecasts = {name: model(observations, fold, options) for name, model in models.items()}
        scored = score_fold(forecasts, values, observations.centres, fold, scales, options)
        return scored.assign_coords(observations.labels(fold.starts, options.max_lead_months))

    return over_validation(score, observations, validation, options)


def score_fold(
    forecasts: Mapping[str, Forecast],
    values: np.ndarray,
    months: np.ndarray,
    fold: Fold,
    scales: Scales,
    options: LeadOptions,
) -> xr.Dataset:
    """Each forecast's `loss`, climatology's `reference` loss, and the regional tercile probabilities and outcomes.

    `values (time, location)` are the seasons or months that are forecast, labelled by `months`. Terciles and
    climatology are those of the fold's training. Losses are NaN beyond the record.
    """
    leads, past, past_months = options.max_lead_months, values[fold.training], months[fold.training]
    calendar = (calendar_index(months[fold.starts, None]) + np.arange(1, leads + 1)) % 12
    edges = normals(past, past_months, options.tercile_base_years)[1:].astype(np.float32)[:, calendar]
    observed, regional = at_leads(values, fold.starts, leads), scales["regional_mean"]
    is_under, blank = np.stack([observed < edges[0], observed <= edges[1]]), 0 * regional(observed)

    def by_scale(*losses: np.ndarray) -> np.ndarray:
        return np.array([[scale(loss) for loss in losses] for scale in scales.values()], np.float32) + blank

    loss, probability = [], []
    for forecast in forecasts.values():
        (low, high), cumulative = forecast.interval(EVERYWHERE), forecast.cdf(edges)
        rps = ranked_probability_score(cumulative, is_under)
        is_covered, is_over = (low <= observed) & (observed <= high), observed > high
        loss.append(by_scale(np.square(forecast.mean - observed), forecast.crps(observed), rps, is_covered, is_over))
        probability.append(tercile_shares(regional(cumulative)).astype(np.float32) + blank)
    reach = slice(fold.starts[0], fold.starts[-1] + leads + 1)
    usual = climatology(past, past_months)[calendar_index(months[reach])]
    errors = (np.square(usual.mean - values[reach]), usual.crps(values[reach]))
    rps = ranked_probability_score(_EQUAL_ODDS, is_under)
    reference = by_scale(*(at_leads(error, fold.starts - reach.start, leads) for error in errors), rps)
    variables = {
        "loss": (("model", "scale", "score", *CASE, "region"), np.stack(loss)),
        "reference": (("scale", "skill", *CASE, "region"), reference),
        "probability": (("model", "tercile", *CASE, "region"), np.stack(probability)),
        "happened": (("tercile", *CASE, "region"), tercile_shares(regional(is_under).astype(np.float32))),
    }
    names = {"score": [*_SKILLS, *_SHARES], "skill": list(_SKILLS), "tercile": list(TERCILES)}
    return xr.Dataset(variables, {"model": list(forecasts), "scale": list(scales), **names})


def skill_table(scored: xr.Dataset, options: ValidationOptions, seed: int) -> xr.Dataset:
    """`scores_by_season` of every model, for the four seasons that share no month and for all twelve together."""
    seasons = {SEASONS[index]: index for index in (0, 3, 6, 9)}
    return scores_by_season(scored, list(scored["model"].values), seasons, options, seed)


def scores_by_season(
    scored: xr.Dataset, models: Sequence[str], seasons: Mapping[str, int], options: ValidationOptions, seed: int
) -> xr.Dataset:
    """Scores with their bounds, from the cases of `score_fold`, by lead and for each of `seasons` and `ALL`.

    `seasons` gives each name's calendar index. `skill_over_trend` is against the squared error of `pooled_trend`.
    """
    valid = scored["valid_month"].values
    year, calendar = years_of(valid) - years_of(valid).min(), calendar_index(valid)
    is_verified = scored["reference"].isel(scale=0, skill=0, region=0).notnull().values
    counts = resample_counts(year[is_verified].max() + 1, min(options.bootstrap_draws, _MOST_DRAWS), seed)
    kept, trend = scored.indexes["model"].get_indexer(models), scored.indexes["model"].get_loc("pooled_trend")

    def ratios(lead: int) -> list[np.ndarray]:
        """Each season's `(estimate or bound, model, scale, score, region)`. The first loss is the squared error."""
        loss, reference = scored["loss"].values[..., lead, :].mT, scored["reference"].values[..., lead, :].mT
        top = np.concatenate([loss[kept], loss[kept, :, :1]], axis=2)
        bottom = np.concatenate([reference, np.ones_like(reference[:, : len(_SHARES)]), loss[trend, :, :1]], axis=1)
        chosen = [is_verified[:, lead] & (calendar[:, lead] == index) for index in seasons.values()]
        return [
            ratio_with_bounds(top[..., cases], bottom[..., cases], year[cases, lead], counts, options.confidence)
            for cases in [*chosen, is_verified[:, lead]]
        ]

    found = np.array(thread_map(ratios, range(valid.shape[1])))
    dims = ("lead_months", "season", "model", "scale", "region")
    table = scored.drop_dims(["init_month", "model", "score", "skill", "tercile"])
    table = table.assign_coords(model=list(models), season=[*seasons, "ALL"])
    for index, name in enumerate([*_SKILLS, *_SHARES, "skill_over_trend"]):
        ratio, low, high = np.moveaxis(found[..., index, :], 2, 0)
        values = np.clip([ratio, low, high], 0, 1) if name in _SHARES else (1 - ratio, 1 - high, 1 - low)
        table.update({name + end: (dims, value) for end, value in zip(("", "_low", "_high"), values, strict=True)})
    return table.where(table["mse_skill"].notnull() & table["crps_skill"].notnull())


def reliability_table(scored: xr.Dataset) -> xr.Dataset:
    """How often each tercile of the regional mean occurred, by the probability that it was given."""
    dims = ("model", "tercile", "lead_months", "region")
    probability = scored["probability"].transpose("init_month", *dims)
    found = reliability(probability.values, scored["happened"].broadcast_like(probability).values, _BINS)
    names = ("forecasts", "mean_probability", "observed_frequency")
    table = scored.drop_dims(["init_month", "score", "skill", "scale"]).assign_coords(
        probability_from=np.arange(_BINS) / _BINS
    )
    return table.assign({name: (("probability_from", *dims), value) for name, value in zip(names, found, strict=True)})
