"""What the settings ask of each source, and downloads vetted by the real readers."""

import json
import re
from datetime import UTC, date, datetime, timedelta

import pytest
import shapely

from firehorizon.models.errors import InputError
from firehorizon.orchestration.settings import load
from firehorizon.warehouse.sources.download import gacc, kept_copies, providers
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.presets import preset_text
from firehorizon.warehouse.sources.download.providers import remotes
from firehorizon.warehouse.sources.download.thinning import fit_to
from firehorizon.warehouse.sources.inputs import list_files
from tests.loopback import Reply, hosting
from tests.public_hosts import CENTERS, PublicHosts
from tests.support import REAL_DATA, needs_real_data

TODAY = date(2027, 1, 2)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ('source = "ersst5"', "'ersst', 'cpc_soil'"),
        ('source = "ersst", first_year = 1990', "ersst takes no `first_year`"),
        ('source = "gridmet"', "needs `variables`, a list out of vpd"),
        ('source = "gridmet", variables = ["../x"]', "needs `variables`"),
        ('source = "gridmet", variables = ["vpd"], first_year = 1950', "from 1979"),
        ('source = "maca", variables = ["pr"], models = ["../x"]', "models"),
        ('source = "maca", variables = ["pr"], stride = "fit"', "is for gridmet"),
        ('source = "ersst", mirrors = ["/data"]', "URL"),
        ('source = "ersst", mirrors = ["http://me:secret@127.0.0.1/"]', "user name or password"),
    ],
)
def test_a_bad_source_is_refused_by_name(tmp_path, source, complaint):
    (tmp_path / "s.toml").write_text(
        f"[vpd]\nsst = {{ {source} }}\natmosphere = 'a'\nregions = {{path = 'r', name = 'n'}}"
    )
    with pytest.raises(InputError, match=f"vpd.sst.*{complaint}"):
        load(tmp_path / "s.toml")


@pytest.mark.parametrize("name", ["live", "paper"])
def test_a_preset_is_valid_as_written_and_only_live_corrects_bias(tmp_path, name):
    (tmp_path / "s.toml").write_text(preset_text(name))
    assert load(tmp_path / "s.toml").fire.bias_correction == (name == "live")


@pytest.mark.parametrize(("has_projections", "most_gb"), [(False, 2), (True, 5)])
def test_the_live_preset_is_light_and_projections_are_one_flag(tmp_path, has_projections, most_gb):
    (tmp_path / "s.toml").write_text(text := preset_text("live", has_projections))
    assert most_gb - 1 < float(re.search(r"downloads [\d,]+ files, about ([\d.]+) GB", text)[1]) < most_gb
    assert bool(load(tmp_path / "s.toml").fire.climate_models) == has_projections


@pytest.mark.parametrize(
    ("boxes", "stride", "box"),
    [
        ([(-124, 26, -100, 49), (-100, 26, -68, 49), (-165, 56, -164.9, 56.1)], 12, None),
        ([(-124, 26, -68, 49), (-118, 34, -117.4, 34.5)], 6, None),
        ([(-124, 33, -114.5, 42)], 4, (-124.8, 32, -114, 43)),
        ([(-120.2, 38.8, -119.9, 39.3)], 1, (-121, 38, -119, 40)),
    ],
    ids=["halves, and a speck in Alaska", "a small area too", "a state", "a county"],
)
def test_gridmet_is_thinned_only_as_far_as_the_regions_allow(boxes, stride, box):
    wanted = PublicSource(source="gridmet", variables=["pr"], stride="fit")
    fitted = fit_to(wanted, [shapely.box(*edges) for edges in boxes])
    assert (fitted.stride, fitted.box) == (stride, box)
    first = remotes(fitted, TODAY)[0]
    assert f"horizStride={stride}&" in first.suffix and ("north=" in first.suffix) == bool(box)
    assert first.bytes <= remotes(wanted, TODAY)[0].bytes or stride == 6


def test_a_source_of_other_data_is_refused_before_any_download(tmp_path):
    with pytest.raises(InputError, match=r"vpd\.sst: the source mtbs holds no such data\. Use ersst"):
        list_files([PublicSource(source="mtbs")], "vpd.sst", tmp_path, print)


def test_jra55_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setattr(providers.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"firehorizon\[grib\]"):
        remotes(PublicSource(source="jra55", variables=["tmp"]), TODAY)


@pytest.mark.parametrize(("today", "year"), [(TODAY, 2026), (date(2027, 2, 3), 2026), (date(2027, 2, 6), 2027)])
def test_a_year_of_gridmet_is_asked_for_once_it_holds_a_whole_month(today, year):
    assert remotes(PublicSource(source="gridmet", variables=["vpd"]), today)[-1].suffix.endswith(f"/vpd/vpd_{year}.nc")


