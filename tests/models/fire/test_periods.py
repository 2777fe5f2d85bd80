from datetime import date

import pytest
from pydantic import ValidationError

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import FireOptions, PeriodOptions
from firehorizon.models.fire.periods import fire_periods


def fires(first, last, per_month=10):
    return [date(year, month, 9) for year in range(first, last + 1) for month in range(1, 13)] * per_month


def periods(ignitions, **options):
    said = []
    found = fire_periods(ignitions, PeriodOptions(**options), said.append)
    return {name: (f"{first:%Y-%m}", f"{last:%Y-%m}") for name, first, last in found}, " ".join(said)


def test_by_default_the_last_two_years_are_unfinished():
    found, said = periods(fires(1984, 2019), testing_years=(2016, 2019))
    assert found["record"] == ("1984-01", "2017-12")
    assert found["testing"] == ("2016-01", "2017-12")
    assert "testing period is cut" in said


@pytest.mark.parametrize("complete_through", [None, 2026])
def test_thin_last_years_are_unfinished_whatever_the_setting(complete_through):
    trickle = [date(2024, 3, 1)] * 30 + [date(2025, 5, 1)] * 9 + [date(2026, 2, 1)]
    found, said = periods(fires(1984, 2023) + trickle, fires_complete_through=complete_through)
    assert found["record"][1] == "2023-12"
    assert "after 2023" in said


def test_months_outside_the_file_are_unknown():
    ignitions = [day for day in fires(1990, 2017) if date(1990, 7, 1) < day < date(2017, 9, 1)]
    found, _ = periods(ignitions, fires_complete_through=2017, testing_years=(2016, 2020))
    assert (found["tuning"][0], found["testing"][1]) == ("1990-07", "2017-08")


def test_a_record_that_starts_in_1984_starts_with_mtbs():
    assert periods([date(1984, 6, 1), *fires(1985, 2020)])[0]["record"][0] == "1984-01"


@pytest.mark.parametrize(
    ("ignitions", "options", "named"),
    [
        (fires(1984, 2018), {"fires_complete_through": 2022}, "fires_complete_through` is 2022"),
        (fires(1984, 2017), {}, "testing_years"),
        (fires(2004, 2020), {}, "tuning_years"),
        (fires(1984, 1994) + fires(1997, 2020), {}, "no fire in 1995, 1996"),
    ],
)
def test_what_the_record_cannot_vouch_for_is_refused_by_name(ignitions, options, named):
    with pytest.raises(InputError, match=named):
        periods(ignitions, **options)


def test_a_quiet_area_may_have_years_without_fire():
    assert periods([date(year, 8, 1) for year in range(1984, 2023, 3)])[0]["record"] == ("1984-01", "2018-12")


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
