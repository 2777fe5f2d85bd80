"""The outlook's published tables, on the demo and on the real sample data."""

import polars as pl
import pytest


def test_both_models_verify_against_the_anomalies_of_the_lim(demo):
    rows = demo.sql("""
        SELECT max(observed_anomaly_hpa) - min(observed_anomaly_hpa) AS gap, count(*) AS models
        FROM vpd_hindcast
        WHERE model IN ('lim', 'outlook', 'trend_persistence') AND validation <> 'paper'
        GROUP BY validation, region, init_month, lead_months""")
    assert rows["gap"].max() < 1e-4
    assert rows["models"].min() == 3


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
