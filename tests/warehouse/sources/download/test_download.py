"""The downloader against a misbehaving host, on files of plain bytes."""

import hashlib
import io
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest
from rich.console import Console

from firehorizon.models.errors import InputError, SourceFailed
from firehorizon.warehouse.sources.download import download as downloading
from firehorizon.warehouse.sources.download import kept_copies, transfer
from firehorizon.warehouse.sources.download.notice import download_notice, outstanding
from firehorizon.warehouse.sources.download.options import PublicSource
from tests.loopback import HTML_PAGE, Reply, cut, dead_address, hosting

OLD, NEW = (b"12 months " + letter * 300_000 for letter in (b"a", b"b"))
GRIDMET = {"source": "gridmet", "variables": ["vpd"], "first_year": 2025}


def months_in(path):
    if b" months " not in path.read_bytes()[:20]:
        raise InputError("not a grid")
    return int(path.read_bytes()[:2])


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A host that serves `site.body` at every path, a clock, and `site.get()` to download from two mirrors."""
    site = SimpleNamespace(body=OLD, is_tagged=True, said=[], slept=[], now=datetime(2027, 1, 2, tzinfo=UTC))

    def serve(path):
        return Reply(site.body, headers={"ETag": f'"{hashlib.md5(site.body).hexdigest()}"'} if site.is_tagged else {})

    def wanted(**keys):
        return PublicSource(**{"source": "ersst", "mirrors": [f"{host.url}/a", f"{host.url}/b"], **keys})

    def get(**keys):
        host.requests.clear()
        return downloading.download(wanted(**keys), "vpd.sst", tmp_path, site.said.append, months_in)

    monkeypatch.setattr(downloading, "time", SimpleNamespace(sleep=site.slept.append))
    monkeypatch.setattr(kept_copies, "now", lambda: site.now)
    with hosting(serve) as host:
        site.host, site.get, site.wanted = host, get, wanted
        site.only_a, site.file = [f"{host.url}/a"], tmp_path / "downloads/ersst/sst.mnmean.nc"
        site.statuses = lambda: [request.status for request in host.requests]
        yield site


def test_a_download_is_described_and_recorded_and_not_asked_for_again_that_day(site):
    [row] = rows = site.get()
    assert (row["sha256"], row["bytes"], row["source"]) == (hashlib.sha256(OLD).hexdigest(), len(OLD), "ersst")
    assert row["url"] == f"{site.host.url}/a/noaa.ersst.v6/sst.mnmean.nc" and row["licence"] and row["citation"]
    record = json.loads((site.file.parent / "records/sst.mnmean.nc.json").read_text())
    assert (record["sha256"], record["downloaded_at"][:10]) == (row["sha256"], "2027-01-02")
    site.now += timedelta(hours=23)
    assert site.get() == rows and site.statuses() == []


@pytest.mark.parametrize("fault", [Reply(status=404), Reply(status=503), HTML_PAGE, Reply(b""), cut])
def test_the_second_mirror_stands_in_at_once(site, fault):
    site.host.faults = [("^/a/", fault)]
    assert "/b/" in site.get()[0]["url"]
    assert site.file.read_bytes() == OLD and site.slept == []


def test_a_mirror_that_is_down_is_not_waited_for_again(site):
    site.host.faults = [("2026", Reply(status=503))]
    with dead_address() as dead:
        site.get(**GRIDMET, mirrors=[dead, *site.only_a])
    _, tried_for_the_second_file, _ = site.said
    assert tried_for_the_second_file.index("503") < tried_for_the_second_file.index("refused")


def test_pauses_grow_and_the_error_names_setting_file_cause_and_mend(site):
    site.host.faults = [("^/a/", Reply(status=404))] + [("^/b/", Reply(status=503))] * 5
    with pytest.raises(SourceFailed, match=r"vpd\.sst: sst\.mnmean\.nc .*404.*503.*`mirrors`"):
        site.get()
    assert site.slept == [1, 2, 4, 8] and site.statuses() == [404] + [503] * 5
    assert not site.file.exists()


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_obeyed(site, form):
    when = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    site.host.faults = [("", Reply(status=429, headers={"Retry-After": "300" if form == "seconds" else when}))]
    site.get(mirrors=site.only_a)
    assert site.slept == [pytest.approx(300, abs=60)] and site.file.read_bytes() == OLD


def test_a_host_that_asks_for_hours_is_left_alone(site):
    site.host.faults = [("", Reply(status=429, headers={"Retry-After": "86400"}))]
    with pytest.raises(InputError, match="429"):
        site.get(mirrors=site.only_a)
    assert site.slept == []


def test_a_cut_download_goes_on_from_where_it_stopped_even_in_a_later_run(site):
    site.host.faults = [("", cut), ("", cut)]
    with pytest.raises(InputError):
        site.get(mirrors=site.only_a, attempts=2)
    site.get(mirrors=site.only_a)
    [request] = site.host.requests
    assert (request.status, request.headers["Range"]) == (206, "bytes=225007-")
    assert site.file.read_bytes() == OLD


def test_on_a_weak_line_a_second_mirror_does_not_undo_the_first_ones_progress(site):
    site.host.faults = [("", cut), ("", cut)]
    site.get()
    assert site.statuses() == [200, 200, 206] and site.file.read_bytes() == OLD
    assert not any((site.file.parent / "incoming").iterdir())


@pytest.mark.parametrize("host", ["honours If-Range", "ignores If-Range", "sends no validator"])
def test_halves_of_two_versions_are_never_joined(site, host):
    site.is_tagged, site.host.faults = host != "sends no validator", [("", cut)]
    with pytest.raises(InputError):
        site.get(mirrors=site.only_a, attempts=1)
    site.body, half = NEW, len(NEW) // 2
    if host == "ignores If-Range":
        headers = {"ETag": '"new"', "Content-Range": f"bytes {half}-{len(NEW) - 1}/{len(NEW)}"}
        site.host.faults = [("", Reply(NEW[half:], 206, headers))]
    site.get(mirrors=site.only_a)
    assert site.file.read_bytes() == NEW


def test_a_final_file_is_resumed_without_a_validator(site):
    site.is_tagged, site.host.faults = False, [("", cut)]
    site.get(**GRIDMET, last_year=2025, mirrors=site.only_a)
    assert site.statuses() == [200, 206]


@pytest.mark.parametrize(("is_tagged", "status"), [(True, 304), (False, 200)])
def test_an_unchanged_file_gives_unchanged_rows_after_a_refresh(site, is_tagged, status):
    site.is_tagged = is_tagged
    rows = site.get()
    site.now += timedelta(days=2)
    assert site.get() == rows and site.statuses() == [status]
    assert site.get() == rows and site.statuses() == []


def test_a_corrected_recent_year_is_fetched_again_until_it_is_final(site):
    before = site.get(**GRIDMET)
    assert [row["url"][-11:] for row in before] == ["vpd_2025.nc", "vpd_2026.nc"]  # 2027 has no whole month yet
    site.body, site.now = NEW, datetime(2027, 4, 2, tzinfo=UTC)
    after = site.get(**GRIDMET)
    assert after[0] == before[0] and after[1]["sha256"] == hashlib.sha256(NEW).hexdigest()
    site.now += timedelta(days=14)
    site.get(**GRIDMET)
    assert [request.path[-11:] for request in site.host.requests] == ["vpd_2027.nc"]


@pytest.mark.parametrize("fault", [HTML_PAGE, Reply(status=404), Reply(b"11 months "), cut])
def test_a_failed_refresh_keeps_the_last_good_copy_and_says_so(site, fault):
    rows = site.get()
    site.body, site.host.faults = NEW, [("", fault)] * 4
    site.now += timedelta(days=2)
    assert site.get() == [rows[0] | {"stale_reason": site.said[-1]}] and site.file.read_bytes() == OLD
    assert site.said[-1].startswith("Could not refresh sst.mnmean.nc, so the copy of 2027-01-02 is used.")
    site.host.faults = []
    assert site.get()[0]["stale_reason"] is None and site.file.read_bytes() == NEW


def test_a_first_run_does_without_a_corrupt_newest_year_but_not_an_earlier_one(site):
    site.host.faults = [("2026", HTML_PAGE)] * 2
    [row] = site.get(**GRIDMET, attempts=1)
    assert row["path"].endswith("vpd_2025.nc") and "ends a year early, since vpd_2026.nc" in row["stale_reason"]
    site.host.faults = [("2024", HTML_PAGE)] * 2
    with pytest.raises(SourceFailed, match="vpd_2024"):
        site.get(**GRIDMET | {"first_year": 2024}, attempts=1)


def test_gridmet_is_asked_again_when_a_month_has_ended_rather_than_every_day(site):
    site.now, site.body, asked = datetime(2026, 6, 25, tzinfo=UTC), b"05 months ", []
    for _ in range(30):
        site.body = b"06 months " if site.now >= datetime(2026, 7, 6, tzinfo=UTC) else site.body
        site.get(**GRIDMET | {"first_year": 2026})
        asked += [f"{site.now:%m-%d}"] if site.statuses() else []
        site.now += timedelta(days=1)
    assert asked == ["06-25", "07-05", "07-06", "07-20"]


def test_a_proxy_of_any_kind_gives_a_message(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    with dead_address() as nowhere:
        monkeypatch.setenv("http_proxy", nowhere.replace("http", "socks5"))
        with pytest.raises(SourceFailed, match="refused"):
            site.get(attempts=1)
        monkeypatch.setenv("http_proxy", nowhere.replace("http://", "socks4://me:secret@"))
        with pytest.raises(InputError, match="must start with") as error:
            site.get()
    assert "secret" not in str(error.value)


def test_a_past_year_must_be_whole(site):
    site.body = b"11 months "
    with pytest.raises(InputError, match="holds 11 whole months, not 12"):
        site.get(**GRIDMET)


def test_a_damaged_copy_is_replaced(site):
    site.get()
    site.file.write_bytes(OLD[:-1])
    site.get()
    assert site.file.read_bytes() == OLD and "recorded checksum" in site.said[1]


def test_the_notice_counts_what_is_still_to_come(site, tmp_path):
    named = [site.wanted(), site.wanted(), site.wanted(**GRIDMET)]
    assert download_notice(*outstanding(named, tmp_path)).endswith(
        "3 files, about 280.0 MB (gridmet 190.0 MB, ersst 90.0 MB)."
    )
    site.get(), site.get(**GRIDMET)
    assert download_notice(*outstanding(named, tmp_path)) is None
    site.now += timedelta(days=2)
    assert download_notice(*outstanding(named, tmp_path)).startswith("To refresh if changed: 1 file")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_progress_bar_shows_on_a_terminal_only(site, monkeypatch, is_terminal):
    console = Console(file=io.StringIO(), force_terminal=is_terminal, width=120, _environ={})
    monkeypatch.setattr(transfer, "get_console", lambda: console)
    site.get()
    shown = console.file.getvalue()
    assert "sst.mnmean.nc (1 of 1)" in shown and "300.0/300.0 kB" in shown if is_terminal else shown == ""
