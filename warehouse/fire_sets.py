"""Fire months and weather as arrays, one set of regions at a time. Sets overlap, so they are never pooled."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
import xarray as xr

from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.catalog.fire_inputs import FIRE_REGION_STATUS
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY
from firehorizon.warehouse.steps import Run


@dataclass(frozen=True)
class FireSet:
    """`weather` has every region of the set that is observed whenever the `modelled` ones all are."""

    name: str
    modelled: list[str]
    projected: list[str]
    weather: xr.Dataset

    def record(self, occurrence: pl.DataFrame) -> xr.Dataset:
        """Rows of `fire_occurrence`, in the regions and months that have weather."""
        rows = occurrence.filter(pl.col("region_set") == self.name)
        record = to_dataset(rows, ["region", "month"], ["fires", "had_large_fire", "had_very_large_fire", "cutoff_ha"])
        return xr.align(record, self.weather, join="inner")[0]


def weather_array(rows: pl.DataFrame, *dims: str) -> xr.Dataset:
    """The weather variables that every row has, over `dims` and `month`."""
    variables = [c.name for c in WEATHER_MONTHLY.values if c.type == "DOUBLE" and not rows[c.name].has_nulls()]
    return to_dataset(rows, [*dims, "month"], variables)


def fire_sets(run: Run) -> Iterator[FireSet]:
    """Each set that has a modelled region. Needs `fire_region_status` and `weather_monthly` declared."""
    rows = run.read(WEATHER_MONTHLY)
    for (name,), status in (
        run.read(FIRE_REGION_STATUS).filter("is_modelled").group_by("region_set", maintain_order=True)
    ):
        modelled = status["region"].to_list()
        weather = weather_array(rows.filter(pl.col("region_set") == name), "region")
        months = weather.sel(region=modelled).dropna("month")["month"]
        projected = status.filter("is_projected")["region"].to_list()
        yield FireSet(name, modelled, projected, weather.sel(month=months).dropna("region"))
