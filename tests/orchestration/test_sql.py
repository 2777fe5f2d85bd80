"""`firehorizon sql` replaces no file, and its JSON is always JSON."""

import json
import shutil
from contextlib import chdir

import pytest

from firehorizon.models.errors import InputError
from firehorizon.orchestration.printing import print_query


@pytest.fixture
def here(demo, tmp_path, monkeypatch):
    """A working folder with files of the user's own, a served link and a broken one."""
    for name in ("mine.csv", "Süd's.csv", "parts/a.csv", "tmp_new.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("a\n1\n")
    (tmp_path / "served.csv").symlink_to("mine.csv")
    (tmp_path / "broken.csv").symlink_to("nowhere.csv")
    shutil.copyfile(demo.out / "firehorizon.duckdb", tmp_path / "mine.duckdb")
    monkeypatch.setenv("HOME", str(tmp_path))
    with chdir(tmp_path):
        yield tmp_path


def state(folder):
    return {path: (path.lstat().st_ino, path.lstat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "query",
    [
        "COPY meta_tables TO 'mine.csv'",
        "copy (SELECT 'é)' AS \"to\") /* to 'x' */ to 'Süd''s.csv' (HEADER)",
        "COPY meta_tables TO 'served.csv'",
        "COPY meta_tables TO 'broken.csv'",
        "COPY meta_tables TO '~/mine.csv'",
        "COPY meta_tables TO 'file://{here}/mine.csv'",
        'COPY meta_tables TO "mine.csv"',
        "COPY meta_tables TO mine.csv",
        "COPY meta_tables TO ('mine' || '.csv')",
        "COPY meta_tables TO 'mine'\n'.csv'",
        "COPY meta_tables TO 'parts' (PARTITION_BY half, OVERWRITE)",
        "COPY meta_tables TO 'new.csv' (USE_TMP_FILE true)",
        "SELECT 1; COPY meta_tables TO 'mine.csv'; SELECT 2",
        "EXPLAIN ANALYZE COPY meta_tables TO 'mine.csv'",
        "PREPARE later AS COPY meta_tables TO 'mine.csv'; EXECUTE later",
        "EXPORT DATABASE 'parts'",
        "SET log_query_path = 'mine.csv'; SELECT 1",
        "SET profiling_output = 'mine.csv'; PRAGMA enable_profiling = 'json'; SELECT 1",
        "ATTACH 'mine.duckdb' (READ_WRITE); DROP TABLE mine.meta_tables",
        "ATTACH 'mine.duckdb' (READ_ONLY false); DROP TABLE mine.meta_tables",
        "ATTACH 'mine.duckdb'; DROP TABLE mine.meta_tables",
    ],
)
def test_no_file_is_overwritten(demo, here, query):
    before = state(here)
    with pytest.raises(InputError):
        print_query(query.format(here=here), demo.out, "table")
    assert state(here) == before


def test_a_query_may_read_files_and_write_new_ones(demo, here, capsys):
    query = """
        SET VARIABLE step = 1;
        ATTACH 'mine.duckdb' (READ_ONLY);
        CREATE TEMP TABLE next AS SELECT a + getvariable('step') AS copy FROM 'mine.csv';
        COPY next TO 'new.csv' (HEADER);
        SELECT copy FROM 'new.csv', (FROM mine.meta_tables LIMIT 1)
    """
    print_query(query, demo.out, "csv")
    assert capsys.readouterr().out == "copy\n2\n"
    assert (here / "tmp_new.csv").read_text() == "a\n1\n"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
@pytest.mark.parametrize("query", ["", " \n", ";", "-- nothing"])
def test_an_empty_query_gets_a_message(demo, query, form):
    with pytest.raises(InputError, match="query is empty"):
        print_query(query, demo.out, form)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT ['1', 'nan', '-inf']::DOUBLE[] AS x", [{"x": [1, None, None]}]),
        ("SELECT ['inf']::FLOAT[1] AS x", [{"x": [None]}]),
        ("SELECT {a: [{b: 'nan'::DOUBLE, c: 1.5}]} AS x", [{"x": {"a": [{"b": None, "c": 1.5}]}}]),
        ("SELECT MAP {DATE '2020-01-01': 'nan'::DOUBLE} AS x", [{"x": {"2020-01-01": None}}]),
        ("SELECT 1 WHERE false", []),
        ("SET VARIABLE a = 1", []),
    ],
)
def test_json_is_valid_at_any_depth(demo, capsys, query, expected):
    print_query(query, demo.out, "json")
    assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail) == expected
