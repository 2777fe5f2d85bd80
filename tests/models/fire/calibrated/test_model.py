import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

from firehorizon.models.fire.calibrated.model import fit
from firehorizon.models.fire.calibrated.weather import Normals, series_of, water_deficit_mm
from firehorizon.models.fire.months import calendar_of

PROBABILITIES = ["p_large_fire", "p_very_large_fire"]


@pytest.fixture(scope="module")
def fitted(world):
    return fit(world.record, world.weather)


def assert_sound(p):
    assert (
        (p["p_very_large_fire"] > 0) & (p["p_very_large_fire"] <= p["p_large_fire"]) & (p["p_large_fire"] < 1)
    ).all()


def test_the_planted_odds_are_recovered_in_new_weather(make_world):
    world = make_world(regions=6, years=30)
    later = world.draw_weather(2014, 2040)
    found, truth = fit(world.record, world.weather).predict(later), world.true_odds(later)
    for name in PROBABILITIES:
        assert xr.corr(found[name], truth[name]) > 0.88
        assert found[name].mean() == pytest.approx(truth[name].mean().item(), rel=0.2)


def test_a_rise_in_reporting_is_followed_but_not_extrapolated(world):
    is_reported = world.record["month"].dt.year + 4 * (world.record["month"].dt.month % 3) >= 1996
    model = fit(world.record * is_reported, world.weather)
    level = model.baseline(np.array([1986, 2007, 2099]), np.full(3, 6))[0].mean(0)
    assert level[1] - level[0] > 1
    assert level[2] == level[1]


def test_weather_beyond_all_experience_counts_as_the_worst_month_seen(world, fitted):
    usual, hot, hotter = (fitted.predict(world.weather.assign(tas_c=world.weather["tas_c"] + c)) for c in (0, 15, 30))
    xr.testing.assert_allclose(hot.isel(month=slice(3, None)), hotter.isel(month=slice(3, None)))
    added = logit(hot["p_large_fire"].values[:, -1]) - fitted.latest_baseline()[0, :, 11]
    np.testing.assert_allclose(added, fitted.response(fitted.seen)[0].max(-1))
    assert hot["p_large_fire"].mean() > 1.5 * usual["p_large_fire"].mean()


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(1, 3), st.integers(3, 12), st.sampled_from(["fires", "had_very_large_fire", "pr_mm", "nothing"]))
def test_any_small_or_blank_record_gives_sound_probabilities(make_world, regions, years, blank):
    world = make_world(regions, years, seed=years)
    record, weather = (data.map(lambda v: v * (v.name != blank)) for data in (world.record, world.weather))
    record["had_very_large_fire"] &= record["fires"] > 0
    found = fit(record, weather).predict(weather)
    assert_sound(found)
    assert found["p_very_large_fire"].mean() == pytest.approx(record["had_very_large_fire"].mean().item(), abs=0.08)


def test_intervals_of_the_slopes_cover_the_truth(make_world):
    is_covered = []
    for seed in range(12):
        world = make_world(sensitivity=0.3, seed=seed)
        fits = fit(world.record, world.weather, draws=200, seed=seed)
        warmed = series_of(world.weather.assign(tas_c=world.weather["tas_c"] + 1))
        shift = fits.normals.predictors(warmed, calendar_of(world.weather))[:, 48:] - fits.seen
        low, high = np.quantile(fits.unguarded_response(shift).mean(-1), [0.025, 0.975], axis=0)
        is_covered.append((low < 0.3) & (high > 0.3))
        assert (high - low).max() < 1.2
    assert np.mean(is_covered) > 0.88


def test_predictors_are_sums_of_standardised_anomalies(world):
    normals = Normals.of(world.weather)
    found = normals.predictors(series_of(world.weather), calendar_of(world.weather))
    rain = found[..., normals.names.index("precipitation")]
    np.testing.assert_allclose([rain.mean(), rain.std()], [0, 1], atol=0.02)
    last_year = found[:, 100, normals.names.index("precipitation_12_23")]
    np.testing.assert_allclose(last_year, rain[:, 77:89].sum(1) / np.sqrt(12))


def test_humidity_that_only_follows_warming_is_no_anomaly(world):
    def humid(tas_c):
        return world.weather.assign(tas_c=tas_c, huss_g_per_kg=noise * np.exp(17.62 * tas_c / (243.12 + tas_c)))

    noise = world.weather["pr_mm"] / 20
    past, future = (humid(world.weather["tas_c"] + c) for c in (0, 4))
    normals = Normals.of(past)
    before, after = (normals.predictors(series_of(w), calendar_of(w)) for w in (past, future))
    index = normals.names.index("humidity")
    np.testing.assert_allclose(before[..., index], after[..., index], atol=1e-9)


def test_the_deficit_is_nothing_in_a_swamp_and_the_whole_demand_in_a_desert():
    deficit = water_deficit_mm(np.full((2, 24), 15.0), np.array([[400.0], [0.0]]).repeat(24, axis=1))
    np.testing.assert_allclose(deficit[:, -1], [0, 90], atol=1e-6)
