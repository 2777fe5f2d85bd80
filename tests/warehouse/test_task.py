"""What reruns a step, and what becomes of tables that cannot be built."""

from datetime import date

import polars as pl
import pytest

from firehorizon.models.errors import InputError, SourceFailed, TooLittleData
from firehorizon.models.options import Options
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability
from firehorizon.warehouse.frames import scan
from firehorizon.warehouse.steps import Run, step
from firehorizon.warehouse.store import Store
from firehorizon.warehouse.task import Task

MONTHS = Table("months", "", (Column("month", "DATE", ""),), ())
YEARS, LATEST, DRAWN, EITHER = (
    Table(name, "", (count("n", ""),), ()) for name in ("years", "latest", "drawn", "either")
)


class Toy(Options):
    months: int = 24
    unused: int = 0
    failure: str | None = None


@step("vpd", "toy", writes=[MONTHS], options=[Toy])
def observe(run):
    options = run.options(Toy)
    run.say("Observed.")
    if options.failure:
        raise {"short": TooLittleData, "down": SourceFailed}[options.failure]("No months.")
    return {MONTHS: pl.DataFrame({"month": [date(2000 + n // 12, n % 12 + 1, 1) for n in range(options.months)]})}


@step("vpd", "toy", whole_years=[MONTHS], writes=[YEARS])
def verify(run):
    return {YEARS: pl.DataFrame({"n": [len(run.read(MONTHS))]})}


@step("vpd", "toy", reads=[MONTHS], writes=[LATEST])
def forecast(run):
    return {LATEST: pl.DataFrame({"n": [len(run.read(MONTHS))]})}


@step("vpd", "toy", writes=[DRAWN], is_seeded=True)
def draw(run):
    return {DRAWN: pl.DataFrame({"n": [run.seed("x") % 1000]})}


@step("vpd", "toy", may_read=[LATEST], writes=[EITHER])
def make_do(run):
    return {EITHER: pl.DataFrame({"n": [len(run.read(LATEST))]})}


def bring_up_to_date(work, steps=(observe, verify, forecast, draw, make_do), seed=0, say=print, **options):
    """The names of the steps that ran, and the tables."""
    store, tables, ran = Store(work, work), {}, []
    for each in steps:
        run = Run({}, {group: group(**options) for group in each.options}, seed if each.is_seeded else None, work, say)
        task = Task(each, store, {table.name: tables[table.name] for table in each.inputs}, run, MONTHS)
        if not (made := task.reuse()):
            ran.append(each.name)
            for table, rows in task.compute().items():
                task.write(table, rows)
            made = task.finish()
        tables |= {table.name: stored for table, stored in made.items()}
    return ran, tables


def value(stored):
    return scan(stored.path).collect().item()


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({}, []),
        ({"seed": 1}, ["draw"]),
        ({"unused": 1}, ["observe"]),
        ({"months": 35}, ["observe", "forecast", "make_do"]),
        ({"months": 36}, ["observe", "verify", "forecast", "make_do"]),
    ],
)
def test_only_what_a_change_reaches_is_rebuilt(tmp_path, change, stale):
    bring_up_to_date(tmp_path)
    assert bring_up_to_date(tmp_path, **change)[0] == stale


def test_a_step_of_whole_years_sees_no_later_month_and_says_how_far_it_reaches(tmp_path):
    tables = bring_up_to_date(tmp_path, months=35)[1]
    assert (value(tables["years"]), tables["years"].reaches_through) == (24, "2001-12-01")
    assert (value(tables["latest"]), tables["latest"].reaches_through) == (35, None)


@pytest.mark.parametrize("name", ["months.parquet", "months.json"])
def test_a_damaged_result_is_rebuilt(tmp_path, name):
    bring_up_to_date(tmp_path)
    (tmp_path / name).write_text("{")
    assert bring_up_to_date(tmp_path)[0] == ["observe"]


def test_a_reused_step_says_again_what_it_said(tmp_path):
    bring_up_to_date(tmp_path)
    said = []
    assert bring_up_to_date(tmp_path, say=said.append)[0] == [] and said == ["Observed."]


@pytest.mark.parametrize("failure", ["short", "down"])
def test_what_needs_a_missing_table_is_left_out_with_its_reason_and_the_rest_is_built(tmp_path, failure):
    bring_up_to_date(tmp_path)
    tables = bring_up_to_date(tmp_path, failure=failure)[1]
    absent = {
        name: (stored.why_absent, stored.is_source_failure) for name, stored in tables.items() if stored.why_absent
    }
    assert absent == dict.fromkeys(["months", "years", "latest"], ("No months.", failure == "down"))
    assert value(tables["either"]) == 0
    assert value(bring_up_to_date(tmp_path)[1]["either"]) == 1


TOY = Table(
    "toy",
    "A table.",
    (Column("name", "VARCHAR", "A name.", allowed=("a", "b")),),
    (probability("p", "A chance."), Column("note", "VARCHAR", "A note.", nullable=True)),
)


def stored_toy(work, rows):
    return bring_up_to_date(work, [step("vpd", "toy", writes=[TOY])(lambda run: {TOY: rows})])[1]["toy"]


def test_good_rows_pass_and_are_stored_in_key_order_whole_or_in_pieces(tmp_path):
    rows = pl.DataFrame({"name": ["b", "a"], "p": [1, 0], "extra": [1, 2]})
    for number, given in enumerate([rows, iter([rows[1:], rows[:0], rows[:1]])]):
        stored = stored_toy(tmp_path / str(number), given)
        assert not stored.failures
        assert pl.read_parquet(stored.path).rows() == [("a", 0.0, None), ("b", 1.0, None)]


@pytest.mark.parametrize(
    ("columns", "check", "detail"),
    [
        ({"name": ["a", "a", "b"], "p": [0.1, 0.2, 0.3]}, "keys", "name = a"),
        ({"name": ["a", "b"], "p": [0.1, 1.5]}, "ranges", "name = b, p = 1.5"),
        ({"name": ["a"], "p": [-0.1]}, "ranges", "p = -0.1"),
        ({"name": ["a"], "p": [float("nan")]}, "ranges", "p = nan"),
        ({"name": ["a"], "p": [None]}, "ranges", "p = None"),
        ({"name": ["c"], "p": [0.5]}, "ranges", "name = c"),
        ({"name": [], "p": []}, "schema", "no rows"),
    ],
)
@pytest.mark.parametrize("in_pieces", [False, True])
def test_bad_rows_fail_by_name(tmp_path, columns, check, detail, in_pieces):
    rows = pl.DataFrame(columns)
    with pytest.raises(InputError, match=f"toy failed its `{check}` check.*{detail}"):
        stored_toy(tmp_path, rows.iter_slices(1) if in_pieces else rows).require_checks()


def test_a_rule_blocks_unless_it_is_a_warning(tmp_path, monkeypatch):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/toy__small.sql").write_text("-- Chances are small.\nFROM toy WHERE p > 0.5")
    (tmp_path / "checks/toy__tiny.sql").write_text("-- Warning: chances are tiny.\nFROM toy WHERE p > 0.1")
    monkeypatch.setattr(queries, "SQL_DIR", tmp_path)
    stored = stored_toy(tmp_path, pl.DataFrame({"name": ["a"], "p": [0.9]}))
    assert [check.check_name for check in stored.checks if not check.is_passed] == ["small", "tiny"]
    assert [check.description for check in stored.failures] == ["Chances are small."]
