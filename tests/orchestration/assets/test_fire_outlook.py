from datetime import date

import numpy as np
import polars as pl
import pytest
import scoringrules
from polars.testing import assert_frame_equal

from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.fire_events import FIRE_HINDCAST_TOTALS
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_marts import MART_FIRE_OUTLOOK, MART_FIRE_SEASON
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK_HINDCAST
from firehorizon.warehouse.catalog.fire_records import FIRE_RECORD_COVERAGE, FIRE_RECORDS
from firehorizon.warehouse.catalog.staged import FIRE_REGION_CELLS, FIRE_REGIONS, VPD_GRID, WEATHER_MONTHLY
from firehorizon.warehouse.checks import check_rules
from tests.support import build

# Fires fall evenly between 104°W and 96°W. Each region is a strip of that land, with its set and its two edges.
STRIPS = {
    "west": ("halves", -104, -100),
    "east": ("halves", -100, -96),
    "whole": ("all", -104, -96),
    "left": ("territories", -104, -98),
    "right": ("territories", -102, -96),
    "asset": ("point", -100.0001, -100),
}
KM2_A_DEGREE = 85 * 444
MONTHS = pl.date_range(date(1982, 1, 1), date(2006, 12, 1), "1mo", eager=True).alias("month").to_frame()
REGIONS = {"regions": {"path": "unused", "name": "n"}}
FIRE, VPD = (dict.fromkeys(keys, "unused") | REGIONS for keys in (["fires", "weather"], ["sst", "atmosphere"]))


def tables_of(work, *wanted, later_fires=1, vpd_months=None):
    """The `wanted` tables of a made-up land, which has `later_fires` times as many fires from 1997 on."""
    random = np.random.default_rng(0)
    rows = [(name, *rest) for name, rest in STRIPS.items()]
    strips = pl.DataFrame(rows, ["region", "region_set", "west", "east"], orient="row")
    heat, season = random.normal(size=len(MONTHS)), -np.cos(np.arange(len(MONTHS)) * np.pi / 6)
    weather = MONTHS.with_columns(tas_c=12 + 10 * season + heat, pr_mm=random.gamma(4, 15, len(MONTHS)))
    years = MONTHS["month"].dt.year().to_numpy()
    rate = 2 * np.exp(season + 0.5 * heat) * np.where(years > 1996, later_fires, 1) * (years >= 1984) * (years <= 2004)
    fires = MONTHS[np.repeat(np.arange(len(MONTHS)), random.poisson(rate))].with_row_index("fire_id")
    fires = fires.with_columns(
        ignition_date="month",
        fire_type=pl.lit("wildfire"),
        area_ha=404 + random.lognormal(7, 1.4, len(fires)),
        lat=random.uniform(38, 42, len(fires)),
        lon=random.uniform(-104, -96, len(fires)),
    )
    spans = {"record": (1984, 2004), "tuning": (1984, 1990), "training": (1991, 1996), "testing": (1997, 1999)}
    periods = [(name, date(first, 1, 1), date(last, 12, 1)) for name, (first, last) in spans.items()]
    given = {
        FIRE_RECORDS: fires,
        LARGE_FIRES: fires.join(strips, how="cross").filter(pl.col("lon").is_between("west", "east")),
        WEATHER_MONTHLY: strips.join(weather, how="cross"),
        FIRE_PERIODS: pl.DataFrame(periods, ["period", "first_month", "last_month"], orient="row"),
        FIRE_RECORD_COVERAGE: strips.with_columns(
            recorded_pct=100, is_recorded=True, overlap_pct=67 * (pl.col("region_set") == "territories")
        ),
        FIRE_REGIONS: strips.with_columns(
            lat=40,
            lon=(pl.col("west") + pl.col("east")) / 2,
            area_km2=KM2_A_DEGREE * (pl.col("east") - pl.col("west")),
            is_group=False,
            coverage_pct=100,
            is_included=True,
            geometry_wkt=0,
        ),
        VPD_GRID: MONTHS.with_columns(lat=40, lon=-102, vpd_hpa=random.gamma(9, 1, len(MONTHS)))[: vpd_months or -4],
        FIRE_REGION_CELLS: strips[:1].with_columns(lat=40, lon=-102, area_km2=1),
    }
    fire = FIRE | {"bootstrap_draws": 100, "outlook_refit_years": 5, "event_draws": 1000}
    return build(
        Settings.model_validate({"fire": fire, "vpd": VPD}, context={"folder": work}), work, *wanted, given=given
    )


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return tables_of(tmp_path_factory.mktemp("outlook"), "mart_fire_outlook", "fire_count_skill")


def failed(table, tables, **changed):
    return {result.check_name for result in check_rules(table, {}, tables | changed) if not result.is_passed}


def test_the_outlook_starts_from_the_last_month_that_vpd_and_weather_share(tables):
    outlook = tables["vlf_outlook"]
    assert outlook["lead_months"].to_list() == len(STRIPS) * list(range(1, 13))
    assert outlook.select("init_month", "trained_through").unique().rows() == [(date(2006, 8, 1), 2004)]
    assert outlook["valid_month"][0] == date(2006, 9, 1)
    assert set(outlook.filter("has_vpd_outlook")["region"]) == {"west"}


