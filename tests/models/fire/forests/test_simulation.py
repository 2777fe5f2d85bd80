import numpy as np
import pytest
import xarray as xr

from firehorizon.models.fire.forests.simulation import Dependence, Simulator, fit_dependence
from firehorizon.models.fire.options import SimulationOptions

REGIONS = 12


def hindcast(dependence, years, bias=1.0):
    rng = np.random.default_rng(0)
    p = rng.uniform(0.02, 0.3, (REGIONS, 12 * years))
    happened = dependence.uniforms(REGIONS, years, rng).reshape(p.shape) < p
    months = (np.datetime64("1800-01") + np.arange(12 * years).astype("m8[M]")).astype("datetime64[s]")
    fields = {"p_very_large_fire": bias * p, "had_very_large_fire": happened.astype(float)}
    found = xr.Dataset({name: (("region", "month"), values) for name, values in fields.items()}, {"month": months})
    return found.assign(period=("month", ["tuning"] * len(months)))


@pytest.mark.parametrize("planted", [Dependence(0.25, 0.08), Dependence(0, 0)])
def test_planted_dependence_is_recovered_despite_a_biased_hindcast(planted):
    assert fit_dependence(hindcast(planted, 300, bias=1.6)) == pytest.approx(planted, abs=0.025)


def test_simulated_years_keep_each_regions_odds_and_share_a_climate_model():
    months = np.arange("1956-01", "2006-01", dtype="datetime64[M]").astype("datetime64[s]")
    p = xr.DataArray([0.05, 0.25], {"climate_model": ["cool", "hot"]}).expand_dims(region=REGIONS)
    p = p.expand_dims(month=months, axis=2)
    odds, planted = xr.Dataset({"p_large_fire": 2 * p, "p_very_large_fire": p}), Dependence(0.2, 0.05)
    weights, options = xr.DataArray([0.75, 0.25], dims="climate_model"), SimulationOptions(simulated_years=4000)
    simulator = Simulator(hindcast(planted, 30), weights, planted, options)
    years = simulator.simulate("historical", odds, np.random.default_rng(0))
    is_hot = years["climate_model"] == "hot"
    assert is_hot.mean() == pytest.approx(0.25, abs=0.02)
    shares = np.bincount(years["severity"][:, is_hot].values.ravel()) / years["severity"][:, is_hot].size
    assert shares == pytest.approx([0.5, 0.25, 0.25], abs=0.01)
    month, _ = simulator.spread(years)
    assert month["independent_variance"] == pytest.approx(144 * 0.0075 + 12 * 0.0825, rel=0.05)
    assert month["simulated_variance"] > 1.3 * month["independent_variance"]
    assert simulator.simulate("rcp85", odds, np.random.default_rng(0)) is None
