"""Region names and paths that break careless SQL, HTML, CSV and file handling."""

import csv
import json
import shutil

import geopandas
import pytest

from tests.browser import needs_chromium, render_report
from tests.support import Warehouse, firehorizon

NAMES = ['O\'Brien "Flats"; --', "<script>alert(1)</script>", "=1+1", "../North/Süd $é^$ [bold]"]
QUICK = """
[vpd]
sst = "vpd/*sst*.nc"
atmosphere = "vpd/*air*.nc"
regions = { path = "regions.geojson", name = "DIVISION" }
validations = ["real_time"]
bootstrap_draws = 100
max_lead_months = 13

[fire]
fires = "fire/*fires.zip"
fires_complete_through = 2020
regions = { path = "regions.geojson", name = "DIVISION" }
weather = "fire/*_met_*.nc"
climate_models = "fire/synthetic-01_*.nc"
trees = 5
simulations = 100
bootstrap_draws = 100
"""


@pytest.fixture(scope="module")
def awkward(demo, tmp_path_factory):
    folder = shutil.copytree(demo.settings.parent, tmp_path_factory.mktemp("awkward") / 'Ann\'s "data" [1] é%20')
    regions = geopandas.read_file(next(demo.settings.parent.glob("fire/*divisions.zip")))
    names = regions["DIVISION"].dropna().unique()
    regions["DIVISION"] = regions["DIVISION"].map(dict(zip(names, NAMES, strict=False)))
    (folder / "regions.geojson").write_text(regions.to_json(to_wgs84=True))
    (folder / "quick.toml").write_text(QUICK)
    done = firehorizon("run", folder / "quick.toml", "--out", folder / "out")
    assert "telemetry" not in done.stderr.lower()
    return Warehouse(folder / "out", done.stdout)


def test_names_stay_text_in_tables_files_and_the_terminal(awkward):
    for table in ("mart_vpd_outlook", "mart_fire_outlook", "mart_fire_projection", "vpd_forecast_archive"):
        assert set(awkward.sql(f"FROM {table}")["region"]) - {"All regions"} == set(NAMES)
    assert all(name in awkward.printed for name in NAMES)
    with (awkward.out / "exports/regions.parquet").open("rb") as file:
        assert set(geopandas.read_parquet(file)["region"]) == set(NAMES)
    query = ("sql", "SELECT DISTINCT region FROM vpd_forecast", "--out", awkward.out, "--format")
    assert {row["region"] for row in json.loads(firehorizon(*query, "json").stdout)} == set(NAMES)
    cells = {row["region"] for row in csv.DictReader(firehorizon(*query, "csv").stdout.splitlines())}
    assert cells == {*NAMES, "'=1+1"} - {"=1+1"}


def test_the_demos_files_stay_synthetic_under_other_settings(awkward):
    assert awkward.sql("FROM meta_tables")["is_synthetic"].all()


@needs_chromium
def test_names_stay_text_in_the_report(awkward):
    text = render_report(awkward.out / "report.html")
    assert all(name in text for name in NAMES)
