"""The forecast from the latest season, by models fitted to the whole record."""

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.family import DETRENDED, Family, Record
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.record import months_after, region_shares, with_regions
from firehorizon.models.vpd.spread import error_spread
from firehorizon.models.vpd.terciles import label_forecast


def latest_forecast(
    record: Record, family: Family, model: str, weights: xr.DataArray, options: LeadOptions
) -> tuple[xr.Dataset, xr.Dataset]:
    """By region and by cell. A detrended model's baseline carries the trend forward, or its VPD would be biased."""
    leads, cells = np.arange(1, options.max_lead_months + 1), record.vpd.sizes["cell"]
    values = with_regions(record.vpd.values, region_shares(weights))
    calendar = calendar_index(months_after(record.months[-1:], leads)[0])
    anomaly = family.predict(model, values, np.array([len(values) - 1]), leads)[0]
    spread = error_spread(family, model, values, leads)[leads - 1, calendar]
    coefficients = family.baseline(model).coefficients(values)
    baseline = coefficients[calendar]
    if model in DETRENDED:
        series, change = family.trend.series, family.trend.change(leads)
        baseline = baseline + np.outer(series[-1] + change, coefficients[-1])
        surprise = [np.mean(np.square(series[lead:] - series[:-lead] - change[lead - 1])) for lead in leads]
        spread = np.hypot(spread, np.outer(np.sqrt(surprise), coefficients[-1]))
    return label_forecast(model, record.vpd, weights, anomaly[:, :cells], baseline[:, :cells], spread, options)
