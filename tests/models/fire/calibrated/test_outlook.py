import numpy as np
import pytest
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.models.fire.calibrated.ahead import LEADS, probabilities_ahead
from firehorizon.models.fire.calibrated.fallback import blend, earned_weight
from firehorizon.models.fire.calibrated.model import EVENTS, fit, up_to
from firehorizon.models.fire.calibrated.options import FireOutlookOptions
from firehorizon.models.fire.calibrated.outlook import fire_outlook
from firehorizon.models.verification.binary import Verifier

ISSUED = ["p_large_fire", "p_very_large_fire", "large_fire_model_weight", "very_large_fire_model_weight"]


def foresight(world):
    """A VPD outlook that knows the next three months' warmth, and then nothing. It lacks the last region."""
    warmth = world.warmth(world.weather)
    leads = [warmth.shift(month=-lead, fill_value=0) * (lead <= 3) for lead in LEADS]
    return xr.concat(leads, xr.DataArray(LEADS, dims="lead_months")).isel(region=slice(-1))


def issue(world, record=None, weather=None, vpd=None, **options):
    record, weather = record or world.record, weather or world.weather
    vpd = foresight(world) if vpd is None else vpd
    return fire_outlook(
        lambda month: record, weather, vpd, world.names, FireOutlookOptions(**options), Verifier(200, 0)
    )


@pytest.fixture(scope="module")
def outlook(world):
    return issue(world)


def test_the_vpd_outlook_gives_skill_only_where_it_knows_something(outlook):
    skill = outlook.skill[0].sel(event="large_fire")
    assert (skill["brier_skill_low"].isel(region=-1, lead_months=slice(3)) > 0).all()
    near, far = (skill["brier_skill"].isel(lead_months=leads).mean("lead_months") for leads in (slice(3), slice(3, 12)))
    assert ((near - far)[:2] > 0.03).all()
    assert abs(near - far)[2] < 0.03
    assert outlook.latest["has_vpd_outlook"].max(["init_month", "lead_months"]).values.tolist() == [1, 1, 0]


def test_a_hindcast_uses_only_what_was_known_at_its_start(world, make_world, outlook):
    other, start = make_world(seed=1), np.datetime64("2003-05")
    record = world.record.where(world.record["month"] <= np.datetime64("2001-05"), other.record)
    weather = world.weather.where(world.weather["month"] <= start, other.weather)
    vpd = foresight(world).where(world.weather["month"] <= start, foresight(other))
    before, after = (made.hindcast[0][ISSUED] for made in (outlook, issue(world, record, weather, vpd)))
    xr.testing.assert_equal(before.sel(init_month=slice(start)), after.sel(init_month=slice(start)))
    assert not before.sel(init_month="2003-06-01").equals(after.sel(init_month="2003-06-01"))
    assert before["large_fire_model_weight"].sel(init_month=start).any()


def test_hindcasts_start_with_ten_known_years_and_stop_with_the_record(outlook):
    hindcast = outlook.hindcast[0]
    assert hindcast["init_month"][0] == np.datetime64("1995-12")
    assert hindcast["trained_through"].sel(init_month=["2003-11-01", "2003-12-01"]).values.tolist() == [2000, 2001]
    assert (hindcast["p_large_fire"].notnull() == (hindcast["valid_month"].dt.year <= 2007)).all()
    assert outlook.latest["valid_month"].values[0, 0] == np.datetime64("2008-01")
    assert outlook.latest["trained_through"] == 2007


def test_rarer_refits_still_issue_from_every_month(world, outlook):
    rare = issue(world, outlook_refit_years=4).hindcast[0]
    np.testing.assert_array_equal(rare["init_month"], outlook.hindcast[0]["init_month"])
    assert np.unique(rare["trained_through"]).tolist() == [1993, 1997, 2001]


def test_without_skill_climatology_is_issued(outlook):
    for event in EVENTS:
        has_lost = outlook.skill[0]["brier_skill"].sel(event=event).isel(region=slice(-1)) < 0
        assert (outlook.latest[f"is_{event}_climatology"] >= has_lost).all()
        for rows in (outlook.latest, outlook.hindcast[0]):
            is_usual = rows[f"is_{event}_climatology"] == 1
            assert ((rows[f"p_{event}"] == rows[f"climatology_p_{event}"]) | ~is_usual).all()
            assert not (rows["p_very_large_fire"] > rows["p_large_fire"]).any()


def test_the_fallback_follows_the_record_that_is_known_at_each_start():
    inits = np.array(["2000-06", "2001-06", "2002-06", "2003-06"], "datetime64[M]")
    dims = ("event", "region", "init_month", "lead_months")

    def each_start(*values):
        return dims, np.broadcast_to(np.reshape(values, (4, 1)), (2, 1, 4, 1))

    forecasts = xr.Dataset(
        {
            "modelled": each_start(0.6, 0.9, 0.6, 0.6),
            "climatology_p": each_start(*[0.5] * 4),
            "had": each_start(1, 0, 1, 1),
        },
        {
            "event": list(EVENTS),
            "valid_month": (dims[2:], inits[:, None] + np.timedelta64(1, "M")),
            "trained_through": ("init_month", [1998, 1999, 2000, 2001]),
        },
    )
    issued = blend(forecasts, earned_weight(forecasts))
    np.testing.assert_allclose(issued["p"].values[0].ravel(), [0.5, 0.5, 0.5 + 0.1 / 61, 0.5])


def test_a_drought_under_way_raises_the_next_months_most(world):
    model = fit(world.record, world.weather)
    model.slopes[:] = -0.4 * (np.array(model.normals.names) == "precipitation_1_2")
    normal, dry = (world.weather.copy(deep=True) for _ in range(2))
    normal["pr_mm"][:, -2:], dry["pr_mm"][:, -2:] = [60, 60], [60, 5]
    nothing = np.full((*dry["pr_mm"].shape, 12), np.nan)
    usual, raised = (probabilities_ahead(model, weather, nothing, 1) for weather in (normal, dry))
    assert (raised[..., :2] > 1.3 * usual[..., :2]).all()
    np.testing.assert_allclose(raised[..., 2:], usual[..., 2:], rtol=0.02)


def test_a_record_too_short_to_verify_gives_climatology(make_world):
    short = issue(make_world(regions=1, years=8))
    assert short.hindcast == short.skill == []
    assert (short.latest["p_large_fire"] == short.latest["climatology_p_large_fire"]).all()


def test_vpd_that_ends_before_the_fires_is_refused(world):
    with pytest.raises(InputError, match=r"vpd\.atmosphere"):
        issue(world, weather=up_to(world.weather, 1985))
