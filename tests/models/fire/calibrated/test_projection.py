import numpy as np
import pytest
import xarray as xr

from firehorizon.models.fire.calibrated.projection import project_runs
from firehorizon.models.fire.options import ProjectionOptions

OPTIONS = ProjectionOptions(historical_years=(1976, 2005), future_years=(2030, 2059), projection_draws=400)


@pytest.fixture(scope="module")
def projected(make_world):
    world = make_world(regions=6, years=30, sensitivity=0.5)
    steady = xr.concat([world.draw_weather(1974, 2059) for _ in range(4)], "climate_model")
    steady = steady.assign_coords(climate_model=list("abcd")).isel(region=0, drop=True)
    is_future = steady["month"].dt.year > 2005
    warming = {"steady": 0, "warm": 1, "scorching": 10}
    runs = {name: steady.assign(tas_c=steady["tas_c"] + c * is_future) for name, c in warming.items()}
    runs["single"] = runs["warm"].isel(climate_model=[0])
    runs["cut short"] = runs["warm"].where((steady["climate_model"] != "a") | (steady["month"].dt.year < 2058))
    keyed = {("region 0", name): run for name, run in runs.items()}
    windy = world.weather.assign(wind_m_per_s=world.weather["pr_mm"] / 10)
    effects, rows = project_runs(world.record, windy, keyed, OPTIONS, lambda *labels: 0)
    p = world.true_odds(runs["warm"])["p_very_large_fire"]
    planted = 120 * (p.sel(month=slice("2030", None)).mean() - p.sel(month=slice("1976", "2005")).mean()).item()
    return dict(zip(runs, rows, strict=True)), effects, planted


def test_the_planted_change_is_recovered(projected):
    rows, _, planted = projected
    assert rows["warm"]["change_mean"] == pytest.approx(planted, rel=0.4)
    assert 0 < rows["warm"]["change_low"] < planted < rows["warm"]["change_high"]
    assert rows["warm"]["trained_through"] == 2013


def test_no_warming_gives_no_change(projected):
    rows, _, planted = projected
    assert rows["steady"]["change_low"] < 0 < rows["steady"]["change_high"]
    assert abs(rows["steady"]["change_mean"]) < planted / 8


def test_the_guard_binds_only_far_outside_the_training_range(projected):
    warm, scorching = (projected[0][name] for name in ("warm", "scorching"))
    assert warm["change_mean"] == pytest.approx(warm["change_unguarded"].item(), rel=0.1)
    assert scorching["change_mean"] < 0.6 * scorching["change_unguarded"]
    assert warm["outside_training_share"] < 0.3
    assert scorching["outside_training_share"] == 1


def test_one_climate_model_still_carries_the_uncertainty_of_the_fit(projected):
    row = projected[0]["single"]
    assert row["climate_models"] == 1
    assert row["change_high"] - row["change_low"] > 0.5 * row["change_mean"]


def test_months_that_a_run_lacks_do_not_bias_the_change(projected):
    rows = projected[0]
    assert rows["cut short"]["change_mean"] == pytest.approx(rows["warm"]["change_mean"].item(), rel=0.05)
    assert np.isfinite(rows["cut short"].to_dataarray()).all()


def test_only_variables_that_the_runs_have_are_used(projected):
    effects = projected[1]
    assert "wind" not in effects["predictor"]
    assert (effects["log_odds_low"].sel(predictor="temperature") > 0).all()
