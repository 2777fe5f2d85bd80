"""Seasonal dryness and fire outlooks, and fire projections, as a DuckDB and Parquet warehouse.

`run` builds a warehouse, `connect` opens it, `load` reads one input, and `definitions` gives the Dagster assets.
`LIM`, `VPDOutlook`, `TreeEnsemble` and `FireModel` fit and predict on xarray data. Bad input raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firehorizon.models.errors import InputError

if TYPE_CHECKING:
    from firehorizon.api import connect, definitions, load, run
    from firehorizon.models.fire.calibrated.api import FireModel
    from firehorizon.models.fire.forests.model import TreeEnsemble
    from firehorizon.models.vpd.lim.api import LIM
    from firehorizon.models.vpd.outlook.api import VPDOutlook

__all__ = ["LIM", "FireModel", "InputError", "TreeEnsemble", "VPDOutlook", "connect", "definitions", "load", "run"]

_MODULES = {
    **dict.fromkeys(("run", "connect", "load", "definitions"), "api"),
    "LIM": "models.vpd.lim.api",
    "VPDOutlook": "models.vpd.outlook.api",
    "FireModel": "models.fire.calibrated.api",
    "TreeEnsemble": "models.fire.forests.model",
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that the command line starts at once."""
    if name not in _MODULES:
        raise AttributeError(f"module 'firehorizon' has no attribute {name!r}")
    return getattr(import_module(f"firehorizon.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
