"""The drivers and the similar years name what was planted."""

import numpy as np
import pytest

from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.explain import monthly_forecast, seasonal_drivers, similar_years
from firehorizon.models.vpd.outlook.model import OutlookFit
from tests.models.vpd.outlook.planted import field, record_of, red_noise, usual, world

OPTIONS = VpdOptions(max_lead_months=6)
PARTS = ["trend_hpa", "ocean_hpa", "soil_hpa", "recent_hpa"]


def fitted(fields):
    record = record_of(fields)
    return OutlookFit(record, record.latest, OPTIONS.max_lead_months)


def planted(driver):
    """A world with one driver, which stands well to the dry side at the end."""
    fields = world(years=40, memory=0.8 if driver == "recent_hpa" else 0, trend=4 if driver == "trend_hpa" else 0)
    if driver == "recent_hpa":
        fields["vpd"][-3:] = 1.25 * usual(480)[-3:]
    elif driver == "soil_hpa":
        fields["soil_moisture"][-1] = -3
        fields["vpd"][1:] -= 0.1 * usual(480)[1:] * fields["soil_moisture"].values[:-1]
    elif driver == "ocean_hpa":
        index = red_noise(np.random.default_rng(1), (480, 1), 0.9)
        index[-60:], index[-3:] = 0, 3  # Its pull has not yet shown in VPD.
        fields["sst"] = field(20 + index + 0.1 * np.random.default_rng(0).normal(size=(480, 6)))
        fields["vpd"][3:] += 0.08 * usual(480)[3:] * index[:-3]
    return fields


@pytest.mark.parametrize("driver", PARTS)
def test_the_planted_driver_has_the_largest_part(driver):
    parts = monthly_forecast(fitted(planted(driver)), OPTIONS).sel(region="all", months_ahead=1)[PARTS].to_dataarray()
    assert parts.sel(variable=driver) > 0.5 * abs(parts).sum()


def test_the_trends_part_owes_nothing_to_the_present_soil_and_ocean():
    """It is found as a remainder, so this shows that the other parts are complete."""
    fields = world(ocean=0.6)
    fields["vpd"][1:] -= 0.1 * usual(360)[1:] * fields["soil_moisture"].values[:-1]
    fit = fitted(fields)
    before = monthly_forecast(fit, OPTIONS)
    fit.departures.soil[-1] += 2
    fit.departures.state[-1, fit.departures.state_fields != "vpd"] += 1
    change = abs(monthly_forecast(fit, OPTIONS)[PARTS] - before[PARTS]).max()
    assert min(change["ocean_hpa"], change["soil_hpa"]) > 0.1
    assert max(change["trend_hpa"], change["recent_hpa"]) < 1e-5


def test_a_seasons_drivers_are_the_mean_of_its_months_and_no_soil_adds_nothing():
    fit = fitted({name: values for name, values in world(ocean=0.5).items() if name != "soil_moisture"})
    months, seasons = monthly_forecast(fit, OPTIONS), seasonal_drivers(fit)
    for part in PARTS[1:]:
        np.testing.assert_allclose(months[part].rolling(months_ahead=3).mean()[2:], seasons[part][2:], atol=1e-9)
    assert not months["soil_hpa"].any()


def test_a_year_that_is_repeated_is_the_most_similar():
    fields, then = world(ocean=0.5), 360 - 12 * 11
    for values in fields.values():
        values[-36:] = values.values[then - 36 : then]
    closest = similar_years(fitted(fields)).sel(rank=1, region="all")
    assert closest["similar_month"] == fields["vpd"]["month"].values[then - 1]
    assert closest["vpd_hpa"] == pytest.approx(fields["vpd"].values[then : then + 6].mean())


def test_the_nino_index_is_that_of_the_last_three_months():
    fields = world()
    warm = np.zeros((360, 18))
    warm[-3:] = 3
    sst = field(warm + 0.01 * fields["sst"].values)
    fields["sst"] = sst.assign_coords(lat=sst["lat"] - 33, lon=(sst["lon"] + 120) * 3 - 168)
    assert monthly_forecast(fitted(fields), OPTIONS)["nino34_c"] == pytest.approx(3 - 3 / 30, abs=0.05)
    assert np.isnan(monthly_forecast(fitted(world()), OPTIONS)["nino34_c"])
