"""Which years and regions a fire record vouches for."""

from datetime import date

import numpy as np
import polars as pl
import pytest
import shapely

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.fire.options import SizeOptions
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.sources.options import FireRecordTrust
from firehorizon.warehouse.sources.regions.polygons import Region
from firehorizon.warehouse.sources.regions.record_coverage import record_coverage
from firehorizon.warehouse.sources.tables.record_span import complete_span
from tests.support import REAL_DATA, build, needs_real_data

YEAR, LON = pl.col("ignition_date").dt.year(), pl.col("lon")


def record(yearly, extended=None, box=(-124, 30, -72, 48), seed=0):
    """Wildfires spread evenly over a box and over each year. `extended` is how many of a year's are so assessed."""
    years = np.repeat(list(yearly), list(yearly.values()))
    nth = np.concatenate([np.arange(count) for count in yearly.values()])
    lon, lat = np.random.default_rng(seed).uniform(box[:2], box[2:], (len(years), 2)).T
    fires = pl.DataFrame({"year": years, "nth": nth, "lon": lon, "lat": lat})
    is_extended = pl.col("nth") < pl.col("year").replace_strict(extended or {}, default=None, return_dtype=pl.Int64)
    return fires.with_columns(
        ignition_date=pl.date("year", pl.col("nth") % 12 + 1, 15),
        fire_type=pl.lit("wildfire"),
        area_ha=1000.0,
        assessment=pl.when(is_extended).then(pl.lit("extended")).when(~is_extended).then(pl.lit("initial")),
    )


def steady(count, first=1984, last=2018):
    return dict.fromkeys(range(first, last + 1), count)


def span(fires, through=None, mapped=None, say=lambda message: None, **trust):
    found = complete_span(fires, SizeOptions(), through, mapped, FireRecordTrust(**trust), say)
    return found.first_month.year, found.last_month.year


def test_the_last_two_years_are_unfinished_unless_the_settings_or_a_replay_say_otherwise():
    fires, said = record(steady(100)), []
    assert span(fires, say=said.append) == (1984, 2016) and "through 2016" in said[0]
    assert span(fires, 2018) == (1984, 2018)
    assert span(fires.filter(YEAR <= 2009), 2018, mapped=2009) == (1984, 2009)
    assert span(fires.filter(YEAR <= 2009), 2005, mapped=2009) == (1984, 2005)
    assert span(fires, mapped=2024) == (1984, 2016)
    with pytest.raises(InputError, match="is 2019, but the last fire"):
        span(fires, 2019)
    with pytest.raises(TooLittleData, match="no complete year"):
        span(fires.filter(YEAR > 2016))


def test_a_record_that_begins_or_ends_within_a_year_is_cut_there():
    fires = record(steady(100, 1992)).filter(pl.col("ignition_date").is_between(date(1992, 5, 1), date(2018, 9, 30)))
    found = complete_span(fires, SizeOptions(), 2018, None, FireRecordTrust(), print)
    assert found[:2] == (date(1992, 5, 1), date(2018, 9, 1))


@pytest.mark.parametrize("through", [None, 2024, 2026])
def test_mtbs_of_june_2026_is_complete_through_2023(through):
    yearly = steady(450, last=2021) | {2022: 530, 2023: 325, 2024: 331, 2025: 21, 2026: 5}
    extended, said = steady(150, last=2021) | {2022: 193, 2023: 96, 2024: 31, 2025: 0, 2026: 0}, []
    assert span(record(yearly, extended), through, say=said.append) == (1984, 2023)
    assert "through 2023" in said[0]
    assert through is None or "31 extended assessments for 2024" in said[0]
    assert span(record(yearly)) == (1984, 2023)


@pytest.mark.parametrize("through", [None, 2026])
def test_thin_last_years_are_unfinished_whatever_the_setting(through):
    assert span(record(steady(120, last=2023) | {2024: 30, 2025: 9, 2026: 1}), through) == (1984, 2023)


def test_a_quiet_area_may_have_years_without_fire():
    assert span(record(dict.fromkeys(range(1984, 2023, 3), 1))) == (1984, 2018)


