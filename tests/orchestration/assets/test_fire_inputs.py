from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError
from firehorizon.warehouse.catalog.fire_inputs import PREDICTORS
from tests.fire_support import build_fire, staged

# Podschwit et al. (2018), Table 1: the cutoff, then large-fire and very-large-fire months of 1984-2005 and 2006-2015.
TABLE_1 = {
    "Temperate Desert Division": (16007, 119, 55, 22, 19),
    "Temperate Desert Regime Mountains": (11765, 52, 31, 5, 4),
    "Temperate Steppe Division": (11664, 119, 70, 13, 13),
    "Temperate Steppe Regime Mountains": (19853, 101, 56, 14, 13),
    "Tropical/Subtropical Desert Division": (11616, 94, 57, 10, 9),
    "Tropical/Subtropical Regime Mountains": (13169, 71, 45, 7, 7),
    "Tropical/Subtropical Steppe Division": (10243, 126, 79, 10, 16),
    "Hot Continental Division": (6180, 67, 41, 11, 2),
    "Hot Continental Regime Mountains": (4586, 30, 27, 4, 1),
    "Marine Regime Mountains Redwood Forest Province": (21776, 48, 33, 6, 5),
    "Mediterranean Division": (10980, 82, 35, 6, 3),
    "Mediterranean Regime Mountains": (17772, 143, 60, 16, 17),
    "Prairie Division": (6707, 47, 56, 5, 9),
    "Subtropical Division": (5908, 149, 82, 16, 14),
    "Subtropical Regime Mountains": (3927, 3, 12, 0, 1),
    "Warm Continental Division": (6466, 40, 12, 1, 4),
    "Savanna Division": (20623, 44, 24, 5, 2),
}
YEAR = pl.col("month").dt.year()


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return build_fire(tmp_path_factory.mktemp("fire"), "fire_region_status")


def test_real_fires_give_the_papers_table_1(real):
    summary = real.sql("FROM fire_region_summary WHERE period <> 'testing' ORDER BY period DESC")
    for region, (cutoff, *months) in TABLE_1.items():
        rows = summary.filter(region=region)
        assert rows["cutoff_ha"].to_list() == pytest.approx([cutoff] * 2, rel=0.015), region
        assert [*rows["large_fire_months"], *rows["very_large_fire_months"]] == pytest.approx(months, abs=2), region
    modelled = real.sql("SELECT DISTINCT region FROM vlf_projection WHERE model = 'pet_bma'")["region"]
    assert set(modelled) == TABLE_1.keys() - {"Subtropical Regime Mountains"}


def test_every_fire_is_counted_or_left_out_with_a_reason(tables):
    left_out = dict(tables["left_out"].select("reason", "count").rows())
    assert len(left_out) == 3
    assert sum(left_out.values()) + tables["fire_occurrence"]["fires"].sum() == len(tables["fire_records"])
    assert tables["fire_occurrence"]["month"].max() == date(2019, 12, 1)


def test_testing_years_do_not_enter_the_cutoff(tables, tmp_path):
    late = pl.col("ignition_date").dt.year() > 2015
    fires = staged()["fires"].with_columns(area_ha=pl.col("area_ha") * (1 + 50 * late))
    changed = build_fire(tmp_path, "fire_region_summary", inputs={"fires": fires})["fire_region_summary"]
    assert changed["cutoff_ha"].equals(tables["fire_region_summary"]["cutoff_ha"])
    first = tables["large_fires"].filter(YEAR <= 2015, region=changed["region"][0])
    assert changed["cutoff_ha"][0] == pytest.approx(np.percentile(first["area_ha"], 95))


def test_a_fixed_cutoff_serves_every_region(tmp_path):
    built = build_fire(tmp_path, "fire_occurrence", cutoff_ha=20_000)
    expected = built["large_fires"].filter(pl.col("area_ha") > 20_000).select("region", "month").unique()
    found = built["fire_occurrence"].filter("had_very_large_fire").select("region", "month")
    assert_frame_equal(found, expected, check_row_order=False)


def test_predictors_follow_the_papers_definitions(tables):
    region = tables["fire_predictors"]["region"][0]
    weather, t, rain = tables["weather_monthly"].filter(region=region), pl.col("tas_c"), pl.col("pr_mm")
    base, calendar = t.filter(YEAR.is_between(1986, 2015)), pl.col("month").dt.month()
    expected = weather.with_columns(
        seasonality=(t - base.mean()) / base.std(),
        departure=((t - base.mean()) / base.std()).over(calendar),
        tas_min_12_c=t.rolling_min(12),
        tas_max_12_c=t.rolling_max(12),
        **{f"pr_{months}_mm": rain.rolling_sum(months) for months in (1, 3, 6, 12, 24)},
    ).drop_nulls()
    found = tables["fire_predictors"].filter(region=region)
    assert found[PREDICTORS].to_numpy() == pytest.approx(expected[PREDICTORS].to_numpy(), rel=1e-5, abs=1e-6)


