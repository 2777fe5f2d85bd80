"""The loaders read the sample's files back to what was planted."""

import numpy as np
import polars as pl
import pytest

from firehorizon.warehouse.sources.sample.truth import planted_truth
from firehorizon.warehouse.sources.sample.write import write_sample
from tests.support import build

TRUTH = planted_truth()
TOLERANCES = {"tas_c": 0.05, "pr_mm": 1, "huss_g_per_kg": 0.02, "wind_m_per_s": 0.02, "wind_max_m_per_s": 0.03}


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    wanted = [
        "vpd_region_cells",
        "sst_grid",
        "soil_moisture_grid",
        "climate_monthly",
        "weather_monthly",
        "fire_occurrence",
    ]
    return build(write_sample(folder), folder / "work", *wanted)


@pytest.mark.parametrize(("table", "planted"), [("weather_monthly", "weather"), ("climate_monthly", "climate")])
def test_regional_weather(staged, table, planted):
    truth = getattr(TRUTH, planted)
    both = staged[table].join(truth, on=[column for column in truth.columns if column not in TOLERANCES])
    assert len(both) == len(truth) == len(staged[table])
    for column, tolerance in TOLERANCES.items():
        np.testing.assert_allclose(both[column], both[f"{column}_right"], atol=tolerance)


def test_regional_vpd_and_its_trend(staged):
    cells = staged["vpd_grid"].join(staged["vpd_region_cells"], on=["lat", "lon"])
    means = cells.group_by("region", "month").agg(found=pl.col("vpd_hpa").dot("area_km2") / pl.col("area_km2").sum())
    both = means.join(TRUTH.vpd, on=["region", "month"])
    assert len(both) == 5 * 480
    np.testing.assert_allclose(both["found"], both["vpd_hpa"], rtol=0.005)
    yearly = both.group_by(year=pl.col("month").dt.year()).agg(pl.col("found").mean())
    per_decade = 10 * np.polyfit(yearly["year"], yearly["found"], 1)[0]
    assert per_decade == pytest.approx(both["trend_hpa_per_decade"].mean(), rel=0.3)


def test_nino_34_follows_the_oscillation(staged):
    box = staged["sst_grid"].filter(pl.col("lat").abs() <= 5, (pl.col("lon") % 360).is_between(190, 240))
    index = box.group_by("month").agg(pl.col("sst_c").mean()).join(TRUTH.enso, on="month")
    assert index.select(pl.corr("sst_c", "enso")).item() > 0.9


def test_fire_months_are_the_planted_ones_up_to_the_last_complete_year(staged):
    columns = ["region", "month", "had_large_fire", "had_very_large_fire"]
    planted = TRUTH.fire_months.filter(pl.col("month").dt.year() <= 2020).select(columns).sort(columns)
    assert staged["fire_occurrence"].select(columns).sort(columns).equals(planted)
