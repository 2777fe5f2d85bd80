"""Return periods of a year's fires, area and largest fire, from simulated years."""

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.fit import Fit
from firehorizon.models.fire.calibrated.predictors import NORMAL_YEARS
from firehorizon.models.fire.calibrated.projections.change import central
from firehorizon.models.fire.calibrated.projections.expectation import Expectations, normal_year
from firehorizon.models.fire.calibrated.projections.regions import ALL_REGIONS, QUANTITIES, RegionSet
from firehorizon.models.fire.calibrated.projections.today import recent_response

RETURN_YEARS = np.array([2, 5, 10, 20, 50, 100, 200])
FIRST_WINDOW = (2020, 2049)
"""The 30 years centred on the 2030s."""
_PRESENT_MULTIPLE = 4
"""Today's climate is one window against a dozen, so it can afford more years."""
_FEWEST_WINDOW_YEARS = 27
_YEARS_AT_ONCE = 1000


def simulate_years(fit: Fit, added: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Fires, area and largest fire as `(3, region, year)`. `added` is `(region, calendar month, year)`, in log rate."""
    regions, _, years = added.shape
    forecast, totals = normal_year(fit), np.zeros((3, years, regions))
    for first in range(0, years, _YEARS_AT_ONCE):
        part = added[..., first : first + _YEARS_AT_ONCE]
        count, area, largest = totals[:, first : first + _YEARS_AT_ONCE].reshape(3, -1)
        for fires in forecast.simulate(part.shape[-1], random, part):
            cell = fires.draw * regions + fires.region
            count += np.bincount(cell, minlength=len(count))
            area += np.bincount(cell, fires.area_ha, len(count))
            np.maximum.at(largest, cell, fires.area_ha)
    return totals.mT


def return_levels(totals: np.ndarray) -> np.ndarray:
    """The values that one year in each of `RETURN_YEARS` exceeds, along a first axis. Years are on the last."""
    return np.quantile(totals, 1 - 1 / RETURN_YEARS, axis=-1, method="inverted_cdf")


def _with_total(totals: np.ndarray, names: list[str], has_total: bool) -> tuple[np.ndarray, list[str]]:
    if not has_total:
        return totals, names
    every = np.array([totals[0].sum(axis=0), totals[1].sum(axis=0), totals[2].max(axis=0)])
    return np.concatenate([totals, every[:, None]], axis=1), [*names, ALL_REGIONS]


def _rows(totals: np.ndarray, names: list[str], first: int, last: int) -> xr.Dataset:
    fires, area, largest = return_levels(totals).transpose(1, 0, 2)
    dims = "return_years", "region"
    variables = {"fires": (dims, fires), "area_ha": (dims, area), "largest_fire_ha": (dims, largest)}
    variables |= {f"area_{end}_ha": (dims, np.full(area.shape, np.nan)) for end in ("low", "high")}
    means = {"mean_fires": ("region", totals[0].mean(axis=-1)), "mean_area_ha": ("region", totals[1].mean(axis=-1))}
    labels = {"first_year": first, "last_year": last, "simulated_years": totals.shape[-1]}
    return xr.Dataset(variables | means, {"return_years": RETURN_YEARS, "region": names, **labels})


def present_risk(
    fit: Fit, regions: RegionSet, years: int, random: np.random.Generator
) -> tuple[xr.Dataset, xr.Dataset]:
    """Return periods in today's climate, and the expectation of each of its years."""
    names, (window, response) = regions.names, recent_response(fit, regions.weather)
    repeats = -(-_PRESENT_MULTIPLE * years // len(window))
    totals = simulate_years(fit, np.tile(response.mT.astype(np.float32), repeats), random)[:, : len(names)]
    expected = Expectations(fit, regions.cutoff_ha).yearly(response, np.arange(len(response)))
    by_year = regions.labelled(expected, "year").assign_coords(year=window).to_dataset("quantity")
    return _rows(*_with_total(totals, names, regions.has_total), window[0], window[-1]), by_year


def future_risk(
    fit: Fit, members: xr.Dataset, totals: xr.Dataset, years: int, random: np.random.Generator
) -> list[xr.Dataset]:
    """Return periods in each window that the `members` cover, from about `years` simulated years in each.

    A simulated year takes the central `fit`, one response to fuel and one climate's weather, in all regions. Each
    calendar year is simulated equally often and serves every window that holds it, so neighbouring windows differ by
    little Monte Carlo error. `totals` are the members with any total of the regions.
    """
    is_known, calendar_years = members["is_known"].values, members["year"].values
    covered = np.flatnonzero(is_known.any(axis=0) & (calendar_years >= FIRST_WINDOW[0]))
    if len(covered) < _FEWEST_WINDOW_YEARS:
        return []
    names, fuels = list(members["region"].values), members.sizes["fuel"]
    year = covered.repeat(fuels * -(-years // (NORMAL_YEARS * fuels)))
    # Each year takes its climates in turn, and the next year goes on where it stopped.
    turn, fuel = np.divmod(np.arange(len(year)), fuels)
    climate = np.argsort(~is_known, axis=0, kind="stable")[turn % is_known.sum(axis=0)[year], year]
    regions = [list(fit.regions).index(name) for name in names]
    added = np.zeros((len(fit.regions), 12, len(year)), np.float32)
    added[regions] = members["response"].values[:, climate, year].mT
    added[regions] += members["fuel_effect"].values[fuel, :, climate, year].T[:, None]
    simulated, labels = _with_total(
        simulate_years(fit, added, random)[:, regions], names, ALL_REGIONS in totals["region"]
    )
    area = totals["expected"].isel(quantity=list(QUANTITIES).index("area_ha")).where(totals["is_known"]).mean("climate")

    rows = []
    for first in range(FIRST_WINDOW[0], calendar_years[-1], 10):
        last = first + FIRST_WINDOW[1] - FIRST_WINDOW[0]
        is_inside = (first <= calendar_years) & (calendar_years <= last)
        if is_inside[covered].sum() >= _FEWEST_WINDOW_YEARS:
            row, mean = (
                _rows(simulated[..., is_inside[year]], labels, first, last),
                area.isel(year=is_inside).mean("year"),
            )
            ratio = mean / central(mean)
            row["area_low_ha"] = row["area_ha"] * ratio.min(["heat", "fuel"])
            row["area_high_ha"] = row["area_ha"] * ratio.max(["heat", "fuel"])
            rows.append(row)
    return rows
