import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.models.verification.folds import blocked_folds, calendar_index, expanding_folds, years_of


def seasons(first, count):
    return (np.datetime64(first, "M") + np.arange(count, dtype="timedelta64[M]")).astype("datetime64[s]")


def months_in(positions):
    return {position + offset for position in positions for offset in (-1, 0, 1)}


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 11), st.integers(178, 800), st.integers(1, 10), st.integers(6, 36))
def test_no_training_season_shares_a_month_with_a_start_or_a_verification(first, count, fold_years, max_lead):
    folds = blocked_folds(seasons(f"1958-{first + 1:02}", count), fold_years, max_lead)
    assert np.concatenate([fold.starts for fold in folds]).tolist() == list(range(count))
    for fold in folds:
        used = np.unique(fold.starts[:, None] + np.arange(max_lead + 1))
        assert not months_in(np.flatnonzero(fold.training)) & months_in(used)
        assert (~fold.training).sum() <= len(used) + 4


def test_the_papers_record_has_sixteen_folds_of_four_years():
    months = seasons("1958-02", 766)
    assert [len(set(years_of(months[fold.starts]))) for fold in blocked_folds(months, 4, 18)] == [4] * 16


def test_real_time_folds_train_on_the_past_alone():
    months = seasons("1979-02", 490)
    folds = expanding_folds(months, 20)
    assert months[folds[0].starts[0]] == np.datetime64("1999-01")
    assert folds[-1].starts[-1] == 489
    assert all(np.flatnonzero(fold.training).max() == fold.starts.min() for fold in folds)


def test_a_short_record_keeps_a_third_for_real_time():
    assert len(expanding_folds(seasons("2000-02", 178), 20)) == 5


def test_calendar_before_1970():
    months = seasons("1958-12", 2)
    assert (years_of(months).tolist(), calendar_index(months).tolist()) == ([1958, 1959], [11, 0])
