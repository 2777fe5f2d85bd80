import json
from functools import partial

import polars as pl
import pyogrio
import pytest
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.sample.truth import planted_truth
from tests.fire_support import build_fire, staged
from tests.support import REAL_DATA, Warehouse, firehorizon, needs_real_data

KEY = ["model", "region", "scenario"]
PROJECTION = "vlf_projection"
IS_PAPER = pl.col("model").str.starts_with("pet")
build_paper = partial(build_fire, calibrated=False)
FIRST, SECOND = staged()["weather"]["region"].unique().sort()


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return build_paper(tmp_path_factory.mktemp("fire"), "vlf_simulated_years", "pet_importance")


def test_the_demo_recovers_the_planted_change(demo):
    found = demo.sql("FROM vlf_projection WHERE model LIKE 'pet%'").join(planted_truth().change, ["region", "scenario"])
    # Trees are flat beyond their training range, so they find most of a change, not all of it.
    share = found["change_mean"] / found["change"]
    assert len(found) == 16
    assert (found["change_low"] > 0).all()
    assert share.is_between(0.3, 1.3).all()
    assert share.mean() > 0.5
    assert (found["member_change_high"] - found["member_change_low"] > found["change_high"] - found["change_low"]).all()


def test_the_demos_wrong_climate_model_loses_weight(demo):
    weights = demo.sql(
        "SELECT member, avg(weight) AS mean, max(weight) AS most FROM bma_weights WHERE tree IS NULL GROUP BY 1"
    )
    name, mean, most = weights.sort("mean").row(0)
    assert name == planted_truth().climate_models.filter("is_wrong")["climate_model"].item()
    assert mean < 0.6 / 13
    assert most < 1 / 13


def test_no_warming_gives_no_change(tmp_path):
    found = build_paper(tmp_path, PROJECTION, inputs=staged(warming=0))[PROJECTION]
    assert (found["change_mean"].abs() < 0.05 * found["historical_months_per_decade"]).all()
    assert ((found["member_change_low"] < 0) & (found["member_change_high"] > 0)).all()


def test_breakdowns_add_up_to_the_projection(tables):
    expected = tables[PROJECTION]["change_mean"].to_list()
    yearly, year = pl.col("expected_very_large_fire_months"), pl.col("year")
    sums = {
        "month": pl.sum("change_mean"),
        "component": pl.sum("change_months_per_decade"),
        "year": 10 * (yearly.filter(year >= 2050).mean() - yearly.filter(year <= 2005).mean()),
        "climate_model": pl.col("change_mean").dot("weight"),
    }
    for name, total in sums.items():
        found = tables[f"vlf_projection_by_{name}"].group_by(KEY, maintain_order=True).agg(total=total)["total"]
        assert found.to_list() == pytest.approx(expected, abs=0.5 if name == "climate_model" else 1e-4), name


def test_importance_counts_the_trees(tables):
    trees = tables["pet_trees"].join(tables["bma_weights"], ["region", "component", "tree"])
    first = trees.group_by("region", "component", predictor="first_split").agg(pl.len(), pl.sum("weight"))
    found = tables["pet_importance"].join(first, ["region", "component", "predictor"], "left").fill_null(0)
    assert found["first_split_share"].to_list() == pytest.approx((found["len"] / 12).to_list())
    assert found["weighted_first_split_share"].to_list() == pytest.approx(found["weight"].to_list(), abs=1e-6)
    assert found["used_share"].sum() == pytest.approx(trees["predictors_used"].sum() / 12)


def test_simulated_years_match_the_projection_and_their_curves(tables):
    years, burns = tables["vlf_simulated_years"], pl.col("outcome") == "very_large"
    rates = years.group_by("region", "scenario").agg(rate=120 * burns.mean())
    found = tables[PROJECTION].filter(model="pet_bma").join(rates, ["region", "scenario"])
    assert found["rate"].to_list() == pytest.approx(found["future_months_per_decade"].to_list(), rel=0.1)
    past = years.filter(scenario="historical").group_by("simulated_year", "calendar_month").agg(both=burns.all())
    curve = tables["vlf_exceedance"].filter(scenario="historical", measure="at_once", regions=2)
    assert curve["p_at_least"].item() == past.filter("both")["simulated_year"].n_unique() / 200


