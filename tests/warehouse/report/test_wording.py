from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firehorizon.warehouse.report import story, wording
from firehorizon.warehouse.report.area_pages import track_records
from firehorizon.warehouse.report.areas import map_labels


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_only_a_certainty_is_written_as_one(chance):
    assert wording.percent(chance) not in ("0%", "100%")


@pytest.mark.parametrize(
    ("writer", "value", "text"),
    [
        (wording.acres, 404.68564224, "1,000"),
        (wording.acres, 1_000_000, "2,470,000"),
        (wording.acres, 0, "0"),
        (wording.acres, 0.01, "<1"),
        (wording.acres, 16.789, "41"),
        (wording.fires, 0.001, "<0.01"),
        (wording.fires, 0.996, "1.0"),
        (wording.fires, 123.4, "123"),
        (wording.signed, -0.04, "0.0"),
        (wording.signed, 0.26, "+0.3"),
        (wording.points, -0.031, "-3"),
        (wording.scenario, "ssp585", "very high emissions (SSP5-8.5)"),
        (wording.scenario, "rcp45", "intermediate emissions (RCP\xa04.5)"),
        (wording.scenario, "mine", "mine"),
    ],
)
def test_numbers_and_codes_in_words(writer, value, text):
    assert writer(value) == text


@given(st.sets(st.lists(st.sampled_from(["Marine", "Division", "Regime", "Hills"]), min_size=1).map(" ".join)))
def test_no_two_areas_share_a_label(names):
    assert len(set(map_labels(list(names)))) == len(names)


def test_labels_lose_only_generic_words():
    assert map_labels(["Great Basin Coordination Center", "Marine Division"]) == ["Great Basin", "Marine"]


def test_one_climate_model_is_not_called_agreement():
    assert "agree" not in story.agreement([{"climate_models": 1, "is_agreed": False}])
    assert "agree" not in story.agreement([{"climate_models": 9, "is_agreed": agreed} for agreed in (True, False)])
    assert "9 climate models, which agree" in story.agreement([{"climate_models": 9, "is_agreed": True}])


def test_a_track_record_names_only_its_own_months():
    records = ["useful", "useful", "trend only", "useful"]
    rows = [{"valid_month": date(2020, n, 1), "vpd_track_record": record} for n, record in enumerate(records, 1)]
    months = {record: text.partition(":")[0] for record, text in track_records(rows, "vpd_track_record")}
    assert months == {"useful": "Jan to Feb 2020 and Apr 2020", "trend only": "Mar 2020"}
