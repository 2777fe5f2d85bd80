"""The pooled trend, the calibration and the terciles, against planted truth and plain least squares."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.models.verification.folds import calendar_index, expanding_folds
from firehorizon.models.vpd.forecast import Lognormal
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.baselines import pooled_trend
from firehorizon.models.vpd.outlook.model import OutlookFit, seasons_and_months
from firehorizon.models.vpd.terciles import leaning, normals, tercile_shares
from tests.models.vpd.outlook.planted import record_of, usual, world

OPTIONS = VpdOptions(max_lead_months=12)
IS_WINTER = np.isin(calendar_index(world(cells=1)["vpd"]["month"].values), [11, 0, 1])


def test_the_pooled_trend_is_refitted_at_every_start_on_the_regions_own_series():
    record = record_of(world(cells=6, trend=2))
    fold = expanding_folds(record.centres, 20)[3]
    forecast = pooled_trend(record, fold, OPTIONS).mean[..., record.regions.start]
    for row, start in enumerate(fold.starts):
        series, time = record.seasonal_vpd[: start + 1, record.regions.start], np.arange(start + 1)
        mean, centre = (np.bincount(time % 12, values) / np.bincount(time % 12) for values in (series, time))
        design = np.column_stack([time, np.eye(12)[time % 12]])
        slope = np.linalg.lstsq(design, series / mean[time % 12])[0][0]
        valid = start + np.arange(1, 13)
        expected = mean[valid % 12] * (1 + 0.8 * slope * (valid - centre[valid % 12]))
        np.testing.assert_allclose(forecast[row], expected, rtol=1e-6)


def next_year(fields):
    """The seasons' forecast in the cells. The record ends in March, so lead 11 is DJF and lead 5 is JJA."""
    record = record_of(fields)
    return seasons_and_months(record, record.latest, OPTIONS)[0][0, :, record.cells]


def test_a_season_whose_errors_have_grown_gets_a_wider_interval():
    fields = world(memory=0)
    before, changed = next_year(fields), IS_WINTER & (np.arange(360) >= 240)
    fields["vpd"][changed] += (fields["vpd"] - usual(360))[changed]
    ratio = (next_year(fields).sigma / before.sigma).mean(axis=1)
    assert 1.5 < ratio[10] < 2.2, "errors doubled, and more than half of that is taken up"
    assert ratio[4] == pytest.approx(1, abs=0.05)


def test_a_season_whose_level_has_stepped_is_followed():
    fields = world(memory=0)
    before = next_year(fields)
    fields["vpd"][IS_WINTER & (np.arange(360) >= 264)] *= 1.2
    ratio = (next_year(fields).mean / before.mean).mean(axis=1)
    assert 1.1 < ratio[10] < 1.22, "more than half of the step is taken up"
    assert ratio[4] == pytest.approx(1, abs=0.05)


def test_smooth_terciles_are_nearer_the_planted_ones_than_those_of_the_sample():
    vpd = world(cells=60, memory=0)["vpd"]
    calendar = calendar_index(vpd["month"].values)
    planted = np.roll(usual(12), 3) * (1 + 0.1 * 0.4307 * np.array([-1, 1])[:, None, None])
    sampled = np.stack([np.quantile(vpd.values[calendar == m], [1 / 3, 2 / 3], axis=0) for m in range(12)], axis=1)
    smoothed = normals(vpd.values, vpd["month"].values, (1981, 2010))[1:]
    assert np.square(smoothed - planted).mean() < 0.8 * np.square(sampled - planted).mean()


@settings(max_examples=50, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1000), shift=st.floats(-0.3, 0.3), sharpness=st.floats(0.5, 1.2))
def test_odds_departure_and_wording_agree(seed, shift, sharpness):
    values = np.random.default_rng(seed).lognormal(2, 0.2, (360, 1))
    normal = normals(values, np.datetime64("1991-01") + np.arange(360), (1991, 2020))
    forecast = Lognormal(0 * normal[0], normal[0] * (1 + shift), np.full((12, 1), 0.2 * sharpness))
    below, middle, above = tercile_shares(forecast.cdf(normal[1:]))
    words = leaning(forecast.mean - normal[0], below, middle, above)
    assert ("moister" if shift >= 0 else "drier") not in words
    assert (middle >= 0.6 * np.minimum(below, above)).all(), "the odds have no deep hole in the middle"
    if abs(shift) > 0.03:  # Nearer than that, the skew can put the median and the mean on different sides.
        assert (np.sign(above - below) == np.sign(shift)).all()
    if abs(shift) > 0.15:
        assert (words == ("drier" if shift > 0 else "moister")).all()


def test_the_bias_makes_up_much_of_a_steady_rise_that_the_shrunk_slope_leaves_out():
    fields = world(memory=0)
    fields["vpd"] *= (1 + 0.001 * np.arange(360))[:, None]
    record = record_of(fields)
    fit = OutlookFit(record, record.latest, 12)
    shortfall = (usual(372) * (1 + 0.001 * np.arange(372))[:, None] / fit.normal)[360:].mean() - 1
    assert shortfall > 0.02
    assert 0.4 < fit.errors.bias(fit.origins).mean() / shortfall < 1


def test_a_variance_that_is_still_growing_is_caught_up_with():
    fields, growth = world(cells=60, memory=0), 1 + 0.6 * np.clip((np.arange(372) - 180) / 180, 0, None)
    before = next_year(fields)
    fields["vpd"] += (fields["vpd"] - usual(360)) * (growth[:360, None] - 1)
    assert (next_year(fields).sigma / before.sigma)[2:].mean() == pytest.approx(growth[360:].mean(), rel=0.07)
