"""From any model's gridded hindcasts to regional hindcasts, regional skill and skill maps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.acc_bootstrap import Resamples, pool_acc
from firehorizon.models.verification.bootstrap import bounds, tail_draws
from firehorizon.models.verification.folds import (
    OVERLAP,
    Fold,
    blocked_folds,
    calendar_index,
    expanding_folds,
    years_of,
)
from firehorizon.models.verification.scores import Moments, defined_shares, moments
from firehorizon.models.vpd.options import Validation, ValidationOptions
from firehorizon.models.vpd.record import months_after, region_shares

SEASONS = tuple("DJFMAMJJASONDJ"[centre : centre + 3] for centre in range(12))
MIN_CASES = 3
_CASE = ("init_month", "lead_months")


@dataclass(frozen=True)
class Verified:
    """Rows of the three tables. `skill_grid` is empty but for the first of the `validations`."""

    hindcast: xr.Dataset
    skill: xr.Dataset
    skill_grid: list[xr.Dataset]


def make_folds(months: np.ndarray, validation: Validation, options: ValidationOptions) -> list[Fold]:
    """The folds that every VPD model is validated on. `months` are the centres of the seasons."""
    if validation == "real_time":
        return expanding_folds(months, options.real_time_training_years)
    folds = blocked_folds(months, options.fold_years, options.max_lead_months)
    if validation == "paper":  # it holds out the years of the starts, and no more
        return [Fold(fold.starts, ~np.isin(np.arange(len(months)), fold.starts)) for fold in folds]
    return folds


def lead_coordinates(starts: np.ndarray, max_lead: int) -> dict[str, object]:
    """What labels forecasts from these months."""
    leads = np.arange(1, max_lead + 1)
    return {
        "init_month": starts,
        "lead_months": leads,
        "valid_month": (_CASE, months_after(starts, leads)),
        "overlaps_start": ("lead_months", leads <= OVERLAP),
    }


def label_hindcast(
    models: Sequence[str],
    validation: Validation,
    starts: np.ndarray,
    forecast: np.ndarray,
    observed: np.ndarray,
    deciles: np.ndarray,
) -> xr.Dataset:
    """Hindcasts of models that verify against the same anomalies, from the months `starts`.

    `forecast` is `(model, start, lead, cell)` and `observed` is `(start, lead, cell)`, NaN beyond the record; both
    are about the baseline of the start's fold. `deciles` is `(2, model, start, lead, region)`: the 10th and 90th
    percentiles of the regional anomaly.
    """
    variables = {
        "anomaly_hpa": (("model", *_CASE, "cell"), forecast.astype(np.float32, copy=False)),
        "observed_anomaly_hpa": ((*_CASE, "cell"), observed.astype(np.float32, copy=False)),
        "p10_hpa": (("model", *_CASE, "region"), deciles[0]),
        "p90_hpa": (("model", *_CASE, "region"), deciles[1]),
    }
    labels = {"model": list(models), "validation": validation, **lead_coordinates(starts, observed.shape[1])}
    return xr.Dataset(variables, labels)


def verify(hindcast: xr.Dataset, weights: xr.DataArray, options: ValidationOptions, seed: int) -> Verified:
    """Score the result of `label_hindcast`. `weights` is the `(region, cell)` area of each cell in each region."""
    is_mapped = hindcast["validation"].item() == options.validations[0]
    shares = region_shares(weights)
    cells = np.arange(len(shares)) if is_mapped else np.flatnonzero(shares.any(axis=1))
    valid = hindcast["valid_month"].values
    year = years_of(valid) - years_of(valid).min()
    forecast, observed = hindcast["anomaly_hpa"].values, hindcast["observed_anomaly_hpa"].values
    is_verified = ~np.isnan(observed[..., 0])
    resamples = Resamples(year[is_verified].max() + 1, options.bootstrap_draws, seed)

    def score_lead(lead: int) -> list[tuple[np.ndarray, np.ndarray]]:
        season = calendar_index(valid[:, lead])
        f, o = forecast[:, :, lead].take(cells, axis=2), observed[:, lead].take(cells, axis=1)
        groups = [
            np.where(chosen & is_verified[:, lead], year[:, lead], -1)
            for chosen in [*(season == index for index in range(12)), True]
        ]
        yearly = (moments(f, o, group, resamples.years) for group in groups)
        return [_score(sums, resamples, shares[cells], options.confidence) for sums in yearly]

    by_lead = thread_map(score_lead, range(valid.shape[1]))
    regional, gridded = (np.array([[pair[side] for pair in scores] for scores in by_lead]) for side in (0, 1))
    labels = hindcast.drop_dims(["init_month", "cell", "region"]).assign_coords(season=[*SEASONS, "ALL"])
    skill = _label(regional, ("acc", "acc_low", "acc_high", "rmse_normalized", "mse_skill"), "region", labels)
    maps = []
    if is_mapped:
        grid = _label(gridded, ("acc", "is_significant", "rmse_normalized", "mse_skill"), "cell", labels)
        grid["is_significant"] = grid["is_significant"] == 1
        maps.append(grid.assign_coords(lat=weights["lat"], lon=weights["lon"]))
    region = weights["region"].values
    return Verified(_regional(hindcast, shares).assign_coords(region=region), skill.assign_coords(region=region), maps)


def _regional(hindcast: xr.Dataset, shares: np.ndarray) -> xr.Dataset:
    means = {
        name: ((*hindcast[name].dims[:-1], "region"), hindcast[name].values @ shares.astype(np.float32))
        for name in ("anomaly_hpa", "observed_anomaly_hpa")
    }
    rows = hindcast.drop_dims("cell").assign(means)
    return rows.where(rows["observed_anomaly_hpa"].notnull())


def _label(scores: np.ndarray, names: Sequence[str], place: str, labels: xr.Dataset) -> xr.Dataset:
    dims = ("lead_months", "season", "model", place)
    return labels.assign({name: (dims, scores[:, :, index]) for index, name in enumerate(names)})


def _score(
    yearly: Moments, resamples: Resamples, shares: np.ndarray, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Scores as `(score, model, region)` and `(score, model, cell)`; NaN where the observations do not vary."""
    pooled = yearly.pooled()
    blank = pooled.variance[0] * (0 if pooled.cases >= MIN_CASES else np.nan)
    shares = defined_shares(shares, blank)
    resampled, failures = pool_acc(resamples, yearly, shares)
    is_significant = failures <= tail_draws(resamples.draws, confidence)
    cells = [pooled.acc, pooled.mse, pooled.variance, pooled.mean_square]
    acc, *errors = (np.nan_to_num(score) @ shares for score in cells)
    regional = [*np.clip([acc, *bounds(resampled, confidence)], -1, 1), *_errors(*errors)]
    gridded = [cells[0] + blank, is_significant, *_errors(*(score + blank for score in cells[1:]))]
    return np.array(regional, np.float32), np.array(gridded, np.float32)


def _errors(mse: np.ndarray, variance: np.ndarray, mean_square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.sqrt(mse / variance), 1 - mse / mean_square
