"""The published scores, worked out again from the forecast distributions with other libraries."""

import numpy as np
import pytest
import scoringrules
from scipy import stats

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.distribution_skill import reliability_table, score_cases, skill_table
from firehorizon.models.vpd.hindcast import make_folds
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.model import outlook
from firehorizon.models.vpd.terciles import normals
from tests.models.vpd.outlook.planted import MODELS, record_of, world

OPTIONS = VpdOptions(max_lead_months=6, bootstrap_draws=200, fold_years=6)


@pytest.fixture(scope="module")
def record():
    return record_of(world(cells=6, trend=2))


@pytest.fixture(scope="module")
def scored(record):
    return score_cases(record, MODELS, "cross_validated", OPTIONS)


def case_scores(record, lead):
    """CRPS and its reference, RPS and its reference, coverage and exceedance, for the mean of all cells."""
    values, calendar = record.seasonal_vpd[:, record.regions.start], calendar_index(record.centres)
    for fold in make_folds(record.centres, "cross_validated", OPTIONS):
        forecasts = outlook(record, fold, OPTIONS)[:, lead - 1, record.regions.start]
        terciles = normals(values[fold.training, None], record.centres[fold.training], (1991, 2020))[1:, :, 0]
        for row, valid in enumerate(fold.starts[fold.starts + lead < len(values)] + lead):
            f, observed, past = forecasts[row], values[valid], values[fold.training & (calendar == calendar[valid])]
            mu, sigma = np.log(f.rest) - f.sigma**2 / 2, np.sqrt(np.log1p(past.var() / past.mean() ** 2))
            law, edges = stats.lognorm(f.sigma, f.known, np.exp(mu)), terciles[:, calendar[valid]]
            category = np.searchsorted(edges, observed) + 1
            yield (
                scoringrules.crps_lognormal(observed - f.known, float(mu), float(f.sigma)),
                scoringrules.crps_lognormal(observed, np.log(past.mean()) - sigma**2 / 2, sigma),
                scoringrules.rps_score(category, np.diff([0, *law.cdf(edges), 1])),
                scoringrules.rps_score(category, np.full(3, 1 / 3)),
                0.1 <= law.cdf(observed) <= 0.9,
                law.cdf(observed) > 0.9,
            )


@pytest.mark.parametrize("lead", [1, 4])
def test_skill_agrees_with_scoringrules(record, scored, lead):
    crps, usual_crps, rps, usual_rps, coverage, over = np.mean(list(case_scores(record, lead)), axis=0)
    row = skill_table(scored, OPTIONS, 0).sel(model="outlook", region="all", scale="regional_mean", season="ALL")
    expected = {"crps_skill": 1 - crps / usual_crps, "rps_skill": 1 - rps / usual_rps, "coverage": coverage}
    expected["above_p90_share"] = over
    for name, value in expected.items():
        low, found, high = (row[name + end].sel(lead_months=lead).item() for end in ("_low", "", "_high"))
        assert found == pytest.approx(value, abs=1e-4)
        assert low < found < high


def test_a_region_of_one_cell_scores_the_same_at_both_scales(scored):
    table = skill_table(scored, OPTIONS, 0).sel(region="first").to_dataarray()
    np.testing.assert_allclose(table.sel(scale="cells"), table.sel(scale="regional_mean"), atol=1e-4)


@pytest.mark.parametrize("constant", [0.0, 2.3])
def test_a_season_that_never_varies_is_not_scored(constant):
    fields = world(years=15, cells=2)
    fields["vpd"][fields["vpd"]["month"].dt.season == "DJF", 0] = constant
    table = skill_table(score_cases(record_of(fields), MODELS, "cross_validated", OPTIONS), OPTIONS, 0).to_dataarray()
    is_constant = (table["region"] == "first") & (table["season"] == "DJF")
    assert (np.isfinite(table) != is_constant).all()
    assert table.max() <= 1


def test_reliability_counts_each_verified_forecast_once(record, scored):
    table = reliability_table(scored)
    assert (table["forecasts"].sum("probability_from") == len(record.centres) - table["lead_months"]).all()
    gap = abs(table["observed_frequency"] - table["mean_probability"]).sel(model="outlook")
    assert gap.weighted(table["forecasts"].sel(model="outlook").fillna(0)).mean() < 0.08
