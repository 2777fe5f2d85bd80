"""The hindcast loop."""

from collections.abc import Callable, Iterable

import xarray as xr

from firehorizon.models.parallel import thread_map


def over_folds[F](forecast: Callable[[F], xr.Dataset], folds: Iterable[F], dim: str) -> xr.Dataset:
    """Fit and forecast each fold, on every core, and join the results along `dim`."""
    results = thread_map(forecast, folds)
    return xr.concat(results, dim, data_vars="minimal", coords="minimal", compat="override", join="override")
