"""Rules for regional monthly series, whether they came from grids or tables."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.warehouse.catalog.staged import WEATHER_MONTHLY
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.quantities import WETTEST_MEAN_MM

RUN_KEYS = ("climate_model", "scenario")
_COLUMNS = {"tas": "tas_c", "pr": "pr_mm", "huss": "huss_g_per_kg", "wind": "wind_m_per_s", "peak": "wind_max_m_per_s"}
_PLAUSIBLE_MEAN_MM = (4, WETTEST_MEAN_MM)
_PLAUSIBLE_MEANS = {
    "tas_c": (-30, 35, "°C"),
    "huss_g_per_kg": (0.1, 25, "g/kg of specific humidity"),
    "wind_m_per_s": (0.2, 12, "m/s of wind"),
}
"""Over a year or more, in any region."""
_FIRST_SCENARIO_MONTH = {"rcp": date(2006, 1, 1), "ssp": date(2015, 1, 1)}


def _refuse(bad: pl.DataFrame, keys: Sequence[str], problem: str, context: Context) -> None:
    if not bad.is_empty():
        row = bad.row(0, named=True)
        where = ", ".join(row[key] for key in keys)
        raise InputError(f"{context.setting} ({row['source']}): {where} {problem.format(**row)}.")


def finish(rows: pl.DataFrame, keys: Sequence[str], context: Context) -> pl.DataFrame:
    """The staged columns, with each series in consecutive months and each variable whole or absent."""
    absent = [name for name in (*_COLUMNS, "tasmin", "tasmax") if name not in rows.columns]
    rows = rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in absent).sort(*keys, "month", "source")
    problem = "has a minimum temperature above its maximum in {month:%Y-%m}. Check which is which, and their packing"
    _refuse(rows.filter(pl.col("tasmin") > pl.col("tasmax")), keys, problem, context)
    rows = rows.with_columns(
        pl.col("tas").fill_null((pl.col("tasmin") + pl.col("tasmax")) / 2), pl.col("pr", "huss", "wind").clip(0)
    ).select(*keys, "month", "source", *(pl.col(name).round(4).alias(column) for name, column in _COLUMNS.items()))
    for column, what in (("tas_c", "temperature, such as `tas_k`"), ("pr_mm", "precipitation, such as `pr_mm`")):
        lacking = rows.filter(pl.col(column).is_null().all().over(keys))
        _refuse(lacking, keys, f"has no {what}. Add it", context)
    rows = _whole_months(_once(rows, keys, context), keys, context)
    _require_plausible(rows, keys, context)
    return rows


def _once(rows: pl.DataFrame, keys: Sequence[str], context: Context) -> pl.DataFrame:
    """Rows for the same month may repeat or complete each other, but not differ."""
    if not rows.select(pl.struct(*keys, "month").is_duplicated().any()).item():
        return rows
    values = pl.col(*_COLUMNS.values())
    merged = rows.group_by(*keys, "month", maintain_order=True).agg(
        pl.col("source").unique(maintain_order=True).str.join(" and "),
        values.drop_nulls().first(),
        is_conflict=pl.any_horizontal(values.drop_nulls().n_unique() > 1),
    )
    problem = "has {month:%Y-%m} more than once, with different values. Keep one row for each month"
    _refuse(merged.filter("is_conflict"), keys, problem, context)
    context.leave_out(len(rows) - len(merged), "rows", "they repeat another row")
    return merged.drop("is_conflict")


def _whole_months(rows: pl.DataFrame, keys: Sequence[str], context: Context) -> pl.DataFrame:
    """Months that lack a variable are dropped at either end of a series, and refused inside it."""
    values = pl.col(*_COLUMNS.values())
    is_whole = pl.all_horizontal(values.is_not_null() | values.is_null().all().over(keys))
    marked = rows.with_columns(is_whole=is_whole)
    months = pl.col("month").filter("is_whole")
    kept = marked.filter(pl.col("month").is_between(months.min().over(keys), months.max().over(keys)))
    context.leave_out(len(rows) - len(kept), "rows", "they lack a variable, at the start or end of their series")
    for column in _COLUMNS.values():
        gaps = kept.filter(pl.col(column).is_null() & pl.col(column).is_not_null().any().over(keys))
        _refuse(gaps, keys, f"has a gap in time: {column} is missing in {{month:%Y-%m}}. Add the missing data", context)
    due = kept.with_columns(due=pl.col("month").shift().over(keys).dt.offset_by("1mo"))
    problem = "has a gap in time: {due:%Y-%m} is missing. Add the missing data"
    _refuse(due.filter(pl.col("month") != pl.col("due")), keys, problem, context)
    return kept.drop("is_whole")


def _require_plausible(rows: pl.DataFrame, keys: Sequence[str], context: Context) -> None:
    for column in WEATHER_MONTHLY.values:
        if column.low is not None and column.high is not None:
            problem = (
                f"has {column.name} = {{{column.name}:g}} in {{month:%Y-%m}}, which is implausible. Check the units"
            )
            _refuse(rows.filter(~pl.col(column.name).is_between(column.low, column.high)), keys, problem, context)
    # A monthly total taken for a daily one, or the reverse, is off thirtyfold yet possible in any one month.
    means = rows.group_by(keys, maintain_order=True).agg(
        pl.first("source"), pl.mean("pr_mm", *_PLAUSIBLE_MEANS), pl.len()
    )
    wettest = pl.col("pr_mm").max().over(pl.lit(0), *keys[:-1])
    bad = means.filter(pl.col("len") >= 12, pl.col("pr_mm") == wettest, ~wettest.is_between(*_PLAUSIBLE_MEAN_MM))
    problem = (
        "averages {pr_mm:.3g} mm of precipitation a month, which is implausible. Check the units: a day or a month?"
    )
    _refuse(bad, keys, problem, context)
    for name, (low, high, unit) in _PLAUSIBLE_MEANS.items():
        is_bad = ~pl.col(name).is_between(low, high) & ((pl.col("len") >= 12) | (name == "huss_g_per_kg"))
        problem = f"averages {{{name}:.3g}} {unit}, which is implausible. Check the units"
        _refuse(means.filter(is_bad), keys, problem, context)


def split_history(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Some files put historical years before a scenario's own. They count once, as the model's `historical` run,
    whose own files come first."""
    keys, month, scenario = [*RUN_KEYS, "region"], pl.col("month"), pl.col("scenario")
    branch = scenario.str.head(3).replace_strict(_FIRST_SCENARIO_MONTH, default=None, return_dtype=pl.Date)
    is_borrowed = (month.min().over(keys) < _FIRST_SCENARIO_MONTH["rcp"]) & (month < branch)
    history_end = month.filter(scenario == "historical").max().over("climate_model", "region")
    marked = rows.with_columns(is_borrowed=is_borrowed.fill_null(False))
    if marked["is_borrowed"].any():
        marked = (
            marked.sort("is_borrowed", maintain_order=True)
            .with_columns(scenario=pl.when("is_borrowed").then(pl.lit("historical")).otherwise(scenario))
            .unique([*keys, "month"], keep="first", maintain_order=True)
        )
    kept = marked.filter((scenario == "historical") | (month > history_end).fill_null(True)).drop("is_borrowed")
    if len(kept) == len(rows) and not marked["is_borrowed"].any():
        return kept
    context.leave_out(len(rows) - len(kept), "rows", "they are a scenario's months that the historical run has")
    return _whole_months(kept.sort(*keys, "month"), keys, context)
