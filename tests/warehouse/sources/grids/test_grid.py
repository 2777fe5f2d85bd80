"""Area weights, time axes, units and raw chunks, each against an independent library."""

import cftime
import netCDF4
import numpy as np
import pyproj
import pytest
import shapely
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.warehouse.sources import units
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids import time_axis
from firehorizon.warehouse.sources.grids.area_weights import Grid, area_km2, cell_weights, polygon_weights
from firehorizon.warehouse.sources.grids.cube import decoded
from firehorizon.warehouse.sources.grids.variables import describe, open_cube
from firehorizon.warehouse.sources.quantities import QUANTITIES

quick = settings(derandomize=True, deadline=None, max_examples=20)
EQUAL_AREA = pyproj.Transformer.from_crs(4326, "+proj=cea +ellps=WGS84 +units=km", always_xy=True)


def equal_area(shapes):
    return shapely.area(shapely.transform(shapely.segmentize(shapes, 0.01), EQUAL_AREA.transform, interleaved=False))


@quick
@given(st.integers(0, 10_000), st.booleans(), st.booleans(), st.booleans())
def test_each_cell_gets_the_area_that_geos_and_proj_find(seed, is_north_first, is_east_first, is_unsigned):
    corners = np.random.default_rng(seed).uniform((-4, 38), (4, 46), (9, 2))
    polygon = shapely.multipoints(corners).convex_hull - shapely.Point(corners.mean(axis=0)).buffer(0.7)
    lat, lon = np.arange(39.5, 45)[:: -1 if is_north_first else 1], np.arange(-2.5, 3)[:: -1 if is_east_first else 1]
    x, y = np.meshgrid(lon, lat)
    expected = equal_area(shapely.intersection(shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5), polygon))
    grid = Grid.of_centres(lat, lon % 360 if is_unsigned else lon)
    np.testing.assert_allclose(grid.covered(polygon), expected, atol=0.1)
    weights = polygon_weights(grid, [polygon])
    assert (weights.area * (weights.stop - weights.start)).sum() == pytest.approx(expected.sum(), rel=1e-5)
    assert area_km2(polygon) == pytest.approx(equal_area(polygon), rel=1e-5)


@pytest.mark.parametrize("last", [358, 360])
def test_a_global_grid_covers_the_earth_once(last):
    grid = Grid.of_centres(np.arange(90, -91, -2), np.arange(0, last + 1, 2))
    coarse = Grid.of_edges(np.arange(-90.0, 91, 5), np.arange(-180.0, 181, 5))
    weights = cell_weights(grid, coarse, np.ones(coarse.shape, bool))
    areas = np.bincount(weights.target, weights.area * (weights.stop - weights.start))
    np.testing.assert_allclose(areas, coarse.cell_areas.ravel(), rtol=1e-6)
    assert grid.covered(shapely.box(-180, -90, 180, 90)).sum() == pytest.approx(510_065_622, rel=1e-7)


@quick
@given(
    st.sampled_from(["standard", "noleap", "360_day", "all_leap", "julian", "proleptic_gregorian"]),
    st.integers(0, 75_000),
    st.sampled_from([6, 24]),
)
def test_steps_fall_on_the_dates_that_cftime_gives(calendar, start, hours):
    values, unit = start * 24 + 3 + hours * np.arange(800.0), "hours since 1900-01-01"
    found = time_axis.decode(values, unit, calendar)
    expected = [(d.year * 12 + d.month - 1, d.day, d.hour * 3600) for d in cftime.num2date(values, unit, calendar)]
    assert list(zip(found.month, found.day, found.second, strict=True)) == expected
    assert found.per_day == 24 // hours


def test_macas_monthly_stamps_need_their_365_day_calendar():
    stamps = cftime.date2num(
        [cftime.DatetimeNoLeap(y, m, 15) for y in range(2006, 2100) for m in range(1, 13)], "days since 1900-01-01"
    )
    assert (stamps[0], stamps[-1]) == (38704, 72983)
    found = time_axis.decode(stamps, "days since 1900-01-01", "noleap")
    assert (found.name(0), found.name(-1)) == ("2006-01", "2099-12")
    with pytest.raises(ValueError, match="calendar is probably not"):
        time_axis.decode(stamps, "days since 1900-01-01", "gregorian")


