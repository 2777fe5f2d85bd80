"""Labels and monthly scores in worlds whose predictability is known."""

import numpy as np
import pytest

from firehorizon.models.vpd.distribution_skill import score_cases
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.track_record import score_months, track_records
from tests.models.vpd.outlook.planted import MODELS, record_of, world

OPTIONS = VpdOptions(max_lead_months=6, bootstrap_draws=200, fold_years=10)


def records(**planted):
    record = record_of(world(years=50, cells=12, **planted))
    scored = score_cases(record, MODELS, "cross_validated", OPTIONS), score_months(record, "cross_validated", OPTIONS)
    return [table.swap_dims(lead_months="months_ahead") for table in track_records(*scored, OPTIONS, 0)]


@pytest.mark.parametrize(
    ("planted", "label"),
    [({"memory": 0}, "none shown"), ({"memory": 0, "trend": 2}, "trend only"), ({"memory": 0.9}, "useful")],
)
def test_a_label_is_earned_against_the_trend(planted, label):
    seasons, months = records(**planted)
    for table in (seasons, months):
        labels = table["track_record"].sel(months_ahead=1)
        assert (labels.sel(time_of_year="ALL") == label).all()
        assert (labels == label).mean() > 0.6
    assert (seasons["track_record"].sel(months_ahead=[-1, 0]) == "partly observed").all()


def test_single_months_of_red_noise_have_its_skill_and_a_right_interval():
    months = records(memory=0.7)[1].sel(time_of_year="ALL").mean("region")
    np.testing.assert_allclose(months["skill_over_trend"], 0.7 ** (2 * months["months_ahead"]), atol=0.08)
    np.testing.assert_allclose(months["coverage"], 0.8, atol=0.05)
    np.testing.assert_allclose(months["above_p90_share"], 0.1, atol=0.04)
