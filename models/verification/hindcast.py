"""The hindcast loop."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_stream
from firehorizon.models.verification.folds import Fold


def over_folds(forecast: Callable[[Fold], xr.Dataset], folds: Sequence[Fold], dim: str) -> xr.Dataset:
    """Fit and forecast each fold, on every core, and join the results along `dim`, which has a fold's starts.

    Each result is copied into place as it arrives. Concatenating them at the end would take twice the memory.
    """
    edges = np.cumsum([0, *(len(fold.starts) for fold in folds)])
    joined: dict[Hashable, xr.Variable] = {}
    for index, result in enumerate(thread_stream(forecast, folds)):
        for name, variable in result.variables.items():
            if dim not in variable.dims:
                joined[name] = variable
                continue
            if name not in joined:
                shape = [edges[-1] if axis == dim else size for axis, size in variable.sizes.items()]
                joined[name] = xr.Variable(variable.dims, np.empty(shape, variable.dtype))
            joined[name][{dim: slice(edges[index], edges[index + 1])}] = variable
    return xr.Dataset({name: joined[name] for name in result}, {name: joined[name] for name in result.coords})