def test_bounds_place_a_month_that_is_stamped_at_its_end_and_show_an_unfinished_one():
    bounds = np.array([[0.0, 31], [31, 59], [59, 90], [90, 101]])
    found = time_axis.decode(bounds[:, 1], "days since 2001-01-01", "standard", bounds)
    assert [found.name(step) for step in range(len(found))] == ["2001-01", "2001-02", "2001-03"]
    rubbish = np.full((2, 2), 9.97e36)
    assert time_axis.decode(np.array([0.0, 31]), "days since 2001-01-01", "standard", rubbish).name(1) == "2001-02"


@pytest.mark.parametrize(
    ("values", "cause"),
    [([0, 1, 1, 2], "repeats"), ([1, 3, 2], "backwards"), ([0, 20, 40], "20 days apart"), ([0, np.nan], "missing")],
)
def test_a_faulty_time_axis_is_refused_with_its_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        time_axis.decode(np.array(values, float), "days since 2001-01-01", "standard")


@pytest.mark.parametrize(
    ("name", "spelling", "value", "expected"),
    [
        ("tas", "degK", 300, 26.85),
        ("tas", "Deg C", 20, 20),
        ("tas", "degrees_Fahrenheit", 68, 20),
        ("hurs", "1", 0.4, 40),
        ("huss", "kg kg-1", 0.005, 5),
        ("huss", "kg kg**-1", 0.005, 5),
        ("huss", "grams/kg", 5, 5),
        ("ps", "millibars", 900, 900),
        ("ps", "Pascals", 90_000, 900),
        ("vpd", "kPa", 1.5, 15),
        ("wind", "m s-1", 3, 3),
        ("wind", "km/h", 36, 10),
    ],
)
def test_units_as_files_spell_them(name, spelling, value, expected):
    scale, offset = units.conversion(spelling, QUANTITIES[name])
    assert value * scale + offset == pytest.approx(expected)


@pytest.mark.parametrize("dtype", ["<i2", ">i2", "<u2", "<i4", "<f4", ">f8"])
def test_values_are_those_of_the_netcdf_library_and_unwritten_ones_are_missing(tmp_path, dtype):
    with netCDF4.Dataset(tmp_path / "x.nc", "w") as dataset:
        for name, size in (("lon", 9), ("level", 2), ("lat", 7)):
            dataset.createVariable(name, "f8", [dataset.createDimension(name, size)])[:] = np.arange(size)
        endian = {">": "big", "<": "little"}.get(dtype[0], "native")
        array = dataset.createVariable("v", dtype, ("lon", "level", "lat"), zlib=True, endian=endian)
        array.setncatts({"scale_factor": 0.5, "add_offset": 7.0})
        array[:6] = np.random.default_rng(0).uniform(10, 100, (6, 2, 7))
        expected = array[:, 1].filled(np.nan).T
    with open_cube(describe(File(tmp_path / "x.nc", ""))[1]) as cube:
        np.testing.assert_allclose(cube.values(*np.s_[:, 2:5, 1:])[0], expected[2:5, 1:], rtol=1e-6)
    assert np.isnan(expected[:, 6:]).all()


@pytest.mark.parametrize(
    ("stored", "attrs"),
    [
        (np.float32([3, 1e20]), {"missing_value": np.float64(1e20)}),
        (np.float32([3, -99.9]), {"missing_value": "-99.9"}),
        (np.int16([3, -9999]), {"missing_value": np.int16(-9999), "_Unsigned": "true"}),
        (np.int16([6, -9999]), {"missing_value": np.float32(-9999), "scale_factor": np.float32(0.5)}),
    ],
)
def test_a_missing_value_counts_in_any_type(stored, attrs):
    np.testing.assert_array_equal(decoded(xr.Variable("x", stored, attrs)), [3, np.nan])
