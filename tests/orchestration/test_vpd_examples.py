"""The example queries of the paper's figures give the right values on the demo, whose truth is planted."""

import numpy as np
import polars as pl
import pytest

from tests.support import ROOT


@pytest.fixture(scope="module")
def figure(demo):
    def rows(number):
        (path,) = ROOT.glob(f"sql/examples/vpd_figure_{number:02}_*.sql")
        return demo.sql(path.read_text())

    return rows


def test_figure_1_outlines_the_regions_that_are_scored(figure):
    regions = figure(1).filter("is_included")
    assert set(regions["region"]) == set(figure(3)["region"])
    assert regions["geometry_wkt"].str.contains("POLYGON").all()


def test_figure_2_maps_what_it_averages_and_the_lim_outlasts_persistence(demo, figure):
    rows = figure(2)
    cells = rows.filter(panel="a").drop("region").join(demo.sql("FROM vpd_region_cells"), on=["lat", "lon"])
    means = cells.group_by("region").agg(mean=pl.col("acc").dot("area_km2") / pl.sum("area_km2"))
    both = means.join(rows.filter(panel="b", season="JJA", lead_months=6), on="region")
    assert len(both) == len(means)
    np.testing.assert_allclose(both["mean"], both["acc"], atol=1e-5)
    assert rows.filter(panel="b", lead_months=12)["acc"].mean() > rows.filter(panel="c", lead_months=12)["acc"].mean()


@pytest.mark.parametrize(
    ("number", "model"),
    [(3, "lim"), (5, "lim_trend_only"), (6, "lim_detrended"), (8, "lim_sst_coupled"), (9, "lim_vpd_only")],
)
def test_skill_figures_hold_their_model_in_every_season_and_lead(demo, figure, number, model):
    skill = demo.sql("FROM vpd_skill WHERE model = $model AND validation = 'cross_validated'", model=model)
    rows = figure(number).join(skill, on=["region", "season", "lead_months"])
    assert len(rows) == skill["region"].n_unique() * 12 * 18
    assert rows["acc"].equals(rows["acc_right"])
    assert rows["is_significant"].null_count() == 0
    assert rows.filter("is_significant")["acc"].min() > 0


def test_the_ocean_gives_lasting_skill_and_vpd_alone_does_not(figure):
    coupled, alone = (figure(number).filter(lead_months=9)["acc"].mean() for number in (8, 9))
    assert coupled > 0.15 > abs(alone)


def test_figure_4_is_warming_seas_and_drying_air(figure):
    rows = figure(4)
    series = rows.filter(panel="time series")["value"].to_numpy()
    assert (series.mean(), series.std()) == pytest.approx((0, 1), abs=1e-6)
    assert np.corrcoef(series, np.arange(len(series)))[0, 1] > 0.9
    assert min(rows.filter(panel=field)["value"].mean() for field in ("sst", "vpd")) > 0


def test_figure_7_puts_most_variance_of_sst_in_the_coupled_modes(figure):
    coupled, alone = (figure(7).filter(field="sst", subspace=s)["variance"].sum() for s in ("sst_coupled", "vpd_only"))
    assert coupled > 2 * alone > 0


def test_figures_10_and_11_agree_and_opportunities_score_higher(demo, figure):
    cells = figure(10).join(demo.sql("FROM vpd_region_cells"), on=["region", "lat", "lon"])
    means = cells.group_by("region").agg(mean=pl.col("acc_sfo").dot("area_km2") / pl.sum("area_km2"))
    both = means.join(figure(11).filter(model="lim_detrended", lead_months=3), on="region")
    np.testing.assert_allclose(both["mean"], both["acc_sfo"], atol=1e-5)
    assert both["acc_sfo"].mean() > both["acc_other"].mean()


def test_figure_12_has_opportunities_in_strong_enso_events(figure):
    rows = figure(12)
    assert rows["is_sfo"].mean() == pytest.approx(0.15, abs=0.05)
    assert rows.filter("is_sfo")["nino34_c"].abs().mean() > rows.filter(~pl.col("is_sfo"))["nino34_c"].abs().mean()


@pytest.mark.parametrize("number", [13, 14])
def test_optimal_patterns_grow_by_their_amplification(figure, number):
    area = pl.col("lat").radians().cos()
    fields = figure(number).group_by("kind", "field").agg(variance=area.dot(pl.col("value") ** 2) / area.sum())
    variance = dict(fields.group_by("kind").agg(pl.sum("variance")).rows())
    expected = {"optimal_initial": 1, "optimal_evolved": figure(number)["amplification"].unique().item()}
    assert variance == pytest.approx(expected, rel=1e-4)


def test_figure_15_has_densities_whose_median_is_the_published_one(figure):
    for rows in figure(15).partition_by("region", "lead_months", "pattern", "is_sfo"):
        cumulative = 0.05 * rows["density"].cum_sum()
        assert cumulative[-1] == pytest.approx(1)
        assert rows["size"].filter(cumulative >= 0.5 - 1e-9)[0] == pytest.approx(rows["median"][0], abs=0.0251)


def test_the_reliability_diagram_lies_near_the_diagonal(demo):
    rows = demo.sql((ROOT / "sql/examples/vpd_outlook_reliability.sql").read_text())
    assert (rows["mean_probability"] - rows["probability_from"]).is_between(0, 0.1 + 1e-6).all()
    gap = (rows["observed_frequency"] - rows["mean_probability"]).abs()
    assert np.average(gap, weights=rows["forecasts"].cast(float)) < 0.06


def test_two_dry_seasons_running_are_likelier_than_independent_ones(demo):
    rows = demo.sql((ROOT / "sql/examples/vpd_two_dry_seasons_running.sql").read_text())
    odds = demo.sql("""
        SELECT region, product(p_above) AS product, min(p_above) AS least
        FROM vpd_forecast WHERE model = 'outlook' AND lead_months IN (3, 6) GROUP BY region""")
    rows = rows.join(odds, on="region")
    np.testing.assert_allclose(rows["p_if_independent"], rows["product"], atol=0.005)
    assert (rows["p_both_dry"] <= rows["least"] + 0.005).all()
    assert rows["p_both_dry"].mean() > rows["p_if_independent"].mean()
