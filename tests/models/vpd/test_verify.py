import numpy as np
import pytest
import xarray as xr
import xskillscore as xs

from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.options import ValidationOptions
from firehorizon.models.vpd.verify import label_hindcast, verify
from tests.vpd_support import halves, on_grid

OPTIONS = ValidationOptions(bootstrap_draws=500, max_lead_months=6)


def scored(anomalies, forecast):
    weights = halves(anomalies) * np.linspace(1, 2, anomalies.sizes["cell"])
    observed = at_leads(anomalies.values, np.arange(len(anomalies)), 6)
    forecasts = forecast(np.nan_to_num(observed))[None]
    deciles = np.zeros((2, *forecasts.shape[:3], 2))
    hindcast = label_hindcast(["lim"], "cross_validated", anomalies["month"].values, forecasts, observed, deciles)
    return hindcast, weights, verify(hindcast, weights, OPTIONS, seed=0)


@pytest.fixture
def anomalies():
    return on_grid(np.random.default_rng(0).normal(0.3, 2, size=(360, 12)), [32, 36, 40], [-120, -116, -112, -108])


@pytest.mark.parametrize(("season", "months"), [("JJA", [7]), ("DJF", [1]), ("ALL", range(1, 13))])
def test_scores_agree_with_xskillscore(anomalies, season, months):
    hindcast, weights, result = scored(anomalies, lambda o: 0.4 * o + np.random.default_rng(1).normal(size=o.shape))
    pairs = hindcast.sel(model="lim", lead_months=4).dropna("init_month")
    pairs = pairs.isel(init_month=pairs["valid_month"].dt.month.isin(list(months)).values)
    f, o = pairs["anomaly_hpa"].astype(float), pairs["observed_anomaly_hpa"].astype(float)
    acc, mse = xs.pearson_r(f, o, dim="init_month"), xs.mse(f, o, dim="init_month")
    skill, grid = (r.sel(model="lim", lead_months=4, season=season) for r in (result.skill, *result.skill_grid))

    def mean(score):
        return score.weighted(weights).mean("cell")

    np.testing.assert_allclose(grid["acc"], acc, atol=1e-6)
    np.testing.assert_allclose(skill["acc"], mean(acc), atol=1e-6)
    np.testing.assert_allclose(skill["mse_skill"], 1 - mean(mse) / mean((o**2).mean("init_month")), atol=1e-6)
    np.testing.assert_allclose(skill["rmse_normalized"], np.sqrt(mean(mse) / mean(o.var("init_month"))), atol=1e-6)
    assert ((skill["acc_low"] < skill["acc"]) & (skill["acc"] < skill["acc_high"])).all()
    regional = result.hindcast.sel(model="lim", lead_months=4, init_month=pairs["init_month"])
    np.testing.assert_allclose(regional["observed_anomaly_hpa"], mean(o), atol=1e-5)


def test_perfect_forecasts_score_perfectly(anomalies):
    skill = scored(anomalies, lambda observed: observed)[2].skill
    for name, perfect in {"acc": 1, "acc_low": 1, "mse_skill": 1, "rmse_normalized": 0}.items():
        np.testing.assert_allclose(skill[name], perfect, atol=1e-4)


def test_forecasting_no_anomaly_scores_zero(anomalies):
    result = scored(anomalies, np.zeros_like)[2]
    np.testing.assert_allclose(result.skill[["acc", "acc_low", "acc_high", "mse_skill"]].to_dataarray(), 0, atol=1e-6)
    assert not result.skill_grid[0]["is_significant"].any()


def test_a_cell_that_is_constant_in_one_season_is_left_out_of_it(anomalies):
    anomalies = xr.where((anomalies["month"].dt.month == 1) & (anomalies["lat"] == 32), 0, anomalies)
    result = scored(anomalies, lambda observed: observed)[2]
    assert result.skill_grid[0]["acc"].isnull().sum() == 4 * 6
    np.testing.assert_allclose(result.skill["acc"], 1, atol=1e-5)
