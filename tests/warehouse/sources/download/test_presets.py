"""Both presets, from an empty folder to a published warehouse, against hosts that misbehave."""

import os
import re
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from firehorizon.orchestration.freshness import input_locations
from firehorizon.orchestration.settings import load
from firehorizon.warehouse.sources.download import kept_copies
from firehorizon.warehouse.sources.sample.world import as_rows
from tests.loopback import HTML_PAGE, Reply, cut, dead_address, hosting
from tests.public_hosts import DIVISIONS, PublicHosts
from tests.support import Warehouse, firehorizon

TOO_MANY = Reply(status=429, headers={"Retry-After": "1"})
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
    'source = "maca"': 'source = "maca", models = ["CCSM4"]',
    "first_year = 1958": "first_year = 1992",
    'variables = ["vpd"]': 'variables = ["vpd"], first_year = 1996',
}


def point_at(url, settings):
    """Send every source to the loopback server, first by a path where it has nothing, and cut the work."""
    text = re.sub(r'source = "(\w+)"', rf'\g<0>, mirrors = ["{url}/moved", "{url}/\1"]', settings.read_text())
    for old, new in QUICK.items():
        text = text.replace(old, new)
    settings.write_text(text)
    named = [source for sources in input_locations(load(settings)).values() for source in sources]
    assert all(mirror.startswith("http://127.0.0.1:") for source in named for mirror in source.mirrors)


@pytest.fixture(scope="module", params=["live", "paper"])
def published(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    hosts = PublicHosts(tmp_path_factory.mktemp("hosts"), kept_copies.now().date())
    with hosting(hosts) as host, dead_address() as nowhere:
        host.faults = [
            ("^/ersst", cut),
            ("^/mtbs", TOO_MANY),
            ("^/bailey", HTML_PAGE),
            ("^/gacc", Reply(b'{"error": {"code": 500}}')),
            ("^/gridmet.*pr_2000", hosts.zeroed),
            ("^/maca.*tasmax.*rcp85", hosts.zeroed),
            ("^/(cpc_soil|jra55)", HTML_PAGE),
        ]
        firehorizon("init", "--preset", request.param, cwd=folder)
        written = (folder / "firehorizon.toml").read_text()
        point_at(host.url, folder / "firehorizon.toml")
        # Any address but the loopback's would end at a closed port of our own.
        environment = os.environ | {"https_proxy": nowhere, "http_proxy": nowhere, "no_proxy": "127.0.0.1"}
        warehouse = Warehouse(folder / "out", firehorizon("run", "--out", "out", cwd=folder, env=environment).stdout)
    return SimpleNamespace(name=request.param, written=written, host=host, hosts=hosts, warehouse=warehouse)


def test_the_download_size_is_stated_first(published):
    assert re.search(r"The first run downloads \d+ files, about [\d.]+ GB", published.written)
    assert re.match(r"To download into .*: \d+ files, about [\d.]+ GB", published.warehouse.printed)


def test_every_fault_was_met_and_survived(published):
    assert published.host.faults == []
    assert {206, 404, 429} <= {request.status for request in published.host.requests}
    assert published.warehouse.printed.count("the reply was refused") == 5


def test_each_file_is_credited(published):
    sources = published.warehouse.sql("FROM meta_sources")
    own = {"live": {"cpc_soil"}, "paper": {"jra55"}}[published.name]
    assert set(sources["source"]) == {"ersst", "gridmet", "maca", "mtbs", "bailey", "gacc", *own}
    assert sources.select("url", "licence", "citation").null_count().sum_horizontal().item() == 0


def test_the_weather_is_what_was_served_and_none_of_the_zeros(published):
    world = published.hosts.world
    served = as_rows(world.regional(world.observed)).with_columns(
        pl.col("region").replace(list(world.fire_regions), DIVISIONS)
    )
    both = published.warehouse.sql("FROM weather_monthly").join(served, on=["region", "month"])
    assert len(both) >= 3 * 12 * 40
    np.testing.assert_allclose(both["tas_c"], both["tas_c_right"], atol=0.05)
    np.testing.assert_allclose(both["pr_mm"], both["pr_mm_right"], atol=1)
    climate = published.warehouse.sql("FROM climate_monthly")
    assert climate["tas_c"].min() > -15
    assert climate["wind_max_m_per_s"].is_not_null().all() == (published.name == "paper")


def test_the_forecast_starts_from_the_last_whole_season_in_every_area_but_alaska(published):
    last_month = (published.hosts.today - timedelta(days=35)).replace(day=1)
    start = (last_month - timedelta(days=1)).replace(day=1) if published.name == "live" else date(2021, 11, 1)
    forecast = published.warehouse.sql("FROM vpd_forecast")
    assert set(forecast["init_month"]) == {start}
    assert forecast["region"].n_unique() == 9 + 2 and "Western US" in forecast["region"]
    assert published.warehouse.sql("SELECT region FROM vpd_regions WHERE NOT is_included").item() == "Alaska"


def test_fire_is_projected_by_division_and_in_the_live_preset_by_gacc_too(published):
    projected = published.warehouse.sql("SELECT DISTINCT region_set, region, scenario FROM vlf_projection")
    by_set = {"Bailey division": 3 * 2} | ({"GACC": 9 * 2} if published.name == "live" else {})
    assert dict(projected["region_set"].value_counts().rows()) == by_set
    in_alaska = "FROM fire_record_regions JOIN fire_records USING (fire_id) WHERE lat > 50 AND region = $region"
    assert published.warehouse.sql(in_alaska, region=DIVISIONS[0]).is_empty()
