"""The VPD steps, from staged grids to tables."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.vpd.forecast import Lognormal
from firehorizon.models.vpd.registry import MODELS
from tests.vpd_support import build_vpd, halves, planted_fields, planted_trend

QUICK = {"max_lead_months": 6, "validations": ["cross_validated"]}
FORECAST, HINDCAST = "vpd_forecast", "vpd_hindcast"
EVERY_STEP = (FORECAST, HINDCAST, "vpd_sfo", "vpd_modes")


def month(text):
    return np.datetime64(text, "D").item()


def changed(fields, first, last):
    """Other weather in these months, in every field."""
    other = planted_fields(seed=9)
    return {
        name: field.where(
            (field["month"] < np.datetime64(first)) | (field["month"] > np.datetime64(last)), other[name] + 2
        )
        for name, field in fields.items()
    }


def assert_same(old, new):
    """Bit for bit, but for the outlook, whose last bits in single precision can differ."""
    assert_frame_equal(*(rows.filter(pl.col("model") != "outlook") for rows in (old, new)), check_exact=True)
    assert_frame_equal(old, new, rel_tol=0, abs_tol=1e-5)


@pytest.fixture(scope="module")
def fields():
    return planted_fields(years=30, trend=1.5)


@pytest.fixture(scope="module")
def tables(fields, tmp_path_factory):
    return build_vpd(tmp_path_factory.mktemp("vpd"), fields, *EVERY_STEP, max_lead_months=6)


def test_a_thirty_year_record_gives_every_model_in_every_validation(tables):
    skill = tables["vpd_skill"]
    assert len(skill) == (6 * 3 + (len(MODELS) - 6) * 2) * 2 * 13 * 6
    assert skill.drop("acc_low", "acc_high").null_count().sum_horizontal().item() == 0
    is_bounded = (pl.col("validation") == "cross_validated") | (pl.col("season") == "ALL")
    assert skill.select((pl.col("acc_low").is_not_null() == is_bounded).all()).item()
    assert skill.select(pl.col("mse_skill").is_between("mse_skill_low", "mse_skill_high").mean()).item() > 0.99
    assert tables[HINDCAST].filter(validation="real_time")["init_month"].min() == month("2000-01")
    assert set(tables[FORECAST]["init_month"]) == {month("2009-11")}
    assert set(skill.filter("overlaps_start")["lead_months"]) == {1, 2}


@pytest.mark.slow
def test_changing_what_a_forecast_verifies_against_does_not_change_it(fields, tables, tmp_path):
    # A fold's last start is December 2003. From lead 3 on it verifies against February to July 2004.
    after = build_vpd(tmp_path, changed(fields, "2004-02", "2004-07"), HINDCAST, "vpd_sfo", max_lead_months=6)
    fits = tables["vpd_lim_fits"].filter(validation="cross_validated", model="lim")
    assert month("2004-01") in fits["first_init_month"]
    assert fits.filter(first_init_month=month("2000-01"))["trend_method"].item() == "mode"
    exposed = (pl.col("init_month") <= month("2003-12")) & (pl.col("valid_month") >= month("2004-01"))
    old, new = (t[HINDCAST].filter(exposed) for t in (tables, after))
    honest = pl.col("validation") != "paper"
    assert (old["observed_anomaly_hpa"] != new["observed_anomaly_hpa"]).all()
    assert_same(*(t.filter(honest).drop("observed_anomaly_hpa") for t in (old, new)))
    assert_frame_equal(*(t["vpd_sfo"].filter(exposed).drop("nino34_c") for t in (tables, after)), check_exact=True)
    assert not old.filter(~honest)["anomaly_hpa"].equals(new.filter(~honest)["anomaly_hpa"]), "`paper` does leak"
    past = (pl.col("validation") == "real_time") & (pl.col("valid_month") < month("2004-01"))
    assert_same(tables[HINDCAST].filter(past), after[HINDCAST].filter(past))


def test_persistence_and_observations_are_the_anomalies_worked_by_hand(fields, tables):
    south = fields["vpd"].isel(cell=slice(8)).mean("cell").values
    seasons = np.r_[np.nan, np.convolve(south, np.ones(3) / 3, "valid"), np.nan].reshape(30, 12)
    anomalies = seasons - np.nanmean(seasons[:25], axis=0)
    january = np.nanmean(seasons[:26, 0])
    row = tables[HINDCAST].filter(
        model="persistence", validation="real_time", region="south", init_month=month("2005-01"), lead_months=6
    )
    assert row["valid_month"].item() == month("2005-07")
    assert row["anomaly_hpa"].item() == pytest.approx(seasons[25, 0] - january, abs=1e-5)
    assert row["observed_anomaly_hpa"].item() == pytest.approx(anomalies[25, 6], abs=1e-5)


def test_a_detrended_forecast_keeps_the_trend_in_its_vpd(tables):
    forecast = tables[FORECAST].filter(lead_months=6, region="south")
    lim, detrended = (forecast.filter(model=model).row(0, named=True) for model in ("lim", "lim_detrended"))
    assert detrended["baseline_hpa"] - lim["baseline_hpa"] > 2
    may_2010 = 15 + (3 * np.cos(np.array([1, 2, 3]) * np.pi / 6)).mean() + 1.5 * planted_trend(360)[-1]
    assert detrended["baseline_hpa"] == pytest.approx(may_2010, abs=1)
    assert detrended["vpd_hpa"] == pytest.approx(detrended["baseline_hpa"] + detrended["anomaly_hpa"])
    assert detrended["p_above"] > 0.8
    assert forecast["normal_hpa"].n_unique() == 1


def test_intervals_cover_about_four_fifths(tables):
    inside = pl.col("observed_anomaly_hpa").is_between("p10_hpa", "p90_hpa").mean().alias("share")
    shares = tables[HINDCAST].filter(validation="cross_validated").group_by("model").agg(inside)["share"]
    assert shares.is_between(0.7, 0.9).all()


def test_opportunities_score_higher(tables):
    assert tables["vpd_sfo"]["is_sfo"].mean() == pytest.approx(0.15, abs=0.06)
    skill = tables["vpd_sfo_skill"].filter(model="lim_detrended", lead_months=3)
    assert set(skill["top_pct"]) == {10, 15, 20, 25, 30}
    assert (skill["acc_sfo"] > skill["acc_other"]).all()
    assert (skill.filter(top_pct=15)["gain_low"] > 0).all()
    classes = tables["vpd_sfo_classes"].filter(lead_months=3).group_by("region", "grouping").agg(pl.sum("starts"))
    assert classes["starts"].to_list() == [355] * 4


def test_the_published_operator_and_eofs_give_the_published_forecast(fields, tables):
    """Only the tables and the inputs are used, as a researcher would."""
    components = tables["vpd_components"].filter(model="lim")
    state, scaled = [], {}
    for name, eof in components.select("field", "eof").iter_rows():
        seasons = (
            (sum(fields[name].shift(month=shift) for shift in (-1, 0, 1)) / 3).dropna("month").rename(month="time")
        )
        anomalies = (seasons.groupby("time.month") - seasons.groupby("time.month").mean()).values
        area = np.cos(np.deg2rad(seasons["lat"].values))
        scale = np.sqrt(np.average(anomalies.var(axis=0), weights=area))
        pattern = tables["vpd_patterns"].filter(model="lim", kind="eof", field=name, number=eof)["value"].to_numpy()
        state.append(np.average(anomalies[-1] * pattern, weights=area) / scale)
        scaled[name, eof] = pattern * scale * (name == "vpd")
    propagator = tables["vpd_operator"].filter(model="lim")["propagator"].to_numpy().reshape(len(state), -1)
    published = tables["vpd_forecast_grid"].filter(model="lim", lead_months=3)["anomaly_hpa"]
    np.testing.assert_allclose(propagator @ state @ np.array(list(scaled.values())), published, atol=1e-4)


def test_an_sst_file_of_anomalies_gives_the_same_forecast(fields, tables, tmp_path):
    sst = fields["sst"].values.reshape(30, 12, -1)
    anomalies = fields["sst"].copy(data=(sst - sst[:10].mean(axis=0)).reshape(360, -1))
    after = build_vpd(tmp_path, {**fields, "sst": anomalies}, FORECAST, **QUICK)
    assert_frame_equal(after[FORECAST], tables[FORECAST], abs_tol=1e-4)


@pytest.mark.slow
def test_awkward_fields_give_whole_tables(fields, tmp_path):
    """Cells that repeat each other, one that never varies in winter, Atlantic SST alone, and no soil moisture."""
    vpd = fields["vpd"].copy(data=fields["vpd"].values[:, np.arange(12) // 6 * 11])
    vpd[vpd["month"].dt.month.isin([12, 1, 2]).values, 0] = 0
    atlantic = fields["sst"].assign_coords(lon=fields["sst"]["lon"] + 110)
    built = build_vpd(tmp_path, {"sst": atlantic, "vpd": vpd}, *EVERY_STEP, vpd_variance_share=1, **QUICK)
    assert (
        built["vpd_lim_fits"]
        .filter(validation="whole_record")
        .select("soil_moisture_eofs", pl.col("vpd_eofs") <= 3)
        .rows()
        == [(0, True)] * 2
    )
    for name in (FORECAST, HINDCAST, "vpd_skill", "vpd_skill_grid", "vpd_forecast_grid"):
        assert built[name].null_count().sum_horizontal().item() == 0
    assert len(built["vpd_skill_grid"].filter(model="lim", season="DJF", lead_months=3)) == 11
    assert built["vpd_sfo"]["nino34_c"].is_null().all()
    assert set(built["vpd_sfo_classes"]["grouping"]) == {"starting_season"}


def test_inputs_that_end_in_different_months_say_where_the_forecast_starts(fields, tmp_path):
    said = []
    ragged = {**fields, "soil_moisture": fields["soil_moisture"][:-9], "sst": fields["sst"][120:]}
    built = build_vpd(tmp_path, ragged, FORECAST, say=said.append, **QUICK)
    assert set(built[FORECAST]["init_month"]) == {month("2009-02")}
    assert any("`vpd.soil_moisture` first, in 2009-03" in line and "centred on 2009-02" in line for line in said)
    assert sorted(built["left_out"].select("input", "count").rows()) == [
        ("atmosphere", 9),
        ("atmosphere", 120),
        ("soil_moisture", 120),
        ("sst", 9),
    ]


def test_too_short_an_overlap_leaves_the_tables_out(fields, tmp_path):
    with pytest.raises(TooLittleData, match=r"share 120 months.*`vpd.sst` covers 2000-01 to 2009-12"):
        build_vpd(tmp_path, {**fields, "sst": fields["sst"][240:]}, HINDCAST, **QUICK)


def test_a_climatology_is_refused(fields, tmp_path):
    same = fields["soil_moisture"].copy(data=np.tile(fields["soil_moisture"].values[:12], (30, 1)))
    with pytest.raises(InputError, match=r"`vpd.soil_moisture` is the same in every year"):
        build_vpd(tmp_path, {**fields, "soil_moisture": same}, HINDCAST, **QUICK)


@pytest.mark.slow
def test_a_new_month_moves_the_forecast_and_leaves_the_verification(fields, tmp_path):
    april, may = (
        build_vpd(tmp_path / str(months), {name: f[:months] for name, f in fields.items()}, *EVERY_STEP, **QUICK)
        for months in (352, 353)
    )
    assert [built[FORECAST]["init_month"].max() for built in (april, may)] == [month("2009-03"), month("2009-04")]
    assert may[FORECAST]["is_sfo"].null_count() == 0
    assert may[HINDCAST]["valid_month"].max() == may["vpd_trend"]["month"].max() == month("2008-11")
    for name in (HINDCAST, "vpd_skill", "vpd_sfo", "vpd_operator", "vpd_lim_fits"):
        assert_frame_equal(april[name], may[name], check_exact=True)


def test_the_shortest_record_is_forecast_before_it_has_the_whole_years_to_verify(fields, tmp_path):
    short = {name: field[3:185] for name, field in fields.items()}
    assert set(build_vpd(tmp_path, short, FORECAST)[FORECAST]["init_month"]) == {month("1995-04")}
    with pytest.raises(TooLittleData, match="share 177 months"):
        build_vpd(tmp_path, short, HINDCAST)


def test_a_model_needs_only_its_line_in_the_registry(fields, tmp_path, monkeypatch):
    def climatology(observations, fold, options):
        mean = observations.climatology(fold, options.max_lead_months)
        return Lognormal.of(np.zeros_like(mean), mean, np.full_like(mean, 0.01))

    monkeypatch.setitem(MODELS, "climatology", climatology)
    built = build_vpd(tmp_path, fields, FORECAST, HINDCAST, **QUICK)
    for name in (FORECAST, "vpd_forecast_grid", HINDCAST, "vpd_skill_grid", "vpd_outlook_skill"):
        assert len(built[name].filter(model="climatology")) == len(built[name].filter(model="outlook")) > 0
    skill = built["vpd_skill"].filter(model="climatology").select("mse_skill", "mse_skill_low", "mse_skill_high")
    np.testing.assert_allclose(skill, 0, atol=1e-5)


def test_too_many_regions_are_refused(fields, tmp_path):
    weights = halves(fields["vpd"]).isel(region=[0] * 501).assign_coords(region=np.arange(501).astype(str))
    with pytest.raises(InputError, match="has 501 regions with data, groups included, and the limit is 500"):
        build_vpd(tmp_path, fields, FORECAST, weights=weights)
