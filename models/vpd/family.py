"""The paper's models, fitted together: the LIM, its trend, the detrended LIM, and the filters of each."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.vpd.anomalies import Baseline, fit_baseline
from firehorizon.models.vpd.eofs import Field
from firehorizon.models.vpd.options import LimOptions
from firehorizon.models.vpd.record import three_month_means
from firehorizon.models.vpd.state import Fit, fit_operator, fit_state
from firehorizon.models.vpd.trend import Trend, find_trend, linear_trend

WITH_TREND = ("lim", "lim_trend_only", "persistence")
DETRENDED = ("lim_detrended", "lim_sst_coupled", "lim_vpd_only")


class Record:
    """The seasons of every field, prepared once for all fits."""

    def __init__(self, monthly: Mapping[str, xr.DataArray]) -> None:
        self.fields = {name: Field(name, three_month_means(field)) for name, field in monthly.items()}
        self.vpd = self.fields["vpd"].seasons
        self.months: np.ndarray = self.vpd["month"].values


@dataclass(frozen=True)
class Family:
    """Its forecasts are linear in VPD, so `values (season, place)` may be cells, regional means or both."""

    months: np.ndarray
    full: Fit
    trend: Trend
    detrended: Fit
    options: LimOptions

    def fit_of(self, model: str) -> Fit:
        return self.detrended if model in DETRENDED else self.full

    def baseline(self, model: str) -> Baseline:
        """What the model's anomalies are measured from."""
        return self.fit_of(model).state.baseline

    @property
    def is_coupled(self) -> np.ndarray:
        """Which modes of the detrended LIM are SST-coupled. Conjugates have the same share, so they stay together."""
        shares = mode_shares(self.detrended, "sst")
        vpd_eofs = (self.detrended.state.field == "vpd").sum()
        return shares > (self.options.coupled_sst_share or np.sort(shares)[vpd_eofs - 1])

    def refit_operators(self, training: np.ndarray) -> "Family":
        """Only the two operators learn again, as in the paper's cross-validation."""
        full, detrended = (
            fit_operator(f.offered, training, self.options.lag_months) for f in (self.full, self.detrended)
        )
        return Family(self.months, full, self.trend, detrended, self.options)

    def predict(self, model: str, values: np.ndarray, starts: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """Forecast anomalies, as `(start, lead, place)`."""
        if model == "persistence":
            return np.repeat(self.baseline(model).anomalies(values)[starts, None], len(leads), axis=1)
        fit, kept = self.fit_of(model), self.modes_of(model)
        if kept is None:
            line = linear_trend(self.baseline(model).training)
            slope = fit_baseline(self.months, self.baseline(model).training, line.series).coefficients(values)[-1]
            return np.multiply.outer(line.series[starts, None] + line.change(leads), slope)
        evolved = evolve(fit, starts, leads, kept)
        flat = evolved.reshape(-1, evolved.shape[2]) @ fit.state.patterns("vpd", values)
        return flat.reshape(len(starts), len(leads), -1)

    def modes_of(self, model: str) -> np.ndarray | bool | None:
        """The modes that a model starts from; None for the trend of a record with no trend mode."""
        if model == "lim_trend_only":
            mode = find_trend(self.full, self.options).mode
            return None if mode is None else np.arange(len(self.full.lim.rates)) == mode
        return {"lim_sst_coupled": self.is_coupled, "lim_vpd_only": ~self.is_coupled}.get(model, True)


def evolve(fit: Fit, starts: np.ndarray, leads: np.ndarray, kept: np.ndarray | bool = True) -> np.ndarray:
    """The forecast state, as `(start, lead, component)`."""
    return np.tensordot(fit.state.pcs[starts], fit.lim.propagators(leads, kept), axes=(1, 2))


def mode_shares(fit: Fit, field: str) -> np.ndarray:
    """The share of each mode's squared amplitude that lies in this field."""
    return np.minimum(np.square(np.abs(fit.lim.modes[fit.state.field == field])).sum(axis=0), 1)


def fit_full(record: Record, training: np.ndarray, options: LimOptions) -> Fit:
    """The LIM of all fields, trend included."""
    state = fit_state(list(record.fields.values()), fit_baseline(record.months, training), options)
    return fit_operator(state, training, options.lag_months)


def fit_family(record: Record, training: np.ndarray, options: LimOptions) -> Family:
    """Climatology, EOFs, trend and operators, all from the `training` seasons alone."""
    full = fit_full(record, training, options)
    trend = find_trend(full, options)
    baseline = fit_baseline(record.months, training, trend.series)
    state = fit_state([record.fields["sst"], record.fields["vpd"]], baseline, options)
    return Family(record.months, full, trend, fit_operator(state, training, options.lag_months), options)
