"""Scores of probabilities of yes-or-no events, by region and pooled, with intervals from resampling whole years.

Arrays have the dimensions `region` and `month`, and any others. A NaN forecast is left out, with its reference.
Results have one more region, labelled None, that pools the others.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.verification.bootstrap import bounds, resample_counts

LOG_SCORE_FLOOR = 1e-3
"""A frequency of zero would make one surprise infinitely bad, so the log score holds probabilities this far from it."""
MIN_BOOTSTRAP_YEARS = 5
"""Resampling fewer years gives intervals that are far too narrow, so none is given."""
RELIABILITY_EDGES = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1])


def brier_score(forecast: xr.DataArray, outcome: xr.DataArray) -> xr.DataArray:
    """The squared error of each forecast."""
    return (forecast - outcome) ** 2


def log_score(forecast: xr.DataArray, outcome: xr.DataArray) -> xr.DataArray:
    """Minus the natural logarithm of the probability that each forecast gave to what happened."""
    return -xr.ufuncs.log((1 - abs(forecast - outcome)).clip(LOG_SCORE_FLOOR, 1 - LOG_SCORE_FLOOR))


def _yearly(values: xr.DataArray) -> xr.DataArray:
    """Sums by year along the last axis, with the pooled region added."""
    values = values.transpose("region", ..., "month")
    _, firsts = np.unique(values["month"].values.astype("datetime64[Y]"), return_index=True)
    sums = np.add.reduceat(np.nan_to_num(values.values.astype(float)), firsts, axis=-1)
    coords = {dim: values[dim].values for dim in values.dims[1:-1]} | {"region": [*values["region"].values, None]}
    return xr.DataArray(np.concatenate([sums, sums.sum(0, keepdims=True)]), coords, (*values.dims[:-1], "year"))


@dataclass(frozen=True)
class Verifier:
    """Scores forecasts. The same years are drawn for every region and model, as regions burn together."""

    draws: int
    seed: int

    def skill(self, forecast: xr.DataArray, reference: xr.DataArray, outcome: xr.DataArray) -> xr.Dataset:
        """Brier and log scores, and their skill over `reference`."""
        is_scored = (forecast + reference + outcome).notnull()
        months = _yearly(is_scored)
        result = xr.Dataset(
            {
                "regions": _yearly(is_scored & (is_scored.cumsum("month") == 1)).sum("year"),
                "years": (months > 0).sum("year"),
                "months": months.sum("year"),
                "event_months": _yearly(outcome.where(is_scored)).sum("year"),
                "expected_event_months": _yearly(forecast.where(is_scored)).sum("year"),
            }
        )
        for name, score in (("brier", brier_score), ("log", log_score)):
            own, base = (_yearly(score(p, outcome).where(is_scored)) for p in (forecast, reference))
            result[f"{name}_score"] = own.sum("year") / result["months"]
            result.update(self._ratio(f"{name}_skill", base - own, base, months))
        return _without_empty(result)

    def gain(
        self, name: str, forecast: xr.DataArray, rival: xr.DataArray, reference: xr.DataArray, outcome: xr.DataArray
    ) -> xr.Dataset:
        """By how much the Brier skill exceeds that of `rival`, on the months that both forecast."""
        better = brier_score(rival, outcome) - brier_score(forecast, outcome)
        is_scored = better.notnull()
        base = brier_score(reference, outcome).where(is_scored)
        return self._ratio(name, _yearly(better), _yearly(base), _yearly(is_scored))

    def reliability(self, forecast: xr.DataArray, outcome: xr.DataArray) -> xr.Dataset:
        """How often the event happened in each range of forecast probability."""
        low = xr.DataArray(RELIABILITY_EDGES[:-1], {"bin_low": RELIABILITY_EDGES[:-1]})
        high = low.copy(data=RELIABILITY_EDGES[1:])
        is_inside = (forecast >= low) & ((forecast < high) | (high == 1))
        months = _yearly(is_inside)
        result = self._ratio("observed_frequency", _yearly(outcome * is_inside), months, months)
        result["months"] = months.sum("year")
        result["mean_probability"] = _yearly(forecast * is_inside).sum("year") / result["months"]
        return _without_empty(result).assign_coords(bin_high=high)

    def _ratio(self, name: str, above: xr.DataArray, below: xr.DataArray, months: xr.DataArray) -> xr.Dataset:
        """The ratio of two sums over years, and its 95% interval. NaN where it is not defined."""
        has_interval = ((months > 0).sum("year") >= MIN_BOOTSTRAP_YEARS).transpose(*above.dims[:-1]).values
        counts = resample_counts(above.sizes["year"], self.draws, self.seed).T
        tops, bottoms = (sums.transpose(*above.dims).values[has_interval].astype(np.float32) for sums in (above, below))
        limits = np.full((*has_interval.shape, 2), np.nan)
        if has_interval.any():
            with np.errstate(divide="ignore", invalid="ignore"):
                limits[has_interval] = [
                    bounds(top @ counts / (bottom @ counts)) for top, bottom in zip(tops, bottoms, strict=True)
                ]
        ratio = above.sum("year") / below.sum("year")
        low, high = ratio.copy(data=limits[..., 0]), ratio.copy(data=limits[..., 1])
        result = xr.Dataset({name: ratio, f"{name}_low": low, f"{name}_high": high})
        return result.where(np.isfinite(result))


def _without_empty(result: xr.Dataset) -> xr.Dataset:
    """All NaN where nothing was scored, so that no row is written."""
    return result.where(result["months"] > 0)
