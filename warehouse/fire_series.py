"""The paper's predictors, from observed or modelled weather."""

import polars as pl

from firehorizon.models.errors import TooLittleData
from firehorizon.warehouse.catalog.fire_inputs import PREDICTORS
from firehorizon.warehouse.steps import Run

FEWEST_CLIMATOLOGY_YEARS = 10


def predictors(run: Run, weather: pl.DataFrame, base_years: tuple[int, int]) -> pl.DataFrame:
    """Predictors from rows like those of `weather_monthly` or `climate_monthly`, in no set order.

    Needs `weather_monthly` declared, whose `base_years` normalise temperature.
    """
    labels = [pl.lit("observed").alias(name) for name in ("climate_model", "scenario") if name not in weather.columns]
    first, last = base_years
    frames = {"series": weather.with_columns(labels)}
    return run.query("staging/fire_predictors", frames, base_first=first, base_last=last)


def require_climatology(weather: pl.DataFrame, years: tuple[int, int], setting: str) -> None:
    """Raise `TooLittleData` if too few of `years` are observed to give a monthly climatology."""
    months = weather["month"].unique().sort()
    if months.dt.year().is_between(*years).sum() < 12 * FEWEST_CLIMATOLOGY_YEARS:
        raise TooLittleData(
            f"`fire.weather` runs from {months[0]:%Y-%m} to {months[-1]:%Y-%m}, which holds under "
            f"{FEWEST_CLIMATOLOGY_YEARS} of `fire.{setting}` = {list(years)}. Change those years, or give more weather."
        )


def shared_variables(rows: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """`rows`, in which each variable that they or `other` lack anywhere is null throughout."""
    lacking = {column.name for column in (*rows, *other) if column.has_nulls()}
    return rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in lacking & set(rows.columns))


def used_predictors(rows: pl.DataFrame) -> list[str]:
    """The predictors that have values, in the paper's order."""
    return [name for name in PREDICTORS if not rows[name].has_nulls()]
