"""The fires CSV and the table of regional means, as people and spreadsheets save them."""

import csv
import gzip
import io
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.context import Cache, Context
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.tables.means import read_means
from tests.reader_support import left_out, load_climate, load_fires, load_weather

FIRES = [
    ["Fire_ID", "Fire_Type", "Date", "Lat", "Long", "Acres"],
    ["NV1", "Wildfire", date(2001, 7, 5), 40.125, -117.375, 1175],
    ["UT2", "Prescribed Fire", date(2002, 8, 20), 41.875, -112.625, 25_300],
]
MEANS = [
    ["region", "model", "scenario", "month", "tas_k", "pr_mm"],
    *(
        [region, "M", "rcp45", date(2006 + i // 12, i % 12 + 1, 1), 280.125 + i, 1200.5 if i == 3 else 40.25 + i]
        for region in ("West", "East")
        for i in range(14)
    ),
]


def saved(rows, delimiter=",", number=str, day=date.isoformat, text=str, header=str, before="", between="\n"):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator=between)
    writer.writerow(map(header, rows[0]))
    spell = {str: text, date: day, int: number, float: number}
    writer.writerows([spell[type(value)](value) for value in row] for row in rows[1:])
    return before + out.getvalue()


FORMS = {
    "semicolons and decimal commas": {"delimiter": ";", "number": lambda x: str(x).replace(".", ",")},
    "German thousands": {"delimiter": ";", "number": lambda x: f"{x:,}".translate(str.maketrans(",.", ".,"))},
    "thousands separators": {"number": "{:,}".format},
    "thousands by spaces": {"delimiter": "\t", "number": lambda x: f"{x:,}".replace(",", "\u202f")},
    "byte-order mark": {"before": "\ufeff", "between": "\r\n"},
    "upper case": {"header": str.upper, "text": str.upper},
    "US dates": {"day": lambda d: f"{d.month}/{d.day}/{d.year}"},
    "US dates with a time": {"day": "{:%m/%d/%Y} 12:00:00 AM".format},
    "European dates": {"day": "{:%d.%m.%Y}".format},
    "month names": {"day": "{:%b %d, %Y}".format},
    "blank rows": {"between": "\n\n,,,,,\n"},
    "title row": {"before": "Export, by region; month\n\n"},
}


def put(folder, text, name="t.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("rows", "load", "table"),
    [(FIRES, load_fires, "fire_records"), (MEANS, load_climate, "climate_monthly")],
    ids=["fires", "means"],
)
@pytest.mark.slow
def test_a_table_saved_another_way_loads_the_same(tmp_path, rows, load, table, form):
    plain = load(tmp_path, put(tmp_path, saved(rows)))[table]
    assert len(plain) == len(rows) - 1
    assert_frame_equal(
        load(tmp_path, put(tmp_path, saved(rows, **FORMS[form]), "u.csv"))[table], plain, check_exact=True
    )


@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m", "%m/%Y", "%b %Y", "%B %Y", "%Y-%m-15T12:00:00Z"])
def test_months_need_no_day(tmp_path, form):
    path = put(tmp_path, saved(MEANS, day=lambda day: day.strftime(form)))
    assert read_means(File(path, ""), ["region"], Context("fire.weather", Cache(None)))["month"].to_list() == [
        row[3] for row in MEANS[1:]
    ]


def test_gzip_and_parquet_load_the_same(tmp_path):
    plain = load_climate(tmp_path, put(tmp_path, saved(MEANS)))["climate_monthly"]
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(saved(MEANS).encode()))
    pl.DataFrame(MEANS[1:], MEANS[0], orient="row").write_parquet(tmp_path / "t.parquet")
    for name in ("t.csv.gz", "t.parquet"):
        assert_frame_equal(load_climate(tmp_path, tmp_path / name)["climate_monthly"], plain)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("WF,03/04/2001,1000,40,-117", "line 2: `date` is `03/04/2001`, which may be day-month or month-day"),
        ("WF,3/24/01,1000,40,-117", "not a date with its century"),
        ('WF,2001-03-04,"1,250",40,-117', "line 2: `acres` is `1,250`, where the comma may mark decimals or thousands"),
    ],
)
def test_what_can_be_read_two_ways_is_refused(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        load_fires(tmp_path, put(tmp_path, f"type,date,acres,lat,lon\n{line}"))


def test_a_columns_name_gives_its_unit(tmp_path):
    header = "Region,Year,Month,tasmin_f,tasmax (degC),pr_mm_per_day,huss_kg_per_kg,wind_m_s,wind_max_km_per_h,note"
    tables = load_weather(
        tmp_path, put(tmp_path, f"{header}\nwest,2000,2,32,10,2,0.004,3,36,x\nMars,2000,2,0,0,0,1e-3,0,0,x")
    )
    assert tables["weather_monthly"].rows() == [("West", date(2000, 2, 1), "name", 5, 58, 4, 3, 10)]
    assert tables["fire_regions"]["coverage_pct"].to_list() == [0, 100]
    assert left_out(tables)["their region is not among the polygons"] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tas_k", "tas", "`tas` has no units"),
        ("tas_k", "tas_c", "line 2: `tas_c` is `280.125`, which is implausible"),
        ("pr_mm", "rain", "has no precipitation"),
        ("scenario", "path", "no column `scenario`"),
        ("West,M,rcp45,2006-03-01,282.125,42.25\n", "", r"t\.csv\): M, rcp45, West has a gap in time: 2006-03"),
        ("282.125", "n/a", "gap in time: tas_c is missing in 2006-03"),
        ("2006-03-01", "2006-02-01", "has 2006-02 more than once, with different values"),
        ("st,", "stern,", "none of its regions"),
    ],
)
def test_a_faulty_table_of_means_is_refused_by_name(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load_climate(tmp_path, put(tmp_path, saved(MEANS).replace(old, new)))


def test_repeated_rows_count_once(tmp_path):
    tables = load_climate(tmp_path, put(tmp_path, saved(MEANS) + saved(MEANS[:4])))
    assert len(tables["climate_monthly"]) == 28
    assert left_out(tables) == {"they repeat another row": 3}
