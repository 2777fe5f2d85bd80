"""Forecasts of the past by the outlook and its baseline, on the folds and anomalies of the other VPD models."""

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.folds import Fold, calendar_index, expanding_folds
from firehorizon.models.vpd.anomalies import at_leads, fit_baseline
from firehorizon.models.vpd.options import Validation, ValidationOptions
from firehorizon.models.vpd.outlook.model import MODELS, outlook
from firehorizon.models.vpd.outlook.record import MonthlyRecord
from firehorizon.models.vpd.outlook.skill import score_cases
from firehorizon.models.vpd.record import months_after
from firehorizon.models.vpd.verify import label_hindcast, lead_coordinates, make_folds

FIRST_TRAINING_YEARS = 10
"""The shortest record that a real-time outlook is issued from."""
REAL_TIME_LEADS = 13
"""Enough to reach the season centred on the twelfth unobserved month."""


def climatology(record: MonthlyRecord, fold: Fold, max_lead: int) -> np.ndarray:
    """The training mean of each season that the fold forecasts, as `(start, lead, place)`."""
    valid = months_after(record.centres[fold.starts], np.arange(1, max_lead + 1))
    return fit_baseline(record.centres, fold.training).coefficients(record.places)[calendar_index(valid)]


def hindcast(
    record: MonthlyRecord, validation: Validation, options: ValidationOptions
) -> tuple[xr.Dataset, xr.Dataset]:
    """The gridded hindcasts, ready for `verify`, and the result of `score_cases` for every start."""
    folds, leads, cells = make_folds(record.centres, validation, options), options.max_lead_months, record.cells
    starts = np.concatenate([fold.starts for fold in folds])
    forecast = np.empty((len(MODELS), len(starts), leads, cells), np.float32)
    observed = np.empty_like(forecast[0])
    deciles = np.empty((2, *forecast.shape[:3], record.shares.shape[1]))

    def fill(fold: Fold) -> xr.Dataset:
        rows, baseline = fold.starts - starts[0], climatology(record, fold, leads)
        observed[rows] = (at_leads(record.places, fold.starts, leads) - baseline)[..., :cells]
        distributions = {name: model(record, fold, leads) for name, model in MODELS.items()}
        for index, distribution in enumerate(distributions.values()):
            forecast[index, rows] = (distribution.mean - baseline)[..., :cells]
            regional = distribution[..., cells:]
            deciles[:, index, rows] = [regional.quantile(level) - baseline[..., cells:] for level in (0.1, 0.9)]
        return score_cases(record, fold, distributions, options)

    scored = xr.concat(thread_map(fill, folds), "init_month", data_vars="all").assign_coords(validation=validation)
    return label_hindcast(list(MODELS), validation, record.centres[starts], forecast, observed, deciles), scored


def real_time_means(record: MonthlyRecord, made: xr.Dataset | None) -> xr.Dataset:
    """The real-time outlook in each cell from every start that has enough of a past.

    `made` is the gridded real-time hindcast, if there is one: its folds need not be fitted again.
    """

    def issue(fold: Fold) -> np.ndarray:
        starts, baseline = record.centres[fold.starts], climatology(record, fold, REAL_TIME_LEADS)[..., : record.cells]
        if made is not None and made.sizes["lead_months"] >= REAL_TIME_LEADS and starts[0] in made["init_month"]:
            anomaly = made["anomaly_hpa"].sel(model="outlook", init_month=starts).values[:, :REAL_TIME_LEADS]
        else:
            anomaly = outlook(record, fold, REAL_TIME_LEADS).mean[..., : record.cells] - baseline
        return np.stack([anomaly, np.maximum(baseline + anomaly, 0)], dtype=np.float32)

    folds = expanding_folds(record.centres, FIRST_TRAINING_YEARS)
    anomaly, vpd = np.concatenate(thread_map(issue, folds), axis=1)
    dims = ("init_month", "lead_months", "cell")
    labels = lead_coordinates(record.centres[folds[0].starts[0] :], REAL_TIME_LEADS)
    means = xr.Dataset({"anomaly_hpa": (dims, anomaly), "vpd_hpa": (dims, vpd)}, labels)
    return means.drop_vars("overlaps_start").assign_coords(lat=record.vpd["lat"], lon=record.vpd["lon"])
