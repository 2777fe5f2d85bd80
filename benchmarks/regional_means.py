"""A compressed daily year on gridMET's grid, reduced to the monthly means of 19 regions."""

import tempfile
from pathlib import Path

import netCDF4
import numpy as np
import shapely
import xarray as xr
from scipy.ndimage import zoom

from benchmarks.harness import Row, timed
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids.area_weights import polygon_weights
from firehorizon.warehouse.sources.grids.monthly_means import reduce
from firehorizon.warehouse.sources.grids.recognition import as_fields
from firehorizon.warehouse.sources.grids.scheduling import plan
from firehorizon.warehouse.sources.grids.variables import describe

LAT, LON = 49.4 - np.arange(585) / 24, -124.7666666 + np.arange(1386) / 24
CHUNK = (61, 98, 231)
_REGIONS = 19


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
    rng = np.random.default_rng(year)
    is_land = shapely.contains_xy(land().buffer(0.1), *np.meshgrid(LON, LAT))
    terrain = zoom(rng.normal(0, 12, (195, 462)), 3, order=1) - 8 * (LAT[:, None] - 37)
    systems = zoom(rng.normal(0, 40, (16, 9, 21)), (1, 65, 66), order=1)
    with netCDF4.Dataset(path, "w") as dataset:
        for name, values, units in (
            ("day", np.arange(365), f"days since {year}-01-01"),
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
        for start in range(0, 365, CHUNK[0]):
            days = np.arange(start, min(start + CHUNK[0], 365))
            block = np.empty((len(days), len(LAT), len(LON)), np.uint16)
            for i, day in enumerate(days):
                weather = np.roll(systems[day % len(systems)], 7 * day, axis=1)
                block[i] = np.where(is_land, 720 - 120 * np.cos(day / 58) + terrain + weather, 32767)
            array[days[0] : days[-1] + 1] = block


def ours(path: Path, shapes: list[shapely.Geometry]) -> np.ndarray:
    """Everything that a first run does: the header, exact area weights, the checks and the means. No cache."""
    (job,) = plan([as_fields(describe(File(path, "")), "tasmax")])
    return reduce(job, polygon_weights(job.fields[0].variable.grid, shapes)).values[:, 0]


def _monthly(dataset: xr.Dataset) -> xr.DataArray:
    """Both peers get the cheaper order: months first, on Dask's threads, and then regions."""
    return dataset["air_temperature"].resample(day="MS").mean().compute() - 273.15


def with_regionmask(path: Path, shapes: list[shapely.Geometry]) -> np.ndarray:
    import regionmask

    with xr.open_dataset(path, chunks={}) as dataset:
        monthly = _monthly(dataset)
    weights = regionmask.Regions(shapes, overlap=False).mask_3D(monthly) * np.cos(np.radians(monthly["lat"]))
    return monthly.weighted(weights).mean(("lat", "lon")).transpose("day", "region").values


def with_exactextract(path: Path, shapes: list[shapely.Geometry]) -> np.ndarray:
    from exactextract import exact_extract
    from exactextract.raster import NumPyRasterSource

    with xr.open_dataset(path, chunks={}) as dataset:
        monthly = _monthly(dataset)
    extent = LON[0] - 1 / 48, LAT[-1] - 1 / 48, LON[-1] + 1 / 48, LAT[0] + 1 / 48
    rasters = [NumPyRasterSource(month, *extent, name=f"m{i}") for i, month in enumerate(monthly.values)]
    features = [{"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__} for shape in shapes]
    found = exact_extract(rasters, features, "mean(coverage_weight=area_spherical_km2)")
    return np.array([[feature["properties"][f"m{i}_mean"] for feature in found] for i in range(12)])


def only_read(path: Path) -> None:
    """The stored numbers through the netCDF library, a layer of chunks at a time, with no unpacking."""
    with netCDF4.Dataset(path) as dataset:
        dataset.set_auto_maskandscale(False)
        for start in range(0, 365, CHUNK[0]):
            dataset["air_temperature"][start : start + CHUNK[0]]


def measure() -> list[Row]:
    shapes = regions()
    with tempfile.TemporaryDirectory() as folder:
        write_year(path := Path(folder, "tmmx_2001.nc"))
        first, _ = timed(lambda: ours(path, shapes))
        seconds, means = timed(lambda: ours(path, shapes), 3)
        peers = {
            "xarray with regionmask": timed(lambda: with_regionmask(path, shapes), 2),
            "exactextract": timed(lambda: with_exactextract(path, shapes), 2),
        }
        limit, _ = timed(lambda: only_read(path), 3)
    gaps = {name: float(np.abs(found - means).max()) for name, (_, found) in peers.items()}
    if not all(gap < 0.01 for gap in gaps.values()):  # both peers weigh cells on a sphere, not the ellipsoid
        raise AssertionError(f"Regional means differ from the peers' by {gaps} °C.")
    agreement = "within " + " and ".join(f"{gap:.1g} °C of {name}" for name, gap in gaps.items())
    fastest = min(peers, key=lambda name: peers[name][0])
    return [
        Row("regional_means", seconds, peers[fastest][0], fastest, agreement, ours_compile_s=max(first - seconds, 0)),
        Row("regional_means_limit", seconds, limit, "netCDF4, only reading and inflating", "it computes no result"),
    ]
