import csv
import json
import subprocess
import sys
import tomllib

import pytest

from tests.support import firehorizon

QUERY = "SELECT '=1+1' AS name, -1.5 AS x, DATE '2020-01-01' AS month, 'nan'::DOUBLE AS y"


def test_sql_prints_a_table_csv_or_json(demo):
    def printed(form):
        return firehorizon("sql", QUERY, "--out", demo.out, "--format", form).stdout

    assert "2020-01-01" in printed("table")
    assert list(csv.reader(printed("csv").splitlines()))[1][:3] == ["'=1+1", "-1.5", "2020-01-01"]
    assert json.loads(printed("json")) == [{"name": "=1+1", "x": -1.5, "month": "2020-01-01", "y": None}]


@pytest.mark.parametrize(("query", "message"), [("FROM nowhere", "nowhere"), ("DROP TABLE vpd_skill", "read-only")])
def test_sql_explains_a_bad_query_and_never_writes(demo, query, message):
    assert message in firehorizon("sql", query, "--out", demo.out, fails=True).stderr


def test_sql_says_how_to_get_a_warehouse(tmp_path):
    assert "firehorizon demo" in firehorizon("sql", "SELECT 1", cwd=tmp_path, fails=True).stderr


def test_help_and_sql_import_neither_dagster_nor_numba(demo):
    for arguments in (["--help"], ["sql", "SELECT 1", "--out", str(demo.out)]):
        script = (
            f"from firehorizon.orchestration.cli import *; app({arguments}, standalone_mode=False); print(*sys.modules)"
        )
        loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
        assert "typer" in loaded and not {"dagster", "numba", "xarray", "polars"} & loaded


def test_init_writes_settings_and_never_overwrites_them(tmp_path):
    firehorizon("init", cwd=tmp_path)
    written = (tmp_path / "firehorizon.toml").read_text()
    assert {"vpd", "fire"} <= set(tomllib.loads(written))
    assert "exists already" in firehorizon("init", "--preset", "paper", cwd=tmp_path, fails=True).stderr
    assert (tmp_path / "firehorizon.toml").read_text() == written