def test_a_region_without_a_very_large_fire_in_training_is_listed_and_changes_no_other(tables, tmp_path):
    training = (pl.col("region") == SECOND) & pl.col("ignition_date").dt.year().is_between(2006, 2015)
    fires = staged()["fires"].filter(~training | (pl.col("area_ha") < 1000))
    built = build_paper(tmp_path, PROJECTION, inputs={"fires": fires})
    assert built["fire_region_status"]["reason"].to_list() == [None, "no very large fire in the training years"]
    assert built[PROJECTION].equals(tables[PROJECTION].filter(region=FIRST))


def test_a_single_climate_model_and_a_region_without_any(tmp_path):
    climate = staged()["climate"].filter(climate_model="synthetic-02", region=FIRST)
    built = build_paper(tmp_path, "vlf_spread", "pet_importance", inputs={"climate": climate})
    assert built["bma_weights"].filter(component="climate_model").select("weight", "r_hat").rows() == [(1, 1)]
    assert built[PROJECTION].select("region", "climate_models").unique().rows() == [(FIRST, 1)]
    assert (built[PROJECTION]["change_low"] < built[PROJECTION]["change_high"]).all()
    assert built["vlf_hindcast"].filter(IS_PAPER, region=SECOND)["model"].unique().to_list() == ["pet_unweighted"]
    assert built["fire_region_status"]["reason"].to_list() == [None, "no usable climate model covers the region"]


def test_a_model_that_lacks_a_scenario_is_left_out_of_both_its_climates(tables, tmp_path):
    model = pl.col("climate_model") == "synthetic-01"
    lacking, without = (
        build_paper(tmp_path, "vlf_spread", inputs={"climate": staged()["climate"].filter(~dropped)})[PROJECTION]
        for dropped in (model & (pl.col("scenario") == "rcp85"), model)
    )
    columns = "climate_models", "historical_months_per_decade", "future_months_per_decade"
    for scenario, expected in ("rcp85", without), ("rcp45", tables[PROJECTION]):
        assert_frame_equal(
            *(rows.filter(model="pet_unweighted", scenario=scenario)[columns] for rows in (lacking, expected))
        )


def test_two_sets_of_regions_are_modelled_apart(tables, tmp_path):
    whole = {"region": pl.lit("O'Neill / all"), "region_set": pl.lit("areas")}
    inputs = {
        name: pl.concat([rows, (rows if name == "fires" else rows.filter(region=FIRST)).with_columns(**whole)])
        for name, rows in staged().items()
    }
    built = build_paper(tmp_path, "vlf_exceedance", inputs=inputs)
    for name in (PROJECTION, "vlf_simulated_years", "vlf_exceedance"):
        assert built[name].filter(region_set="divisions").equals(tables[name])
    fires = built["fire_region_summary"].group_by("region_set").agg(pl.sum("fires"))["fires"]
    assert fires.to_list() == [fires[0]] * 2
    assert built["vlf_exceedance"].filter(region_set="areas")["regions"].max() == 1


def test_chains_that_have_not_converged_block_publishing(tmp_path):
    with pytest.raises(InputError, match=r"bma_weights.*converged"):
        build_paper(tmp_path, "bma_weights", max_draws=100)


@needs_real_data
def test_jags_runs_a_real_region_through_the_command_line(tmp_path):
    pytest.importorskip("pyjags")
    folder, region = REAL_DATA / "fire", "Marine Regime Mountains Redwood Forest Province"
    names = pyogrio.read_arrow(folder / "eco_us.zip", columns=["DIVISION"])[1]["DIVISION"].to_pylist()
    others = json.dumps(sorted(set(filter(None, names)) - {region}))
    (tmp_path / "jags.toml").write_text(f"""
        [fire]
        fires = '{folder}/mtbs_edw_1984_2018.zip'
        regions = {{ path = '{folder}/eco_us.zip', name = "DIVISION", exclude = {others} }}
        weather = '{folder}/nclimdiv_1950_2022.nc'
        climate_models = '{folder}/cmip5_west_coast.csv.gz'
        engine = "jags"
        trees = 3
        jags_adapt = 50
        jags_burn_in = 50
        jags_thin = 1
        jags_draws = 300
        batch_draws = 100
        scale_reduction_limit = 1.05
    """)
    done = firehorizon("run", tmp_path / "jags.toml", "--out", tmp_path / "out")
    assert "hours a region" in " ".join((done.stdout + done.stderr).split())
    out = Warehouse(tmp_path / "out")
    assert out.sql("SELECT engine, count(*), bool_and(is_converged) FROM bma_weights GROUP BY 1").rows() == [
        ("jags", 19, True)
    ]
    assert out.sql("SELECT DISTINCT region FROM vlf_projection WHERE model = 'pet_bma'").item() == region
