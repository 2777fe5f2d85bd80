import numpy as np
import pytest
import scoringrules
from scipy import stats

from firehorizon.models.fire.calibrated.counts import fit_scatter, log_probability
from firehorizon.models.fire.calibrated.fit import fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.record import cutoffs_ha, fire_record
from firehorizon.models.fire.calibrated.scores import Totals, count_scores, crps, yearly_totals
from firehorizon.models.fire.calibrated.sets import reconciled
from firehorizon.models.fire.calibrated.sizes import SizeLaw
from firehorizon.models.fire.options import SizeOptions
from tests.planted_fires import THRESHOLD_HA, PlantedFires


@pytest.fixture(scope="module")
def world():
    return PlantedFires(year_sd=0.2, month_sd=0.3)


@pytest.fixture(scope="module")
def forecast(world):
    return held_out(world)


def held_out(world, year=2008, **arguments):
    model = fit(world.through(year), world.weather, **arguments)
    return Forecast.given(model, world.weather, world.after(year)["month"].values)


def totals_of(forecast, draws):
    return Totals(forecast.simulate(draws, np.random.default_rng(0)), (*forecast.log_mean.shape, draws))


def test_planted_rates_and_slopes_are_recovered(world, forecast):
    truth = np.log(world.mean.sel(month=forecast.months).values)
    assert np.sqrt(np.mean((forecast.log_mean - truth) ** 2)) < 0.25 * truth.std()
    slopes = dict(zip(forecast.fit.normals.names, forecast.fit.rates.best.mean(0), strict=False))
    assert (slopes.pop("temperature"), slopes.pop("precipitation_1")) == pytest.approx((0.4, -0.3), abs=0.05)
    assert max(map(abs, slopes.values())) < 0.06


def test_training_totals_match_those_observed(world, forecast):
    record = world.through(2008)
    fitted = Forecast.given(forecast.fit, world.weather, record["month"].values)
    assert np.exp(fitted.log_mean).sum() == pytest.approx(record["fires"].sum().item(), rel=0.001)
    assert fitted.expected_area_ha().sum() == pytest.approx(record["area_ha"].sum().item(), rel=0.08)


def test_the_tail_of_lognormal_sizes_is_recovered(forecast):
    sizes = np.concatenate([fires.area_ha for fires in forecast.simulate(200, np.random.default_rng(0))])
    for level, tolerance in ((0.5, 0.1), (0.95, 0.15), (0.99, 0.2), (0.999, 0.35)):
        planted = THRESHOLD_HA + stats.lognorm(1.5, scale=np.exp(6.7)).ppf(level)
        assert np.quantile(sizes, level) == pytest.approx(planted, rel=tolerance)


def test_planted_scatter_is_recovered():
    random = np.random.default_rng(0)
    log_mean = random.uniform(-3, 2.3, (20, 1500))
    shape, shock = 2 * np.exp(0.7 * log_mean), random.normal(-0.18, 0.6, log_mean.shape)
    counts = random.poisson(random.gamma(shape, np.exp(log_mean + shock) / shape)).astype(float)
    scatter, expected_shock = fit_scatter(counts, log_mean, np.zeros(20))
    found = np.exp(scatter.log_k0), scatter.power, scatter.shock_variance.mean()
    assert found == pytest.approx((2, 0.7, 0.36), rel=0.15)
    assert np.polyfit(expected_shock.ravel(), shock.ravel(), 1)[0] == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize(("year_sd", "month_sd"), [(0, 0), (0.4, 0), (0, 0.5)])
