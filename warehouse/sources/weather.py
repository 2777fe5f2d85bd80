"""Regional monthly weather, observed or modelled, from grids or from tables of regional means."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.warehouse.sources.context import Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids import scheduling
from firehorizon.warehouse.sources.grids.area_weights import polygon_weights
from firehorizon.warehouse.sources.grids.choosing import choose_weather, unused
from firehorizon.warehouse.sources.grids.joining import Series, combine, shared_months
from firehorizon.warehouse.sources.grids.monthly_means import Job
from firehorizon.warehouse.sources.grids.recognition import observed, run_of, variables_in
from firehorizon.warehouse.sources.grids.time_axis import as_dates
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.quantities import words
from firehorizon.warehouse.sources.regional_series import RUN_KEYS, finish, split_history
from firehorizon.warehouse.sources.regions.polygons import Region, coverage_pct
from firehorizon.warehouse.sources.tables.means import read_means

_REQUIRED = ("tas", "tasmin", "tasmax", "pr")


def read_weather(
    files: Sequence[File], regions: Sequence[Region], least_pct: float, context: Context
) -> tuple[pl.DataFrame, dict[str, float]]:
    """Observed weather, and the area of each region that it covers. A table covers the whole of its regions."""
    rows, covered = _read(files, regions, (), least_pct, context)
    return finish(rows, ["region"], context), covered


def read_climate(
    files: Sequence[File], regions: Sequence[Region], included: Sequence[str], least_pct: float, context: Context
) -> pl.DataFrame:
    """The weather of each climate model and scenario, in those of the included regions that the run covers."""
    rows = _read(files, regions, RUN_KEYS, least_pct, context)[0].filter(pl.col("region").is_in(included))
    model = pl.col("climate_model")
    rows = rows.with_columns(model.first().over(model.str.to_lowercase()))
    if rows.is_empty():
        raise InputError(
            f"{context.setting}: no run covers {least_pct:g}% of a region with observed weather. "
            "Check that the files and the regions are for the same area."
        )
    return split_history(finish(rows, [*RUN_KEYS, "region"], context), context)


def by_run(variables: Sequence[Variable], run_keys: Sequence[str]) -> dict[tuple[str, ...], list[Variable]]:
    """The variables of each climate model and scenario. Observations, which have no `run_keys`, are one run."""
    runs = defaultdict(list)
    for variable in variables:
        runs[run_of(variable) if run_keys else ()].append(variable)
    return dict(sorted(runs.items()))


def _read(
    files: Sequence[File], regions: Sequence[Region], run_keys: Sequence[str], least_pct: float, context: Context
) -> tuple[pl.DataFrame, dict[str, float]]:
    variables: list[Variable] = []
    covered: dict[str, float] = {}
    frames = []
    for file in files:
        variables += (held := variables_in(file, context))
        if not held and len(table := read_means(file, [*run_keys, "region"], context)):
            frames.append(_with_known_regions(table, regions, context))
            covered |= {region.name: region.area_km2 for region in regions if region.name in frames[-1]["region"]}
    runs = by_run(variables, run_keys) if observed(variables, context) else {}
    if not frames and not runs:
        raise TooLittleData(f"{context.setting}: nothing had been observed by {context.last_month:%Y-%m}.")
    plans = {run: choose_weather(held, context) for run, held in runs.items()}
    every = [job for plan in plans.values() for planned in plan.values() for job in planned]
    context.ignore(unused(variables, every, context))
    results = scheduling.run(every, lambda grid: polygon_weights(grid, [region.shape for region in regions]), context)
    for run, plan in plans.items():
        series = {name: combine(planned, results, context) for name, planned in plan.items()}
        _require_certain(plan["pr"], series["pr"])
        rows = _rows(series, regions, least_pct, context)
        frames.append(rows.with_columns(pl.lit(value).alias(key) for key, value in zip(run_keys, run, strict=True)))
        areas = np.min([series[name].area for name in _REQUIRED if name in series], axis=0)
        covered = {region.name: float(area) for region, area in zip(regions, areas, strict=True)} | covered
    return pl.concat(frames, how="diagonal"), covered


def _require_certain(jobs: Sequence[Job], precipitation: Series) -> None:
    """Files whose amounts are in the same doubt are judged together, on their own months."""
    alike = defaultdict(list)
    for job in jobs:
        alike[job.fields[0].amounts].append(job)
    for amounts, held in alike.items():
        is_theirs = np.isin(precipitation.month, np.concatenate([job.times.month for job in held]))
        if amounts and is_theirs.any():
            amounts.require_certain(str(held[0].fields[0]), precipitation.mean[is_theirs])


def _with_known_regions(rows: pl.DataFrame, regions: Sequence[Region], context: Context) -> pl.DataFrame:
    """Names are matched whatever their letter case and punctuation."""
    exact, plain = {region.name for region in regions}, {words(region.name): region.name for region in regions}
    matches = {name: name if name in exact else plain.get(words(name)) for name in rows["region"].unique().sort()}
    unknown = [name for name, match in matches.items() if match is None]
    if len(unknown) == len(matches):
        raise InputError(
            f"{rows['source'][0]}: none of its regions, such as `{unknown[0]}`, is among those of `fire.regions`, "
            f"such as `{regions[0].name}`. Use the same names in both."
        )
    known = rows.with_columns(pl.col("region").replace_strict(matches, return_dtype=pl.String)).drop_nulls("region")
    context.leave_out(len(rows) - len(known), "rows", "their region is not among the polygons")
    if unknown:
        context.say(f"{rows['source'][0]}: these are not among the polygons, and are left out: {'; '.join(unknown)}.")
    return known


def _rows(series: dict[str, Series], regions: Sequence[Region], least_pct: float, context: Context) -> pl.DataFrame:
    """A column for each measure, null in the regions that it does not cover."""
    months = shared_months(list(series.values()), context)
    columns, has_required = {}, np.ones(len(regions), bool)
    for name, found in series.items():
        is_covered = np.array([coverage_pct(*pair) >= least_pct for pair in zip(regions, found.area, strict=True)])
        has_required &= is_covered | (name not in _REQUIRED)
        for column, values in ((name, found.mean), ("peak", found.peak)):
            if values is not None and column != "daily_wind":
                columns[column] = np.where(is_covered, values[found.during(months)].astype(float), np.nan).ravel()
    region = np.tile(np.arange(len(regions)), len(months))
    return (
        pl.DataFrame(columns, nan_to_null=True)
        .with_columns(
            region=pl.Series([region.name for region in regions]).gather(region),
            month=pl.Series(np.repeat(as_dates(months), len(regions))),
            source=pl.lit(series["pr"].source.rsplit(": `", 1)[0]),
        )
        .filter(has_required[region])
    )
