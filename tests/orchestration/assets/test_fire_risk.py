import numpy as np
import polars as pl
import pytest

from firehorizon.models.errors import TooLittleData
from firehorizon.warehouse import queries
from firehorizon.warehouse.sources.sample.truth import planted_truth
from tests.fire_support import build_fire, staged

pytestmark = pytest.mark.slow
TOTAL = "All regions"
IS_TOTAL, YEAR = pl.col("region") == TOTAL, pl.col("month").dt.year()
FIRST, SECOND = staged()["weather"]["region"].unique().sort()
MARTS = "mart_fire_risk", "mart_fire_projection"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("risk")


@pytest.fixture(scope="module")
def tables(work):
    return build_fire(work, *MARTS)


def test_every_region_has_every_window_and_return_period(tables):
    risk = tables["mart_fire_risk"]
    windows = [(scenario, year, year + 29) for scenario in ("rcp45", "rcp85") for year in range(2020, 2071, 10)]
    assert risk.select("scenario", "first_year", "last_year").unique().sort(pl.all()).rows()[1:] == windows
    assert len(risk) == 3 * 13 * 7
    assert risk["area_acres"].to_list() == pytest.approx((2.4710538 * risk["area_ha"]).to_list())
    future = risk.filter(pl.col("scenario") != "present")
    assert future.select(pl.col("area_ha").is_between("area_low_ha", "area_high_ha").all()).item()
    late = risk.filter(IS_TOTAL, pl.col("last_year").is_in([2099]) | (pl.col("scenario") == "present"), return_years=10)
    assert late.sort("scenario")["area_ha"].is_sorted()


def test_no_region_burns_more_than_its_land(tables):
    frames = {"return_levels": tables["mart_fire_risk"].drop("lat", "lon", "area_acres", "largest_fire_acres")}
    frames["fire_regions"] = tables["fire_regions"].with_columns(area_km2=4000.0)
    found = queries.select(queries.text("marts/mart_fire_risk"), {}, frames, {"smallest_landscape_ha": 1e5})
    regions = found.filter(~IS_TOTAL, pl.col("largest_fire_ha") < 4e5)
    assert regions["area_ha"].max() == regions["area_high_ha"].max() == 4e5
    assert found.filter(IS_TOTAL)["area_ha"].max() == tables["mart_fire_risk"]["area_ha"].max() > 4e5


def test_the_observed_rates_are_those_of_the_record(tables):
    found = tables["mart_fire_projection"].filter(~IS_TOTAL, scenario="rcp45")
    months = (
        tables["fire_occurrence"].group_by("region", maintain_order=True).agg(pl.mean("had_very_large_fire", "fires"))
    )
    assert found["observed_months_per_decade"].to_list() == pytest.approx(
        (120 * months["had_very_large_fire"]).to_list()
    )
    assert found["observed_fires_per_year"].to_list() == pytest.approx((12 * months["fires"]).to_list())
    years = found["observed_last_year"][0] - found["observed_first_year"][0] + 1
    assert years * found["observed_area_ha_per_year"].sum() == pytest.approx(tables["large_fires"]["area_ha"].sum())


def test_the_mart_and_the_comparison_of_models_hold_one_projection(tables):
    columns = "region", "scenario", "future_months_per_decade", "change_mean", "member_change_low", "future_decade_high"
    mart = tables["mart_fire_projection"].filter(~IS_TOTAL)
    assert tables["vlf_projection"].filter(model="calibrated").select(columns).equals(mart.select(columns))
    assert (
        mart["pet_bma_change_mean"].to_list()
        == tables["vlf_projection"].filter(model="pet_bma")["change_mean"].to_list()
    )


def test_the_range_spans_every_source_and_few_models_are_not_called_agreed(tables):
    key = ["region", "scenario", "quantity"]
    sources = (
        tables["fire_projection_sources"]
        .group_by(key)
        .agg(pl.min("change_low"), pl.max("change_high"), pl.sum("variance_share"))
    )
    found = sources.join(tables["fire_projection"], key)
    assert found["variance_share"].to_list() == pytest.approx([1] * len(found))
    assert (
        (found["member_change_low"] <= found["change_low"]) & (found["change_high"] <= found["member_change_high"])
    ).all()
    mart = tables["mart_fire_projection"]
    assert mart.select("climate_models", "climate_models_agreeing", "is_agreed").unique().rows() == [(3, 3, False)]


