import polars as pl
import pytest

from firehorizon.models.fire.options import PeriodOptions
from firehorizon.orchestration.builder import Builder
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.schema import Table, count
from firehorizon.warehouse.steps import step

FIRST, SECOND, DRAWN = (Table(name, "", (count("n", ""),), ()) for name in ("first", "second", "drawn"))
FILES = {"fires": "f", "weather": "w", "climate_models": "c", "regions": {"path": "r", "name": "n"}}


@step("fire", "fire", reads=[], writes=[FIRST], options=[PeriodOptions])
def first(run):
    return {FIRST: pl.DataFrame({"n": [run.options(PeriodOptions).testing_years[1]]})}


@step("fire", "fire", reads=[FIRST], writes=[SECOND])
def second(run):
    return {SECOND: run.read(FIRST)}


@step("fire", "fire", reads=[], writes=[DRAWN], is_seeded=True)
def drawn(run):
    return {DRAWN: pl.DataFrame({"n": [run.seed("x") % 1000]})}


def rebuilt(work, seed=0, **fire):
    builder = Builder(Settings.model_validate({"seed": seed, "fire": FILES | fire}), work)
    return [s.name for s in (first, second, drawn) if not builder.refresh(s, print).is_reused]


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({}, []),
        ({"weather": "other"}, []),
        ({"seed": 1}, ["drawn"]),
        ({"tuning_years": [1985, 2005]}, ["first"]),
        ({"testing_years": [2016, 2019]}, ["first", "second"]),
    ],
)
def test_only_what_a_change_reaches_is_rebuilt(tmp_path, change, stale):
    rebuilt(tmp_path)
    assert rebuilt(tmp_path, **change) == stale


def test_changed_code_rebuilds_everything(tmp_path, monkeypatch):
    rebuilt(tmp_path)
    monkeypatch.setattr("firehorizon.orchestration.builder.code_version", lambda: "other")
    assert rebuilt(tmp_path) == ["first", "second", "drawn"]


@pytest.mark.parametrize("name", ["first.parquet", "manifest.json"])
def test_a_damaged_result_is_rebuilt(tmp_path, name):
    rebuilt(tmp_path)
    (tmp_path / "steps/first" / name).write_text("{")
    assert rebuilt(tmp_path) == ["first"]
