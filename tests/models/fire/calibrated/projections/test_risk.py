from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from firehorizon.models.fire.calibrated.fit import fit
from firehorizon.models.fire.calibrated.projections.expectation import Expectations, todays_forecast
from firehorizon.models.fire.calibrated.projections.regions import ALL_REGIONS, QUANTITIES
from firehorizon.models.fire.calibrated.projections.risk import RETURN_YEARS, return_levels
from tests.models.fire.calibrated.projections.planted_risk import project, region_set, true_years

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def worlds():
    return [project(region_set(seed)) for seed in range(8)]


def test_one_year_in_so_many_exceeds_a_return_level():
    years = np.random.default_rng(0).permutation(2000)
    assert [(years > level).mean() for level in return_levels(years)] == pytest.approx(1 / RETURN_YEARS)


@pytest.mark.parametrize(("index", "name"), [(1, "fires"), (2, "area_ha"), (3, "largest_fire_ha")])
def test_planted_return_levels_are_recovered(worlds, index, name):
    truth = np.quantile(true_years()[index], 1 - 1 / RETURN_YEARS, axis=-1)
    ratios = np.array([world["risk"][0][name].values for world in worlds]) / truth
    assert np.median(ratios, axis=(0, 2)) == pytest.approx(1, abs=0.12)
    assert np.median(ratios[..., -1], axis=0) == pytest.approx(1, abs=0.12)


def test_the_backtest_covers_the_second_half_of_a_steady_world(worlds):
    rows = xr.concat([rows for world in worlds for rows in world["backtest"]], "case", coords="all")
    is_covered = (rows["expected_low"] <= rows["observed_per_decade"]) & (
        rows["observed_per_decade"] <= rows["expected_high"]
    )
    assert is_covered.mean() > 0.9
    totals = rows.sel(region=ALL_REGIONS).mean("case")
    assert (totals["expected_per_decade"] / totals["observed_per_decade"]).values == pytest.approx(1, abs=0.2)
    assert (rows["trained_through"] == 1999).all()


def test_the_backtest_sees_no_fire_of_the_second_half(worlds):
    regions = region_set()
    emptied = regions.record.where(regions.record["month"].dt.year <= 1999, 0)
    for seen, blind in zip(worlds[0]["backtest"], project(replace(regions, record=emptied))["backtest"], strict=True):
        xr.testing.assert_equal(seen["expected_per_decade"], blind["expected_per_decade"])
        assert (blind["observed_per_decade"] == 0).all()


def test_a_short_record_has_return_periods_but_no_backtest():
    found = project(region_set(last_year=1994))
    assert not found["backtest"]
    assert (found["risk"][0]["first_year"], found["risk"][0]["last_year"]) == (1978, 1994)


def test_sets_that_cover_the_same_land_expect_the_same_totals():
    one, other = (rows.sel(region=ALL_REGIONS).mean() for rows in project(region_set(0), region_set(3))["by_year"])
    for name in ("fires", "area_ha"):
        assert one[name] == pytest.approx(other[name].item(), rel=0.01)


def test_the_table_of_expectations_is_the_models_own():
    regions = region_set()
    model, response = fit(regions.record, regions.weather), np.random.default_rng(0).normal(0, 1.5, (4, 20, 12))
    exact = todays_forecast(model, response).summary(regions.cutoff_ha)
    expected = [exact[name].values.reshape(response.shape).sum(-1) for name in QUANTITIES.values()]
    np.testing.assert_allclose(
        Expectations(model, regions.cutoff_ha).yearly(response, np.arange(4)), expected, rtol=0.015
    )
