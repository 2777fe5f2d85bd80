"""Seasonal forecasts of opportunity (SFOs; Sect. 2.2.4): the starts from which the detrended LIM expects most skill."""

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.lim.fit import Lim
from firehorizon.models.vpd.lim.pair import fit_pair
from firehorizon.models.vpd.nino import nino34
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions


def signal_to_noise(lim: Lim, vpd: np.ndarray, shares: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """S² of Eq. 11 from every season of `vpd (season, cell)`, as `(start, lead, region)`.

    The paper takes the traces over the whole state. Here they run over the VPD of each region's cells, by area.
    """
    patterns = lim.state.patterns("vpd", vpd)
    norms = (patterns * shares.T[:, None, :]) @ patterns.T
    forecast = lim.evolve(np.arange(len(vpd)), leads)
    signal = np.stack([((forecast @ norm) * forecast).sum(axis=2) for norm in norms], axis=2)  # Eq. 9
    noise = np.einsum("lij,rij->lr", lim.operator.error_covariances(leads), norms)
    return np.maximum(signal, 0) / np.maximum(noise, 1e-12)


def opportunities(observations: Observations, fold: Fold, options: VpdOptions) -> xr.Dataset:
    """The S² of each start of the fold, and its rank among the starts that the fold trained on."""
    lim, leads = fit_pair(observations, fold, options).detrended, np.arange(1, options.max_lead_months + 1)
    all_starts = signal_to_noise(lim, observations.seasonal["vpd"].values, observations.region_shares, leads)
    ratio, in_training = all_starts[fold.starts], all_starts[lim.state.baseline.training]
    stronger_pct = np.array([100 * (in_training >= start).mean(axis=0) for start in ratio])
    dims = ("init_month", "lead_months", "region")
    variables = {
        "signal_to_noise": (dims, ratio),
        "expected_skill": (dims, np.sqrt(ratio / (1 + ratio))),  # Eq. 12
        "stronger_starts_pct": (dims, stronger_pct),
        "is_sfo": (dims, stronger_pct < options.sfo_top_pct),
        "nino34_c": ("init_month", nino34(observations.seasonal["sst"].array)[fold.starts]),
    }
    return xr.Dataset(variables, observations.labels(fold.starts, len(leads)))
