"""The paper's two LIMs, fitted together: the first gives the trend, which the second is detrended by."""

from dataclasses import dataclass, replace

import numpy as np

from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.anomalies import fit_baseline
from firehorizon.models.vpd.forecast import once_per_fold
from firehorizon.models.vpd.lim.fit import Lim, fit_lim, fit_state
from firehorizon.models.vpd.lim.trend import Trend, find_trend
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import LimOptions, VpdOptions


@dataclass(frozen=True)
class LimPair:
    with_trend: Lim
    trend: Trend
    detrended: Lim
    coupled_sst_share: float | None

    @property
    def by_name(self) -> dict[str, Lim]:
        return {"lim": self.with_trend, "lim_detrended": self.detrended}

    @property
    def subspaces(self) -> dict[str, np.ndarray]:
        """Eq. 8: the detrended modes in each subspace. Conjugates have the same share of SST, so they stay together."""
        shares = self.detrended.mode_shares("sst")
        vpd_eofs = (self.detrended.state.field == "vpd").sum()
        is_coupled = shares > (self.coupled_sst_share or np.sort(shares)[vpd_eofs - 1])
        return {"all": np.ones_like(is_coupled), "sst_coupled": is_coupled, "vpd_only": ~is_coupled}


def fit_with_trend(observations: Observations, training: np.ndarray, options: LimOptions) -> Lim:
    """The LIM of every field, trend included."""
    climatology = fit_baseline(observations.centres, training)
    state = fit_state(list(observations.seasonal.values()), climatology, options)
    return fit_lim(state, training, options.lag_months)


@once_per_fold
def fit_pair(observations: Observations, fold: Fold, options: VpdOptions) -> LimPair:
    """Climatology, EOFs, trend and operators from the training seasons; or, as in Sect. 2.2.2, just the operators."""
    if fold.is_operator_only:
        whole = fit_pair(observations, observations.latest, options)
        with_trend = fit_lim(whole.with_trend.untruncated, fold.training, options.lag_months)
        detrended = fit_lim(whole.detrended.untruncated, fold.training, options.lag_months)
        return replace(whole, with_trend=with_trend, detrended=detrended)
    with_trend = fit_with_trend(observations, fold.training, options)
    trend = find_trend(with_trend, options)
    baseline = fit_baseline(observations.centres, fold.training, trend.series)  # Eq. 7
    state = fit_state([observations.seasonal["sst"], observations.seasonal["vpd"]], baseline, options)
    return LimPair(with_trend, trend, fit_lim(state, fold.training, options.lag_months), options.coupled_sst_share)
