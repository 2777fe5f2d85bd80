"""The outlook's published tables, on the demo and on the real sample data."""

import polars as pl
import pytest

from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_records import FIRE_RECORD_COVERAGE
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_REGIONS
from firehorizon.warehouse.catalog.vpd_outlook import VPD_SIMILAR_YEARS
from tests.support import REAL_DATA, build, needs_real_data


def test_the_outlook_and_its_baselines_verify_against_the_anomalies_of_the_lim(demo):
    rows = demo.sql("""
        SELECT max(observed_anomaly_hpa) - min(observed_anomaly_hpa) AS gap, count(*) AS models
        FROM vpd_hindcast
        WHERE model IN ('lim', 'outlook', 'pooled_trend', 'trend_persistence') AND validation <> 'paper'
        GROUP BY validation, region, init_month, lead_months""")
    assert rows["gap"].max() < 1e-4
    assert rows["models"].min() == 4


def test_the_two_skill_tables_agree(demo):
    rows = demo.sql("""
        SELECT abs(a.mse_skill - b.mse_skill) AS gap
        FROM vpd_outlook_skill a JOIN vpd_skill b USING (model, validation, region, season, lead_months)
        WHERE scale = 'cells'""")
    assert rows["gap"].max() < 1e-4


def test_coverage_is_that_of_the_published_hindcasts(demo):
    rows = demo.sql("""
        SELECT any_value(coverage) - avg((observed_anomaly_hpa BETWEEN p10_hpa AND p90_hpa)::INTEGER) AS gap
        FROM vpd_outlook_skill JOIN vpd_hindcast USING (model, validation, region, lead_months)
        WHERE scale = 'regional_mean' AND season = 'ALL'
        GROUP BY model, validation, region, lead_months""")
    assert rows["gap"].abs().max() < 0.005


def test_a_regions_outlook_is_the_mean_of_its_cells_and_less_uncertain(demo):
    rows = demo.sql("""
        SELECT
            weighted_avg(cell.vpd_hpa, area_km2) - any_value(whole.vpd_hpa) AS gap,
            any_value(whole.p90_hpa - whole.p10_hpa) / weighted_avg(cell.p90_hpa - cell.p10_hpa, area_km2) AS width
        FROM vpd_forecast_grid cell
        JOIN vpd_region_cells USING (lat, lon)
        JOIN vpd_forecast whole USING (model, region, lead_months)
        WHERE model = 'outlook'
        GROUP BY region, lead_months""")
    assert rows["gap"].abs().max() < 1e-4
    assert rows["width"].max() < 1


@pytest.mark.parametrize(("validation", "targets"), [("cross_validated", (0.23, 0.16)), ("real_time", (0.31, 0.24))])
def test_the_outlook_beats_the_lim_and_its_baseline_in_the_western_us(real, validation, targets):
    where = "WHERE region = 'Western US' AND season = 'ALL' AND validation = $validation"
    skill = real.sql(f"FROM vpd_skill {where}", validation=validation)
    skill = skill.pivot("model", index="lead_months", values="mse_skill")
    assert (skill["outlook"] > skill["trend_persistence"] - 0.01).all()
    for lead, target in zip((3, 6), targets, strict=True):
        row = skill.row(by_predicate=pl.col("lead_months") == lead, named=True)
        assert row["outlook"] >= max(target, 2 * row["lim"] if validation == "cross_validated" else 0)
    scored = real.sql(f"FROM vpd_outlook_skill {where} AND model = 'outlook'", validation=validation)
    assert scored.filter(scale="cells")["coverage"].is_between(0.75, 0.85).all()
    # The regional mean at one lead is a single short series: its coverage is only known to about 0.05.
    assert 0.75 <= scored.filter(scale="regional_mean")["coverage"].mean() <= 0.85


def test_single_months_average_to_the_season_in_every_hindcast(demo):
    rows = demo.sql("""
        SELECT
            avg(vpd_hpa - observed_hpa) - any_value(anomaly_hpa - observed_anomaly_hpa) AS gap,
            count(*) AS months
        FROM vpd_hindcast AS season
        JOIN vpd_monthly_hindcast AS months USING (validation, region)
        WHERE model = 'outlook' AND lead_months IN (3, 7) AND observed_through = init_month + INTERVAL 1 MONTH
            AND abs(date_diff('month', season.valid_month, months.valid_month)) <= 1
        GROUP BY validation, region, init_month, lead_months""")
    assert rows["gap"].abs().max() < 1e-4
    assert (rows["months"] == 3).all()


def test_the_skill_over_the_trend_is_that_of_the_published_hindcasts(demo):
    rows = demo.sql("""
        WITH errors AS (
            SELECT validation, region, 'month' AS period, strftime(valid_month, '%b') AS time_of_year, months_ahead,
                sum((vpd_hpa - observed_hpa) ** 2) / sum((pooled_trend_hpa - observed_hpa) ** 2) AS ratio
            FROM vpd_monthly_hindcast GROUP BY ALL
            UNION ALL
            SELECT validation, region, 'season', 'JJA', lead_months - 2,
                sum(error) FILTER (model = 'outlook') / sum(error) FILTER (model = 'pooled_trend')
            FROM (SELECT *, (anomaly_hpa - observed_anomaly_hpa) ** 2 AS error FROM vpd_hindcast)
            WHERE month(valid_month) = 7 AND validation <> 'paper' GROUP BY ALL
        )
        SELECT period, skill_over_trend - (1 - ratio) AS gap
        FROM errors LEFT JOIN vpd_track_record USING (validation, region, period, time_of_year, months_ahead)""")
    assert set(rows["period"]) == {"month", "season"}
    assert rows["gap"].null_count() == 0
    assert rows["gap"].abs().max() < 1e-3