def test_scenarios_continue_their_historical_run_and_keep_their_warming(tables):
    runs = tables["climate_predictors"].group_by("region", "scenario", "climate_model")
    warming = pl.col("departure").filter(YEAR >= 2050).mean() - pl.col("departure").filter(YEAR <= 2005).mean()
    found = runs.agg(pl.len(), warming=warming)
    assert (found["len"] == 150 * 12 - 23).all()
    assert (found["warming"] > 1).all()


def test_bias_correction_removes_a_planted_bias(tables, tmp_path):
    shift = pl.col("month").dt.month() / 3
    climate = staged()["climate"].with_columns(pl.col("tas_c") + shift, pl.col("pr_mm", "huss_g_per_kg") * 0.6)
    corrected, raw = (
        build_fire(tmp_path, "climate_predictors", inputs={"climate": climate}, bias_correction=on)[
            "climate_predictors"
        ]
        for on in (True, False)
    )
    assert_frame_equal(corrected, tables["climate_predictors"], abs_tol=1e-4)
    assert raw["pr_1_mm"].mean() < 0.7 * corrected["pr_1_mm"].mean()
    shared, observed = (rows.filter(YEAR.is_between(1984, 2005)) for rows in (corrected, tables["fire_predictors"]))
    assert shared["seasonality"].mean() == pytest.approx(observed["seasonality"].mean(), abs=0.01)


def test_unusable_runs_and_unshared_predictors_are_recorded(tmp_path):
    model, scenario = pl.col("climate_model"), pl.col("scenario")
    climate = staged()["climate"].filter(
        (model != "synthetic-01") | (scenario != "historical"),
        (model != "synthetic-02") | (scenario != "rcp45") | (YEAR < 2080),
    )
    climate = climate.with_columns(pl.when(model != "synthetic-03").then("wind_max_m_per_s").name.keep())
    built = build_fire(tmp_path, "fire_region_status", inputs={"climate": climate})
    unused = built["climate_runs"].filter(~pl.col("is_used")).select(model, scenario).unique().sort(pl.all())
    assert unused.rows() == [("synthetic-01", "rcp45"), ("synthetic-01", "rcp85"), ("synthetic-02", "rcp45")]
    assert built["fire_region_status"].select("climate_models", "predictors").row(0) == (2, ", ".join(PREDICTORS[:-1]))


@pytest.mark.parametrize(
    ("frame", "keep", "options", "wanted", "named"),
    [
        ("climate", pl.col("scenario") == "historical", {}, "climate_runs", "No run of `fire.climate_models`"),
        ("weather", YEAR > 2010, {}, "fire_predictors", "base_years"),
        ("weather", YEAR > 2000, {}, "climate_bias", "historical_years"),
        ("weather", YEAR < 2012, {}, "pet_trees", "does not cover the training years"),
        ("fires", True, {"fire_types": ["wild fire"]}, "large_fires", "are of type wildfire"),
        ("fires", True, {"cutoff_ha": 5e6}, "bma_weights", "no very large fire in the tuning years"),
    ],
)
def test_inputs_that_leave_nothing_to_model_are_named(tmp_path, frame, keep, options, wanted, named):
    with pytest.raises(InputError, match=named):
        build_fire(tmp_path, wanted, inputs={frame: staged()[frame].filter(keep)}, **options)


@pytest.mark.parametrize(
    ("mapped_through", "periods", "reason"),
    [
        (2009, ["record", "training", "tuning"], None),
        (2007, ["record", "training", "tuning"], "under 36 months of the tuning or training years had been mapped"),
        (1999, ["record", "tuning"], "under 36 months of the tuning or training years had been mapped"),
    ],
)
def test_a_replay_cuts_the_periods_to_what_was_mapped(tmp_path, mapped_through, periods, reason):
    inputs = {"fires": staged()["fires"].filter(pl.col("ignition_date").dt.year() <= mapped_through)}
    options = {"as_of": f"{mapped_through + 3}-04", "fires_complete_through": mapped_through}
    built = build_fire(tmp_path, "fire_region_status", inputs=inputs, **options)
    assert built["fire_periods"]["period"].to_list() == periods
    assert built["fire_periods"]["last_month"].max().year == mapped_through
    assert built["fire_region_status"]["reason"].to_list() == [reason] * 2
