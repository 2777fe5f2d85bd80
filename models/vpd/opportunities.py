"""Seasonal forecasts of opportunity: the starts from which the detrended LIM expects to do best."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.family import Record, evolve
from firehorizon.models.vpd.hindcast import Fits
from firehorizon.models.vpd.nino import nino34
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.record import region_shares
from firehorizon.models.vpd.state import Fit
from firehorizon.models.vpd.verify import lead_coordinates


def signal_to_noise(fit: Fit, vpd: np.ndarray, shares: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """S² from every season, as `(start, lead, region)`: signal over error variance in each region's cells."""
    patterns = fit.state.patterns("vpd", vpd)
    norms = (patterns * shares.T[:, None, :]) @ patterns.T
    forecast = evolve(fit, np.arange(len(vpd)), leads)
    signal = np.stack([((forecast @ norm) * forecast).sum(axis=2) for norm in norms], axis=2)
    noise = np.einsum("lij,rij->lr", fit.lim.error_covariances(leads), norms)
    return np.maximum(signal, 0) / np.maximum(noise, 1e-12)


def find_opportunities(record: Record, fits: Fits, weights: xr.DataArray, options: VpdOptions) -> xr.Dataset:
    """Rank each start's S² among the starts that its own fold trained on."""
    leads, shares = np.arange(1, options.max_lead_months + 1), region_shares(weights)
    ratios, stronger = [], []
    for fold, family in fits:
        ratio = signal_to_noise(family.detrended, record.vpd.values, shares, leads)
        known = ratio[family.detrended.state.baseline.training]
        ratios.append(ratio[fold.starts])
        stronger += [100 * (known >= start).mean(axis=0) for start in ratios[-1]]
    starts, ratio = np.concatenate([fold.starts for fold, _ in fits]), np.concatenate(ratios)
    dims = ("init_month", "lead_months", "region")
    variables = {
        "signal_to_noise": (dims, ratio),
        "expected_skill": (dims, np.sqrt(ratio / (1 + ratio))),
        "stronger_starts_pct": (dims, np.array(stronger)),
        "is_sfo": (dims, np.array(stronger) < options.sfo_top_pct),
        "nino34_c": ("init_month", nino34(record.fields["sst"].seasons)[starts]),
    }
    labels = lead_coordinates(record.months[starts], len(leads))
    return xr.Dataset(variables, {**labels, "region": weights["region"].values})