@pytest.mark.parametrize("mart", ["mart_vpd_outlook", "mart_vpd_monthly_outlook"])
def test_a_mart_tells_one_story(demo, mart):
    rows = demo.sql(f"FROM {mart}")
    first = pl.col("first_month" if "first_month" in rows.columns else "valid_month")
    broken = rows.select(
        parts=(pl.sum_horizontal("trend_hpa", "ocean_hpa", "soil_hpa", "recent_hpa") - pl.col("departure_hpa")).abs()
        > 1e-9,
        ahead=pl.col("observed_through").dt.offset_by(pl.format("{}mo", "months_ahead")) != first,
        drier=(pl.col("leaning") == "drier") & (pl.col("departure_hpa") <= 0),
        moister=(pl.col("leaning") == "moister") & (pl.col("departure_hpa") >= 0),
        earned=pl.col("track_record").is_in(["useful", "slight"]) & (pl.col("skill_over_trend_low") <= 0),
        unscored=pl.col("track_record") == "not scored",
    )
    assert [name for name in broken.columns if broken[name].any()] == []
    assert {"useful", "trend only"} <= set(rows["track_record"])


def test_similar_years_hold_the_fires_that_followed(demo, tmp_path):
    """The demo's halves share no region, so one fire region takes the name and area of a VPD region."""
    old, new = demo.sql("SELECT min(region) FROM large_fires").item(), demo.sql("FROM mart_similar_years")["region"][0]
    given = {
        table: demo.sql(f"FROM {table.name}").with_columns(pl.col("region").replace(old, new))
        for table in (LARGE_FIRES, FIRE_REGIONS, FIRE_RECORD_COVERAGE, VPD_REGIONS)
    }
    given |= {table: given[table].with_columns(area_km2=1.0) for table in (FIRE_REGIONS, VPD_REGIONS)}
    given |= {VPD_SIMILAR_YEARS: demo.sql("FROM mart_similar_years"), FIRE_PERIODS: demo.sql("FROM fire_periods")}
    rows = build(demo.settings, tmp_path, "mart_similar_years", given=given)["mart_similar_years"]
    mapped = given[FIRE_PERIODS].row(by_predicate=pl.col("period") == "record", named=True)
    assert rows["large_fires"].sum() > 0
    for row in rows.iter_rows(named=True):
        months = pl.col("month").is_between(row["first_month"], row["last_month"])
        fires = given[LARGE_FIRES].filter(months, region=new)
        if (
            row["region"] == new
            and mapped["first_month"] <= row["first_month"] < row["last_month"] <= mapped["last_month"]
        ):
            assert (row["large_fires"], row["burned_area_ha"]) == (len(fires), pytest.approx(fires["area_ha"].sum()))
        else:
            assert row["large_fires"] is None


@pytest.mark.parametrize(("winter", "seasons"), [(0.8, set()), (0.6, {"DJF"})])
def test_the_coverage_check_finds_one_narrow_season(winter, seasons):
    coverage = {"DJF": winter, "MAM": 0.85, "JJA": 0.85, "SON": 0.85, "ALL": 0.8}
    rows = pl.DataFrame({"season": list(coverage), "coverage": list(coverage.values())})
    labels = {"model": "outlook", "validation": "real_time", "region": "a", "scale": "cells", "overlaps_start": False}
    rows = rows.with_columns(coverage_high=pl.col("coverage") + 0.2, **{k: pl.lit(v) for k, v in labels.items()})
    found = queries.select(queries.text("checks/vpd_outlook_skill__coverage"), {}, {"vpd_outlook_skill": rows}, {})
    assert set(found["season"]) == seasons


@pytest.mark.slow
@needs_real_data
def test_in_real_time_the_outlook_adds_to_the_pooled_trend(tmp_path):
    """The figures of the skill page, to their last digit but one."""
    half = (REAL_DATA / "outlook.toml").read_text().split("[vpd.region_groups]")[0]
    settings = tmp_path / "vpd.toml"
    settings.write_text(half.replace('"vpd/', f'"{REAL_DATA.as_posix()}/vpd/') + 'validations = ["real_time"]\n')
    tables = build(settings, tmp_path / "work", "vpd_hindcast")
    error = (pl.col("anomaly_hpa") - pl.col("observed_anomaly_hpa")) ** 2
    errors = tables["vpd_hindcast"].group_by("model", "lead_months").agg(error=error.sum())
    errors = errors.pivot("model", index="lead_months").sort("lead_months")
    skill = (1 - errors["outlook"] / errors["pooled_trend"]).to_numpy()
    assert skill[[2, 5, 11]] == pytest.approx([0.255, 0.123, 0.024], abs=0.01)
    assert skill.min() > -0.01
    scores = tables["vpd_outlook_skill"].filter(pl.col("lead_months").is_between(3, 12), model="outlook")
    scores = scores.filter(scale="regional_mean", season="ALL")
    assert 0.77 < scores["coverage"].mean() < 0.83
    assert 0.07 < scores["above_p90_share"].mean() < 0.13
