"""The interface of every fire model, the loop that hindcasts with it, and the scorer.

A hindcast here is given the observed weather. Only the fires are held out.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache
from typing import NamedTuple, Protocol, Self

import xarray as xr

from firehorizon.models.fire.months import years_of
from firehorizon.models.verification.binary import Verifier

EVENTS = ("large_fire", "very_large_fire")
FEWEST_TRAINING_YEARS = 10
NO_TESTING_YEARS = "`fire.fires` and `fire.weather` do not reach `fire.testing_years`, or start too soon before them."


class FireForecaster(Protocol):
    """A model of fire given the weather. Both datasets lie along `month`."""

    def fit(self, fires: xr.Dataset, weather: xr.Dataset) -> Self:
        """Learn from every month of `fires`."""

    def predict(self, weather: xr.Dataset) -> xr.Dataset:
        """`p_large_fire` and `p_very_large_fire` in every month of `weather`, with a dimension `model`."""


class Fold(NamedTuple):
    """A fit on the years up to `trained_through`, and the first and last of the years that it predicts."""

    validation: str
    trained_through: int
    years: tuple[int, int]


def testing_fold(fires: xr.Dataset) -> Fold | None:
    """A fit on the years before the testing period. It predicts the whole record, as the paper's Figure 2 does.

    There is none if `fires` ends before that period, or starts under three years before it.
    """
    years = years_of(fires)
    testing = years[fires["period"].values == "testing"]
    if not len(testing) or (years < testing[0]).sum() < 36:
        return None
    return Fold("testing", int(testing[0]) - 1, (int(years[0]), int(years[-1])))


def rolling_folds(fires: xr.Dataset, blocks: int, block_years: int) -> list[Fold]:
    """Consecutive blocks that end with the record. Those with too few years before them are left out."""
    first, last = years_of(fires)[[0, -1]].tolist()
    origins = range(last - blocks * block_years, last, block_years)
    earliest = first + FEWEST_TRAINING_YEARS - 1
    return [Fold("rolling_origin", year, (year + 1, year + block_years)) for year in origins if year >= earliest]


def hindcast[M: FireForecaster](
    model: M, fires: xr.Dataset, weather: xr.Dataset, folds: Iterable[Fold]
) -> Iterator[tuple[Fold, M, xr.Dataset]]:
    """Each fold, a copy of `model` fitted for it, and that copy's predictions beside the observed outcomes."""

    @cache
    def fitted(year: int) -> M:
        return copy(model).fit(fires.isel(month=years_of(fires) <= year), weather.isel(month=years_of(weather) <= year))

    outcomes = fires[[f"had_{event}" for event in EVENTS]]
    for fold in folds:
        rows = fitted(fold.trained_through).predict(weather).merge(outcomes, join="inner")
        rows = rows.sel(month=slice(*map(str, fold.years))).assign_coords(trained_through=fold.trained_through)
        yield fold, fitted(fold.trained_through), rows


def score(hindcasts: xr.Dataset, verifier: Verifier) -> tuple[xr.Dataset, xr.Dataset]:
    """Each model's skill over `no_weather`, and its reliability, from `(model, region, month)`."""
    events = xr.DataArray(list(EVENTS), dims="event")
    forecast = xr.concat([hindcasts[f"p_{event}"] for event in EVENTS], events)
    outcome = xr.concat([hindcasts[f"had_{event}"] for event in EVENTS], events)
    baseline = forecast.sel(model="no_weather", drop=True)
    paper = forecast.reindex(model=["pet_bma"]).squeeze("model", drop=True)
    skill = verifier.skill(forecast, baseline, outcome)
    skill.update(verifier.gain("gain_over_pet_bma", forecast, paper, baseline, outcome))
    usual = forecast.sel(model="climatology", drop=True)
    skill.update(verifier.gain("brier_skill_over_climatology", forecast, usual, usual, outcome))
    return skill, verifier.reliability(forecast, outcome)
