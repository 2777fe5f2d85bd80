from datetime import date

import polars as pl
import pytest

from firehorizon.warehouse.catalog.archive import VLF_OUTLOOK_ARCHIVE, VLF_OUTLOOK_SCORES
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.release.archive import new_issues
from firehorizon.warehouse.steps import Run

JULY = date(2020, 7, 1)


def outlook(p, region="a", **changes):
    odds = ("p_large_fire", "p_very_large_fire", "climatology_p_large_fire", "climatology_p_very_large_fire")
    labels = {"region": region, "region_set": "s", "init_month": date(2020, 6, 1), "valid_month": JULY}
    sizes = {"lead_months": 1, "cutoff_ha": 5000.0, "area_km2": 100.0}
    return pl.DataFrame([labels | sizes | dict.fromkeys(odds, p) | changes])


def archive(*forecasts):
    rows = conform(VLF_OUTLOOK_ARCHIVE, [])
    for forecast in forecasts:
        added = new_issues(VLF_OUTLOOK_ARCHIVE, rows, forecast)
        stamped = added.with_columns(issued_on=JULY, inputs_sha256=pl.lit("x"), code_version=pl.lit("y"))
        rows = conform(VLF_OUTLOOK_ARCHIVE, [rows, stamped])
    return rows


def test_only_a_forecast_that_differs_from_the_last_is_issued_again():
    rows = archive(outlook(0.1), outlook(0.1 + 1e-12), outlook(0.2), outlook(0.2), outlook(0.1), outlook(0.2, "b"))
    assert rows.select("region", "issue", "p_large_fire").rows() == [
        ("a", 1, 0.1),
        ("a", 2, 0.2),
        ("a", 3, 0.1),
        ("b", 1, 0.2),
    ]


@pytest.mark.parametrize(
    ("issued", "expected"),
    [
        ({}, [True]),
        ({"cutoff_ha": 7000.0}, [False]),
        ({"area_km2": 150.0}, []),
        ({"valid_month": date(2020, 8, 1)}, []),
    ],
    ids=["as issued", "by its own cutoff", "another outline", "not mapped yet"],
)
def test_fire_outlooks_are_scored_on_their_own_terms(tmp_path, issued, expected):
    frames = {
        "vlf_outlook_archive": archive(outlook(0.1, **issued)),
        "large_fires": pl.DataFrame({"region": "a", "month": JULY, "area_ha": [500.0, 6000.0]}),
        "fire_occurrence": pl.DataFrame({"region": ["a"], "month": JULY, "had_large_fire": True}),
        "fire_regions": pl.DataFrame({"region": ["a"], "area_km2": 100.0}),
    }
    scores = Run({}, {}, None, tmp_path, print).query(f"archive/{VLF_OUTLOOK_SCORES.name}", frames)
    assert scores["had_very_large_fire"].to_list() == expected