@pytest.mark.parametrize(
    ("check", "column", "rows"),
    [
        ("mart_fire_risk__rarer_is_worse", "area_ha", pl.col("return_years") == 5),
        ("mart_fire_risk__rarer_is_worse", "largest_fire_ha", True),
        ("mart_fire_risk__matches_expectations", "mean_fires", pl.col("first_year") == 2050),
        ("mart_fire_risk__matches_expectations", "mean_area_ha", pl.col("scenario") == "present"),
        ("mart_fire_projection__regions_add_up", "future_fires_per_year", pl.col("region") == FIRST),
        ("mart_fire_projection__matches_the_years", "future_months_per_decade", True),
    ],
)
def test_a_mart_that_tells_another_story_fails_its_check(tables, check, column, rows):
    name, text = check.split("__")[0], queries.text(f"checks/{check}")
    tripled = tables[name].with_columns(pl.when(rows).then(3 * pl.col(column)).otherwise(column).alias(column))
    assert queries.select(text, {}, tables, {}).is_empty()
    assert not queries.select(text, {}, tables | {name: tripled}, {}).is_empty()


def test_a_new_month_of_weather_reruns_no_slow_step(tables, work):
    weather = staged()["weather"]
    last = weather.filter(pl.col("month") == pl.max("month"))
    longer = pl.concat([weather, last.with_columns(pl.col("month").dt.offset_by("1mo"))])
    wanted = *MARTS, "vlf_spread", "pet_nodes"
    build_fire(work, *wanted)
    before = {path: path.stat().st_mtime_ns for path in work.rglob("*.parquet")}
    build_fire(work, *wanted, inputs={"weather": longer})
    rewritten = {path.stem for path in before if path.exists() and path.stat().st_mtime_ns != before[path]}
    assert "fire_predictors" in rewritten
    assert not rewritten & {*wanted, "bma_weights", "climate_predictors", "fire_projection"}


def test_without_climate_models_there_is_todays_risk(tables, tmp_path):
    built = build_fire(tmp_path, "mart_fire_risk", "pet_importance", inputs={"climate": None})
    assert built["mart_fire_risk"].equals(tables["mart_fire_risk"].filter(scenario="present"))
    assert built["fire_projection_backtest"].equals(tables["fire_projection_backtest"])
    with pytest.raises(TooLittleData, match="climate_models"):
        build_fire(tmp_path, "mart_fire_projection", inputs={"climate": None})


def test_regions_that_the_paper_cannot_model_are_still_projected(tmp_path):
    fires = staged()["fires"].filter(pl.col("region") == FIRST)
    built = build_fire(tmp_path, *MARTS, inputs={"fires": fires}, cutoff_ha=400_000)
    assert not built["fire_region_status"]["is_modelled"].any()
    assert built["vlf_projection"].select("model", "region").unique().sort("region").rows() == [
        ("calibrated", FIRST),
        ("calibrated", SECOND),
    ]
    fireless = built["mart_fire_risk"].filter(region=SECOND, scenario="present", return_years=2)
    assert (fireless["fires"].item(), fireless["largest_fire_ha"].item()) == (0, 0)
    assert 0 < fireless["mean_fires"].item() < 0.5


def test_the_demos_planted_change_has_its_sign_in_every_climate_model(demo):
    # The demo plants exactly one very large fire in a month, which counts and sizes cannot fit: only the sign is found.
    found = demo.sql("FROM mart_fire_projection").join(planted_truth().change, ["region", "scenario"])
    assert len(found) == 8
    assert (found["change_mean"] / found["change"] > 0).all()
    assert found["is_agreed"].all()


def test_real_return_periods_agree_with_the_recent_record(real):
    risk = real.sql("FROM mart_fire_risk WHERE scenario = 'present' AND region = 'All regions' ORDER BY return_years")
    years = real.sql("SELECT sum(area_ha) AS area FROM large_fires WHERE year(month) > 2002 GROUP BY year(month)")[
        "area"
    ]
    assert risk["area_ha"][0] == pytest.approx(np.median(years), rel=0.3)
    assert risk["area_ha"][0] < years.max() < risk["area_ha"][-1]
    total = real.sql("FROM mart_fire_projection WHERE region = 'All regions'").row(0, named=True)
    for rate in ("months_per_decade", "fires_per_year", "area_ha_per_year"):
        assert total[f"modelled_{rate}"] == pytest.approx(total[f"observed_{rate}"], rel=0.15)
