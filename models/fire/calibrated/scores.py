"""Scores of simulated counts and sizes against the fires that burned."""

from collections.abc import Iterable

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.forecast import Fires, Forecast
from firehorizon.models.fire.months import years_of

_AREA_UNIT_HA = 404
"""Area is scored as log(1 + ha / 404), so that a month with one small fire differs from one with none."""


class Totals:
    """The `fires`, their `area_ha` and the `largest_ha` of each `(region, month, draw)`."""

    def __init__(self, simulated: Iterable[Fires], shape: tuple[int, ...]) -> None:
        self.fires, self.area_ha, self.largest_ha = (np.zeros(shape, np.float32) for _ in range(3))
        for fires in simulated:
            cell = np.ravel_multi_index((fires.region, fires.month, fires.draw), shape)
            firsts = np.flatnonzero(np.diff(cell, prepend=-1))
            self.fires.flat[cell[firsts]] = np.diff(firsts, append=len(cell))
            self.area_ha.flat[cell[firsts]] = np.add.reduceat(fires.area_ha, firsts)
            self.largest_ha.flat[cell[firsts]] = np.maximum.reduceat(fires.area_ha, firsts)


def crps(draws: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The continuous ranked probability score of draws along the last axis: E|X - y| - E|X - X'| / 2."""
    count = draws.shape[-1]
    weights = ((2 * np.arange(count) - count + 1) / count**2).astype(draws.dtype)
    return np.abs(draws - observed[..., None].astype(draws.dtype)).mean(-1) - np.sort(draws) @ weights


def count_scores(forecast: Forecast, totals: Totals, record: xr.Dataset) -> dict[str, float | None]:
    """Scores over the months of `record` and its regions that are not surroundings."""
    own = ~record["is_surroundings"].values
    counts, sizes = record["fires"].values, record["area_ha"].values[own]
    log_area, observed_log_area = (np.log1p(ha / _AREA_UNIT_HA) for ha in (totals.area_ha[own], sizes.sum(-1)))

    # A month's largest fire is judged among the draws that have a fire in that month.
    burned = counts[own] > 0
    drawn, largest = totals.largest_ha[own][burned], sizes.max(-1)[burned]
    rank = ((drawn > 0) & (drawn < largest[:, None])).sum(-1) / (drawn > 0).sum(-1).clip(1)
    return {
        "months": burned.size,
        "count_log_score": forecast.log_probability(counts)[own].sum(),
        "count_crps": crps(totals.fires[own], counts[own]).mean(dtype=float),
        "log_area_crps": crps(log_area, observed_log_area).mean(dtype=float),
        "largest_fire_coverage": np.mean(abs(rank - 0.5) <= 0.495) if burned.any() else None,
    }


def yearly_totals(totals: Totals, record: xr.Dataset) -> xr.Dataset:
    """Each year's observed `fires` and `area_ha` in all regions together, and percentiles of the simulated ones."""
    own = ~record["is_surroundings"].values
    years, firsts = np.unique(years_of(record), return_index=True)
    kinds = {
        "fires{}": (record["fires"].values, totals.fires),
        "area{}_ha": (record["area_ha"].values.sum(-1), totals.area_ha),
    }
    columns = {}
    for name, (observed, drawn) in kinds.items():
        columns[name.format("")] = np.add.reduceat(observed[own].sum(0), firsts)
        yearly = np.add.reduceat(drawn[own].sum(0, dtype=float), firsts)
        for percent in (5, 50, 95):
            columns[name.format(f"_p{percent:02}")] = np.percentile(yearly, percent, axis=-1, method="inverted_cdf")
    return xr.Dataset({name: ("year", values) for name, values in columns.items()}, {"year": years})
