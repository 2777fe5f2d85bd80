import numpy as np
import pytest
import scoringrules
import xarray as xr
import xskillscore as xs
from scipy import stats

from firehorizon.models.verification.probabilistic import crps_normal
from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.forecast import Normal
from firehorizon.models.vpd.hindcast import hindcast, regional_rows
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.skill import score
from tests.vpd_support import halves, on_grid

OPTIONS = VpdOptions(bootstrap_draws=500, max_lead_months=6)


def scored(anomalies, forecast):
    """Hindcast and score a model that makes `forecast` of what then happened, about a baseline of zero."""
    weights = halves(anomalies) * np.linspace(1, 2, anomalies.sizes["cell"])
    observations = Observations({"vpd": anomalies}, weights)
    truth = at_leads(observations.seasonal["vpd"].values, np.arange(len(observations.centres)), 6)
    means = observations.with_regions(forecast(np.nan_to_num(truth)))

    def model(observations, fold, options):
        mean = means[fold.starts]
        return Normal(mean, lambda locations: np.ones_like(mean)[..., locations], np.zeros_like(mean))

    hindcasts = hindcast(observations, {"lim": model}, "cross_validated", OPTIONS)
    return hindcasts, weights, *score(hindcasts, observations, OPTIONS, seed=0)


@pytest.fixture
def anomalies():
    return on_grid(np.random.default_rng(0).normal(0.3, 2, size=(360, 12)), [32, 36, 40], [-120, -116, -112, -108])


def noisy(observed):
    return 0.4 * observed + 0.5 * np.random.default_rng(1).normal(size=observed.shape)


@pytest.mark.parametrize(("season", "months"), [("JJA", [7]), ("DJF", [1]), ("ALL", range(1, 13))])
def test_scores_agree_with_xskillscore(anomalies, season, months):
    hindcasts, weights, regional, gridded = scored(anomalies, noisy)
    pairs = hindcasts.sel(model="lim", lead_months=4).dropna("init_month")
    pairs = pairs.isel(init_month=pairs["valid_month"].dt.month.isin(list(months)).values)
    f, o = pairs["forecast"].astype(float), pairs["observed"].astype(float)
    acc, mse = xs.pearson_r(f, o, dim="init_month"), xs.mse(f, o, dim="init_month")
    skill, grid = (r.sel(model="lim", lead_months=4, season=season) for r in (regional, *gridded))

    def mean(score):
        return score.weighted(weights).mean("cell")

    np.testing.assert_allclose(grid["acc"], acc, atol=1e-6)
    np.testing.assert_allclose(skill["acc"], mean(acc), atol=1e-6)
    np.testing.assert_allclose(skill["mse_skill"], 1 - mean(mse) / mean((o**2).mean("init_month")), atol=1e-6)
    np.testing.assert_allclose(skill["rmse_normalized"], np.sqrt(mean(mse) / mean(o.var("init_month"))), atol=1e-6)
    assert ((skill["acc_low"] < skill["acc"]) & (skill["acc"] < skill["acc_high"])).all()
    rows = next(regional_rows([hindcasts])).sel(lead_months=4, init_month=pairs["init_month"])
    np.testing.assert_allclose(rows["observed_anomaly_hpa"], mean(o), atol=1e-5)


def test_perfect_forecasts_score_perfectly(anomalies):
    skill = scored(anomalies, lambda observed: observed)[2]
    for name, perfect in {"acc": 1, "acc_low": 1, "mse_skill": 1, "mse_skill_low": 1, "rmse_normalized": 0}.items():
        np.testing.assert_allclose(skill[name], perfect, atol=1e-4)


def test_forecasting_no_anomaly_scores_zero(anomalies):
    *_, skill, (grid,) = scored(anomalies, np.zeros_like)
    np.testing.assert_allclose(skill[["acc", "acc_low", "acc_high", "mse_skill"]].to_dataarray(), 0, atol=1e-6)
    assert not grid["is_significant"].any()


def test_a_cell_that_is_constant_in_one_season_is_left_out_of_it(anomalies):
    anomalies = xr.where((anomalies["month"].dt.season == "DJF") & (anomalies["lat"] == 32), 0, anomalies)
    *_, skill, (grid,) = scored(anomalies, lambda observed: observed)
    assert grid["acc"].isnull().sum() == 4 * 6
    np.testing.assert_allclose(skill["acc"], 1, atol=1e-5)


def test_bounds_of_mse_skill_agree_with_scipys_bootstrap_of_years(anomalies):
    hindcasts, weights, skill, _ = scored(anomalies, noisy)
    pairs = hindcasts.sel(model="lim", lead_months=4).dropna("init_month")
    squares = (pairs["forecast"] - pairs["observed"]) ** 2, pairs["observed"] ** 2
    yearly = [s.weighted(weights[0]).mean("cell").groupby("valid_month.year").sum().values for s in squares]
    interval = stats.bootstrap(
        yearly, lambda a, b, axis: 1 - a.sum(axis) / b.sum(axis), paired=True, method="percentile", rng=0
    ).confidence_interval
    row = skill.sel(model="lim", lead_months=4, season="ALL", region="north")
    found = [row["mse_skill_low"], row["mse_skill_high"]]
    np.testing.assert_allclose(found, interval, atol=0.12 * (interval.high - interval.low))


def test_the_crps_of_a_normal_forecast_agrees_with_scoringrules():
    observed, mean, spread = np.random.default_rng(0).uniform(0.1, 5, size=(3, 50))
    np.testing.assert_allclose(crps_normal(observed, mean, spread), scoringrules.crps_normal(observed, mean, spread))
