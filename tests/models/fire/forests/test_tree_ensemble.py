import numpy as np
import pytest
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.models.fire.forests.model import TreeEnsemble

TIME = xr.date_range("1984-01-01", periods=240, freq="MS")
HEAT, RAIN, NOISE = (xr.DataArray(x, {"time": TIME}) for x in np.random.default_rng(0).normal(size=(3, 240)))
FIRES = xr.Dataset({"had_large_fire": HEAT + NOISE > 0, "had_very_large_fire": HEAT + NOISE > 1.5})
WEATHER = xr.Dataset({"heat": HEAT, "rain": RAIN})


def predicted(fires=FIRES, weather=WEATHER):
    return TreeEnsemble(trees=8).fit(fires, weather).predict(WEATHER)


def test_stamps_calendars_and_order_do_not_matter():
    stamps = xr.date_range("1984-01-01", periods=240, freq="ME", calendar="noleap", use_cftime=True)
    other = WEATHER.assign_coords(time=stamps).isel(time=slice(None, None, -1))
    xr.testing.assert_equal(predicted(FIRES.astype(int), other), predicted())


def test_a_month_with_a_gap_is_not_learnt_from_and_not_predicted():
    is_known = FIRES["time"].dt.year > 1985
    expected = predicted(FIRES.isel(time=is_known))
    gappy = WEATHER.assign(rain=RAIN.where(is_known))
    xr.testing.assert_equal(predicted(weather=gappy), expected)
    xr.testing.assert_equal(predicted(FIRES.where(is_known)), expected)
    assert TreeEnsemble(trees=8).fit(FIRES, WEATHER).predict(gappy)["p_large_fire"].isnull().sum() == 24


def test_predictions_take_any_dimensions_and_predictors_by_name():
    warmer = xr.Dataset({"rain": RAIN, "heat": HEAT + xr.DataArray([0, 1], {"warming": [0, 1]})})
    found = TreeEnsemble(trees=8).fit(FIRES, WEATHER).predict(warmer)
    xr.testing.assert_allclose(found.sel(warming=0, drop=True), predicted())
    assert found["p_large_fire"].mean("time").diff("warming").item() > 0.15


@pytest.mark.parametrize(
    ("fires", "weather", "named"),
    [
        (FIRES, HEAT, "Dataset"),
        (FIRES.drop_vars("time"), WEATHER, "dates"),
        (FIRES[["had_large_fire"]], WEATHER, "had_very_large_fire"),
        (FIRES.assign(had_large_fire=HEAT > 9), WEATHER, "without `had_large_fire`"),
        (FIRES, WEATHER.expand_dims(region=2), "one region"),
        (FIRES, WEATHER.assign_coords(time=xr.date_range("1984", periods=240)), "several values in one month"),
        (FIRES, WEATHER.assign_coords(time=xr.date_range("2020", periods=240, freq="MS")), "No training month"),
    ],
)
def test_bad_input_is_refused_by_name(fires, weather, named):
    with pytest.raises(InputError, match=named):
        predicted(fires, weather)
