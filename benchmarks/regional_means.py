"""Compressed daily years on gridMET's grid, reduced to the monthly means of 19 regions."""

import calendar
import itertools
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import netCDF4
import numpy as np
import shapely
import xarray as xr
from scipy.ndimage import zoom

from benchmarks.harness import Row, race, timed
from firehorizon.models.parallel import cores
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids import scheduling
from firehorizon.warehouse.sources.grids.area_weights import polygon_weights
from firehorizon.warehouse.sources.grids.joining import combine
from firehorizon.warehouse.sources.grids.recognition import as_fields, gridded

LAT, LON = 49.4 - np.arange(585) / 24, -124.7666666 + np.arange(1386) / 24
CHUNK = (61, 98, 231)
_REGIONS = 19
_YEARS = range(2001, 2005)


def land() -> shapely.Polygon:
    """A wavy outline that fills about as much of the grid as the contiguous US does."""
    angle = np.linspace(0, 2 * np.pi, 8000, endpoint=False)
    radius = 0.87 + 0.08 * np.sin(5 * angle) + 0.02 * np.sin(61 * angle)
    return shapely.Polygon(np.c_[-95.9 + 28.5 * radius * np.cos(angle), 37.2 + 12 * radius * np.sin(angle)])


def regions() -> list[shapely.Geometry]:
    seeds = shapely.multipoints(np.random.default_rng(0).uniform((-115, 31), (-77, 44), (_REGIONS, 2)))
    cells = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=land()))
    return list(shapely.segmentize(shapely.intersection(cells, land()), 0.05))


def write_year(path: Path, year: int = 2001) -> None:
    """Synthetic maximum temperature, packed, chunked and deflated as gridMET's yearly files are."""
    rng, length = np.random.default_rng(year), 365 + calendar.isleap(year)
    is_land = shapely.contains_xy(land().buffer(0.1), *np.meshgrid(LON, LAT))
    terrain = zoom(rng.normal(0, 12, (195, 462)), 3, order=1) - 8 * (LAT[:, None] - 37)
    systems = zoom(rng.normal(0, 40, (16, 9, 21)), (1, 65, 66), order=1)
    with netCDF4.Dataset(path, "w") as dataset:
        for name, values, units in (
            ("day", np.arange(length), f"days since {year}-01-01"),
            ("lat", LAT, "degrees_north"),
            ("lon", LON, "degrees_east"),
        ):
            dataset.createDimension(name, len(values))
            dataset.createVariable(name, "f8", (name,))[:] = values
            dataset[name].units = units
        array = dataset.createVariable(
            "air_temperature", "u2", ("day", "lat", "lon"), zlib=True, complevel=1, chunksizes=CHUNK, fill_value=32767
        )
        array.setncatts({"units": "K", "long_name": "tmmx", "scale_factor": 0.1, "add_offset": 220.0})
        array.set_auto_maskandscale(False)
        for start in range(0, length, CHUNK[0]):
            days = np.arange(start, min(start + CHUNK[0], length))
            block = np.empty((len(days), len(LAT), len(LON)), np.uint16)
            for i, day in enumerate(days):
                weather = np.roll(systems[day % len(systems)], 7 * day, axis=1)
                block[i] = np.where(is_land, 720 - 120 * np.cos(day / 58) + terrain + weather, 32767)
            array[days[0] : days[-1] + 1] = block


def ours(paths: list[Path], shapes: list[shapely.Geometry]) -> np.ndarray:
    """Everything that a first run does: the headers, exact area weights, the checks and the means. No cache."""
    context = Context("fire.weather", Cache(None))
    jobs = scheduling.plan([as_fields(gridded([File(path, "") for path in paths], context), "tasmax")])
    results = scheduling.run(jobs, lambda grid: polygon_weights(grid, shapes), context)
    return combine(jobs, results, context).mean


