"""The fire record that the calibrated model learns from.

It is a Dataset of consecutive, fully mapped months: `fires` counts the large fires by `(region, month)`, and `area_ha`
holds their sizes by `(region, month, nth)`, padded with zeros. `area_km2`, `lat` and `lon` describe each region, and
the attribute `large_fire_ha` is the threshold. Selecting months selects their fires.

`region_set` names each region's set. A region that `is_surroundings` only lends its fires to the others' fit.
"""

from itertools import compress

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.predictors import monthly_means
from firehorizon.models.fire.hindcast import EVENTS
from firehorizon.models.fire.months import calendar_of
from firehorizon.models.fire.options import SizeOptions

_UNLESS_GIVEN = {"region_set": "", "is_surroundings": False}
_FIRELESS_CUTOFF_HA = 12_000
"""Above the threshold of a large fire. It is about the 95th percentile of large fires in the contiguous US."""


def fire_record(fires: xr.Dataset, regions: xr.Dataset, months: np.ndarray, large_fire_ha: float) -> xr.Dataset:
    """The record of a list of `fires`, each with a `region`, a `month` and an `area_ha`.

    `regions` has `area_km2`, `lat` and `lon` along `region`. Only large fires in those regions and months count.
    """
    region = regions.get_index("region").get_indexer(fires["region"].values)
    month = (fires["month"].values.astype("datetime64[M]") - months[0].astype("datetime64[M]")).astype(int)
    counts = (region >= 0) & (month >= 0) & (month < len(months)) & (fires["area_ha"].values > large_fire_ha)
    cell, area_ha = (region * len(months) + month)[counts], fires["area_ha"].values[counts]
    order = np.lexsort([area_ha, cell])
    cell, area_ha = cell[order], area_ha[order]
    nth = np.arange(len(cell)) - np.searchsorted(cell, cell)
    padded = np.zeros((regions.sizes["region"], len(months), nth.max(initial=0) + 1))
    padded[*np.divmod(cell, len(months)), nth] = area_ha
    return xr.Dataset(
        {"fires": (("region", "month"), (padded > 0).sum(-1)), "area_ha": (("region", "month", "nth"), padded)},
        {"region": regions["region"].values, "month": months}
        | {name: ("region", np.full(len(padded), value)) for name, value in _UNLESS_GIVEN.items()}
        | {name: ("region", values.values) for name, values in regions.variables.items() if name != "region"},
        {"large_fire_ha": large_fire_ha},
    )


def cutoffs_ha(record: xr.Dataset, options: SizeOptions) -> np.ndarray:
    """The size of a very large fire in each region, from the months whose `period`, if any, is tuning or training.

    As in the paper it is a percentile of the region's own fires. A region with none takes that of its set's.
    """
    if options.cutoff_ha is not None:
        return np.full(record.sizes["region"], options.cutoff_ha)
    months = record["period"].isin(["tuning", "training"]).values if "period" in record.coords else slice(None)
    sizes, sets = [own[own > 0] for own in record["area_ha"].values[:, months]], record["region_set"].values
    pooled = {name: np.concatenate([*compress(sizes, sets == name)]) for name in set(sets)}
    samples = [own if len(own) else pooled[name] for own, name in zip(sizes, sets, strict=True)]
    fireless = options.large_fire_ha + _FIRELESS_CUTOFF_HA
    return np.array([np.percentile(own, options.cutoff_percentile) if len(own) else fireless for own in samples])


def outcomes(record: xr.Dataset, cutoff_ha: np.ndarray) -> xr.Dataset:
    """`fires`, their `area_ha`, `had_large_fire` and `had_very_large_fire`, by region and month."""
    sizes = record["area_ha"].values
    variables = {
        "fires": record["fires"].values,
        "area_ha": sizes.sum(-1),
        "had_large_fire": record["fires"].values > 0,
        "had_very_large_fire": sizes.max(-1) > cutoff_ha[:, None],
    }
    coords = {dim: record[dim].values for dim in ("region", "month")}
    return xr.Dataset({name: (("region", "month"), values) for name, values in variables.items()}, coords)


def climatology(record: xr.Dataset, cutoff_ha: np.ndarray, months: np.ndarray) -> xr.Dataset:
    """`p_large_fire` and `p_very_large_fire` in `months`: how often that calendar month had one in `record`."""
    had = outcomes(record, cutoff_ha)
    calendar = months.astype("datetime64[M]").astype(int) % 12
    shares = {f"p_{e}": monthly_means(had[f"had_{e}"].values, calendar_of(record))[:, calendar] for e in EVENTS}
    coords = {"region": record["region"].values, "month": months}
    return xr.Dataset({name: (("region", "month"), values) for name, values in shares.items()}, coords)
