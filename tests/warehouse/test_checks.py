import polars as pl
import pytest

from firehorizon.models.errors import InputError
from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog.schema import Column, Table, probability
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.store import Store

TOY = Table(
    "toy",
    "A table.",
    (Column("name", "VARCHAR", "A name.", allowed=("a", "b")),),
    (probability("p", "A chance."), Column("note", "VARCHAR", "A note.", nullable=True)),
)


def store(folder, **columns):
    return Store(folder, folder).write(TOY, conform(TOY, [pl.DataFrame(columns)]), folder)


def test_good_rows_pass_and_are_stored_in_key_order(tmp_path):
    stored = store(tmp_path, name=["b", "a"], p=[1, 0], extra=[1, 2])
    assert not stored.failures
    assert pl.read_parquet(stored.path).rows() == [("a", 0.0, None), ("b", 1.0, None)]


@pytest.mark.parametrize(
    ("columns", "check", "detail"),
    [
        ({"name": ["a", "b", "a"], "p": [0.1, 0.2, 0.3]}, "keys", "name = a"),
        ({"name": ["a", "b"], "p": [0.1, 1.5]}, "ranges", "name = b, p = 1.5"),
        ({"name": ["a"], "p": [-0.1]}, "ranges", "p = -0.1"),
        ({"name": ["a"], "p": [float("nan")]}, "ranges", "p = nan"),
        ({"name": ["a"], "p": [None]}, "ranges", "p = None"),
        ({"name": ["c"], "p": [0.5]}, "ranges", "name = c"),
        ({"name": [], "p": []}, "schema", "no rows"),
    ],
)
def test_bad_rows_fail_by_name(tmp_path, columns, check, detail):
    with pytest.raises(InputError, match=f"toy failed its `{check}` check.*{detail}"):
        store(tmp_path, **columns).require_checks()


def test_a_rule_blocks_unless_it_is_a_warning(tmp_path, monkeypatch):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/toy__small.sql").write_text("-- Chances are small.\nFROM toy WHERE p > 0.5")
    (tmp_path / "checks/toy__tiny.sql").write_text("-- Warning: chances are tiny.\nFROM toy WHERE p > 0.1")
    monkeypatch.setattr(queries, "SQL_DIR", tmp_path)
    stored = store(tmp_path, name=["a"], p=[0.9])
    assert [check.check_name for check in stored.checks if not check.is_passed] == ["small", "tiny"]
    assert [check.description for check in stored.failures] == ["Chances are small."]
