"""Possible futures of the regions, for questions that span several seasons or regions."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.forecast import Lognormal
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.outlook.dynamics import seasonal_lim
from firehorizon.models.vpd.outlook.model import OutlookFit, unobserved_part
from firehorizon.models.vpd.terciles import TERCILES, latest_normals


def ensemble(
    observations: Observations, forecast: Lognormal, members: int, options: LeadOptions, seed: int
) -> xr.Dataset:
    """Members of the outlook from `observations.latest`.

    A stochastic LIM decides which members are dry where and when. Its ranks then pick quantiles of the outlook, so
    the members of any one region and lead agree with the published probabilities.
    """
    months = _simulate(observations, members, options.max_lead_months, np.random.default_rng(seed))
    seasons = np.stack([unobserved_part(months, lead) for lead in range(1, options.max_lead_months + 1)], axis=1)
    rank = seasons.argsort(axis=0, kind="stable").argsort(axis=0)
    vpd = forecast[0, :, observations.regions].quantile((rank + 0.5) / members)
    lower, upper = latest_normals(observations, options)[1:, :, observations.regions]
    tercile = np.array(TERCILES)[(vpd >= lower).astype(int) + (vpd > upper)]
    labels = xr.Dataset(coords=observations.labels(observations.latest.starts, options.max_lead_months)).isel(
        init_month=0
    )
    dims = ("member", "lead_months", "region")
    rows = labels.assign(vpd_hpa=(dims, vpd), tercile=(dims, tercile))
    return rows.assign_coords(member=np.arange(1, members + 1), region=observations.region_names)


def _simulate(observations: Observations, members: int, horizon: int, rng: np.random.Generator) -> np.ndarray:
    """What noise adds to each region's coming months, as `(member, month, region)` in hPa.

    A region follows the LIM's state, plus a damped remainder for what the EOFs leave out. The noise of a step is
    that of one past month, for all components and remainders together, so it keeps their dependence.
    """
    fit, last = OutlookFit(observations, observations.latest, horizon), len(observations.months) - 1
    departures, scale = fit.departures, fit.scale @ observations.region_shares
    regional = (departures.vpd * fit.scale[: last + 1]) @ observations.region_shares / scale[: last + 1]
    components = departures.components(departures.sizes[-1])
    history = departures.state[:, components]
    loadings = np.linalg.lstsq(history, regional)[0]
    remainder = regional - history @ loadings
    memory = (remainder[1:] * remainder[:-1]).sum(axis=0) / (np.square(remainder).sum(axis=0) + 1e-12)
    operators = seasonal_lim(departures, components)
    state_noise = history[1:] - np.vecmat(history[:-1], operators[fit.calendar[:last]])
    remainder_noise = remainder[1:] - memory * remainder[:-1]
    state, rest, months = np.zeros((members, len(loadings))), np.zeros((members, len(memory))), []
    for month in range(last, last + horizon):
        drawn = rng.integers(last, size=members)
        state = state @ operators[fit.calendar[month]] + state_noise[drawn]
        rest = memory * rest + remainder_noise[drawn]
        months.append((state @ loadings + rest) * scale[month + 1])
    return np.stack(months, axis=1)
