from datetime import date

import pytest
from pydantic import ValidationError

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import FireOptions, PeriodOptions
from firehorizon.models.fire.periods import Period, fire_periods


def periods(first, last, is_replay=False, **options):
    said, record = [], Period("record", date.fromisoformat(f"{first}-01"), date.fromisoformat(f"{last}-01"))
    found = fire_periods(record, "it ends", PeriodOptions(**options), said.append, is_replay)
    return {name: (f"{first:%Y-%m}", f"{last:%Y-%m}") for name, first, last in found}, " ".join(said)


def test_periods_are_cut_to_the_record():
    found, said = periods("1990-07", "2017-08", testing_years=(2016, 2020))
    assert (found["tuning"][0], found["testing"][1]) == ("1990-07", "2017-08")
    assert "testing period is cut" in said


def test_a_replay_keeps_what_had_been_mapped():
    found, _ = periods("1984-01", "2006-12", is_replay=True)
    assert found["training"] == ("2006-01", "2006-12") and "testing" not in found


@pytest.mark.parametrize(
    ("first", "last", "named"), [("1984-01", "2015-12", "testing"), ("2004-01", "2018-12", "tuning")]
)
def test_a_period_that_the_record_cannot_vouch_for_is_refused_by_name(first, last, named):
    with pytest.raises(InputError, match=f"{named}_years"):
        periods(first, last)


@pytest.mark.parametrize(
    "options",
    [
        {"training_years": (2000, 2015)},
        {"testing_years": (2015, 2017)},
        {"tuning_years": (2005, 1984)},
        {"future_years": (2090, 2095)},
        {"cutoff_ha": 300},
    ],
)
def test_contradictory_settings_are_refused(options):
    with pytest.raises(ValidationError, match=next(iter(options))):
        FireOptions(**options)