def test_planted_dependence_is_recovered(year_sd, month_sd):
    """Judged by how much two regions' counts vary together, in one month and in two months of a year."""
    found = []
    for seed in range(3):
        world = PlantedFires(rate=2, year_sd=year_sd, month_sd=month_sd, seed=seed)
        forecast = held_out(world, 2012)
        excess = totals_of(forecast, 2000).fires[:, 5:8] / np.exp(forecast.log_mean[:, 5:8, None]) - 1
        one, other = excess[:6].mean(0), excess[6:].mean(0)
        two_months, same_month = np.log1p(np.mean(one * np.roll(other, 1, 0))), np.log1p(np.mean(one * other))
        found.append((two_months, same_month - two_months))
    assert np.mean(found, 0) == pytest.approx((year_sd**2, month_sd**2), rel=0.3, abs=0.025)


@pytest.mark.slow
def test_intervals_cover_in_many_worlds():
    years, areas, largest, rates = [], [], [], []
    for seed in range(16):
        world = PlantedFires(regions=8, year_sd=0.25, month_sd=0.3, seed=seed)
        forecast, later = held_out(world), world.after(2008)
        totals = totals_of(forecast, 400)
        yearly = yearly_totals(totals, later)
        years += list((yearly["fires"] >= yearly["fires_p05"]) & (yearly["fires"] <= yearly["fires_p95"]))
        areas += list((yearly["area_ha"] >= yearly["area_p05_ha"]) & (yearly["area_ha"] <= yearly["area_p95_ha"]))
        largest.append(count_scores(forecast, totals, later)["largest_fire_coverage"])
        errors = forecast.fit_errors(world.random.standard_normal((forecast.fit.rates.errors.shape[-1], 200)))
        miss = forecast.log_mean - np.log(world.mean.sel(month=forecast.months).values)
        rates.append(np.mean(abs(miss) < 1.645 * errors.std(-1)))
    assert 0.8 <= np.mean(years) <= 0.99
    assert 0.8 <= np.mean(areas) <= 0.99
    assert np.mean(largest) >= 0.96
    assert 0.8 <= np.mean(rates) <= 0.99


def test_closed_forms_are_those_of_the_simulated_fires(world, forecast):
    totals, cutoff_ha = totals_of(forecast, 2000), cutoffs_ha(world.record, SizeOptions())
    drawn = {
        "fires_expected": totals.fires,
        "area_expected_ha": totals.area_ha,
        "p_large_fire": totals.fires > 0,
        "p_very_large_fire": totals.largest_ha > cutoff_ha[:, None, None],
    }
    for name, exact in forecast.summary(cutoff_ha).items():
        assert drawn[name].mean(dtype=float) == pytest.approx(exact.mean().item(), rel=0.02), name
        assert np.corrcoef(drawn[name].mean(-1).ravel(), exact.values.ravel())[0, 1] > 0.98, name
    two = np.exp(forecast.log_probability(np.full(forecast.log_mean.shape, 2)))
    assert (totals.fires == 2).mean() == pytest.approx(two.mean(), rel=0.02)


def test_stratifying_evens_out_the_counts_and_keeps_the_spread_of_totals(forecast):
    shape = (*forecast.log_mean.shape, 2000)
    plain = Totals(forecast.simulate(2000, np.random.default_rng(0), added=np.zeros(shape)), shape).fires
    even = totals_of(forecast, 2000).fires
    assert (
        abs((even > 0).mean(-1) - forecast.p_fire()).max() < 0.002 < abs((plain > 0).mean(-1) - forecast.p_fire()).max()
    )
    assert (even == plain).mean() > 0.97
    assert even.sum((0, 1)).std() == pytest.approx(plain.sum((0, 1)).std(), rel=0.03)


def test_the_model_beats_no_weather_only_where_weather_matters(world, forecast):
    counts = world.after(2008)["fires"].values
    baseline = held_out(world, predictors=())
    assert forecast.log_probability(counts).sum() > baseline.log_probability(counts).sum() + 30
    other_weather = world.weather.copy(data=PlantedFires(seed=1).weather)
    assert Forecast.given(baseline.fit, other_weather, baseline.months).log_mean == pytest.approx(baseline.log_mean)


