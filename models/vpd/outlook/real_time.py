"""The outlook as it would have been issued from every past start, which the fire outlook learns from."""

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import Fold, expanding_folds
from firehorizon.models.verification.hindcast import over_folds
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.model import outlook

FIRST_TRAINING_YEARS = 10
"""The shortest record that a real-time outlook is issued from."""
LEADS = 13
"""Enough to reach the season centred on the twelfth unobserved month."""


def real_time_means(observations: Observations, options: VpdOptions) -> xr.Dataset:
    """The mean outlook in each cell from every start that has enough of a past."""
    options = options.model_copy(update={"max_lead_months": max(options.max_lead_months, LEADS)})

    def forecast_fold(fold: Fold) -> xr.Dataset:
        vpd = outlook(observations, fold, options).mean[:, :LEADS, observations.cells]
        anomaly = vpd - observations.climatology(fold, LEADS)[..., observations.cells].astype(np.float32)
        dims = ("init_month", "lead_months", "cell")
        variables = {"anomaly_hpa": (dims, anomaly), "vpd_hpa": (dims, vpd)}
        return xr.Dataset(variables, observations.labels(fold.starts, LEADS)).drop_vars("overlaps_start")

    means = over_folds(forecast_fold, expanding_folds(observations.centres, FIRST_TRAINING_YEARS), "init_month")
    return means.assign_coords(lat=observations.vpd["lat"], lon=observations.vpd["lon"])
