"""Changing what a forecast verifies against must not change that forecast."""

import numpy as np
import pytest
import xarray as xr

from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.distribution_skill import score_cases
from firehorizon.models.vpd.hindcast import hindcast, make_folds
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.explain import seasonal_drivers, similar_years
from firehorizon.models.vpd.outlook.model import OutlookFit, seasons_and_months
from firehorizon.models.vpd.outlook.track_record import score_months
from tests.models.vpd.outlook.planted import MODELS, record_of, world

OPTIONS = VpdOptions(max_lead_months=13, fold_years=8)
FIELDS = world(years=24, cells=12, ocean=0.5, trend=1)


def disturbed(months):
    rng, fields = np.random.default_rng(1), {name: field.copy() for name, field in FIELDS.items()}
    for field in fields.values():
        field[months] *= rng.uniform(1.2, 2, field[months].shape)
    return record_of(fields)


def issued(record, validation):
    gridded, scored = hindcast(record, MODELS, validation, OPTIONS), score_cases(record, MODELS, validation, OPTIONS)
    months = score_months(record, validation, OPTIONS).sel(model="outlook")
    monthly = months[["vpd_hpa", "vpd_p10_hpa", "vpd_p90_hpa", "pooled_trend_hpa", "probability"]]
    rows = gridded.drop_vars(["observed", "observed_anomaly_hpa"]).assign(probability=scored["probability"])
    return rows.assign({f"monthly_{name}": column.variable for name, column in monthly.items()})


@pytest.mark.parametrize("validation", ["cross_validated", "real_time"])
def test_hindcasts_ignore_every_month_after_their_start(validation):
    record = record_of(FIELDS)
    starts, before = make_folds(record.centres, validation, OPTIONS)[1].starts, issued(record, validation)
    for start in starts[[0, -1]]:
        end = starts[-1] + OPTIONS.max_lead_months + 3 if validation == "cross_validated" else None
        after, month = issued(disturbed(slice(start + 3, end)), validation), record.centres[start]
        xr.testing.assert_allclose(after.sel(init_month=month), before.sel(init_month=month), atol=1e-5)
        change = abs(after["forecast"] - before["forecast"]).sel(init_month=record.centres[start + 1])
        assert (change.max(["lead_months", "cell"]) > 0.003).all(), "the next start does see the first changed month"


def test_a_real_time_hindcast_is_the_forecast_that_a_record_ending_then_would_issue():
    record = record_of(FIELDS)
    fold = make_folds(record.centres, "real_time", OPTIONS)[2]
    short = record_of({name: field[: fold.starts[0] + 3] for name, field in FIELDS.items()})
    for model in (*MODELS.values(), lambda *arguments: seasons_and_months(*arguments)[1]):
        then, later = model(short, short.latest, OPTIONS)[0], model(record, fold, OPTIONS)[0]
        for level in (0.1, 0.9):
            np.testing.assert_allclose(then.quantile(level), later.quantile(level), rtol=1e-4)


def test_drivers_and_similar_years_ignore_every_month_after_the_origin():
    def explained(record):
        fit = OutlookFit(record, Fold(np.array([180]), np.arange(len(record.centres)) <= 180), 6)
        # The index is an anomaly about the record's mean, and a replay's record ends at the origin.
        return [rows.drop_vars("nino34_c") for rows in (seasonal_drivers(fit), similar_years(fit))]

    before, after, seen = map(explained, (record_of(FIELDS), disturbed(slice(183, None)), disturbed(slice(182, None))))
    for unchanged, expected, changed in zip(after, before, seen, strict=True):
        xr.testing.assert_allclose(unchanged, expected, atol=1e-5)
        with pytest.raises(AssertionError):
            xr.testing.assert_allclose(changed, expected, atol=0.01)