def test_a_fit_ignores_later_weather(world, forecast):
    changed = world.weather.where(world.weather["month"].dt.year <= 2008, world.weather + 3)
    model = fit(world.through(2008), changed)
    assert np.array_equal(Forecast.given(model, world.weather, forecast.months).log_mean, forecast.log_mean)
    assert not np.allclose(Forecast.given(model, changed, forecast.months).log_mean, forecast.log_mean)


def test_unseen_heat_is_no_worse_than_the_worst_month_on_record(world, forecast):
    scorched = Forecast.given(forecast.fit, world.weather.assign(tas_c=world.weather["tas_c"] + 20), forecast.months)
    assert (scorched.response <= forecast.fit.response_range[1]).all()


@pytest.mark.parametrize(("regions", "fires"), [(1, 0), (1, 1), (3, 0), (3, 5)])
def test_a_record_with_few_or_no_fires_gives_small_positive_numbers(regions, fires):
    world = PlantedFires(regions=regions)
    world.record = fire_record(world.fires.isel(fire=slice(fires)), world.places, world.mean["month"].values, 404)
    forecast = held_out(world)
    rows = forecast.summary(cutoffs_ha(world.record, SizeOptions()))
    assert ((rows > 0) & np.isfinite(rows)).to_dataarray().all()
    assert rows["fires_expected"].sum() < 1 + fires
    assert totals_of(forecast, 200).fires.sum() < 200 * (2 + fires)


def test_a_fireless_region_leans_on_its_neighbours_by_its_area(world):
    expected = []
    for area_km2 in (10, 100):
        places = world.places.copy(deep=True)
        places["area_km2"][0] = area_km2
        fires = world.fires.isel(fire=world.fires["region"] != "region 00")
        model = fit(fire_record(fires, places, world.mean["month"].values, 404), world.weather)
        rate = np.exp(Forecast.given(model, world.weather, world.mean["month"].values).log_mean)
        expected.append(rate[0].sum() / area_km2 / (rate[1:].sum() / places["area_km2"][1:].sum().item()))
        assert rate[0, 6::12].mean() > 4 * rate[0, ::12].mean()
    assert 0.3 < expected[1] < expected[0] < 3


def test_no_fire_outgrows_its_landscape():
    law, random = SizeLaw(404, np.array([5_000, 2e6])), np.random.default_rng(0)
    region, scale = np.arange(200_000) % 2, np.full((2, 1), 2.0)
    sizes = law.draw(region, np.full(len(region), 2.0), random).reshape(-1, 2)
    assert (sizes > 404).all()
    assert (sizes < law.largest_ha).all()
    assert sizes.mean(0) == pytest.approx(law.mean_ha(scale)[:, 0], rel=0.03)
    assert (sizes > 3000).mean(0) == pytest.approx(law.exceedance(np.full(2, 3000), scale)[:, 0], abs=0.006)


def test_reconciled_sets_expect_the_same_totals(forecast):
    other = held_out(PlantedFires(regions=3, rate=3, seed=5))
    counted = [np.ones(12, bool), np.array([True, True, False])]
    pairs = list(zip(reconciled([forecast, other], counted), counted, strict=True))
    fires, area_ha = zip(
        *((np.exp(f.log_mean)[c].sum(0), f.expected_area_ha()[c].sum(0)) for f, c in pairs), strict=True
    )
    assert fires[0] == pytest.approx(fires[1])
    assert area_ha[0] == pytest.approx(area_ha[1], rel=0.01)
    assert 2 * fires[0] == pytest.approx(np.exp(forecast.log_mean).sum(0) + np.exp(other.log_mean[:2]).sum(0))


def test_scores_are_those_of_other_libraries():
    random = np.random.default_rng(0)
    draws, observed = random.poisson(2, (30, 200)).astype(float), random.poisson(2, 30).astype(float)
    assert crps(draws, observed) == pytest.approx(scoringrules.crps_ensemble(observed, draws, estimator="nrg"))
    assert log_probability(observed, np.array(3), np.array(2)) == pytest.approx(stats.nbinom(2, 0.4).logpmf(observed))