def test_sets_that_cover_the_same_land_agree(tables):
    year = tables["mart_fire_season"].filter(season="next 12 months")
    columns = ["fires_expected", "usual_fires", "area_expected_ha"]
    assert_frame_equal(*(year.filter(region=name)[columns] for name in ("All regions", "whole")), rel_tol=0.01)
    sums = tables["fire_hindcast_events"].group_by("region_set").agg(pl.len(), pl.col("area_ha").cast(float).sum())
    halves, whole = (sums.filter(region_set=name).row(0)[1:] for name in ("halves", "all"))
    assert halves == pytest.approx(whole, rel=0.05)


def test_only_a_set_of_several_regions_that_do_not_overlap_has_a_total(tables):
    mart = tables["mart_fire_outlook"]
    assert set(mart.filter(region="All regions")["region_set"]) == {"halves"}
    parts = (
        mart.filter(pl.col("region").is_in(["west", "east"]))
        .group_by("lead_months")
        .agg(pl.sum("fires_expected"))
        .sort("lead_months")
    )
    assert_frame_equal(parts[["fires_expected"]], mart.filter(region="All regions")[["fires_expected"]])


def test_a_fireless_point_asset_takes_the_rate_and_season_of_its_surroundings(tables):
    assert "asset" not in tables["large_fires"]["region"]
    asset, whole = (tables["vlf_outlook"].filter(region=name)["fires_expected"] for name in ("asset", "whole"))
    assert 0.5 < asset.sum() / whole.sum() * 8 / 0.0001 < 2.5
    assert np.corrcoef(asset, whole)[0, 1] > 0.9
    assert set(tables["fire_hindcast_events"]["region"]) <= set(STRIPS)


def test_season_totals_are_those_of_the_events(tables):
    season = tables["mart_fire_season"].filter(region="All regions", season="next 3 months").row(0, named=True)
    events = tables["fire_outlook_events"].filter(pl.col("month") <= season["last_month"], region_set="halves")
    fires, area_ha = (np.bincount(events["draw"] - 1, weights, 1000) for weights in (None, events["area_ha"]))
    for percent in (10, 50, 90):
        assert season[f"fires_p{percent}"] == np.percentile(fires, percent, method="inverted_cdf")
        assert season[f"area_p{percent}_ha"] == pytest.approx(np.percentile(area_ha, percent), rel=0.03)
    assert season["p_large_fire"] == pytest.approx((fires > 0).mean(), abs=0.002)
    assert season["area_p50_acres"] == pytest.approx(2.47105 * season["area_p50_ha"], rel=1e-5)


def test_the_fire_season_is_what_is_left_of_the_busiest_months_or_the_next(tables):
    season = tables["mart_fire_season"].filter(region="whole", season="fire season")
    left, following = (date(2006, 9, 1), date(2006, 9, 1)), (date(2007, 5, 1), date(2007, 8, 1))
    usual = tables["vlf_outlook"].filter(region="whole")["usual_area_ha"]
    assert season.select("first_month", "last_month").row(0) == (left if usual[0] > usual[8] else following)


def test_a_single_regions_month_keeps_its_exact_chances(tables):
    key, columns = ["region", "lead_months"], pl.col("^(usual_)?p_.*fire$")
    mart = tables["mart_fire_outlook"].filter(pl.col("region") != "All regions").sort(key)
    assert_frame_equal(mart.select(columns), tables["vlf_outlook"].select(columns), abs_tol=1e-12)


def test_a_track_record_needs_events_and_an_interval_above_no_weather(tables):
    skill = tables["vlf_outlook_skill"].filter(event="very_large_fire")
    rows = tables["mart_fire_outlook"].join(skill, ["region", "lead_months"])
    assert set(rows.filter(region="asset")["track_record"]) == {"too few events"}
    is_earned = (rows["event_months"] >= 10) & (rows["brier_skill_low"] > 0)
    assert (rows["track_record"].is_in(["slight", "useful"]) == is_earned).all()


