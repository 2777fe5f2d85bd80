import numpy as np
import pytest
import xarray as xr

from firehorizon.models.vpd import humidity

convert = pytest.importorskip("xclim.compute.converters")

RNG = np.random.default_rng(0)
TEMPERATURE, HUMIDITY, PRESSURE = RNG.uniform((-30, 3, 650), (48, 100, 1030), (500, 3)).T


def labelled(values, units):
    return xr.DataArray(values, attrs={"units": units})


def oracle(humidity_pct):
    return (
        convert.vapor_pressure_deficit(labelled(TEMPERATURE + 273.16, "K"), humidity_pct, method="wmo08").values / 100
    )


def test_relative_humidity_agrees_with_xclim():
    found = humidity.vpd_from_relative_humidity(TEMPERATURE, HUMIDITY)
    np.testing.assert_allclose(found, oracle(labelled(HUMIDITY, "%")), rtol=1e-10)


def test_dew_point_agrees_with_xclim():
    dew_point = TEMPERATURE - HUMIDITY / 4
    # xclim's form of the formula counts from the triple point, 273.16 K.
    air, dew = (labelled(values + 273.16, "K") for values in (TEMPERATURE, dew_point))
    expected = oracle(convert.relative_humidity(air, tdps=dew, method="wmo08"))
    np.testing.assert_allclose(humidity.vpd_from_dew_point(TEMPERATURE, dew_point), expected, rtol=1e-10)


def test_specific_humidity_agrees_with_xclim():
    specific = 6 * HUMIDITY * humidity.saturation_vapor_pressure(TEMPERATURE) / PRESSURE
    vapor = convert.vapor_pressure(labelled(specific / 1000, "1"), labelled(PRESSURE * 100, "Pa")).values / 100
    saturation = oracle(labelled(0 * HUMIDITY, "%"))
    found = humidity.vpd_from_specific_humidity(TEMPERATURE, specific, PRESSURE)
    np.testing.assert_allclose(found, saturation - vapor, atol=1e-3)


def test_supersaturated_air_has_no_deficit():
    assert humidity.vpd_from_relative_humidity(np.array(5.0), np.array(103.0)) == 0
    assert humidity.vpd_from_dew_point(np.array(5.0), np.array(5.2)) == 0
