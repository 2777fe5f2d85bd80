"""Whether a file can be loaded, judged on its own: for a download, before it replaces the last good copy."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids.area_weights import Grid, cell_weights
from firehorizon.warehouse.sources.grids.monthly_means import reduce
from firehorizon.warehouse.sources.grids.recognition import Field, as_fields, at_surface, missing
from firehorizon.warehouse.sources.grids.scheduling import plan
from firehorizon.warehouse.sources.grids.time_axis import as_dates, month_name
from firehorizon.warehouse.sources.grids.variables import describe
from firehorizon.warehouse.sources.options import FireColumns, RegionSet
from firehorizon.warehouse.sources.regions.features import read_features
from firehorizon.warehouse.sources.tables.fires import read_fires

_GLOBE = Grid.of_edges(np.array([-90.0, 90.0]), np.array([-180.0, 180.0]))


def verify(path: Path, setting: str, name_column: str = "") -> list[date]:
    """Raise an `InputError` if the file is unreadable or implausible as an input of `setting`, such as `fires`.

    Returns the whole months of a grid, which may hold a single variable, and nothing for fires or regions.
    """
    file, kind = File(path, ""), setting.split(".")[-1]
    if kind == "fires":
        read_fires([file], FireColumns.model_validate({}), Context(setting, Cache(path.parent)))
        return []
    if kind == "regions":
        chosen = RegionSet.model_validate({"path": str(path), "name": name_column})
        read_features(replace(file, layer="*"), chosen, lambda message: None)
        return []
    variables, context = describe(file), Context(setting, Cache(path.parent))
    if not variables:
        raise InputError(f"{file}: this is not a NetCDF or GRIB file. Download it again.")
    found = at_surface(variables, context)
    if not found.keys() - {"land"}:
        raise missing("a quantity that is used", variables, context)
    fields = [field for name, held in found.items() if name != "land" for field in as_fields(held, name)]
    return as_dates(np.array(sorted(set.intersection(*map(_whole_months, fields))), int)).tolist()


def _whole_months(field: Field) -> set[int]:
    """Every step that the time axis lists must have data, where loading would take an empty tail for an early end."""
    (job,) = plan([[field]])
    months = reduce(job, cell_weights(field.variable.grid, _GLOBE, np.ones((1, 1), bool)))
    times = field.times
    has_data = dict(zip(months.month.tolist(), months.days * np.isfinite(months.mean[:, 0]), strict=True))
    for step, (month, day) in enumerate(zip(times.month.tolist(), times.day.tolist(), strict=True)):
        if not has_data.get(month, 0) >> (day - 1 if times.per_day else 0) & 1:
            where = times.name(step) if has_data.get(month) else month_name(month)
            raise InputError(f"{field} is missing from all or much of the map in {where}. Download it again.")
    return set(months.month[months.days == months.all_days].tolist())
