"""The Niño 3.4 index, on any grid."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.anomalies import fit_baseline

_BOX = {"lat": (-5, 5), "lon": (-170, -120)}
_MIN_COVERAGE = 0.5


def nino34(sst: xr.DataArray) -> np.ndarray:
    """The anomaly of the seasons `sst (month, cell)` in the box; NaN if the cells cover under half of it.

    Cells count by their overlap with the box, so a grid that is coarser than the box still gives an index.
    """
    coverage = _overlap(sst["lat"].values, *_BOX["lat"]) * _overlap(sst["lon"].values, *_BOX["lon"])
    if coverage.sum() < _MIN_COVERAGE:
        return np.full(len(sst), np.nan)
    return fit_baseline(sst["month"].values, np.ones(len(sst), bool)).anomalies(sst.values @ coverage / coverage.sum())


def _overlap(centres: np.ndarray, low: float, high: float) -> np.ndarray:
    """The share of the interval that each cell spans. A single row or column is taken to span all of it."""
    gaps = np.diff(np.unique(centres))
    if not len(gaps):
        return ((centres >= low) & (centres <= high)).astype(float)
    half = np.quantile(gaps, 0.5, method="lower") / 2
    return np.maximum(np.minimum(centres + half, high) - np.maximum(centres - half, low), 0) / (high - low)