def _monthly(path: Path) -> xr.DataArray:
    """Both peers get the cheaper order: months first, and then regions. Chunks are inflated once, whole."""
    with xr.open_dataset(path, chunks={}) as dataset:
        return dataset["air_temperature"].resample(day="MS").mean().compute(scheduler="synchronous") - 273.15


def _by_file(work: Callable[..., np.ndarray], paths: list[Path], pool: Executor, *shared: object) -> np.ndarray:
    """A Dask task for each file, on processes that are already running. Only the results travel between them."""
    import dask

    tasks = [dask.delayed(partial(work, path, *shared))() for path in paths]
    return np.concatenate(dask.compute(*tasks, scheduler="processes", pool=pool, chunksize=1))


def _weighted(path: Path, weights: xr.DataArray) -> np.ndarray:
    monthly = _monthly(path)
    sums, areas = (xr.dot(part, weights, optimize=True) for part in (monthly.fillna(0), monthly.notnull()))
    return (sums / areas).transpose("day", "region").values


def with_regionmask(paths: list[Path], shapes: list[shapely.Geometry], pool: Executor) -> np.ndarray:
    import regionmask

    inside = regionmask.Regions(shapes, overlap=False).mask_3D(LON, LAT)
    return _by_file(_weighted, paths, pool, (inside * np.cos(np.radians(inside["lat"]))).astype(np.float32))


def _extracted(path: Path, shapes: list[shapely.Geometry]) -> np.ndarray:
    from exactextract import exact_extract
    from exactextract.raster import NumPyRasterSource

    extent = LON[0] - 1 / 48, LAT[-1] - 1 / 48, LON[-1] + 1 / 48, LAT[0] + 1 / 48
    rasters = [NumPyRasterSource(month, *extent, name=f"m{i}") for i, month in enumerate(_monthly(path).values)]
    features = [{"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__} for shape in shapes]
    found = exact_extract(rasters, features, "mean(coverage_weight=area_spherical_km2)")
    return np.array([[feature["properties"][f"m{i}_mean"] for feature in found] for i in range(12)])


def only_read(path: Path) -> None:
    """The stored numbers through the netCDF library, a chunk at a time, with no unpacking."""
    with netCDF4.Dataset(path) as dataset:
        dataset.set_auto_maskandscale(False)
        array = dataset["air_temperature"]
        for corner in itertools.product(*(range(0, size, step) for size, step in zip(array.shape, CHUNK, strict=True))):
            array[tuple(slice(at, at + step) for at, step in zip(corner, CHUNK, strict=True))]


def measure() -> list[Row]:
    shapes = regions()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        paths = [Path(folder, f"tmmx_{year}.nc") for year in _YEARS]
        list(pool.map(write_year, paths, _YEARS))
        first, _ = timed(lambda: ours(paths, shapes))  # starts our processes, as writing the files did the peers'
        peers = {
            "xarray with regionmask, on Dask processes": lambda: with_regionmask(paths, shapes, pool),
            "exactextract, on Dask processes": lambda: _by_file(_extracted, paths, pool, shapes),
        }
        found = race({"ours": lambda: ours(paths, shapes), "limit": lambda: list(pool.map(only_read, paths)), **peers})
    seconds, means = found["ours"]
    gaps = {name.split(",")[0]: float(np.abs(found[name][1] - means).max()) for name in peers}
    if not all(gap < 0.01 for gap in gaps.values()):  # both peers weigh cells on a sphere, not the ellipsoid
        raise AssertionError(f"Regional means differ from the peers' by {gaps} °C.")
    agreement = "within " + " and ".join(f"{gap:.1g} °C of {name}" for name, gap in gaps.items())
    fastest, limit = min(peers, key=lambda name: found[name][0]), "netCDF4, only reading, in a process a core"
    return [
        Row("regional_means", seconds, found[fastest][0], fastest, agreement, ours_compile_s=max(first - seconds, 0)),
        Row("regional_means_limit", seconds, found["limit"][0], limit, "it computes no result"),
    ]
