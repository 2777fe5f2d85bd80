"""The fire example queries give the values that other tables, or the planted truth, say they must."""

import polars as pl
import pytest

from firehorizon.warehouse import queries
from firehorizon.warehouse.sources.sample.fires import CUTOFF_HA
from firehorizon.warehouse.sources.sample.truth import planted_truth

KEY = ["region", "scenario"]


@pytest.fixture(scope="module")
def example(demo):
    return lambda name: demo.sql(queries.text(f"examples/fire_{name}"))


@pytest.fixture(scope="module")
def projection(demo):
    return demo.sql("FROM vlf_projection WHERE model = 'pet_bma' ORDER BY region, scenario")


def totals(rows, total):
    return rows.group_by(KEY).agg(total=total).sort(KEY)["total"].to_list()


def test_table_1_gives_the_planted_cutoff_and_months(example):
    planted = (
        planted_truth().fire_months.filter(pl.col("month").dt.year() <= 2005).drop("month").group_by("region").sum()
    )
    found = example("table_1_cutoffs_and_counts").join(planted, "region")
    assert len(found) == len(planted)
    assert found["cutoff_ha"].to_list() == pytest.approx([CUTOFF_HA] * len(found), rel=0.03)
    assert found["large_fire_months_tuning"].to_list() == found["had_large_fire"].to_list()
    assert found["very_large_fire_months_tuning"].to_list() == found["had_very_large_fire"].to_list()


def test_figure_1_maps_every_planted_region(example):
    assert example("figure_1_regions").filter("is_modelled")["region"].to_list() == sorted(
        planted_truth().world.fire_regions
    )


def test_figure_2_averages_to_the_projected_rate(example, projection):
    future = example("figure_2_probability_series").filter(pl.col("month").dt.year() >= 2050)
    expected = projection["future_months_per_decade"].to_list()
    assert totals(future, 120 * pl.mean("p_very_large_fire")) == pytest.approx(expected, rel=1e-4)


def test_figure_3_counts_the_first_splits(example, demo):
    splitting = demo.sql("SELECT avg((nodes > 1)::INT) AS share FROM pet_trees GROUP BY region, component")["share"]
    found = example("figure_3_predictor_importance")
    assert found["first_split_share"].sum() == pytest.approx(splitting.sum())
    assert (found["first_split_share"] <= found["used_share"]).all()


def test_figures_4_to_6_show_one_change(example, projection):
    expected = pytest.approx(projection["change_mean"].to_list(), abs=1e-3)
    assert example("figure_4_change_by_scenario").filter(model="pet_bma")["change_mean"].to_list() == expected
    assert totals(example("figure_5_change_by_month"), pl.sum("change_mean")) == expected
    assert totals(example("figure_6_change_by_component"), pl.sum("change_months_per_decade")) == expected


def test_figure_7_places_the_observed_count_in_its_histogram(example):
    at_most = pl.col("share_of_simulations").filter(pl.col("very_large_fire_months") <= pl.col("observed")).sum()
    found = example("figure_7_assessment").group_by(*KEY, "period").agg(pl.first("observed_percentile"), p=at_most)
    assert (100 * found["p"]).to_list() == pytest.approx(found["observed_percentile"].to_list(), abs=1e-6)


def test_the_exceedance_curves_count_the_simulated_years(example, demo):
    years = demo.sql("FROM vlf_simulated_years WHERE scenario = 'rcp85'")
    burning = years.filter(outcome="very_large").group_by("simulated_year").agg(pl.col("region").n_unique())["region"]
    row = example("exceedance_curves").filter(scenario="rcp85", measure="in_year", regions=4).row(0, named=True)
    assert row["future_return_period_years"] == pytest.approx(years["simulated_year"].max() / (burning >= 4).sum())
    assert row["future_yearly_chance"] > row["historical_yearly_chance"]


def test_the_reliability_diagram_adds_up_to_the_hindcasts(example, demo):
    bins = example("model_reliability").filter(model="pet_bma", event="large_fire")
    hindcasts = demo.sql("FROM vlf_rolling_hindcast WHERE model = 'pet_bma'")
    assert bins["months"].dot(bins["observed_frequency"]) == pytest.approx(hindcasts["had_large_fire"].sum())
    assert bins["months"].dot(bins["mean_probability"]) == pytest.approx(hindcasts["p_large_fire"].sum())


def test_the_outlook_example_gives_the_marts_odds(example, demo):
    mart = demo.sql("FROM mart_fire_outlook WHERE lead_months <= 6 AND region <> 'All regions'")
    found = example("outlook_against_climatology").join(mart, ["region", "valid_month"])
    assert len(found) == len(mart) == 6 * len(planted_truth().world.fire_regions)
    assert found["p_very_large_fire"].to_list() == found["p_very_large_fire_right"].to_list()


def test_the_summer_example_gives_the_area_that_burned(example, demo):
    burned = demo.sql(
        """SELECT region, year(month) AS year, sum(area_ha) AS area_ha
        FROM large_fires WHERE month(month) BETWEEN 6 AND 9 GROUP BY ALL"""
    )
    found = example("outlook_summer_area").join(burned, ["region", "year"])
    assert len(found) > 50
    assert found["burned_ha"].to_numpy() == pytest.approx(found["area_ha"].to_numpy())