@pytest.mark.parametrize(
    ("table", "column", "factor"),
    [
        (MART_FIRE_OUTLOOK, "fires_expected", 1.5),
        (MART_FIRE_OUTLOOK, "p_very_large_fire", 0.4),
        (MART_FIRE_OUTLOOK, "area_p90_ha", 0.95),
        (MART_FIRE_OUTLOOK, "area_p50_ha", 1.05),
        (MART_FIRE_SEASON, "fires_expected", 0.8),
        (MART_FIRE_SEASON, "area_p50_ha", 1.05),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_checks_hold_the_marts_to_the_events(tables, table, column, factor):
    assert not failed(table, tables)
    assert failed(table, tables, **{table.name: tables[table.name].with_columns(pl.col(column) * factor)})


@pytest.mark.slow
@pytest.mark.parametrize("later_fires", [0.2, 5])
def test_a_warning_fires_when_hindcasts_run_high_or_low(tables, tmp_path, later_fires):
    changed = tables_of(tmp_path, "fire_count_skill", "vlf_outlook_hindcast", later_fires=later_fires)
    for table in (FIRE_HINDCAST_TOTALS, VLF_OUTLOOK_HINDCAST):
        assert not failed(table, tables)
        assert failed(table, changed) == {"neither_high_nor_low"}


@pytest.mark.slow
def test_a_new_month_of_vpd_is_issued_without_verifying_again(tmp_path):
    """The weather runs more than a year past the VPD input here."""
    first = tables_of(tmp_path, "vlf_outlook", "vlf_outlook_skill", vpd_months=-18)["vlf_outlook"]
    (stored,) = tmp_path.rglob("vlf_outlook_hindcast.parquet")
    written = stored.stat().st_mtime_ns
    second = tables_of(tmp_path, "vlf_outlook", "vlf_outlook_skill", vpd_months=-17)["vlf_outlook"]
    assert (first["init_month"][0], second["init_month"][0]) == (date(2005, 6, 1), date(2005, 7, 1))
    assert stored.stat().st_mtime_ns == written


def test_published_count_scores_follow_from_the_published_events(tables):
    events = tables["fire_hindcast_events"].filter(region="whole")
    months = MONTHS["month"].filter(MONTHS["month"].dt.year().is_between(1997, 1999))
    drawn = np.zeros((len(months), 1000))
    np.add.at(drawn, (months.search_sorted(events["month"]), events["draw"] - 1), 1)
    observed = np.array([len(tables["large_fires"].filter(region="whole", month=month)) for month in months], float)
    scores = tables["fire_count_skill"].filter(model="calibrated", region_set="all").row(0, named=True)
    assert scores["count_crps"] == pytest.approx(scoringrules.crps_ensemble(observed, drawn, estimator="nrg").mean())
    assert scores["count_log_score"] == pytest.approx(np.log((drawn == observed[:, None]).mean(1)).sum(), rel=0.03)
    assert scores["count_crps_skill"] > 0.05


@pytest.mark.parametrize(
    ("skill", "hindcast"),
    [
        (
            "vlf_skill WHERE model = 'calibrated' AND validation = 'testing'",
            """SELECT own.p_very_large_fire, usual.p_very_large_fire, own.had_very_large_fire
            FROM vlf_hindcast AS own JOIN vlf_hindcast AS usual USING (region, month, period)
            WHERE own.model = 'calibrated' AND usual.model = 'no_weather' AND period = 'testing'""",
        ),
        (
            "vlf_outlook_skill WHERE lead_months = 2",
            """SELECT p_very_large_fire, usual_p_very_large_fire, had_very_large_fire
            FROM vlf_outlook_hindcast WHERE lead_months = 2""",
        ),
    ],
    ids=["calibrated", "outlook"],
)
def test_published_skill_follows_from_the_published_hindcasts(demo, skill, hindcast):
    p, usual, had = demo.sql(hindcast).cast(pl.Float64).to_numpy().T
    expected = 1 - scoringrules.brier_score(had, p).mean() / scoringrules.brier_score(had, usual).mean()
    found = demo.sql(f"SELECT brier_skill FROM {skill} AND region IS NULL AND event = 'very_large_fire'")
    assert found.item() == pytest.approx(expected, abs=1e-6)


def test_every_model_is_scored_both_ways(demo):
    for table in ("vlf_skill", "vlf_reliability"):
        assert len(demo.sql(f"SELECT DISTINCT model, validation, event FROM {table}")) == 5 * 2 * 2
    assert demo.sql("SELECT DISTINCT trained_through FROM vlf_hindcast WHERE model = 'calibrated'").item() == 2015


def test_every_model_is_judged_by_the_papers_cutoffs(real):
    rows = real.sql("FROM vlf_hindcast WHERE model = 'calibrated'").join(
        real.sql("FROM fire_occurrence"), ["region", "month"]
    )
    assert rows["had_very_large_fire"].equals(rows["had_very_large_fire_right"])
    cutoffs = real.sql(
        "SELECT DISTINCT a.cutoff_ha, b.cutoff_ha FROM vlf_outlook a JOIN fire_occurrence b USING (region)"
    )
    assert cutoffs[:, 0].to_numpy() == pytest.approx(cutoffs[:, 1].to_numpy())


def test_given_real_weather_the_model_beats_no_weather_and_the_forests(real):
    rows = real.sql("FROM vlf_skill WHERE model = 'calibrated' AND validation = 'rolling_origin' AND region IS NULL")
    assert len(rows) == 2
    assert (rows["brier_skill"] > 0.08).all()
    assert (rows["gain_over_pet_bma_low"] > 0).all()


def test_the_real_outlook_beats_no_weather_and_expects_what_burned(real):
    pooled = real.sql("FROM vlf_outlook_skill WHERE region IS NULL")
    assert (pooled["brier_skill"] > 0).all()
    assert (pooled.filter(pl.col("lead_months") <= 2)["brier_skill_low"] > 0).all()
    assert pooled["expected_event_months"].to_numpy() == pytest.approx(pooled["event_months"].to_numpy(), rel=0.15)
