import doctest

import numpy as np
import pytest
import xarray as xr

from firehorizon import FireModel, InputError
from firehorizon.models.fire.calibrated import api
from tests.planted_fires import PlantedFires

WORLD = PlantedFires(regions=3)
FIRES, WEATHER = WORLD.fires.rename(month="time"), WORLD.weather.rename(month="time").merge(WORLD.places)


@pytest.fixture(scope="module")
def model():
    return FireModel().fit(FIRES, WEATHER)


def test_the_docstring_runs():
    failed, attempted = doctest.testmod(api)
    assert (failed, attempted > 5) == (0, True)


def test_data_as_users_hold_it_gives_the_same_numbers(model):
    time = xr.date_range("1980-01", periods=WEATHER.sizes["time"], freq="ME", calendar="noleap", use_cftime=True)
    weather = WEATHER.assign_coords(time=time).set_coords(["lat", "lon"]).transpose("time", "region")
    weather = weather.isel(time=slice(None, None, -1))
    fires = FIRES.assign(time=FIRES["time"] + np.timedelta64(17, "D")).to_dataframe().sample(frac=1, random_state=0)
    other = FireModel().fit(fires.reset_index(drop=True).to_xarray(), weather)
    xr.testing.assert_allclose(other.predict(), model.predict())
    xr.testing.assert_allclose(other.predict(weather.isel(region=[2, 0, 1])), model.predict(WEATHER))


def test_simulated_fires_follow_the_outlook(model):
    fires, outlook = model.simulate(draws=2000), model.predict()
    assert set(fires["time"].values) == set(outlook["time"].values)
    assert outlook["time"][0] == np.datetime64("2014-01")
    assert fires.sizes["fire"] / 2000 == pytest.approx(outlook["fires_expected"].sum().item(), rel=0.03)


@pytest.mark.parametrize(
    ("fires", "weather", "cause"),
    [
        (FIRES.drop_vars("area_ha"), WEATHER, "lacks `area_ha`"),
        (FIRES.assign(area_ha=FIRES["area_ha"].shift(fire=1)), WEATHER, "no `area_ha`"),
        (FIRES.assign(time=FIRES["time"].dt.year), WEATHER, "must hold dates"),
        (FIRES.isel(fire=[]), WEATHER, "give the `years`"),
        (FIRES, WEATHER.isel(region=[0, 1]), "region 02"),
        (FIRES, WEATHER.drop_vars("lat"), "lacks `lat`"),
        (FIRES, WEATHER.drop_isel(time=100), "none skipped"),
        (FIRES, WEATHER.assign(tas_c=WEATHER["tas_c"] + 273.15), "`tas_c` has gaps, or values outside"),
        (FIRES, WEATHER.isel(time=slice(80)), "needs 60"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fires, weather, cause):
    with pytest.raises(InputError, match=cause):
        FireModel().fit(fires, weather)
