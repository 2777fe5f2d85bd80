"""The outlook from the latest season, by models fitted to the whole record."""

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import Fold, calendar_index
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.outlook.distribution import Distribution
from firehorizon.models.vpd.outlook.hindcast import climatology
from firehorizon.models.vpd.outlook.record import MonthlyRecord
from firehorizon.models.vpd.outlook.skill import TERCILES, tercile_shares
from firehorizon.models.vpd.record import months_after
from firehorizon.models.vpd.terciles import label_forecast, normals


def latest_fold(record: MonthlyRecord) -> Fold:
    """Learns from every season, and starts from the last."""
    seasons = len(record.centres)
    return Fold(np.array([seasons - 1]), np.ones(seasons, bool))


def latest_terciles(record: MonthlyRecord, options: LeadOptions) -> np.ndarray:
    """The lower and upper tercile of the seasons ahead, as `(2, lead, place)`."""
    valid = months_after(record.centres[-1], np.arange(1, options.max_lead_months + 1))
    return normals(record.places, record.centres, options.tercile_base_years)[1:, calendar_index(valid)]


def label_latest(
    record: MonthlyRecord, model: str, forecast: Distribution, options: LeadOptions
) -> tuple[xr.Dataset, xr.Dataset]:
    """The regional and the gridded rows of a `(lead, place)` forecast."""
    cells, baseline = record.cells, climatology(record, latest_fold(record), options.max_lead_months)[0]
    anomaly, shares = forecast.mean - baseline, tercile_shares(forecast.cdf(latest_terciles(record, options)))
    skewed = {
        "p10_hpa": forecast.quantile(0.1) - baseline,
        "p90_hpa": forecast.quantile(0.9) - baseline,
        **{f"p_{name}": share for name, share in zip(TERCILES, shares, strict=True)},
    }
    # The columns that this derives from a normal spread are replaced by the skewed ones.
    regional, gridded = label_forecast(
        model, record.seasons, record.weights, anomaly[:, :cells], baseline[:, :cells], np.ones_like(anomaly), options
    )
    return (
        regional.assign({name: (("lead_months", "place"), values[:, cells:]) for name, values in skewed.items()}),
        gridded.assign({name: (("lead_months", "place"), values[:, :cells]) for name, values in skewed.items()}),
    )
