"""A change of code or of a library makes stale exactly the steps that use it."""

import shutil
from collections import Counter

import pytest

from firehorizon.orchestration.graph import plan
from firehorizon.warehouse import version
from firehorizon.warehouse.task import step_version
from tests.reader_support import field, load, write
from tests.support import ROOT

CACHED = [step for step in plan() if not step.is_always_run]


def forget():
    for function in (
        version.code_version,
        version.release_version,
        version._uses,
        version._library,
        version._data_files,
    ):
        function.cache_clear()


@pytest.fixture
def stale_after(tmp_path, monkeypatch):
    """Given a change to a copy of the source, the tables whose steps it makes stale."""
    for name in ("models", "orchestration", "warehouse", "sql"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(version, "_ROOT", tmp_path)

    def stale(change):
        forget()
        before, release = list(map(step_version, CACHED)), version.release_version()
        change(tmp_path)
        forget()
        assert version.release_version() != release
        changed = [step for step, old in zip(CACHED, before, strict=True) if step_version(step) != old]
        return {table.name for step in changed if step.group != "archive" for table in step.writes}

    yield stale
    forget()


def append_to(pattern):
    def change(root):
        for path in root.glob(pattern):
            path.write_text(path.read_text() + "\n")

    return change


@pytest.mark.parametrize("pattern", ["warehouse/report/**/*.css", "warehouse/report/*.py", "orchestration/cli.py"])
def test_a_change_to_the_report_or_the_command_line_refits_nothing(stale_after, pattern):
    assert stale_after(append_to(pattern)) == set()


@pytest.mark.parametrize(
    ("pattern", "stale", "fresh"),
    [
        ("warehouse/sources/options.py", "vpd_grid", "vpd_hindcast"),
        ("warehouse/sources/quantities.py", "weather_monthly", "bma_weights"),
        ("models/fire/forests/c45.py", "bma_weights", "vpd_forecast"),
        ("models/vpd/eofs.py", "vpd_forecast", "bma_weights"),
        ("sql/staging/fire_predictors.sql", "fire_predictors", "vpd_grid"),
    ],
)
def test_a_change_reaches_the_steps_that_use_it_and_no_other(stale_after, pattern, stale, fresh):
    found = stale_after(append_to(pattern))
    assert stale in found and fresh not in found


@pytest.mark.parametrize("library", ["pint", "cftime", "netCDF4", "pyproj", "pyogrio", "eccodes"])
def test_a_new_version_of_a_reading_library_reloads(stale_after, monkeypatch, library):
    installed = version.version

    def upgrade(root):
        monkeypatch.setattr(version, "version", lambda name: "999" if name == library else installed(name))

    assert "weather_monthly" in stale_after(upgrade)


@pytest.mark.parametrize(
    ("module", "is_read_again"),
    [("sources/options.py", "regions"), ("sources/grids/cube.py", "weather"), ("report/page.py", None)],
)
def test_the_readers_own_cache_follows_the_same_rule(stale_after, tmp_path, module, is_read_again):
    path = write(tmp_path / "w.nc", tas=field(10, "degC"), pr=field(50, "mm"))

    def kept():
        load(tmp_path, "fire", "weather_monthly", {"weather": path}, tmp_path / "work")
        return Counter(entry.parent.name.removeprefix("fire_") for entry in tmp_path.glob("work/**/read/*/*"))

    forget()
    before = kept()
    stale_after(append_to(f"warehouse/{module}"))
    new = kept() - before
    assert new[is_read_again] == before[is_read_again] > 0 if is_read_again else not new
