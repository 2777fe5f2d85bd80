"""Forecasts of the past, each from a fit that has not seen what it forecasts."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.folds import Fold, calendar_index
from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.family import Family, Record, fit_family
from firehorizon.models.vpd.options import Validation, VpdOptions
from firehorizon.models.vpd.record import months_after, region_shares
from firehorizon.models.vpd.spread import error_spread
from firehorizon.models.vpd.terciles import Z90
from firehorizon.models.vpd.verify import label_hindcast, make_folds

type Fits = list[tuple[Fold, Family]]


def fit_folds(record: Record, validation: Validation, options: VpdOptions) -> Fits:
    """Each fold of this validation, with the models that it may use."""
    folds = make_folds(record.months, validation, options)
    if validation == "paper":
        whole = fit_family(record, np.ones(len(record.months), bool), options)
        return [(fold, whole.refit_operators(fold.training)) for fold in folds]
    return thread_map(lambda fold: (fold, fit_family(record, fold.training, options)), folds)


def hindcast(
    record: Record, fits: Fits, models: Sequence[str], validation: Validation, weights: xr.DataArray, max_lead: int
) -> xr.Dataset:
    """Gridded hindcasts of models that share a baseline, ready for `verify`."""
    leads, values = np.arange(1, max_lead + 1), record.vpd.values
    regional = values @ region_shares(weights)
    starts = np.concatenate([fold.starts for fold, _ in fits])
    forecast = np.empty((len(models), len(starts), max_lead, values.shape[1]), np.float32)
    observed = np.empty_like(forecast[0])
    deciles = np.empty((2, *forecast.shape[:3], regional.shape[1]))

    def fill(fit: tuple[Fold, Family]) -> None:
        fold, family = fit
        rows = fold.starts - starts[0]
        observed[rows] = at_leads(family.baseline(models[0]).anomalies(values), fold.starts, max_lead)
        calendar = calendar_index(months_after(record.months[fold.starts], leads))
        for index, model in enumerate(models):
            forecast[index, rows] = family.predict(model, values, fold.starts, leads)
            spread = error_spread(family, model, regional, leads)[leads - 1, calendar]
            mean = family.predict(model, regional, fold.starts, leads)
            deciles[:, index, rows] = mean - Z90 * spread, mean + Z90 * spread

    thread_map(fill, fits)
    return label_hindcast(models, validation, record.months[starts], forecast, observed, deciles)
