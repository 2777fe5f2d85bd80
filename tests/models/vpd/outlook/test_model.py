import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firehorizon
from firehorizon.models.vpd.distribution_skill import score_cases, skill_table
from firehorizon.models.vpd.issue import issue
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.model import outlook
from tests.models.vpd.outlook.planted import MODELS, field, record_of, usual, world

OPTIONS = VpdOptions(max_lead_months=6, bootstrap_draws=100, fold_years=5)


def skill(fields, validation="cross_validated"):
    scored = score_cases(record_of(fields), MODELS, validation, OPTIONS)
    return skill_table(scored, OPTIONS, 0).sel(season="ALL", region="all")


def mse_skill(table, lead, model="outlook"):
    return table["mse_skill"].sel(model=model, scale="cells", lead_months=lead).item()


@pytest.fixture(scope="module")
def red():
    return skill(world(years=60))


@pytest.mark.parametrize("lead", [1, 2, 3, 6])
def test_red_noise_is_forecast_nearly_as_well_as_it_can_be(red, lead):
    ahead = np.arange(lead - 2, lead + 1)
    covariance = 0.6 ** np.abs(ahead[:, None] - ahead)
    unknown = (covariance - np.outer(0.6**ahead, 0.6**ahead))[np.ix_(ahead > 0, ahead > 0)]
    assert mse_skill(red, lead) == pytest.approx(1 - unknown.sum() / covariance.sum(), abs=0.04)
    assert mse_skill(red, lead) > mse_skill(red, lead, "trend_persistence")


def test_the_interval_is_right_for_cells_and_for_their_mean(red):
    assert np.abs(red["coverage"] - 0.8).max() < 0.04


def test_the_interval_allows_for_a_trend_carried_forward():
    coverage = skill(world(years=40, trend=2), "real_time")["coverage"].sel(scale="cells")
    assert np.abs(coverage - 0.8).max() < 0.05


def test_little_is_lost_where_there_is_nothing_to_forecast():
    table = skill(world(memory=0))
    assert mse_skill(table, 6, "trend_persistence") < mse_skill(table, 6)
    assert -0.05 < mse_skill(table, 6) < 0.02


def test_a_planted_pull_of_the_ocean_is_found():
    table = skill(world(years=40, memory=0, ocean=0.6))
    assert mse_skill(table, 3) > max(0.35, mse_skill(table, 3, "trend_persistence") + 0.05)


def test_soil_moisture_that_leads_vpd_is_used():
    fields = world(memory=0)
    fields["vpd"][1:] -= 0.1 * usual(360)[1:] * fields["soil_moisture"].values[:-1]
    without = {name: values for name, values in fields.items() if name != "soil_moisture"}
    assert mse_skill(skill(fields), 3) > mse_skill(skill(without), 3) + 0.1


def test_observed_months_of_a_season_count_exactly():
    record = record_of(world())
    known, last = outlook(record, record.latest, OPTIONS).known[0, :, record.cells], record.vpd.values[-2:]
    np.testing.assert_allclose(known[:2], [last.sum(axis=0) / 3, last[1] / 3], rtol=1e-6)
    assert not known[2:].any()


def latest(fields, model="outlook"):
    record = record_of(fields)
    return issue(record, MODELS[model](record, record.latest, OPTIONS), OPTIONS)


def test_a_month_that_never_varies_is_forecast_as_it_always_was():
    fields = world()
    fields["vpd"][np.isin(np.arange(360) % 12, [0, 1, 2]), 5] = 2.0
    _, grid = latest(fields)
    assert grid["vpd_hpa"].sel(lead_months=3)[5] == pytest.approx(2, abs=1e-3)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    cells=st.sampled_from([1, 2, 12]),
    flaw=st.sampled_from(["copies", "saturated", "always zero", "falls to zero", "spike"]),
    model=st.sampled_from(list(MODELS)),
)
def test_awkward_records_give_a_proper_distribution(cells, flaw, model):
    fields = world(years=15, cells=cells + 1)
    vpd = fields["vpd"].values
    if flaw == "copies":
        vpd[:] = vpd[:, :1]
    elif flaw == "spike":
        vpd[-1, 0] = 140
    else:
        drop = {"saturated": 9, "always zero": 99, "falls to zero": np.linspace(0, 20, 180)}[flaw]
        vpd[:, 0] = np.maximum(vpd[:, 0] - drop, 0)
    for rows in latest({**fields, "sst": field(fields["sst"].values[:, :1])}, model):
        assert all(np.isfinite(rows[name]).all() for name in rows.data_vars if rows[name].dtype.kind == "f")
        assert (rows["baseline_hpa"] + rows["p10_hpa"] >= 0).all()
        assert (rows["p10_hpa"] <= rows["p90_hpa"]).all()
        np.testing.assert_allclose(rows["p_below"] + rows["p_normal"] + rows["p_above"], 1, atol=1e-6)


def test_the_shortest_record_gives_proper_hindcasts_at_the_longest_lead():
    options = VpdOptions(max_lead_months=36, fold_years=10, bootstrap_draws=100)
    scored = score_cases(record_of(world(years=15, cells=3)), MODELS, "cross_validated", options)
    table = skill_table(scored, options, 0).sel(season="ALL")
    assert np.isfinite(table.to_dataarray()).all()
    assert table["coverage"].sel(model="outlook").mean() > 0.75, "so few years may widen the interval, not narrow it"


def test_the_public_class_gives_the_forecast_of_the_tables():
    fields = world(cells=12, ocean=0.5)
    maps = {
        name: values.set_index(cell=["lat", "lon"]).unstack().rename(month="time") for name, values in fields.items()
    }
    found = firehorizon.VPDOutlook(max_lead_months=6).fit(**maps).predict()
    for name in ("vpd_hpa", "p_above"):
        expected = latest(fields)[1][name].values.reshape(6, 2, 6)
        np.testing.assert_allclose(found[name].transpose("lead_months", "lat", "lon"), expected, atol=1e-4)
