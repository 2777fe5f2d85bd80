"""The skill of any model's mean forecast, by region and by cell, with bounds from resampling whole years."""

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.acc_bootstrap import Resamples
from firehorizon.models.verification.bootstrap import bounds, tail_draws
from firehorizon.models.verification.folds import calendar_index, years_of
from firehorizon.models.verification.probabilistic import ratio_with_bounds
from firehorizon.models.verification.scores import Moments, defined_shares, moments
from firehorizon.models.vpd.observations import SEASONS, Observations
from firehorizon.models.vpd.options import ValidationOptions

MIN_CASES = 3
_SEASONS = [*SEASONS, "ALL"]

type Scores = dict[str, np.ndarray]


def score(
    hindcasts: xr.Dataset, observations: Observations, options: ValidationOptions, seed: int
) -> tuple[xr.Dataset, list[xr.Dataset]]:
    """Score the result of `hindcast` by lead and season: by region and, in the first validation only, by cell.

    Resampling every cell's correlation is most of the work, so single seasons get it only where figures and marts look.
    """
    validation = hindcasts["validation"].item()
    is_mapped = validation == options.validations[0]
    bounds_seasons = is_mapped or validation == min(set(options.validations) - {"paper"}, default=None)
    cells = np.flatnonzero(observations.region_shares.any(axis=1) | is_mapped)
    shares = observations.region_shares[cells]
    valid = hindcasts["valid_month"].values
    year = years_of(valid) - years_of(valid).min()
    is_verified = ~np.isnan(hindcasts["observed"].values[..., 0])
    resamples = Resamples(year[is_verified].max() + 1, options.bootstrap_draws, seed)

    def score_lead(lead: int) -> list[tuple[Scores, Scores]]:
        forecast = hindcasts["forecast"].values[:, :, lead].take(cells, axis=2)
        observed = hindcasts["observed"].values[:, lead].take(cells, axis=1)
        season = calendar_index(valid[:, lead])
        scores = []
        for index, name in enumerate(_SEASONS):
            is_chosen = (season == index) | (name == "ALL")
            group = np.where(is_chosen & is_verified[:, lead], year[:, lead], -1)
            yearly = moments(forecast, observed, group, resamples.years)
            scores.append(_score_cases(yearly, resamples, shares, options.confidence, bounds_seasons or name == "ALL"))
        return scores

    by_lead = thread_map(score_lead, range(valid.shape[1]))
    labels = hindcasts.drop_dims(["init_month", "cell", "region"]).assign_coords(season=_SEASONS)

    def table(side: int, dim: str) -> xr.Dataset:
        dims = ("lead_months", "season", "model", dim)
        columns = {name: [[pair[side][name] for pair in lead] for lead in by_lead] for name in by_lead[0][0][side]}
        return labels.assign({name: (dims, np.array(values)) for name, values in columns.items()})

    regional = table(0, "region").assign_coords(region=observations.region_names)
    position = {"lat": observations.vpd["lat"], "lon": observations.vpd["lon"]}
    return regional, [table(1, "cell").assign_coords(position)] if is_mapped else []


def _score_cases(
    yearly: Moments, resamples: Resamples, shares: np.ndarray, confidence: float, bounds_acc: bool
) -> tuple[Scores, Scores]:
    """Scores by `(model, region)` and by `(model, cell)`; NaN where the observations do not vary."""
    pooled = yearly.pooled()
    variance = pooled.variance[0] if pooled.cases >= MIN_CASES else np.full(len(shares), np.nan)
    blank = 0 * variance
    shares = defined_shares(shares, variance)

    def regional(values: np.ndarray) -> np.ndarray:
        return np.nan_to_num(values) @ shares

    ratio, ratio_low, ratio_high = _error_ratio(yearly, resamples, shares, confidence)
    by_region = {
        "acc": np.clip(regional(pooled.acc), -1, 1),
        "acc_low": np.full_like(ratio, np.nan),
        "acc_high": np.full_like(ratio, np.nan),
        "rmse_normalized": np.sqrt(regional(pooled.mse) / regional(variance)),
        "mse_skill": 1 - ratio,
        "mse_skill_low": 1 - ratio_high,
        "mse_skill_high": 1 - ratio_low,
    }
    by_cell = {
        "acc": pooled.acc + blank,
        "rmse_normalized": np.sqrt(pooled.mse / variance),
        "mse_skill": 1 - pooled.mse / (pooled.mean_square + blank),
    }
    if bounds_acc:
        resampled, failures = resamples.mean_acc(yearly, shares)
        by_region["acc_low"], by_region["acc_high"] = np.clip(bounds(resampled, confidence), -1, 1)
        by_cell["is_significant"] = failures <= tail_draws(resamples.draws, confidence)
    return by_region, by_cell


def _error_ratio(yearly: Moments, resamples: Resamples, shares: np.ndarray, confidence: float) -> np.ndarray:
    """A region's squared error over that of the baseline, then its bounds, as `(3, model, region)`."""
    regional = Moments(yearly.cases, np.tensordot(yearly.sums, shares, axes=1))
    errors, baseline = (np.moveaxis(mean, 0, -1) * yearly.cases for mean in (regional.mse, regional.mean_square))
    return ratio_with_bounds(errors, baseline, np.arange(resamples.years), resamples.counts, confidence)
