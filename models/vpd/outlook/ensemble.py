"""Possible futures of the regions, for questions that span several seasons or regions."""

import numpy as np
import xarray as xr
from scipy.linalg import block_diag

from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.outlook.distribution import Distribution
from firehorizon.models.vpd.outlook.dynamics import monthly_lim, truncations
from firehorizon.models.vpd.outlook.forecast import latest_terciles
from firehorizon.models.vpd.outlook.model import unobserved_part
from firehorizon.models.vpd.outlook.record import MonthlyRecord
from firehorizon.models.vpd.outlook.skill import TERCILES
from firehorizon.models.vpd.outlook.state import fit_state
from firehorizon.models.vpd.verify import lead_coordinates


def ensemble(
    record: MonthlyRecord, forecast: Distribution, members: int, options: LeadOptions, seed: int
) -> xr.Dataset:
    """Members of the latest `(lead, place)` outlook.

    A stochastic LIM decides which members are dry where and when. Its ranks then pick quantiles of the outlook, so
    the members of any one region and lead agree with the published probabilities.
    """
    months = _simulate(record, members, options.max_lead_months, np.random.default_rng(seed))
    seasons = np.stack([unobserved_part(months, lead) for lead in range(1, options.max_lead_months + 1)], axis=1)
    rank = seasons.argsort(axis=0, kind="stable").argsort(axis=0)
    vpd = forecast[:, record.cells :].quantile((rank + 0.5) / members)
    lower, upper = latest_terciles(record, options)[..., record.cells :]
    tercile = np.array(TERCILES)[(vpd >= lower).astype(int) + (vpd > upper)]
    labels = xr.Dataset(coords=lead_coordinates(record.centres[-1:], options.max_lead_months)).isel(init_month=0)
    dims = ("member", "lead_months", "region")
    rows = labels.assign(vpd_hpa=(dims, vpd), tercile=(dims, tercile))
    return rows.assign_coords(member=np.arange(1, members + 1), region=record.weights["region"].values)


def _simulate(record: MonthlyRecord, members: int, horizon: int, rng: np.random.Generator) -> np.ndarray:
    """What noise adds to each region's coming months, as `(member, month, region)` in hPa.

    A region follows the LIM's state, plus a damped remainder for what the EOFs leave out. The noise of a step is
    that of one past month, for all components and remainders together, so it keeps their dependence.
    """
    state = fit_state(record, np.ones(len(record.months), bool))
    components, propagator = monthly_lim(state, truncations(state)[-1])
    scale = state.scale @ record.shares
    regional = (state.vpd * state.scale[state.calendar]) @ record.shares / scale[state.calendar]
    loadings = np.linalg.lstsq(components, regional)[0]
    remainder = regional - components @ loadings
    memory = (remainder[1:] * remainder[:-1]).sum(axis=0) / (np.square(remainder).sum(axis=0) + 1e-12)
    history, step = np.hstack([components, remainder]), block_diag(propagator, np.diag(memory))
    noise, to_regions = history[1:] - history[:-1] @ step, np.vstack([loadings, np.eye(len(memory))])
    current, months = np.zeros((members, len(step))), []
    for ahead in range(1, horizon + 1):
        current = current @ step + noise[rng.integers(len(noise), size=members)]
        months.append(current @ to_regions * scale[(state.calendar[-1] + ahead) % 12])
    return np.stack(months, axis=1)
