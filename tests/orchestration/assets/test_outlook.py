"""`mart_outlook`, from small tables whose join can be done by eye."""

from datetime import date

import polars as pl
import pytest

from firehorizon.orchestration.assets.outlook import build_mart_outlook
from firehorizon.warehouse import queries
from firehorizon.warehouse.frames import schema

APRIL, MAY, JUNE, JULY = (date(2012, month, 1) for month in (4, 5, 6, 7))


def dry(region, month, vpd_hpa):
    when = {"valid_month": month, "observed_through": APRIL, "months_ahead": month.month - 4}
    return dict(region=region, vpd_hpa=vpd_hpa, **when)


def fire(region, month, fires, usual=1.0, region_set="f"):
    when = {"valid_month": month, "observed_through": MAY, "months_ahead": month.month - 5}
    return dict(region_set=region_set, region=region, fires_expected=fires, usual_fires=usual, **when)


def outlook(**given):
    given = {
        "vpd_regions": [{"region": name, "region_set": "v"} for name in ("both", "dry")],
        "fire_regions": [{"region": name, "region_set": "f"} for name in ("both", "fiery")],
    } | given
    frames = {t.name: pl.DataFrame(given.get(t.name, []), schema=schema(t)) for t in build_mart_outlook.inputs}
    return queries.select(queries.text("marts/mart_outlook"), {}, frames, {}).sort(
        "region", "valid_month", "region_set"
    )


def test_halves_that_end_in_different_months_join_by_the_month_forecast():
    rows = outlook(
        mart_vpd_monthly_outlook=[dry("both", MAY, 10), dry("both", JUNE, 20), dry("dry", MAY, 30)],
        mart_fire_outlook=[fire("both", JUNE, 2), fire("both", JULY, 3), fire("fiery", JUNE, 4)],
        issue_status=[{"half": "vpd", "is_stale": True}, {"half": "fire", "is_stale": False}],
    )
    assert rows[
        "region_set", "region", "valid_month", "months_ahead", "vpd_hpa", "fires_expected", "is_stale"
    ].rows() == [
        ("f", "both", MAY, 1, 10, None, True),
        ("f", "both", JUNE, 2, 20, 2, True),
        ("f", "both", JULY, 2, None, 3, False),
        ("v", "dry", MAY, 1, 30, None, True),
        ("f", "fiery", JUNE, 1, None, 4, False),
    ]


def test_either_half_will_do():
    assert outlook(mart_vpd_monthly_outlook=[dry("dry", MAY, 30)], fire_regions=[])["fire_leaning"].to_list() == [None]
    assert outlook(mart_fire_outlook=[fire("fiery", JUNE, 4)], vpd_regions=[])["vpd_hpa"].to_list() == [None]


def test_changes_are_for_the_same_month_and_a_total_needs_all_its_regions():
    now = [fire(region, month, 3) for region in ("both", "fiery") for month in (JUNE, JULY)]
    totals = [fire("All regions", JUNE, 6), fire("All regions", JULY, 6), fire("All regions", JUNE, 9, region_set="g")]
    before = [("both", JUNE, 1), ("fiery", JUNE, 2.5), ("both", JULY, 4)]
    rows = outlook(
        mart_fire_outlook=now + totals,
        previous_outlook=[{"region": name, "valid_month": month, "fires_expected": n} for name, month, n in before],
    )
    assert rows["fires_expected_change"].to_list() == [2.5, None, None, 2, -1, 0.5, None]


@pytest.mark.parametrize(
    ("fires", "usual", "leaning"),
    [
        (3, 2, "well above usual"),
        (2.5, 2, "above usual"),
        (2.3, 2, "near usual"),
        (2, 2.5, "below usual"),
        (2, 3.1, "well below usual"),
        (0.04, 0.01, "little fire"),
    ],
)
def test_fire_leans_by_its_ratio_to_the_usual(fires, usual, leaning):
    assert outlook(mart_fire_outlook=[fire("fiery", JUNE, fires, usual)])["fire_leaning"].item() == leaning


def test_the_demos_mart_holds_every_row_of_both_halves(demo):
    for mart, columns in (
        ("mart_vpd_monthly_outlook", "vpd_hpa, vpd_p10_hpa, vpd_p90_hpa, normal_hpa, p_above"),
        ("mart_fire_outlook", "fires_expected, usual_fires, p_very_large_fire, area_p90_ha"),
    ):
        select = f"SELECT region, valid_month, months_ahead, {columns} FROM"
        assert demo.sql(f"{select} {mart} EXCEPT {select} mart_outlook").is_empty()
    first = demo.sql("FROM mart_outlook WHERE months_ahead = 1")
    assert (first["valid_month"] == first["observed_through"].dt.offset_by("1mo")).all()
    assert first.select(pl.coalesce("vpd_change_hpa", "fires_expected_change").is_not_null().all()).item()
