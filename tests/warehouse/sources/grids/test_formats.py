"""Files as their producers wrote them: each reads to xarray's values, or is refused with its true cause."""

import numpy as np
import polars as pl
import pytest
import shapely
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.grids.area_weights import polygon_weights
from firehorizon.warehouse.sources.grids.monthly_means import reduce
from firehorizon.warehouse.sources.grids.recognition import as_fields
from firehorizon.warehouse.sources.grids.scheduling import plan
from firehorizon.warehouse.sources.grids.variables import describe
from firehorizon.warehouse.sources.quantities import identify
from tests.reader_support import load_fires, load_sst, load_vpd, load_weather, write_regions
from tests.support import REAL_DATA, build, needs_real_data

pytestmark = needs_real_data
FORMATS = REAL_DATA / "formats"


def mean_of(array):
    lat, lon = array.dims[-2:]
    return array.astype(float).weighted(np.cos(np.radians(array[lat]))).mean([lat, lon]).values


def test_new_era5(tmp_path):
    regions = write_regions(tmp_path / "r.json", {"Box": shapely.box(104.875, 9.875, 106.125, 11.125)})
    rows = load_weather(tmp_path, FORMATS / "era5_new_cds" / "*.nc", regions=regions)["weather_monthly"]
    rain, air = (
        xr.load_dataarray(path).sel(latitude=slice(11, 10), longitude=slice(105, 106))
        for path in sorted((FORMATS / "era5_new_cds").glob("*.nc"))
    )
    np.testing.assert_allclose(rows["tas_c"], mean_of(air) - 273.15, atol=2e-4)
    np.testing.assert_allclose(
        rows["pr_mm"], mean_of(rain) * 1000 * rain.valid_time.dt.days_in_month, rtol=1e-4, atol=1e-4
    )


def test_ersst(tmp_path):
    rows = load_sst(tmp_path, FORMATS / "ersst_v5_sst.mnmean.nc")["sst_grid"]
    sst = xr.load_dataset(FORMATS / "ersst_v5_sst.mnmean.nc", mask_and_scale=False)["sst"]
    values = sst.assign_coords(lon=(sst.lon + 180) % 360 - 180).sortby(["lat", "lon"]).values
    np.testing.assert_allclose(rows["sst_c"], values[values > -100], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "quantity", "scale", "offset"),
    [
        ("era5_old_cds.nc", "tas", 1, -273.15),
        ("ncep/pressfc_202201_mon_mean.nc", "ps", 1, 0),
        ("gridmet/daily_maximum_temperature_2010-05-22_2010-05-22.nc", "tasmax", 1, -273.15),
        ("gridmet/daily_minimum_temperature_2010-05-22_2010-05-22.nc", "tasmin", 1, -273.15),
        ("gridmet/precipitation_amount_2010-05-22_2010-05-22.nc", "pr", 31, 0),
    ],
)
def test_single_variables(name, quantity, scale, offset):
    (variable,) = describe(File(FORMATS / name, ""))
    assert identify(variable).name == quantity
    (job,) = plan([as_fields([variable], quantity)])
    found = reduce(job, polygon_weights(variable.grid, [shapely.box(-180, -90, 180, 90)]))
    array = xr.load_dataarray(FORMATS / name)
    time = array[array.dims[0]].dt
    np.testing.assert_array_equal(found.month, time.year * 12 + time.month - 1)
    np.testing.assert_allclose(found.values[:, 0, 0], mean_of(array) * scale + offset, rtol=2e-3)


@pytest.mark.parametrize(
    ("pattern", "load", "cause"),
    [
        ("gridmet/*", load_weather, "no whole month, only days of 2010-05"),
        ("ncep/*", load_vpd, r"`air` \(on pressure levels, not at the surface\)"),
        ("ecmwf_monthly.grib", load_vpd, r"`t` \(on pressure levels, not at the surface\)"),
        ("era5_old_cds.nc", load_vpd, "no variable holds relative humidity"),
        ("maca/2006*", load_weather, "time axis has the units `days from 2006-01-01`"),
        ("maca/pr_*", load_weather, "time axis runs from 1954-01 to 1956-01, but its name says 2004 to 2005"),
        ("maca/tasmin_*", load_weather, "time axis has no units"),
    ],
)
def test_refusals(tmp_path, pattern, load, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, FORMATS / pattern)


def test_perimeters_in_a_state_plane_projection(tmp_path):
    regions = write_regions(tmp_path / "r.json", {"Park": shapely.box(-112, 43, -109, 46)})
    rows = load_fires(tmp_path, FORMATS / "mtbs_perimeters_yellowstone.gpkg", regions=regions)["fire_records"]
    assert (len(rows), len(rows.filter(fire_type="wildfire"))) == (61, 52)
    polecat = rows.filter(fire_name="POLECAT").select("area_ha", "lat", "lon").row(0)
    assert polecat == pytest.approx((442.32, 44.132, -110.696), abs=0.005)


def test_the_real_sample_loads(tmp_path):
    tables = build(REAL_DATA / "real.toml", tmp_path, "fire_records", "climate_monthly", "fire_region_cells")
    assert len(tables["fire_records"]) == 22_160
    assert tables["fire_regions"]["is_included"].sum() == 19
    assert len(tables["climate_monthly"]) == 19 * 12 * (56 + 2 * 94)
    assert tables["vpd_regions"].filter(~pl.col("is_included"))["region"].to_list() == [
        "Alaska Interagency Coordination Center",
        "Northern Rockies Coordination Center",
    ]
    areas = (
        tables["fire_region_cells"].group_by("region").agg(pl.sum("area_km2")).join(tables["fire_regions"], "region")
    )
    assert (areas["area_km2"] / areas["area_km2_right"]).is_between(0.25, 1.000001).all()
