"""The presets on the loopback interface: `live` to a published warehouse, and both with each source failing in turn."""

import os
import re
import shutil
from datetime import date, timedelta
from functools import cache
from itertools import takewhile
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from firehorizon.models.errors import InputError
from firehorizon.orchestration.check import check_inputs
from firehorizon.orchestration.freshness import input_locations
from firehorizon.orchestration.project import Project
from firehorizon.orchestration.settings import load
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.sources.download import kept_copies
from firehorizon.warehouse.sources.download.presets import preset_text
from firehorizon.warehouse.sources.sample.world import as_rows
from tests.loopback import HTML_PAGE, Reply, cut, dead_address, hosting
from tests.public_hosts import ECOREGIONS, PublicHosts
from tests.support import Warehouse, build, firehorizon

pytestmark = pytest.mark.slow
TODAY = kept_copies.now().date()
# Fewer and longer files, and quick models.
QUICK = {
    'validations = ["paper", "cross_validated", "real_time"]': "",
    "[vpd]\n": """[vpd]
validations = ["cross_validated"]
bootstrap_draws = 100
max_lead_months = 6
fold_years = 10
ensemble_members = 10
""",
    "[fire]\n": """[fire]
trees = 5
scale_reduction_limit = 1.1
bootstrap_draws = 100
simulations = 100
simulated_years = 100
projection_draws = 100
rolling_blocks = 1
outlook_refit_years = 10
""",
    'source = "maca"': 'source = "maca", models = ["CCSM4"], scenarios = ["rcp85"], span_years = 50',
    'variables = ["vpd"]': 'variables = ["vpd"], first_year = 1996',
    "first_year = 1958": "first_year = 2019",
    '"sph", "vs"], first_year = 1982, last_year': '"sph", "vs"], first_year = 2019, last_year',
    ', "sph", "vs"], first_year = 1982': "], first_year = 1992",
    ', "huss", "was"]': "]",
}


