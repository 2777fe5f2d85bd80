"""Large fires and weather as the arrays that the calibrated model takes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.calibrated.forecast import Fires, Forecast
from firehorizon.models.fire.calibrated.options import EventOptions
from firehorizon.models.fire.calibrated.pooling import distances_km
from firehorizon.models.fire.calibrated.predictors import VARIABLES
from firehorizon.models.fire.calibrated.record import cutoffs_ha, fire_record, outcomes
from firehorizon.models.fire.options import SizeOptions
from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.catalog.fire_events import FIRE_AREAS, FIRE_SURROUNDINGS
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, LARGE_FIRES
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY
from firehorizon.warehouse.steps import Run

RECORD_TABLES = (LARGE_FIRES, FIRE_SURROUNDINGS, FIRE_PERIODS, FIRE_AREAS)
"""What `record_sets` and `lands` read, besides `weather_monthly` and `SizeOptions`."""
SURROUNDINGS_KM = 150
_SAME_LAND = 0.95
"""Sets cover the same land if this share of their fires is in both."""


@dataclass(frozen=True)
class Observed:
    """A record (`models/fire/calibrated/record.py`), and the weather of the same regions."""

    record: xr.Dataset
    weather: xr.Dataset

    @property
    def regions(self) -> list[str]:
        """The user's regions, without any surroundings."""
        return self.record["region"].values[~self.record["is_surroundings"].values].tolist()

    def cutoff_ha(self, options: SizeOptions) -> np.ndarray:
        """The size of a very large fire in each region of the record."""
        return cutoffs_ha(self.record, options)

    def with_outcomes(self, cutoff_ha: np.ndarray) -> xr.Dataset:
        """The record with `had_large_fire` and `had_very_large_fire`."""
        return self.record.assign(outcomes(self.record, cutoff_ha)[["had_large_fire", "had_very_large_fire"]])


@dataclass(frozen=True)
class RecordSet(Observed):
    """One set of regions."""

    name: str
    fire_ids: frozenset[str]
    overlaps: bool

    @property
    def has_total(self) -> bool:
        """Whether there are several regions that can be added up."""
        return len(self.regions) > 1 and not self.overlaps


@dataclass(frozen=True)
class Land(Observed):
    """The sets that cover the same land, one after the other along `region`."""

    sets: list[RecordSet]


def record_sets(run: Run) -> list[RecordSet]:
    """Each set of regions, in the months in which all of them have weather."""
    regions = run.read(FIRE_AREAS)
    periods = {period: np.array(span, "datetime64[D]") for period, *span in run.read(FIRE_PERIODS).rows()}
    weather, fires, around = run.read(WEATHER_MONTHLY), run.read(LARGE_FIRES), run.read(FIRE_SURROUNDINGS)
    sets = []
    for (name,), own in regions.sort("region_set", "region").group_by("region_set", maintain_order=True):
        series = _weather(weather.join(own, "region", "semi"))
        months = series["month"].values
        months = months[(months >= periods["record"][0]) & (months <= periods["record"][1])]
        if len(months) < 36:
            raise TooLittleData(f"`fire.weather` and `fire.fires` share {len(months)} months in `{name}`, and need 36.")
        places = _with_surroundings(own, around)
        inside = fires.join(own, "region", "semi")
        listed = pl.concat([inside, around.with_columns(region=_around(pl.col("region")))], how="diagonal_relaxed")
        record = fire_record(
            xr.Dataset({column: ("fire", listed[column].to_numpy()) for column in ("region", "month", "area_ha")}),
            xr.Dataset({c.name: ("region", c.to_numpy()) for c in places.drop("weather_of")}),
            months,
            run.options(SizeOptions).large_fire_ha,
        )
        period = np.full(len(months), None)
        for part, (first, last) in periods.items():
            period[(months >= first) & (months <= last) & (part != "record")] = part
        series = series.sel(region=places["weather_of"].to_numpy()).assign_coords(region=record["region"].values)
        fire_ids, overlaps = frozenset(inside["fire_id"]), own["set_overlaps"].any()
        sets.append(RecordSet(record.assign_coords(period=("month", period)), series, name, fire_ids, overlaps))
    return sets