def test_a_quiet_year_is_not_taken_for_an_unfinished_one():
    assert span(record(steady(450) | {2018: 180}, steady(150) | {2018: 50}), 2018) == (1984, 2018)


def test_a_stray_date_does_not_stretch_the_record():
    assert span(record({1969: 2} | steady(100, 2013, 2024) | {2091: 1})) == (2013, 2022)


@pytest.mark.parametrize(
    ("count", "is_lost", "message", "mend"),
    [
        (100, YEAR == 2000, "no fire in 2000, against 100", {"fires_complete_from": 2001}),
        (30, YEAR.is_between(2008, 2012), "no fire in 2008-2012, against 30", {"through": 2007}),
        (400, (YEAR > 2010) & (LON < -100), "2011-2016 between longitudes -1.*through = 2010", {"through": 2010}),
        (400, (YEAR < 1992) & (LON > -90), "1984-1991 between.*from = 1992", {"fires_complete_from": 1992}),
    ],
)
def test_missing_years_are_refused_with_a_mend_that_works(count, is_lost, message, mend):
    fires = record(steady(count)).filter(~is_lost)
    with pytest.raises(InputError, match=message):
        span(fires)
    first, last = span(fires, **mend)
    assert not record(steady(count)).filter(is_lost, YEAR.is_between(first, last)).height
    assert span(fires, fires_have_no_gaps=True) == (1984, 2016)


@pytest.mark.parametrize("mean", [1, 5, 20, 300])
def test_chance_alone_makes_no_gap(mean):
    for seed in range(10):
        counts = np.random.default_rng(seed).negative_binomial(3, 3 / (3 + mean), 35)
        first, last = span(record(dict(zip(range(1984, 2019), counts.tolist(), strict=True)), seed=seed))
        assert last - first > 20


def test_regions_that_one_states_record_covers_in_part():
    boxes = {
        "in": (-108, 38, -104, 40),
        "half": (-106, 37, -98, 41),
        "beside": (-101, 38, -99, 40),
        "far": (-85, 31, -83, 33),
    }
    regions = [Region(name, "set", shapely.box(*box)) for name, box in boxes.items()]
    fires = record(steady(60), box=(-109, 37, -102, 41))
    found = record_coverage(fires, regions, has_no_gaps=False)
    assert found["recorded_pct"].to_list() == pytest.approx([100, 50, 0, 0], abs=7)
    assert found["is_recorded"].to_list() == [True, False, False, False]
    assert found["overlap_pct"].to_list() == pytest.approx([50, 25, 100, 0], abs=5)
    assert record_coverage(fires, regions, has_no_gaps=True)["is_recorded"].all()


def test_sea_and_land_that_seldom_burns_are_not_gaps():
    fires = pl.concat([record(steady(400), box=(-124, 30, -100, 49)), record(steady(4), box=(-100, 26, -68, 48))])
    boxes = [(-135, 32, -118, 42), (-76, 42, -72, 45), (-92, 40, -90, 42)]
    regions = [Region(str(box), "set", shapely.box(*box)) for box in boxes]
    assert record_coverage(fires, regions, has_no_gaps=False)["is_recorded"].all()


@needs_real_data
@pytest.mark.slow
def test_californias_fires_alone_give_no_number_for_the_temperate_desert(tmp_path):
    fires = pl.read_csv(REAL_DATA / "fire/mtbs_1984_2018.csv", infer_schema=False)
    fires.filter(state="CA").write_csv(tmp_path / "ca.csv")
    regions = {"path": str(REAL_DATA / "fire/eco_us.zip"), "name": "DIVISION"}
    inputs = {"fires": str(tmp_path / "ca.csv"), "weather": str(REAL_DATA / "fire/nclimdiv_1950_2022.nc")}
    said = []
    tables = build(Settings(fire=inputs | {"regions": regions}), tmp_path, "fire_region_status", say=said.append)
    counted = set(tables["large_fires"]["region"])
    assert counted == {"Mediterranean Division", "Mediterranean Regime Mountains"}
    status = tables["fire_region_status"].filter(region="Temperate Desert Division")
    assert "fire record covers" in status["reason"].item() and "Temperate Desert Division" in " ".join(said)
