from datetime import date

import numpy as np
import polars as pl
import pytest
import scoringrules
from polars.testing import assert_frame_equal

from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, FIRE_REGION_STATUS, LARGE_FIRES
from firehorizon.warehouse.catalog.staged import FIRE_REGION_CELLS, FIRE_REGIONS, VPD_GRID, WEATHER_MONTHLY
from firehorizon.warehouse.catalog.vpd_outlook import VPD_OUTLOOK_REAL_TIME_GRID
from firehorizon.warehouse.sources.sample.truth import planted_truth
from tests.support import REAL_DATA, build, needs_real_data

REGIONS = pl.DataFrame({"region": ["east", "west", "whole"], "region_set": ["halves", "halves", "all"]})
MONTHS = pl.date_range(date(1982, 1, 1), date(2006, 12, 1), "1mo", eager=True).alias("month").to_frame()
FILES = dict.fromkeys(["fires", "weather", "climate_models"], "unused") | {"regions": {"path": "unused", "name": "n"}}


def outlook_of(work, later_growth=1, regions=REGIONS):
    """An outlook without VPD in any region. Fires after 1996 are `later_growth` times larger."""
    random = np.random.default_rng(0)
    grid = REGIONS.join(MONTHS, how="cross", maintain_order="left_right")
    weather = grid.with_columns(tas_c=random.normal(12, 1, len(grid)), pr_mm=random.gamma(4, 15, len(grid)))
    fires = weather.filter(pl.col("month").dt.year().is_between(1984, 2004), pl.col("tas_c") > 12.3)
    growth = pl.when(pl.col("month").dt.year() > 1996).then(later_growth).otherwise(1)
    fires = fires.with_row_index("fire_id").with_columns(area_ha=growth * pl.Series(random.lognormal(8, 1, len(fires))))
    spans = {"record": (1984, 2004), "tuning": (1984, 1993), "training": (1994, 2002), "testing": (2003, 2004)}
    periods = [(name, date(first, 1, 1), date(last, 12, 1)) for name, (first, last) in spans.items()]
    place = {"lat": 40.0, "lon": -100.0}
    given = {
        LARGE_FIRES: fires.join(regions, "region", "semi"),
        WEATHER_MONTHLY: weather.join(regions, "region", "semi"),
        FIRE_PERIODS: pl.DataFrame(periods, ["period", "first_month", "last_month"], orient="row"),
        FIRE_REGION_STATUS: regions.with_columns(is_modelled=True, is_projected=False, climate_models=0, predictors=0),
        FIRE_REGIONS: regions.with_columns(
            **place, is_group=False, area_km2=1, coverage_pct=100, is_included=True, geometry_wkt=0
        ),
        VPD_GRID: MONTHS[:-4].with_columns(**place, vpd_hpa=9),
        VPD_OUTLOOK_REAL_TIME_GRID: pl.DataFrame(),
        FIRE_REGION_CELLS: pl.DataFrame(),
    }
    fire = FILES | {"bootstrap_draws": 100, "outlook_refit_years": 3}
    return build(Settings.model_validate({"fire": fire}, context={"folder": work}), work, "vlf_outlook", given=given)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return outlook_of(tmp_path_factory.mktemp("outlook"))


def test_the_outlook_starts_from_the_last_month_that_vpd_and_weather_share(tables):
    outlook = tables["vlf_outlook"]
    assert outlook["lead_months"].to_list() == 3 * list(range(1, 13))
    assert outlook.select("init_month", "trained_through", "has_vpd_outlook").unique().rows() == [
        (date(2006, 8, 1), 2004, False)
    ]
    assert outlook["valid_month"][0] == date(2006, 9, 1)


def test_cutoffs_come_from_the_fires_known_at_each_start(tables, tmp_path):
    before, after = (t["vlf_outlook_hindcast"] for t in (tables, outlook_of(tmp_path, later_growth=10)))
    is_earlier = pl.col("trained_through") <= 1996
    assert_frame_equal(*(rows.filter(is_earlier).drop("had_very_large_fire") for rows in (before, after)))
    assert (after.filter(~is_earlier)["cutoff_ha"] > before.filter(~is_earlier)["cutoff_ha"]).all()