def point_at(url, settings, text):
    """Write settings that ask the loopback server for every source, first at a path where it has nothing."""
    text = re.sub(
        r'source = "(\w+)"', rf'\g<0>, attempts = 1, mirrors = ["{url}/moved", "{url}/\1", "{url}/\1/"]', text
    )
    for old, new in QUICK.items():
        text = text.replace(old, new)
    settings.write_text(text)
    named = [source for sources in input_locations(load(settings)).values() for source in sources]
    assert all(mirror.startswith("http://127.0.0.1:") for source in named for mirror in source.mirrors)
    return settings


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The hosts. A path that starts with one of `site.down` is not found."""
    hosts = PublicHosts(tmp_path_factory.mktemp("hosts"), TODAY)
    site, serve = SimpleNamespace(hosts=hosts, down=()), cache(hosts)

    def reply(path):
        return Reply(status=404) if path.startswith(site.down) else serve(path)

    with hosting(reply) as site.host, dead_address() as nowhere:
        # Any address but the loopback's would end at a closed port of our own.
        site.environment = os.environ | {"https_proxy": nowhere, "http_proxy": nowhere, "no_proxy": "127.0.0.1"}
        yield site


@pytest.fixture(scope="module")
def live(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    firehorizon("init", cwd=folder)
    written = (settings := folder / "firehorizon.toml").read_text()
    point_at(site.host.url, settings, written)
    site.host.requests.clear()
    site.host.faults = [
        ("^/ersst", lambda reply: reply),  # The trial passes, and the download is cut.
        ("^/ersst", cut),
        *[("^/mtbs", Reply(status=429))] * 3,
        ("^/gacc", Reply(b'{"error": {"code": 500}}')),
        ("^/gridmet.*pr_1979.*start=2000", site.hosts.zeroed),
        ("^/cpc_soil", HTML_PAGE),
    ]
    printed = firehorizon("run", "--out", "out", cwd=folder, env=site.environment).stdout
    asked = [*site.host.requests]
    return SimpleNamespace(settings=settings, asked=asked, warehouse=Warehouse(folder / "out", printed))


def test_the_size_is_stated_and_every_source_is_tried_before_any_bulk_download(site, live):
    lines = live.warehouse.printed.splitlines()
    assert re.match(r"To download into .*: \d+ files, about [\d.]+ GB", lines[0])
    assert re.match(r"fire.fires: The source mtbs cannot be downloaded.*429", lines[1])

    def is_small(request):
        return request.headers.get("Range") == "bytes=0-2047" or re.search("end=....-01-", request.path)

    first = {request.path.split("/")[1] for request in takewhile(is_small, live.asked)}
    assert first == {"moved", "ersst", "cpc_soil", "gridmet", "gacc", "ecoregions", "mtbs"}
    assert site.host.faults == []


def test_each_file_is_credited(live):
    sources = live.warehouse.sql("FROM meta_sources")
    assert set(sources["source"]) == {"ersst", "cpc_soil", "gridmet", "mtbs", "ecoregions", "gacc"}
    assert sources.select("url", "licence", "citation").null_count().sum_horizontal().item() == 0
    assert sources["stale_reason"].is_null().all()


def test_the_weather_is_what_was_served_and_none_of_the_zeros(site, live):
    world = site.hosts.world
    names = [name.replace("Rockies", "Rockies (Ecoregion)") for name in ECOREGIONS]
    served = as_rows(world.regional(world.observed)).with_columns(
        pl.col("region").replace(list(world.fire_regions), names)
    )
    both = live.warehouse.sql("FROM weather_monthly").join(served, on=["region", "month"])
    assert len(both) >= 3 * 12 * 34
    np.testing.assert_allclose(both["tas_c"], both["tas_c_right"], atol=0.05)
    np.testing.assert_allclose(both["pr_mm"], both["pr_mm_right"], atol=1)


def test_every_area_but_alaska_has_current_outlooks(live):
    last_month = (TODAY - timedelta(days=35)).replace(day=1)
    forecast = live.warehouse.sql("FROM vpd_forecast")
    assert set(forecast["init_month"]) == {(last_month - timedelta(days=1)).replace(day=1)}
    assert forecast["region"].n_unique() == 9 + 2 + 3 and "Western US" in forecast["region"]
    assert live.warehouse.sql("SELECT region FROM vpd_regions WHERE NOT is_included").item() == "Alaska"
    assert live.warehouse.sql("SELECT min(valid_month) FROM vlf_outlook").item() > last_month
    for table in ("mart_fire_outlook", "mart_fire_risk"):
        regions = live.warehouse.sql(f"SELECT DISTINCT region_set, region FROM {table} WHERE region <> 'All regions'")
        assert dict(regions["region_set"].value_counts().rows()) == {"Ecoregion": 3, "GACC": 9}


def test_a_later_run_marks_what_is_stale_and_publishes_the_rest(site, live, tmp_path):
    """MTBS cannot be refreshed, and the only copy of ERSST is gone."""
    out = shutil.copytree(live.warehouse.out, tmp_path / "out", symlinks=True)
    shutil.rmtree(Folder(out).cache / "downloads" / "ersst")
    (tmp_path / "firehorizon.toml").write_text(
        live.settings.read_text().replace('"mtbs",', '"mtbs", refresh_hours = 0,')
    )
    site.down = ("/mtbs", "/ersst")
    try:
        done = firehorizon("run", "--out", "out", cwd=tmp_path, env=site.environment, fails=True)
    finally:
        site.down = ()
    assert done.returncode == 3
    sql = Warehouse(out).sql
    assert "Could not refresh" in sql("SELECT stale_reason FROM meta_sources WHERE source = 'mtbs'").item()
    stale = dict(sql("SELECT table_name, stale_reason FROM meta_tables WHERE is_stale").rows())
    assert "sst.mnmean" in stale["mart_vpd_outlook"]
    assert stale.keys().isdisjoint({"mart_fire_outlook", "weather_monthly"})
    assert "mtbs" in sql("SELECT stale_reason FROM issue_status WHERE half = 'fire'").item()
    assert "Could not refresh" in (out / "report.html").read_text()
    assert sql("FROM mart_fire_outlook").equals(live.warehouse.sql("FROM mart_fire_outlook"))


@pytest.fixture(scope="module")
def projected(site, live, tmp_path_factory):
    """The same folder, once `init --projections` has been used."""
    folder = tmp_path_factory.mktemp("projected")
    firehorizon("init", "--projections", cwd=folder)
    settings = point_at(site.host.url, folder / "firehorizon.toml", (folder / "firehorizon.toml").read_text())
    out = shutil.copytree(live.warehouse.out, folder / "out", symlinks=True)
    site.host.faults = [("^/maca.*tasmax.*rcp85", site.hosts.zeroed)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        return SimpleNamespace(settings=settings, out=out, tables=build(settings, out, "mart_fire_projection"))


def test_one_flag_adds_a_projection_for_every_area(site, projected):
    assert projected.tables["climate_monthly"]["tas_c"].min() > -15 and site.host.faults == []
    assert projected.tables["mart_fire_projection"].filter(pl.col("region") != "All regions")["region"].n_unique() == 12


def left_out_without(site, source, settings, out, wanted, tmp_path):
    """Which of the wanted tables cannot be built in a copy of `out`, when a source is down and was never downloaded."""
    folder = Folder(shutil.copytree(out, tmp_path / "out", symlinks=True))
    shutil.rmtree(folder.cache / "downloads" / source)
    site.down = (f"/{source}",)
    try:
        tables = Project(load(settings), folder).build(wanted, lambda message: None)
    finally:
        site.down = ()
    absent = {name for name in wanted if tables[name].why_absent}
    assert all(tables[name].is_source_failure and "404" in tables[name].why_absent for name in absent)
    return absent


DRYNESS, FIRE, PROJECTION = LIVE = ("vpd_forecast", "vlf_outlook", "climate_predictors")


@pytest.mark.parametrize(
    ("source", "lost"),
    [
        ("ersst", {DRYNESS}),
        ("cpc_soil", {DRYNESS}),
        ("mtbs", {FIRE}),
        ("maca", {PROJECTION}),
        *((source, {*LIVE}) for source in ("gridmet", "gacc", "ecoregions")),
    ],
)
def test_in_the_live_preset_a_source_that_fails_costs_only_what_needs_it(site, projected, tmp_path, source, lost):
    assert left_out_without(site, source, projected.settings, projected.out, LIVE, tmp_path) == lost


PAPER = ("sst_grid", "vpd_grid", "large_fires", "weather_monthly", "climate_monthly")


@pytest.fixture(scope="module")
def paper(site, tmp_path_factory):
    """As far as the loaded tables: the models that follow are those of `live`."""
    folder = tmp_path_factory.mktemp("paper")
    settings = point_at(site.host.url, folder / "firehorizon.toml", preset_text("paper"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        tables = build(settings, folder / "out", *PAPER)
    return SimpleNamespace(settings=settings, out=folder / "out", tables=tables)


def test_the_paper_preset_loads_its_own_years_daily_wind_and_no_alaska(paper):
    assert paper.tables["vpd_grid"]["month"].max() == paper.tables["large_fires"]["month"].max().replace(month=12)
    assert paper.tables["vpd_grid"]["month"].max() == date(2021, 12, 1)
    assert paper.tables["climate_monthly"]["wind_max_m_per_s"].is_not_null().all()
    assert paper.tables["fire_records"].join(paper.tables["large_fires"], on="fire_id")["lat"].max() < 50


@pytest.mark.parametrize(
    ("source", "lost"),
    [
        ("ersst", ["sst_grid"]),
        ("jra55", PAPER[:2]),
        ("gacc", ["vpd_grid"]),
        ("mtbs", ["large_fires"]),
        ("maca", ["climate_monthly"]),
        ("gridmet", PAPER[2:]),
        ("bailey", PAPER[2:]),
    ],
)
def test_in_the_paper_preset_a_source_that_fails_costs_only_what_needs_it(site, paper, tmp_path, source, lost):
    assert left_out_without(site, source, paper.settings, paper.out, PAPER, tmp_path) == {*lost}


def test_check_names_each_source_that_fails_and_downloads_nothing(site, tmp_path):
    text = preset_text("live", has_projections=True).replace("  # { path", "  { path")
    settings, said = point_at(site.host.url, tmp_path / "s.toml", text), []
    check_inputs(settings, said.append)
    assert sum("answers at" in line for line in said) == 14 and "/moved: HTTP 404" in said[1]
    site.host.faults = [("^/psa", Reply(b'{"error": {"code": 400}}')), ("^/ersst", HTML_PAGE)] * 2
    with pytest.raises(InputError, match=r"^vpd\.sst, vpd\.regions, fire\.regions cannot be used"):
        check_inputs(settings, said.append)
    assert "something other than data" in "".join(said) and [*tmp_path.iterdir()] == [settings]


def test_psas_and_states_are_one_line_away(site, tmp_path):
    settings = point_at(site.host.url, tmp_path / "s.toml", preset_text("live").replace("  # { path", "  { path"))
    placed = build(settings, tmp_path / "out", "fire_record_regions")["fire_record_regions"].drop_nulls("region")
    assert dict(placed.group_by("region_set").agg(pl.col("region").n_unique()).rows()) == {
        "GACC": 10,
        "Ecoregion": 3,
        "PSA": 3,
        "State": 3,
    }
