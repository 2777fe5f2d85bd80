"""`firehorizon check` on files of one's own, and the same trial before a run downloads anything."""

import pytest

from firehorizon.models.errors import InputError
from firehorizon.orchestration.check import before_downloads, check_inputs
from firehorizon.orchestration.settings import load
from tests.fire_files import write_csv
from tests.loopback import Reply, hosting
from tests.reader_support import field, write, write_regions
from tests.support import firehorizon


def settings_in(folder, rain_units="mm", fires='"f.csv"'):
    write(folder / "w.nc", tas=field(10, "degC"), pr=field(50, rain_units), snow_depth=field(1, "m"))
    write_regions(folder / "r.json")
    lines = [f"{year},{kind},{year}-07-15,1000,40,-117" for year, kind in enumerate(["WF"] * 9 + ["RX"], 2000)]
    write_csv(folder, *lines, "late,WF,soon,1000,40,-117")
    text = f'[fire]\nfires = {fires}\nweather = "w.nc"\nregions = {{ path = "r.json", name = "name" }}\n'
    (folder / "s.toml").write_text(text)
    return folder / "s.toml"


def test_it_says_what_is_used_and_ignored_and_writes_nothing(tmp_path):
    settings, said = settings_in(tmp_path), []
    before = sorted(tmp_path.iterdir())
    check_inputs(settings, said.append)
    for expected in (
        "Uses 9 fires of type wildfire",
        "Ignores 1 fires of type prescribed fire",
        "line 12: `date` is `soon`",
        "complete from 2000 through 2007",
        "Uses 2 regions",
        "Uses `pr`",
        "Ignores `snow_depth`",
    ):
        assert any(expected in line for line in said), (expected, said)
    assert sorted(tmp_path.iterdir()) == before


@pytest.mark.slow
def test_every_fault_is_listed_and_the_exit_status_says_so(tmp_path):
    done = firehorizon("check", settings_in(tmp_path, "K", '"gone.csv"'), fails=True)
    assert "no file matches" in done.stdout and "not units of precipitation" in done.stdout
    assert "Uses 2 regions" in done.stdout and "fire.fires, fire.weather cannot be used" in done.stderr


def test_a_bad_local_file_stops_a_run_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with hosting(lambda path: Reply(status=404)) as host:
        settings = load(settings_in(tmp_path, "K", f'{{ source = "mtbs", mirrors = ["{host.url}"] }}'))
        with pytest.raises(InputError, match="not units of precipitation"):
            before_downloads(settings, tmp_path / "cache", print)
    assert host.requests == []