def test_sets_of_regions_are_fitted_and_pooled_apart(tables, tmp_path):
    alone = outlook_of(tmp_path, regions=REGIONS.filter(region_set="all"))
    for name in ("vlf_outlook", "vlf_outlook_skill"):
        assert_frame_equal(tables[name].filter(region_set="all"), alone[name])
    pooled = tables["vlf_outlook_skill"].filter(pl.col("region").is_null())
    assert dict(pooled.select("region_set", "regions").rows()) == {"halves": 2, "all": 1}


def test_a_start_gets_the_newest_vpd_outlook_that_it_could_have_had():
    starts = "(VALUES (DATE '2000-01-01', 100), (DATE '2000-02-01', 200)) AS starts(init_month, mark)"
    with queries.connect({}) as db:
        db.execute(
            "CREATE TABLE fire_region_cells(region, lat, lon, area_km2) AS VALUES ('r', 0, 0, 3), ('r', 0, 1, 1)"
        )
        db.execute(
            f"""CREATE TABLE vpd_outlook_real_time_grid AS
            SELECT init_month, (init_month + to_months(lead))::DATE AS valid_month, 0 AS lat, lon,
                mark + lead + lon AS anomaly_hpa
            FROM {starts}, range(1, 4) AS leads(lead), range(2) AS cells(lon)"""
        )
        rows = db.sql(queries.text("staging/fire_region_vpd_outlook"), params={"leads": [1, 2]}).fetchall()
    found = {(month.month, lead): anomaly - 0.25 for _, month, lead, anomaly in rows}
    assert found == {(2, 1): 102, (2, 2): 103, (3, 1): 202, (3, 2): 203, (4, 1): 203}


@pytest.mark.parametrize(
    ("skill", "hindcast"),
    [
        (
            "vlf_skill WHERE model = 'calibrated' AND validation = 'testing'",
            """SELECT own.p_very_large_fire, usual.p_very_large_fire, own.had_very_large_fire
            FROM vlf_hindcast AS own JOIN vlf_hindcast AS usual USING (region, month, period)
            WHERE own.model = 'calibrated' AND usual.model = 'climatology' AND period = 'testing'""",
        ),
        (
            "vlf_outlook_skill WHERE lead_months = 2",
            """SELECT p_very_large_fire, climatology_p_very_large_fire, had_very_large_fire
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


def test_every_model_is_scored_both_ways_and_refitted_for_use(demo):
    for table in ("vlf_skill", "vlf_reliability"):
        assert len(demo.sql(f"SELECT DISTINCT model, validation, event FROM {table}")) == 4 * 2 * 2
    for table, year in (("vlf_hindcast", 2015), ("vlf_projection", 2020)):
        assert demo.sql(f"SELECT DISTINCT trained_through FROM {table} WHERE model = 'calibrated'").item() == year


def test_the_demos_planted_change_is_recovered(demo):
    found = demo.sql("FROM vlf_projection WHERE model = 'calibrated'").join(
        planted_truth().change, ["region", "scenario"]
    )
    assert (found["change_mean"] > 0).all()
    assert found["change_mean"].sum() == pytest.approx(found["change"].sum(), rel=0.4)
    assert found["change"].is_between(found["change_low"], found["change_high"]).mean() >= 0.75


@needs_real_data
def test_the_calibrated_model_beats_climatology_and_the_forests_by_rolling_origin(tmp_path):
    rows = build(REAL_DATA / "west_coast.toml", tmp_path, "vlf_rolling_hindcast")["vlf_rolling_hindcast"]
    assert (rows["month"].min(), rows["month"].max()) == (date(2004, 1, 1), date(2018, 12, 1))
    for event, target in (("large_fire", 0.08), ("very_large_fire", 0.07)):
        brier = dict(rows.group_by("model").agg(((pl.col(f"p_{event}") - pl.col(f"had_{event}")) ** 2).mean()).rows())
        own, forests = (1 - brier[model] / brier["climatology"] for model in ("calibrated", "pet_unweighted"))
        assert own > max(target, forests + 0.04)


def test_the_real_outlook_has_skill_at_the_first_three_leads(real):
    pooled = real.sql("SELECT brier_skill_low FROM vlf_outlook_skill WHERE region IS NULL AND lead_months <= 3")
    assert len(pooled) == 6
    assert (pooled["brier_skill_low"] > 0).all()
