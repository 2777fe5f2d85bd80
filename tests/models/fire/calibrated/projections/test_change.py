import numpy as np
import pytest
import xarray as xr
from scipy.optimize import brentq

from firehorizon.models.fire.calibrated.projections.climates import climates
from firehorizon.models.fire.calibrated.projections.regions import ALL_REGIONS
from firehorizon.models.fire.calibrated.projections.responses import log_fuel_left, warmed
from firehorizon.models.vpd.humidity import saturation_vapor_pressure
from tests.models.fire.calibrated.projections.planted_risk import (
    NAMES,
    OPTIONS,
    climate_runs,
    project,
    region_set,
    true_years,
)

pytestmark = pytest.mark.slow
WARMING_C = 1.5


def by_scenario(results):
    return {rows["scenario"].item(): rows for rows in results}


@pytest.fixture(scope="module")
def planted():
    """The true change a decade, as `(quantity, region)`."""
    return 10 * (true_years(WARMING_C) - true_years())[:3].mean(-1)


@pytest.fixture(scope="module")
def found():
    warm = climate_runs(np.random.default_rng(0), 5, WARMING_C)
    is_short = (warm["climate_model"] == "model 0") & (warm["month"].dt.year >= 2058)
    runs = {
        "warm": warm,
        "steady": climate_runs(np.random.default_rng(0), 5, 0),
        "single": warm.isel(climate_model=[0]),
        "same five": warm.isel(climate_model=[0] * 5).assign_coords(climate_model=warm["climate_model"]),
        "cut short": warm.where(~is_short),
        "patchy": warm.where((warm["region"] != "a") | (warm["climate_model"] != "model 0")),
    }
    return project(region_set(runs=runs))


def test_the_planted_change_is_recovered_and_its_range_covers(planted):
    worlds = [project(region_set(s, {"warm": climate_runs(np.random.default_rng(s), 5, WARMING_C)})) for s in range(10)]
    rows = xr.concat([world["change"][0] for world in worlds], "world").transpose("world", "quantity", "region")
    is_covered = (rows["member_change_low"] < planted) & (planted < rows["member_change_high"])
    assert is_covered.mean() > 0.9
    assert (rows["change_mean"].mean("world") / planted).values == pytest.approx(1, abs=0.3)


def test_no_warming_gives_no_change(found, planted):
    steady = by_scenario(found["change"])["steady"].transpose("quantity", "region")
    assert ((steady["member_change_low"] < 0) & (steady["member_change_high"] > 0)).all()
    assert (abs(steady["change_mean"]) < planted / 10).all()


def test_the_model_expects_of_the_record_what_it_had(found):
    total = found["change"][0].sel(region=ALL_REGIONS)
    assert (total["modelled_per_decade"] / total["observed_per_decade"]).values == pytest.approx(1, abs=0.1)


def test_future_return_levels_rise_as_planted(found):
    windows = [rows for rows in found["risk"] if rows["scenario"] == "warm"]
    assert [(rows["first_year"], rows["last_year"]) for rows in windows] == [(2020, 2049), (2030, 2059)]
    level = windows[1]["area_ha"].sel(region=ALL_REGIONS, return_years=10)
    truth = np.quantile(true_years(WARMING_C)[2, -1], 0.9)
    assert level == pytest.approx(truth, rel=0.25)
    assert (windows[1]["area_low_ha"] < windows[1]["area_high_ha"]).all()


def test_one_climate_model_has_a_wider_range_than_five_that_agree(found):
    single, five = (by_scenario(found["sources"])[name].sel(source="climate_model") for name in ("single", "same five"))
    assert (five["variance_share"] < 1e-9).all()
    assert (single["change_high"] / single["change_low"] > 2).all()
    single, five = (by_scenario(found["change"])[name] for name in ("single", "same five"))
    assert (single["climate_models"], five["climate_models"]) == (1, 5)
    widths = [rows["member_change_high"] - rows["member_change_low"] for rows in (single, five)]
    assert (widths[0] / widths[1]).mean() > 1.05


def test_years_that_a_run_lacks_do_not_bias_the_change(found):
    rows = by_scenario(found["change"])
    np.testing.assert_allclose(rows["cut short"]["change_mean"], rows["warm"]["change_mean"], rtol=0.03)


def test_a_region_that_lacks_a_model_uses_the_others_and_its_set_has_no_total(found):
    groups = [rows for rows in found["change"] if rows["scenario"] == "patchy"]
    assert [(list(rows["region"]), rows["climate_models"]) for rows in groups] == [(NAMES[:1], 4), (NAMES[1:], 5)]
    whole = by_scenario(found["change"])["warm"]["change_mean"].sel(region=NAMES[1:])
    np.testing.assert_allclose(groups[1]["change_mean"], whole, rtol=1e-5)


def test_fuel_matters_only_where_much_of_the_land_burns(found):
    small = project(region_set(runs={"warm": climate_runs(np.random.default_rng(0), 5, WARMING_C)}, area_km2=1e4))
    vast, small = (rows["sources"][0].sel(source="fuel", region="d", quantity="area_ha") for rows in (found, small))
    assert vast["change_low"] / vast["change_high"] > 0.85
    assert 0 < small["change_low"] / small["change_high"] < 0.5


def test_fuel_settles_where_burning_and_regrowth_balance():
    today, later, feedback = 0.004, 0.03, 2
    share = np.r_[np.full(40, today), np.full(60, later)]
    left = np.exp(log_fuel_left(share, 39, feedback))
    # Land in fuel is a = 1 - g τ (what burns), and what burns is in proportion to it.
    now = 1 - feedback * 30 * today
    balance = brentq(lambda a: 1 - feedback * 30 * later * a / now - a, 0, 1)
    assert (left[:40] == 1).all()
    assert left[-1] == pytest.approx(balance / now)


@pytest.mark.parametrize("today", [0.001, 0.015, 0.5])
def test_more_fire_weather_never_burns_less_for_want_of_fuel(today):
    share = today * np.r_[np.ones(40), np.full(40, 3)]
    assert today < (share * np.exp(log_fuel_left(share, 39, 2)))[-1] < 3 * today


def test_copies_of_a_lone_run_spread_its_warming_and_leave_its_past():
    runs = climate_runs(np.random.default_rng(0), 1, 4)
    copies = climates(runs, OPTIONS)
    xr.testing.assert_allclose(copies.isel(copy=0).sel(month=slice("2005")), runs.sel(month=slice("2005")))
    future = copies["tas_c"].sel(month=slice("2030", None)).mean(["region", "climate_model", "month"])
    assert future.std() == pytest.approx(4 * 0.22 * np.sqrt(2), rel=0.03)


def test_warming_keeps_relative_humidity():
    weather = xr.Dataset({"tas_c": ("month", [0.0, 25]), "huss_g_per_kg": ("month", [2.0, 8])})
    before, after = (
        w["huss_g_per_kg"] / saturation_vapor_pressure(w["tas_c"].values) for w in (weather, warmed(weather, 3))
    )
    xr.testing.assert_allclose(before, after)