def same_land(sets: list[RecordSet]) -> list[list[RecordSet]]:
    """The sets in groups that cover the same land once."""
    groups: list[list[RecordSet]] = []
    for one in sets:
        group = next((group for group in groups if _cover_the_same_land(one, group[0])), None)
        if group is None:
            groups.append(group := [])
        group.append(one)
    return groups


def lands(run: Run) -> list[Land]:
    """As `record_sets`, with the sets that cover the same land joined, so that their totals can be made to agree."""
    joined = []
    for group in same_land(record_sets(run)):
        widest = max(one.record.sizes["nth"] for one in group)
        padded = [one.record.pad(nth=(0, widest - one.record.sizes["nth"]), constant_values=0) for one in group]
        weather = xr.concat([one.weather for one in group], "region")
        joined.append(Land(xr.concat(padded, "region"), weather, group))
    return joined


def simulated(run: Run, own: RecordSet, forecast: Forecast) -> Iterator[Fires]:
    """The step's draws of a set's forecast, the same at every call. Needs `EventOptions` and a seed."""
    random = np.random.default_rng(run.seed("events", own.name, str(forecast.months[0])))
    return forecast.simulate(run.options(EventOptions).event_draws, random)


def event_rows(run: Run, forecasts: list[tuple[RecordSet, Forecast]]) -> Iterator[pl.DataFrame]:
    """A table of events in key order, a piece at a time, since all its rows may not fit in memory."""
    for own, forecast in sorted(forecasts, key=lambda pair: pair[0].name):
        for fires in simulated(run, own, forecast):
            yield _rows(own, forecast.months, fires)


def _rows(own: RecordSet, months: np.ndarray, fires: Fires) -> pl.DataFrame:
    """Simulated fires as rows, without those of any surroundings."""
    draw, region, month, area_ha = (values[fires.region < len(own.regions)] for values in fires)
    is_first = np.diff(draw, prepend=-1) | np.diff(region, prepend=-1) | np.diff(month, prepend=-1) != 0
    place = np.arange(len(draw), dtype=np.int32)
    return pl.DataFrame(
        {
            "region_set": pl.repeat(own.name, len(draw), eager=True),
            "draw": draw + 1,
            "region": pl.Series(own.regions).gather(region),
            "month": pl.Series(months.astype("datetime64[D]")).gather(month),
            "nth": place - np.maximum.accumulate(place * is_first) + 1,
            "area_ha": area_ha,
        }
    )


def _cover_the_same_land(one: RecordSet, other: RecordSet) -> bool:
    shared, either = len(one.fire_ids & other.fire_ids), len(one.fire_ids | other.fire_ids)
    alike = one.weather["month"].equals(other.weather["month"]) and list(one.weather) == list(other.weather)
    return alike and not (one.overlaps or other.overlaps) and shared > _SAME_LAND * either


def _weather(rows: pl.DataFrame) -> xr.Dataset:
    """The variables that every row has, in the months that every region has."""
    variables = [name for name in VARIABLES if not rows[name].has_nulls()]
    return to_dataset(rows, ["region", "month"], variables).dropna("month")


def _around(region: pl.Expr) -> pl.Expr:
    """A name for a region's surroundings that no region can have."""
    return region + "\0surroundings"


def _with_surroundings(regions: pl.DataFrame, around: pl.DataFrame) -> pl.DataFrame:
    """The regions, then discs about some of them that do not overlap. A disc takes the weather of its centre."""
    places = regions.select(
        "region", "region_set", "area_km2", "lat", "lon", is_surroundings=False, weather_of="region"
    )
    lat, lon = places["lat"].to_numpy(), places["lon"].to_numpy()
    distances = distances_km(lat, lon, lat, lon)
    centres: list[int] = []
    for index in np.flatnonzero(places["region"].is_in(around["region"].implode())).tolist():
        if (distances[index, centres] >= 2 * SURROUNDINGS_KM).all():
            centres.append(index)
    disc_km2 = np.pi * SURROUNDINGS_KM**2
    inside_km2 = (distances[centres] < SURROUNDINGS_KM) @ places["area_km2"].to_numpy()
    area_km2 = pl.Series((disc_km2 - inside_km2).clip(disc_km2 / 4))
    discs = places[centres].with_columns(region=_around(pl.col("region")), area_km2=area_km2, is_surroundings=True)
    return pl.concat([places, discs])
