"""Changing what a forecast verifies against must not change that forecast."""

import numpy as np
import pytest
import xarray as xr

from firehorizon.models.vpd.distribution_skill import score_cases
from firehorizon.models.vpd.hindcast import hindcast, make_folds
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.real_time import real_time_means
from tests.models.vpd.outlook.planted import MODELS, record_of, world

OPTIONS = VpdOptions(max_lead_months=13, fold_years=6)
FIELDS = world(years=18, cells=12, ocean=0.5, trend=1)


def disturbed(months):
    rng, fields = np.random.default_rng(1), {name: field.copy() for name, field in FIELDS.items()}
    for field in fields.values():
        field[months] *= rng.uniform(1.2, 2, field[months].shape)
    return record_of(fields)


def issued(record, validation):
    gridded, scored = hindcast(record, MODELS, validation, OPTIONS), score_cases(record, MODELS, validation, OPTIONS)
    return gridded.drop_vars(["observed", "observed_anomaly_hpa"]).assign(probability=scored["probability"])


@pytest.mark.parametrize("validation", ["cross_validated", "real_time"])
def test_hindcasts_ignore_every_month_after_their_start(validation):
    record = record_of(FIELDS)
    starts, before = make_folds(record.centres, validation, OPTIONS)[1].starts, issued(record, validation)
    for start in starts[[0, -1]]:
        end = starts[-1] + OPTIONS.max_lead_months + 3 if validation == "cross_validated" else None
        after, month = issued(disturbed(slice(start + 3, end)), validation), record.centres[start]
        xr.testing.assert_allclose(after.sel(init_month=month), before.sel(init_month=month), atol=1e-6)
        change = abs(after["forecast"] - before["forecast"]).sel(init_month=record.centres[start + 1])
        assert (change.max(["lead_months", "cell"]) > 0.1).all(), "the next start does see the first changed month"


def test_real_time_means_are_those_of_a_record_that_ends_at_the_start():
    record = record_of(FIELDS)
    means = real_time_means(record, OPTIONS)
    assert means["init_month"][-1] == record.centres[-1]
    short = real_time_means(record_of({name: field[:187] for name, field in FIELDS.items()}), OPTIONS)
    xr.testing.assert_allclose(short, means.sel(init_month=short["init_month"]), atol=1e-4)
