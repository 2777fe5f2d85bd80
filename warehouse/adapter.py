"""Tables to labelled arrays and back. Dimensions, coordinates and variables are named as the columns are."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl
import xarray as xr

# Results must not depend on which optional accelerators happen to be installed.
xr.set_options(use_numbagg=False, use_bottleneck=False)


def _factorize(column: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values, and each row's position among them."""
    labels = column.unique().sort()
    return labels.to_numpy(), labels.search_sorted(column).to_numpy()


def to_dataset(frame: pl.DataFrame, dims: Sequence[str], values: Sequence[str]) -> xr.Dataset:
    """Dense float arrays over the sorted values of `dims`. Absent rows and nulls become NaN."""
    labels, positions = zip(*(_factorize(frame[dim]) for dim in dims), strict=True)
    variables = {}
    for name in values:
        array = np.full([len(axis) for axis in labels], np.nan)
        array[positions] = frame[name].cast(pl.Float64).to_numpy()
        variables[name] = (tuple(dims), array)
    return xr.Dataset(variables, coords=dict(zip(dims, labels, strict=True)))


def evenly_spaced(grid: xr.Dataset) -> xr.Dataset:
    """Put back the latitudes and longitudes that have no data, since maps assume even spacing."""
    for name in ("lat", "lon"):
        axis = grid[name].values
        steps = np.diff(axis)
        spans = [np.linspace(a, b, round((b - a) / steps.min()), endpoint=False) for a, b in pairwise(axis)]
        grid = grid.reindex({name: np.concatenate([*spans, axis[-1:]])})
    return grid


def to_cells(frame: pl.DataFrame, dim: str, value: str) -> xr.DataArray:
    """A gridded table as `(dim, cell)`, with `lat` and `lon` along `cell`, sorted by latitude, then longitude."""
    (lats, row), (lons, column) = _factorize(frame["lat"]), _factorize(frame["lon"])
    cells = frame.select(dim, value).with_columns(cell=row.astype(np.int64) * len(lons) + column)
    array = to_dataset(cells, [dim, "cell"], [value])[value]
    row, column = np.divmod(array["cell"].values, len(lons))
    return array.drop_vars("cell").assign_coords(lat=("cell", lats[row]), lon=("cell", lons[column]))


def to_weights(region_cells: pl.DataFrame, field: xr.DataArray) -> xr.DataArray:
    """The area of each of `field`'s cells in each region, as `(region, cell)`."""
    cells = pl.DataFrame({"lat": field["lat"].values, "lon": field["lon"].values}).with_row_index("cell")
    areas = to_dataset(region_cells.join(cells, on=["lat", "lon"]), ["region", "cell"], ["area_km2"])
    dense = areas["area_km2"].reindex(cell=np.arange(len(cells))).fillna(0.0).drop_vars("cell")
    return dense.assign_coords(lat=field["lat"], lon=field["lon"])


def to_frame(dataset: xr.Dataset) -> pl.DataFrame:
    """One row per point of the dataset, and a column per variable and coordinate.

    NaN becomes null. Points where every float variable that spans all dimensions is NaN are left out.
    """
    sizes, variables = dict(dataset.sizes), dataset.variables
    spanning = [v for v in (variables[name] for name in dataset) if v.dtype.kind == "f" and v.ndim == len(sizes)]
    absent = np.full(list(sizes.values()), bool(spanning))
    for variable in spanning:
        absent &= np.isnan(variable.transpose(*sizes).values)
    positions, rows = np.indices(absent.shape, np.uint32, sparse=True), ~absent

    @cache
    def sources(dims: tuple[Hashable, ...]) -> pl.Series:
        """Each row's index into the flattened values of a variable with these dimensions."""
        index = np.zeros((), np.uint32)
        for dim in dims:
            index = index * sizes[dim] + positions[list(sizes).index(dim)]
        return pl.Series(np.broadcast_to(index, absent.shape)[rows])

    columns = []
    for name, variable in variables.items():
        values = variable.values.ravel()
        if values.dtype.kind == "M":
            values = values.astype("datetime64[D]")
        series = pl.Series(str(name), values.tolist() if values.dtype.kind in "OU" else values, nan_to_null=True)
        columns.append(series.gather(sources(variable.dims)))
    return pl.DataFrame(columns)
