"""A folder of format 1 opens and updates with its archives whole.

`format_1.zip` is the release that 44b35c9 published for its synthetic demo, less the tables that nothing here reads.
"""

import shutil
from pathlib import Path

import polars as pl
import pytest

from firehorizon.warehouse.release.folder import Folder
from tests.demo_runs import edited, only, run, whole_release
from tests.support import firehorizon

ARCHIVES = ("vpd_forecast_archive", "vlf_outlook_archive")


@pytest.fixture
def format_1(demo_copy):
    """The demo's inputs and finished steps, with that release in place of its own."""
    folder = Folder(demo_copy.out)
    for link in [path for path in demo_copy.out.rglob("*") if path.is_symlink()]:
        link.unlink()
    shutil.rmtree(folder.releases)
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), folder.releases)
    (home,) = folder.history()
    folder.latest.symlink_to(home.name)
    assert folder.current().format_version == 1
    return {name: pl.read_parquet(home / f"parquet/{name}.parquet") for name in (*ARCHIVES, "mart_vpd_outlook")}


def holds(warehouse, name, rows):
    return rows.join(warehouse.sql(f"FROM {name}"), rows.columns, "anti", nulls_equal=True).is_empty()


def test_every_row_survives_an_update_the_clean_up_and_a_change_of_halves(demo_copy, format_1):
    run(demo_copy, edited(demo_copy, lambda text: "keep_releases = 1\n" + only("fire")(text)))
    assert whole_release(demo_copy).format_version == 2 and len(Folder(demo_copy.out).history()) == 1
    assert all(holds(demo_copy, name, rows) for name, rows in format_1.items())

    run(demo_copy)
    for name in ARCHIVES:
        assert holds(demo_copy, name, format_1[name])
        archive = demo_copy.sql(f"FROM {name}")
        assert archive["is_hindsight"].all() and archive["record_sha256"].null_count() == 0
        assert archive["code_version"].n_unique() == 2


def test_one_can_roll_back_to_it(demo_copy, format_1):
    run(demo_copy)
    archived = {name: demo_copy.sql(f"FROM {name}") for name in ARCHIVES}
    firehorizon("rollback", "--out", demo_copy.out)
    whole_release(demo_copy)
    assert demo_copy.sql("FROM mart_vpd_outlook").equals(format_1["mart_vpd_outlook"])
    assert all(demo_copy.sql(f"FROM {name}").equals(rows) for name, rows in archived.items())
