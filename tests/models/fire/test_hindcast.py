import numpy as np
import pytest
import xarray as xr

from firehorizon.models.fire import hindcast as harness
from firehorizon.models.fire.forests.model import TreeEnsemble
from firehorizon.models.fire.hindcast import Fold, hindcast, rolling_folds
from firehorizon.models.fire.months import years_of

MONTHS = np.arange("1984-01", "2008-01", dtype="datetime64[M]").astype("datetime64[s]")


def world(seed):
    rng = np.random.default_rng(seed)
    heat, noise = rng.normal(size=(2, len(MONTHS)))
    outcomes = {"had_large_fire": ("month", heat + noise > 0), "had_very_large_fire": ("month", heat + noise > 1.5)}
    return xr.Dataset(outcomes, {"month": MONTHS}), xr.Dataset({"heat": ("month", heat)}, {"month": MONTHS})


def test_blocks_end_with_the_record_and_need_ten_earlier_years():
    fires, _ = world(0)
    blocks = [(1996, 1998), (1999, 2001), (2002, 2004), (2005, 2007)]
    assert [fold.years for fold in rolling_folds(fires, 5, 3)] == blocks
    assert rolling_folds(fires.sel(month=slice("1995")), 5, 3) == []
    period = "month", np.where(years_of(fires) < 2005, "training", "testing")
    assert harness.testing_fold(fires.assign(period=period)) == Fold("testing", 2004, (1984, 2007))


def test_hindcasts_see_no_fire_of_their_own_years_and_no_later_weather():
    (fires, weather), (other_fires, other_weather) = world(0), world(1)
    year = fires["month"].dt.year
    changed = fires.where(year <= 2001, other_fires), weather.where(year <= 2004, other_weather)
    model, folds = TreeEnsemble(trees=5, training_years=10), rolling_folds(fires, 2, 3)
    before, after = ([rows for *_, rows in hindcast(model, *inputs, folds)] for inputs in ((fires, weather), changed))
    xr.testing.assert_equal(before[0]["p_large_fire"], after[0]["p_large_fire"])
    assert not before[0]["had_large_fire"].equals(after[0]["had_large_fire"])
    assert not before[1]["p_large_fire"].equals(after[1]["p_large_fire"])
    assert [(rows["trained_through"].item(), rows.sizes["month"]) for rows in before] == [(2001, 36), (2004, 36)]


def test_earlier_years_weight_the_trees_only_where_there_are_climate_runs():
    fires, weather = world(0)
    climate = weather.expand_dims(scenario=["rcp45"], climate_model=["a", "b"])
    weighted = TreeEnsemble(trees=5, training_years=10, climate=climate).fit(fires, weather).predict(weather)
    plain = TreeEnsemble(trees=5).fit(fires.sel(month=slice("1998", None)), weather).predict(weather)
    assert list(weighted["model"]) == ["pet_unweighted", "pet_bma"]
    xr.testing.assert_equal(weighted.sel(model=["pet_unweighted"]), plain)
    assert weighted["p_large_fire"].mean("month").values == pytest.approx([0.5, 0.5], abs=0.06)