@pytest.mark.parametrize(("variable", "months"), [("uas", 12), ("pr", 120)])
def test_maca_comes_in_short_requests_that_cover_each_run_once(variable, months):
    files = remotes(PublicSource(source="maca", variables=[variable]), TODAY)
    assert max(file.months for file in files) == months
    assert sum(file.months for file in files) == 13 * (672 + 2 * 1128)
    assert all(("r6i1p1" in file.suffix) == ("_CCSM4_" in file.suffix) for file in files)


@pytest.mark.parametrize(
    "fields",
    [
        [{"GACCName": name.upper()} for name in CENTERS],
        [
            {"gaccabbreviation": code, "GACCName": "?"}
            for code in ["NWCC", "ONCC", "GBCC", "OSCC", "NRCC", "SWCC", "RMCC", "SACC", "EACC"]
        ],
    ],
)
def test_centers_are_known_by_code_or_by_name(tmp_path, fields):
    path = tmp_path / "gacc.geojson"
    path.write_text(json.dumps({"features": [{"properties": properties} for properties in fields]}))
    gacc.add_names(path)
    names = [feature["properties"]["short_name"] for feature in json.loads(path.read_text())["features"]]
    assert names[:4] == ["Northwest", "Northern California", "Great Basin", "Southern California"]
    path.write_text(json.dumps({"features": [{"properties": properties} for properties in fields[1:]]}))
    with pytest.raises(InputError, match="lacks the coordination centers Northwest"):
        gacc.add_names(path)


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    return PublicHosts(tmp_path_factory.mktemp("hosts"), TODAY)


@pytest.mark.parametrize("stride", [1, 8])
def test_zeros_sent_as_a_refresh_never_replace_a_good_year(tmp_path, monkeypatch, hosts, stride):
    clock, said = [datetime(2027, 1, 2, tzinfo=UTC)], []
    monkeypatch.setattr(kept_copies, "now", lambda: clock[0])
    with hosting(hosts) as host:
        keys = {"variables": ["pr", "tmmx"], "first_year": 2026, "stride": stride, "attempts": 1, "refresh_hours": 24}
        named = [PublicSource(source="gridmet", mirrors=[f"{host.url}/gridmet"], **keys)]
        good = list_files(named, "fire.weather", tmp_path, said.append)
        clock[0] += timedelta(days=2)
        host.faults = [("", hosts.zeroed)] * 2
        kept = list_files(named, "fire.weather", tmp_path, said.append)
    assert kept == [row | {"stale_reason": reason} for row, reason in zip(good, said[2:], strict=True)]
    assert [line.partition(",")[0] for line in said[2:]] == [f"Could not refresh {v}_2026.nc" for v in ("pr", "tmmx")]


@pytest.mark.parametrize(
    ("setting", "keys"),
    [
        ("vpd.sst", {"source": "ersst"}),
        ("vpd.atmosphere", {"source": "jra55", "variables": ["tmp"], "last_year": 1958}),
        ("vpd.regions", {"source": "gacc"}),
        ("fire.regions", {"source": "bailey"}),
        ("fire.fires", {"source": "mtbs"}),
        ("fire.climate_models", {"source": "maca", "variables": ["pr"], "models": ["CCSM4"]}),
    ],
)
def test_a_short_body_with_a_matching_length_is_refused(tmp_path, hosts, setting, keys):
    with hosting(hosts) as host:
        for share in (0, 0.001, 0.5, 0.97):
            host.faults = [("", lambda reply, share=share: Reply(reply.body[: int(share * len(reply.body))]))]
            named = [PublicSource(mirrors=[f"{host.url}/{keys['source']}"], attempts=1, **keys)]
            with pytest.raises(InputError, match=r"could not be downloaded.*the reply"):
                list_files(named, setting, tmp_path, print)


@needs_real_data
@pytest.mark.parametrize(
    ("source", "setting", "file"),
    [
        ("ersst", "vpd.sst", "formats/ersst_v5_sst.mnmean.nc"),
        ("gacc", "vpd.regions", "vpd/gacc.geojson"),
        ("bailey", "fire.regions", "fire/eco_us.zip"),
        ("mtbs", "fire.fires", "fire/mtbs_edw_1984_2018.zip"),
    ],
)
def test_the_producers_own_files_are_found_good(tmp_path, source, setting, file):
    with hosting(lambda path: Reply((REAL_DATA / file).read_bytes())) as host:
        [row] = list_files([PublicSource(source=source, mirrors=[host.url], attempts=1)], setting, tmp_path, print)
    assert row["source"] == source and row["bytes"] > 10_000
