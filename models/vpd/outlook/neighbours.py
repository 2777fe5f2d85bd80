"""Which cells are near which. Only geometry is used, so nothing here can leak held-out years."""

import numpy as np
import xarray as xr
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from firehorizon.models.vpd.eofs import area_shares

_EARTH_RADIUS_KM = 6371.0
_NEIGHBOURHOOD_KM = 600.0
"""Standard deviation of the Gaussian that says which cells are neighbours: about the size of a drought."""
_NEAREST_KM = 300.0
"""Another grid's value says nothing about a cell that is further away."""


def _positions_km(field: xr.DataArray) -> np.ndarray:
    lat, lon = np.radians(field["lat"].values), np.radians(field["lon"].values)
    return _EARTH_RADIUS_KM * np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)


def at_nearest(field: xr.DataArray, target: xr.DataArray) -> np.ndarray:
    """The values of a `(month, cell)` field at the cells of `target`; zero where it has no cell nearby."""
    distance, nearest = KDTree(_positions_km(field)).query(_positions_km(target))
    return field.values[:, nearest] * (distance <= _NEAREST_KM)


class Neighbourhood:
    """Gaussian means over nearby cells. They pass through a coarse lattice, so the cost is linear in the cells."""

    def __init__(self, field: xr.DataArray) -> None:
        cells, spacing = _positions_km(field), _NEIGHBOURHOOD_KM / 2
        lattice = np.unique(np.round(cells / spacing), axis=0) * spacing
        kernel = np.exp(-cdist(cells, lattice, "sqeuclidean") / _NEIGHBOURHOOD_KM**2)
        gather = kernel * area_shares(field)[:, None]
        self._gather, self._scatter = gather / gather.sum(axis=0), kernel.T / kernel.sum(axis=1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean around each cell of `values (..., cell)`."""
        gather, scatter = self._gather.astype(values.dtype), self._scatter.astype(values.dtype)
        return np.tensordot(np.tensordot(values, gather, axes=1), scatter, axes=1)
