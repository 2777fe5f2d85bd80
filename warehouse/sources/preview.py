"""Trying gridded inputs and tables of regional means before they are loaded."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids import choosing
from firehorizon.warehouse.sources.grids.area_weights import Grid, cell_weights
from firehorizon.warehouse.sources.grids.monthly_means import USUAL_SHARE, Job, checked, reduce
from firehorizon.warehouse.sources.grids.recognition import as_fields, at_surface, gridded, missing, variables_in
from firehorizon.warehouse.sources.grids.scheduling import plan
from firehorizon.warehouse.sources.grids.time_axis import as_dates, month_name, step_name
from firehorizon.warehouse.sources.grids.variables import Variable
from firehorizon.warehouse.sources.options import CONTIGUOUS_US
from firehorizon.warehouse.sources.regional_series import RUN_KEYS
from firehorizon.warehouse.sources.tables.means import read_means
from firehorizon.warehouse.sources.weather import by_run

_CHOOSERS = {
    "vpd.sst": choosing.choose_sst,
    "vpd.atmosphere": choosing.choose_vpd,
    "vpd.soil_moisture": choosing.choose_soil,
}
_GLOBE = (-180.0, -90.0, 180.0, 90.0)


@dataclass(frozen=True)
class Preview:
    """A line for each variable or column of an input."""

    used: list[str]
    ignored: list[str]


def preview(files: Sequence[File], context: Context, is_whole: bool = True) -> Preview:
    """What loading would use and ignore, by the files' headers. Raises the `InputError` that loading would.

    Unless `is_whole`, the files are only part of the input, and may lack a quantity.
    """
    context = replace(context, say=lambda message: None, left_out=Counter(), ignored={})
    keys = RUN_KEYS if context.setting == "fire.climate_models" else ()
    used, variables = [], []
    for file in files:
        held = gridded([file], context) if context.setting in _CHOOSERS else variables_in(file, context)
        variables += held
        if not held:
            rows = read_means(file, [*keys, "region"], context)
            measures = ", ".join(rows.drop(*keys, "region", "month", "source").columns)
            first, last = rows["month"].dt.strftime("%Y-%m").sort().gather([0, -1])
            used.append(f"{file.path.name}: {measures} by region, {first} to {last}")
    for run, held in by_run(variables, keys).items():
        jobs = _chosen(held, context) if is_whole else _each_alone(held, context)
        context.ignore(choosing.unused(held, jobs, context))
        used += [f"{' '.join(run)}: {line}" if run else line for line in _described(jobs)]
    return Preview(used, [f"{name}: {why}" for name, why in context.ignored.items()])


def _chosen(variables: Sequence[Variable], context: Context) -> list[Job]:
    if context.setting in _CHOOSERS:
        return [job for jobs, _ in _CHOOSERS[context.setting](variables, context) for job in jobs]
    return [job for jobs in choosing.choose_weather(variables, context).values() for job in jobs]


def _each_alone(variables: Sequence[Variable], context: Context) -> list[Job]:
    found = at_surface(variables, context)
    return plan([[field for name, held in found.items() if name != "land" for field in as_fields(held, name)]])


def _described(jobs: Sequence[Job]) -> list[str]:
    months: dict[str, list[int]] = defaultdict(list)
    for job in jobs:
        for field in job.fields:
            units = field.variable.attrs.get("units", "no units")
            line = f"`{field.variable.name}` as {field.quantity.label} ({units}), {step_name(job.times.per_day)}"
            months[line] += [job.times.month[0], job.times.month[-1]]
    return [f"{line}, {month_name(min(ends))} to {month_name(max(ends))}" for line, ends in months.items()]


def whole_months(file: File, setting: str) -> list[date]:
    """The whole months of one grid, which may hold a single variable. Raises an `InputError` if it cannot be loaded.

    Values over land are judged in the contiguous US, if the grid reaches it.
    """
    context = Context(setting, Cache(None))
    if not (variables := variables_in(file, context)):
        raise InputError(f"{file}: this is not a NetCDF or GRIB file. Download it again.")
    if not (jobs := _each_alone(variables, context)):
        raise missing("a quantity that is used", variables, context)
    return as_dates(np.array(sorted(set.intersection(*(_whole_months(job, context) for job in jobs))), int)).tolist()


def _whole_months(job: Job, context: Context) -> set[int]:
    """Every step that the time axis lists must have data, where loading would take an empty tail for an early end."""
    (field,), times = job.fields, job.times
    for west, south, east, north in (_GLOBE if context.setting.endswith("sst") else CONTIGUOUS_US, _GLOBE):
        box = Grid.of_edges(np.array([south, north]), np.array([west, east]))
        if len((weights := cell_weights(field.variable.grid, box, np.ones((1, 1), bool))).row):
            break
    months = checked(job, reduce(job, weights), context.through)
    is_full = months.least_area[:, 0] >= USUAL_SHARE * months.area[0]
    has_data = dict(zip(months.month.tolist(), months.days * is_full, strict=True))
    for step, (month, days) in enumerate(zip(times.month.tolist(), times.days_covered.tolist(), strict=True)):
        if not has_data.get(month, 0) & days:
            where = times.name(step) if has_data.get(month) else month_name(month)
            raise InputError(f"{field} is missing from all or much of the map in {where}. Download it again.")
    return set(months.month[months.days == months.all_days].tolist())
