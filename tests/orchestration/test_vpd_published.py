"""The VPD tables as published from the real sample data and from the demo."""

import numpy as np
import polars as pl

from firehorizon.models.vpd.observations import SEASONS
from tests.support import REAL_DATA, needs_real_data


@needs_real_data
def test_nino34_follows_the_official_index(real):
    rows = [line.split() for line in (REAL_DATA / "vpd" / "oni.ascii.txt").read_text().splitlines()[1:] if line]
    official = {(int(year), SEASONS.index(season) + 1): float(anomaly) for season, year, _, anomaly in rows}
    ours = real.sql("SELECT DISTINCT year(init_month), month(init_month), nino34_c FROM vpd_sfo").rows()
    assert len(ours) == 490
    assert np.corrcoef([(index, official[year, month]) for year, month, index in ours], rowvar=False)[0, 1] > 0.9


@needs_real_data
def test_the_subspace_hindcasts_add_up_to_the_detrended_one(real):
    sums = real.sql("""
        SELECT count(*) AS models, sum(if(model = 'lim_detrended', -anomaly_hpa, anomaly_hpa)) AS excess
        FROM vpd_hindcast WHERE model IN ('lim_detrended', 'lim_sst_coupled', 'lim_vpd_only')
        GROUP BY validation, region, init_month, lead_months""")
    assert set(sums["models"]) == {3}
    assert sums["excess"].abs().max() < 1e-4


@needs_real_data
def test_the_lim_has_skill_and_beats_persistence_at_six_months(real):
    skill = real.sql("FROM vpd_skill WHERE region = 'Western US' AND season = 'ALL' AND validation = 'cross_validated'")
    lim, persistence = (skill.filter(model=model, lead_months=6) for model in ("lim", "persistence"))
    assert lim["acc_low"].item() > 0
    assert lim["acc"].item() > persistence["acc"].item()
    assert lim["mse_skill"].item() > 0.05


@needs_real_data
def test_a_region_with_no_cells_is_listed_and_not_forecast(real):
    alaska = real.sql("FROM vpd_regions WHERE region LIKE 'Alaska%'")
    assert alaska.select("coverage_pct", "is_included", pl.col("reason").is_not_null()).rows() == [(0, False, True)]
    included = real.sql("SELECT region FROM vpd_regions WHERE is_included")["region"]
    assert set(real.sql("SELECT region FROM vpd_forecast WHERE model = 'lim'")["region"]) == set(included)


def test_the_demos_oscillation_and_trend_are_found(demo):
    trend = demo.sql("SELECT corr(trend_sd, epoch(month)) AS r, any_value(trend_method) AS method FROM vpd_trend")
    assert trend["method"].item() == "mode"
    assert trend["r"].item() > 0.9
    modes = demo.sql("FROM vpd_modes WHERE model = 'lim_detrended' AND subspace = 'sst_coupled'")
    assert len(modes.filter(pl.col("period_months").is_between(36, 60), pl.col("e_folding_months") > 6)) >= 2
