from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import shapely
import xarray as xr

from firehorizon.orchestration.settings import load
from firehorizon.warehouse.sources.sample.fires import CUTOFF_HA, draw_fires
from firehorizon.warehouse.sources.sample.geography import FIRE_LANDFORMS, OUTLINE, Grid, invent_regions
from firehorizon.warehouse.sources.sample.size import SIZES
from firehorizon.warehouse.sources.sample.truth import planted_truth
from firehorizon.warehouse.sources.sample.write import write_sample

TRUTH = planted_truth()
ONE_MODEL = replace(SIZES["small"], climate_models=2)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_arguments_give_the_same_bytes_and_another_seed_other_data(tmp_path):
    first, again, other = (
        contents(write_sample(tmp_path / name, ONE_MODEL, seed).parent) for name, seed in [("a", 0), ("b", 0), ("c", 1)]
    )
    assert first == again
    assert all(first[path] != other[path] for path in first if path.suffix in (".nc", ".csv"))


def test_everything_is_called_synthetic(tmp_path):
    assert load(write_sample(tmp_path, ONE_MODEL)).synthetic
    for half in ("vpd", "fire"):
        assert "Synthetic" in (tmp_path / half / "SYNTHETIC.txt").read_text()
    titles = [xr.load_dataset(path, decode_cf=False).title for path in tmp_path.rglob("*.nc")]
    assert len(titles) == 14 and all("Synthetic" in title for title in titles)


@pytest.mark.parametrize("count", [1, 4, 160])
def test_regions_tile_the_outline_under_distinct_names(count):
    regions = invent_regions(count, FIRE_LANDFORMS)
    assert len(regions) == count
    assert shapely.area(list(regions.values())).sum() == pytest.approx(OUTLINE.area)
    assert shapely.union_all(list(regions.values())).area == pytest.approx(OUTLINE.area)


@pytest.mark.parametrize("size", ["paper", replace(SIZES["small"], fire_multiple=10)])
def test_the_95th_percentile_picks_out_the_planted_very_large_months(size):
    truth = planted_truth(size)
    world = truth.world
    large = draw_fires(world).filter(pl.col("area_ha") > 404, fire_type="Wildfire")
    large = large.with_columns(month=pl.col("ignition_date").dt.month_start()).filter(pl.col("month").dt.year() < 2021)
    for name, shape in world.fire_regions.items():
        fires = large.filter(shapely.contains_xy(shape, large.select("lon", "lat").to_numpy()))
        cutoff = np.percentile(fires.filter(pl.col("month").dt.year() <= 2015)["area_ha"], 95)
        planted = truth.fire_months.filter(pl.col("month").dt.year() < 2021, region=name)
        assert cutoff == pytest.approx(CUTOFF_HA, rel=0.1)
        assert set(fires["month"]) == set(planted.filter("had_large_fire")["month"])
        assert set(fires.filter(pl.col("area_ha") > cutoff)["month"]) == set(
            planted.filter("had_very_large_fire")["month"]
        )


def test_the_fire_file_holds_what_a_reader_must_leave_out():
    fires = draw_fires(TRUTH.world).with_columns(year=pl.col("ignition_date").dt.year())
    assert len(fires.filter(pl.col("area_ha") > CUTOFF_HA, fire_type="Prescribed Fire")) > 0
    assert len(fires.filter(pl.col("area_ha") < 404, fire_type="Wildfire")) > 100
    assert 0 < len(fires.filter(year=2021)) < 0.4 * len(fires) / 38


def test_fires_burn_as_often_as_their_odds_say():
    months = TRUTH.fire_months
    for kind in ("large_fire", "very_large_fire"):
        for half in months.sort(f"p_{kind}").iter_slices(len(months) // 2):
            assert half[f"had_{kind}"].mean() == pytest.approx(half[f"p_{kind}"].mean(), abs=0.04)


def test_the_southwest_is_moist_in_the_warm_phase_and_soil_remembers():
    vpd = TRUTH.vpd.filter(region="Cobalt Plain")["vpd_hpa"].to_numpy().reshape(-1, 12)
    assert np.corrcoef((vpd / vpd.mean(axis=0)).ravel(), TRUTH.enso["enso"])[0, 1] < -0.4
    soil = TRUTH.world.observed.soil_mm(Grid.over_us(10))[:, 0].reshape(-1, 12)
    anomaly = (soil - soil.mean(axis=0)).ravel()
    assert np.corrcoef(anomaly[:-3], anomaly[3:])[0, 1] > 0.5


def test_models_warm_by_the_stated_amount():
    year = pl.col("month").dt.year()
    past, future = (pl.col("tas_c").filter(years).mean() for years in (year.is_between(1956, 2005), year >= 2050))
    found = TRUTH.climate.filter(pl.col("scenario") != "rcp45").group_by("climate_model").agg(warming=future - past)
    sound = found.join(TRUTH.climate_models, on="climate_model").filter(~pl.col("is_wrong"))
    assert len(sound) == 12
    np.testing.assert_allclose(sound["warming"], sound["rcp85_warming_c"], atol=0.3)


def test_change_is_planted_only_with_warming():
    assert TRUTH.change["change"].min() > 5
    assert planted_truth(warming=0).change["change"].abs().max() < 0.7
