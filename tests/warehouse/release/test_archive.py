from datetime import date

import polars as pl
import pytest

from firehorizon.models.errors import InputError
from firehorizon.warehouse.catalog.archive import VLF_OUTLOOK_ARCHIVE, VLF_OUTLOOK_SCORES
from firehorizon.warehouse.release.archive import FIRE_MONTHS, MONTHS, SEASONS, VPD, scored, with_latest
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.ledger import Ledger

JUNE, JULY, AUGUST = (date(2020, month, 1) for month in (6, 7, 8))
PAST_FIRES = [(date(year, 7, 1), 1000.0 * (year - 2009)) for year in range(2010, 2020)]


@pytest.fixture
def ledger(tmp_path):
    return Ledger(Folder(tmp_path), is_synthetic=True)


def files(ledger, **frames):
    for name, rows in frames.items():
        rows.write_parquet(ledger.folder.root / name)
    return {name: ledger.folder.root / name for name in frames}


def record(ledger, fires=PAST_FIRES, mapped_through=date(2019, 12, 1), area_km2=100.0):
    return files(
        ledger,
        large_fires=pl.DataFrame(fires, ["month", "area_ha"], orient="row").with_columns(region=pl.lit("a")),
        fire_periods=pl.DataFrame(
            {"period": ["record"], "first_month": date(2010, 1, 1), "last_month": mapped_through}
        ),
        fire_regions=pl.DataFrame({"region": ["a"], "region_set": "s", "area_km2": area_km2, "is_included": True}),
    )


def issue(ledger, p, on=JULY, is_replay=False, keep=True, **changes):
    """Issue one row of the fire outlook, and return the archive."""
    odds = ("p_large_fire", "p_very_large_fire", "climatology_p_large_fire", "climatology_p_very_large_fire")
    labels = {"region": "a", "region_set": "s", "init_month": JUNE, "valid_month": JULY, "lead_months": 1}
    sizes = {"cutoff_ha": 5000.0, "fires_expected": 1.0, "area_expected_ha": 1.0}
    paths = record(ledger) | files(
        ledger, vlf_outlook=pl.DataFrame([labels | sizes | dict.fromkeys(odds, p) | changes])
    )
    stamp = {"issued_on": on, "inputs_sha256": "x", "code_version": "y"}
    rows = with_latest(FIRE_MONTHS, paths, ledger, stamp, is_replay)
    if keep:
        ledger.add(VLF_OUTLOOK_ARCHIVE, rows, rows.columns)
    return rows


def test_only_a_forecast_that_differs_from_the_last_is_issued_again(ledger):
    for p in (0.1, 0.1 + 1e-12, 0.2, 0.2, 0.1):
        issue(ledger, p)
    assert ledger.rows(VLF_OUTLOOK_ARCHIVE).select("issue", "p_large_fire").rows() == [(1, 0.1), (2, 0.2), (3, 0.1)]


def test_hindsight_never_stands_in_for_a_real_issue_nor_repeats_one(ledger):
    issue(ledger, 0.1, is_replay=True)
    issue(ledger, 0.1, on=date(2020, 7, 31))
    issue(ledger, 0.1, on=AUGUST)
    rows = issue(ledger, 0.2, on=AUGUST)
    assert rows.select("issue", "p_large_fire", "is_hindsight").rows() == [
        (1, 0.1, True),
        (2, 0.1, False),
        (3, 0.2, True),
    ]


@pytest.mark.parametrize(
    ("archive", "row"),
    [
        (SEASONS, {"init_month": date(2020, 5, 1)}),
        (MONTHS, {"observed_through": JUNE}),
        (FIRE_MONTHS, {"init_month": JUNE}),
    ],
)
def test_data_through_june_are_late_from_the_first_of_august(archive, row):
    days = pl.DataFrame({"day": [date(2020, 7, 31), AUGUST], **row})
    assert days.select(archive.is_late(pl.col("day"))).to_series().to_list() == [False, True]


def test_two_branches_that_took_the_same_number_are_both_kept_once(ledger):
    issue(ledger, 0.1)
    branches = [issue(ledger, p, keep=False) for p in (0.2, 0.3)]
    for rows in branches * 2:
        ledger.add(VLF_OUTLOOK_ARCHIVE, rows, rows.columns)
    assert ledger.rows(VLF_OUTLOOK_ARCHIVE).select("issue", "p_large_fire").rows() == [(1, 0.1), (2, 0.2), (3, 0.3)]


def test_a_damaged_ledger_is_named(ledger):
    issue(ledger, 0.1)
    ledger.folder.ledger_files(VLF_OUTLOOK_ARCHIVE.name, True)[0].write_text("not Parquet")
    with pytest.raises(InputError, match="damaged"):
        issue(ledger, 0.2)


LATER = [(JULY, 500.0), (JULY, 6000.0)]


@pytest.mark.parametrize(
    ("issued", "now", "expected"),
    [
        ({}, {}, [(True, True)]),
        ({}, {"fires": PAST_FIRES}, [(False, False)]),
        ({"cutoff_ha": 7000.0}, {}, [(True, False)]),
        ({}, {"fires": [(month, 1.05 * area) for month, area in PAST_FIRES[1:]] + LATER}, [(True, True)]),
        ({}, {"area_km2": 150.0}, []),
        ({}, {"mapped_through": JUNE}, []),
        ({}, {"fires": [(month.replace(month=8), area) for month, area in PAST_FIRES] + LATER}, []),
        ({}, {"fires": [(month, 2 * area) for month, area in PAST_FIRES] + LATER}, []),
    ],
    ids=[
        "as issued",
        "no fire",
        "its own cutoff",
        "revised",
        "other outline",
        "unmapped",
        "other dates",
        "other sizes",
    ],
)
def test_fire_outlooks_are_scored_on_their_own_terms(ledger, issued, now, expected):
    paths = files(ledger, vlf_outlook_archive=issue(ledger, 0.1, **issued))
    paths |= record(ledger, **{"fires": PAST_FIRES + LATER, "mapped_through": date(2020, 12, 1)} | now)
    scores = scored(FIRE_MONTHS, VLF_OUTLOOK_SCORES, paths, ledger)
    assert scores.select("had_large_fire", "had_very_large_fire").rows() == expected


@pytest.mark.parametrize(("factors", "is_same"), [([1.02], True), ([1] * 35 + [1.3], True), ([0.9, 1.1], False)])
def test_a_vpd_record_may_be_revised_but_not_replaced(ledger, factors, is_same):
    def grid(factors, last_year):
        months = pl.date_range(date(2017, 1, 1), date(last_year, 12, 1), "1mo", eager=True)
        values = [10.0 * factors[index % len(factors)] for index in range(len(months))]
        cells = pl.DataFrame({"region": ["a"], "region_set": "s", "lat": 0, "lon": 0, "area_km2": 1.0})
        return files(
            ledger,
            vpd_grid=pl.DataFrame({"month": months, "lat": 0, "lon": 0, "vpd_hpa": values}),
            vpd_region_cells=cells,
        )

    issued = pl.DataFrame({"record_sha256": [VPD.keep(grid([1], 2019), ledger)]})
    assert len(VPD.same_record(issued, grid(factors, 2026), ledger)) == is_same
