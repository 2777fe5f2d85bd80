import numpy as np
import pytest
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.calibrated.ahead import forecast_ahead
from firehorizon.models.fire.calibrated.fit import fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.options import FireOutlookOptions
from firehorizon.models.fire.calibrated.outlook import known_record, outlook_skill, past_outlooks
from firehorizon.models.fire.options import SizeOptions
from firehorizon.models.verification.binary import Verifier
from tests.planted_fires import PlantedFires

FORECAST = [
    "p_large_fire",
    "p_very_large_fire",
    "fires_expected",
    "usual_fires",
    "climatology_p_large_fire",
    "cutoff_ha",
]


@pytest.fixture(scope="module")
def world():
    world = PlantedFires(regions=8, rate=2)
    world.weather["vpd_hpa"] = world.weather["tas_c"].copy(data=world.random.gamma(9, 1, world.weather["tas_c"].shape))
    return world


def hindcast(record, weather):
    options = FireOutlookOptions(outlook_refit_years=6)
    return xr.concat(past_outlooks(record, weather, SizeOptions(), options), "init_month")


@pytest.fixture(scope="module")
def outlooks(world):
    return hindcast(world.record, world.weather)


def test_skill_lasts_as_long_as_the_planted_memory(outlooks):
    pooled = outlook_skill(outlooks, Verifier(200, 0)).isel(region=-1).sel(event="large_fire")
    assert pooled["brier_skill"].sel(lead_months=1) > max(
        0, pooled["brier_skill"].sel(lead_months=slice(2, None)).max()
    )
    assert abs(pooled["brier_skill"].sel(lead_months=slice(2, None))).max() < 0.02
    assert pooled["expected_event_months"].values == pytest.approx(pooled["event_months"].values, rel=0.06)
    assert outlooks["fires_expected"].mean().item() == pytest.approx(outlooks["fires"].mean().item(), rel=0.1)


@pytest.mark.parametrize("variable", ["tas_c", "pr_mm", "vpd_hpa"])
def test_no_outlook_uses_weather_after_its_start(world, outlooks, variable):
    weather, is_later = world.weather.copy(), world.weather["month"] > np.datetime64("2003-05")
    weather[variable] = weather[variable].where(~is_later, weather[variable] + 5)
    changed, known = hindcast(world.record, weather), {"init_month": slice(None, "2003-05")}
    xr.testing.assert_allclose(changed.sel(known), outlooks.sel(known), rtol=1e-9)
    assert not np.allclose(*(rows["fires_expected"].sel(init_month="2003-06") for rows in (changed, outlooks)))


def test_no_outlook_uses_fires_that_were_not_yet_mapped(world, outlooks):
    is_later = world.record["month"].dt.year > 1993
    record = world.record.assign(area_ha=world.record["area_ha"] * xr.where(is_later, 10, 1))
    changed = hindcast(record, world.weather)
    assert changed["trained_through"].sel(init_month=["2001-11", "2001-12"]).values.tolist() == [1993, 1999]
    known = {"init_month": slice(None, "2001-11")}
    xr.testing.assert_equal(changed[FORECAST].sel(known), outlooks[FORECAST].sel(known))
    assert (changed["cutoff_ha"] > outlooks["cutoff_ha"]).sel(init_month="2001-12").all()


def test_outcomes_are_those_of_the_month_that_is_forecast(world, outlooks):
    row = outlooks.sel(init_month=np.datetime64("2000-04"), lead_months=3)
    assert row["valid_month"] == np.datetime64("2000-07")
    assert (row["fires"].values == world.record["fires"].sel(month=np.datetime64("2000-07")).values).all()
    assert outlooks["fires"].isel(init_month=-1).notnull().sum() == world.regions


def test_the_spread_is_that_of_the_weather_to_come(world):
    model = fit(world.through(2008), world.weather)
    ahead = forecast_ahead(model, world.weather.sel(month=slice(None, "2012-11")), starts=48)
    happened = Forecast.given(model, world.weather, world.weather["month"].values).response
    place = (ahead.months - world.weather["month"].values[0].astype("datetime64[M]")).astype(int)
    spread = np.sqrt(np.sum(ahead.weather_errors**2, axis=-1))
    assert np.std((happened[:, place] - ahead.response) / spread) == pytest.approx(1, abs=0.15)
    assert spread[:, ::12].mean() < 0.9 * spread[:, 1::12].mean()


def test_vpd_is_used_where_it_foretells_the_weather(world):
    heat = world.weather["tas_c"] - 12 + 10 * np.cos((world.weather["month"].dt.month - 1) * np.pi / 6)
    telling = world.weather.assign(vpd_hpa=(heat.dims, 10 + np.roll(heat.values, -1, axis=1)))
    telling["vpd_hpa"][0] = np.nan
    model = fit(world.through(2008), world.weather)
    told, untold = (
        np.sum(forecast_ahead(model, weather).weather_errors[1:, 0] ** 2) for weather in (telling, world.weather)
    )
    assert told < 0.4 * untold


def test_an_outlook_learns_only_from_years_that_have_ended(world):
    for last, through in (("2005-11", 2004), ("2005-12", 2005)):
        known = known_record(world.record, world.weather.sel(month=slice(None, last)))
        assert known["month"][-1].dt.year == through
    with pytest.raises(TooLittleData, match="needs 60 months"):
        known_record(world.record, world.weather.sel(month=slice(None, "1988-06")))
