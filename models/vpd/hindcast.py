"""Forecasts of the past by any VPD model, each from a fit that has not seen what it forecasts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import Fold, blocked_folds, expanding_folds
from firehorizon.models.verification.hindcast import over_folds
from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.forecast import Model, baseline_of
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import Validation, ValidationOptions, VpdOptions

CASE = ("init_month", "lead_months")


def make_folds(centres: np.ndarray, validation: Validation, options: ValidationOptions) -> list[Fold]:
    """The folds of a validation, for seasons with these centre months."""
    if validation == "real_time":
        return expanding_folds(centres, options.real_time_training_years)
    folds = blocked_folds(centres, options.fold_years, options.max_lead_months)
    if validation == "paper":  # Sect. 2.2.2 holds out the years of the starts, and no more.
        seasons = np.arange(len(centres))
        return [replace(fold, training=~np.isin(seasons, fold.starts), is_operator_only=True) for fold in folds]
    return folds


def hindcast(
    observations: Observations, models: Mapping[str, Model], validation: Validation, options: VpdOptions
) -> xr.Dataset:
    """Hindcasts of models that share a baseline, as anomalies about the baseline of each start's fold.

    `forecast` and `observed` cover the cells; the variables in hPa are the regional rows of `vpd_hindcast`.
    Observations are NaN beyond the record.
    """
    cells, regions, leads = observations.cells, observations.regions, options.max_lead_months

    def forecast_fold(fold: Fold) -> xr.Dataset:
        forecasts = [model(observations, fold, options) for model in models.values()]
        baseline = baseline_of(forecasts[0], observations, fold)
        anomaly = np.array([forecast.mean - baseline for forecast in forecasts], np.float32)
        observed = (at_leads(observations.seasonal_vpd, fold.starts, leads) - baseline).astype(np.float32)
        interval = np.array([forecast.interval(regions) - baseline[..., regions] for forecast in forecasts], np.float32)
        variables = {
            "forecast": (("model", *CASE, "cell"), anomaly[..., cells]),
            "observed": ((*CASE, "cell"), observed[..., cells]),
            "anomaly_hpa": (("model", *CASE, "region"), anomaly[..., regions]),
            "observed_anomaly_hpa": ((*CASE, "region"), observed[..., regions]),
            "p10_hpa": (("model", *CASE, "region"), interval[:, 0]),
            "p90_hpa": (("model", *CASE, "region"), interval[:, 1]),
        }
        return xr.Dataset(variables, observations.labels(fold.starts, leads))

    return over_validation(forecast_fold, observations, validation, options).assign_coords(model=list(models))


def over_validation(
    function: Callable[[Fold], xr.Dataset], observations: Observations, validation: Validation, options: VpdOptions
) -> xr.Dataset:
    """The results of `function` in each fold of the validation, joined by start and labelled by region."""
    joined = over_folds(function, make_folds(observations.centres, validation, options), "init_month")
    return joined.assign_coords(validation=validation, region=observations.region_names)


def regional_rows(hindcasts: Iterable[xr.Dataset]) -> Iterator[xr.Dataset]:
    """The regional hindcasts that have an observation, one model and validation at a time, in order of their names."""
    pieces = [found.sel(model=model) for found in hindcasts for model in found["model"].values]
    for piece in sorted(pieces, key=lambda piece: (piece["model"].item(), piece["validation"].item())):
        yield piece.where(piece["observed_anomaly_hpa"].notnull())
