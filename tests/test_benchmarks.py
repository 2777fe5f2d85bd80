"""The comparison behind the claim that a new month's tables equal a fresh build's."""

import shutil

import polars as pl

from benchmarks.runs import differences


def test_a_changed_value_or_lost_row_is_a_difference_and_an_archives_history_is_not(demo, tmp_path):
    shutil.copytree(demo.out / "parquet", tmp_path / "parquet")
    changes = {
        "mart_vpd_outlook": lambda rows: rows.with_columns(pl.col("vpd_hpa") * 1.0001),
        "mart_fire_outlook": lambda rows: rows.reverse(),
        "vpd_forecast_archive": lambda rows: rows.head(1),
        "large_fires": lambda rows: rows.head(-1),
    }
    for table, change in changes.items():
        path = tmp_path / "parquet" / f"{table}.parquet"
        change(pl.read_parquet(path)).write_parquet(path)
    _, differing = differences(demo.out, tmp_path)
    assert "large_fires.area_ha" in differing
    assert [name for name in differing if not name.startswith("large_fires.")] == ["mart_vpd_outlook.vpd_hpa"]
