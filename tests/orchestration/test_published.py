"""What a user finds in the output folder."""

import json
import shutil
import subprocess
import sys

import duckdb
import frictionless
import geopandas
import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
import sqlalchemy
import xarray as xr

from firehorizon.warehouse.frames import POLARS_TYPES
from firehorizon.warehouse.sources.local import sha256
from tests.support import Warehouse

FIXED_COLUMNS = {
    "vpd_forecast": "model region init_month lead_months valid_month anomaly_hpa vpd_hpa p_below p_normal p_above "
    "is_sfo",
    "vpd_hindcast": "model validation region init_month lead_months valid_month anomaly_hpa observed_anomaly_hpa "
    "p10_hpa p90_hpa",
    "vpd_skill": "model validation region season lead_months acc acc_low acc_high rmse_normalized mse_skill",
    "vpd_sfo": "region init_month lead_months signal_to_noise expected_skill is_sfo nino34_c",
    "fire_region_summary": "region period cutoff_ha fires large_fire_months very_large_fire_months",
    "vlf_hindcast": "model region month period p_large_fire p_very_large_fire had_large_fire had_very_large_fire",
    "vlf_projection": "model region scenario historical_months_per_decade future_months_per_decade change_mean "
    "change_low change_high",
    "vlf_outlook": "region init_month lead_months valid_month p_large_fire p_very_large_fire",
    "meta_lineage": "table_name upstream_name",
    "meta_sources": "path sha256",
    "meta_tables": "table_name run_id is_synthetic",
}


@pytest.fixture(params=["demo", "real"])
def built(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def moved(demo, tmp_path_factory):
    """The demo, published in one place and then moved to a path with spaces and quotes."""
    folder = tmp_path_factory.mktemp("moved")
    copy = shutil.copytree(demo.out, folder / "first", symlinks=True, ignore=shutil.ignore_patterns(".firehorizon"))
    return Warehouse(copy.rename(folder / 'Bob\'s "new" place'))


def counts(warehouse):
    return dict(warehouse.sql("SELECT table_name, row_count FROM meta_tables").rows())


def test_the_promised_tables_have_their_columns_and_rows(built):
    for table, columns in FIXED_COLUMNS.items():
        rows = built.sql(f"FROM {table} LIMIT 1")
        assert len(rows) == 1 and set(columns.split()) <= set(rows.columns), table


def test_synthetic_data_says_so_and_real_data_does_not(built):
    is_demo = built.out.name == "demo"
    assert set(built.sql("FROM meta_tables")["is_synthetic"]) == {is_demo}
    assert ("SYNTHETIC" in built.printed) == is_demo
    assert ("<strong>Synthetic data" in (built.out / "report.html").read_text()) == is_demo


def test_the_summary_gives_a_forecast_a_projection_and_the_folder(demo):
    assert all(
        text in demo.printed for text in ("chance of a dry month", "large fires (usual", "(RCP 8.5)", str(demo.out))
    )


def test_every_table_and_column_has_a_comment_and_regions_have_their_set(demo):
    columns = demo.sql("FROM duckdb_columns() WHERE database_name = 'firehorizon' AND NOT internal")
    assert columns["comment"].str.len_chars().fill_null(0).min() > 5
    assert demo.sql("FROM duckdb_tables()")["comment"].str.len_chars().fill_null(0).min() > 25
    assert set(columns["table_name"]) == set(demo.tables)
    assert set(columns.filter(column_name="region")["table_name"]) <= set(
        columns.filter(column_name="region_set")["table_name"]
    )


def test_every_table_traces_to_the_checksums_of_its_own_inputs(built):
    traced = built.sql("""
        WITH RECURSIVE up AS (
            SELECT table_name, upstream_name FROM meta_lineage
            UNION SELECT up.table_name, edge.upstream_name
            FROM up JOIN meta_lineage edge ON edge.table_name = up.upstream_name
        )
        SELECT table_name, input, path, sha256 FROM up JOIN meta_sources ON path = upstream_name""")
    assert set(traced["table_name"]) == {name for name in built.tables if not name.startswith("meta_")}
    assert set(traced.filter(table_name="vlf_projection")["input"].str.head(5)) == {"fire."}
    for path, checksum in traced.select("path", "sha256").unique().rows():
        assert sha256(built.out / path) == checksum


def test_column_lineage_names_real_columns_and_follows_the_sql(demo):
    assert demo.sql("""
        FROM meta_column_lineage l ANTI JOIN meta_columns c
        ON c.table_name = l.upstream_name AND c.column_name = l.upstream_column""").is_empty()
    sources = demo.sql(
        "FROM meta_column_lineage WHERE table_name = 'mart_vpd_outlook' AND column_name = 'departure_hpa'"
    )
    assert sources.select("upstream_name", "upstream_column", "derivation").rows() == [
        ("vpd_forecast", "normal_hpa", "sql"),
        ("vpd_forecast", "vpd_hpa", "sql"),
    ]


def test_marts_hold_the_models_to_act_on(built):
    assert built.sql("""
        SELECT region, lead_months, vpd_hpa, p_above FROM vpd_forecast WHERE model = 'outlook'
        EXCEPT SELECT region, lead_months, vpd_hpa, p_above FROM mart_vpd_outlook""").is_empty()
    assert built.sql("""
        FROM mart_vpd_outlook m JOIN vpd_skill s USING (region, season, lead_months)
        WHERE s.model = 'outlook' AND s.validation = 'cross_validated' AND m.mse_skill IS DISTINCT FROM s.mse_skill
        """).is_empty()
    assert built.sql("FROM mart_vpd_outlook WHERE NOT vpd_hpa BETWEEN vpd_p10_hpa AND vpd_p90_hpa").is_empty()
    assert built.sql("""
        SELECT region, scenario, change_mean FROM vlf_projection WHERE model = 'calibrated'
        EXCEPT SELECT region, scenario, change_mean FROM mart_fire_projection""").is_empty()
    assert len(built.sql("FROM mart_fire_outlook WHERE region <> 'All regions'")) == counts(built)["vlf_outlook"]


_READ_ALL = """
import json, sys, duckdb
db = duckdb.connect(sys.argv[1], read_only=True)
names = [row[0] for row in db.execute("SHOW TABLES").fetchall()]
read = "SELECT count(*), max(hash(t)) FROM {} t"
print(json.dumps([duckdb.__version__, {name: db.execute(read.format(name)).fetchone()[0] for name in names}]))
"""


@pytest.mark.parametrize("version", ["1.1.3", duckdb.__version__])
def test_old_and_new_duckdb_read_every_table_after_a_move(moved, tmp_path, version):
    if version != duckdb.__version__:
        install = ["-m", "uv", "pip", "install", "-q", "--python", sys.executable, "--target", tmp_path]
        subprocess.run([sys.executable, *install, f"duckdb=={version}"], check=True)
    command = [sys.executable, "-c", _READ_ALL, moved.out / "firehorizon.duckdb"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path)) == [version, counts(moved)]


def test_sqlalchemy_reads_every_table(moved):
    engine = sqlalchemy.create_engine(f"duckdb:///{moved.out / 'firehorizon.duckdb'}", connect_args={"read_only": True})
    with engine.connect() as connection:
        names = sqlalchemy.inspect(connection).get_table_names()
        read = "SELECT count(*), max(hash(t)) FROM {} t"
        found = {name: connection.execute(sqlalchemy.text(read.format(name))).scalar() for name in names}
    engine.dispose()
    assert found == counts(moved)


def test_polars_and_pyarrow_read_every_file_with_the_declared_types(moved):
    declared = moved.sql("FROM meta_columns ORDER BY position")
    for table, rows in counts(moved).items():
        path = moved.out / "parquet" / f"{table}.parquet"
        columns = declared.filter(table_name=table).select("column_name", "data_type").rows()
        for frame in (pl.read_parquet(path), pl.from_arrow(pq.read_table(path))):
            assert list(frame.schema.items()) == [(name, POLARS_TYPES[kind]) for name, kind in columns]
            assert len(frame) == rows


def test_the_data_package_is_valid_and_its_checksums_hold(moved):
    descriptor = json.loads((moved.out / "datapackage.json").read_text())
    assert frictionless.Package.validate_descriptor(descriptor).valid
    assert {resource["name"] for resource in descriptor["resources"]} == set(moved.tables)
    for resource in descriptor["resources"]:
        assert resource["hash"] == f"sha256:{sha256(moved.out / resource['path'])}"
    small = [name for name, rows in counts(moved).items() if rows < 1000]  # It reads row by row.
    package = frictionless.Package(descriptor, basepath=str(moved.out))
    errors = {name: package.get_resource(name).validate().flatten(["type", "note"]) for name in small}
    assert len(errors) > 20 and not {name: found[0] for name, found in errors.items() if found}


def test_regions_open_as_geoparquet(demo):

    regions = geopandas.read_parquet(demo.out / "exports/regions.parquet")
    assert regions.crs.is_geographic and len(regions) == counts(demo)["mart_regions"]
    np.testing.assert_allclose(regions.to_crs(5070).area / 1e6, regions["area_km2"], rtol=0.05)


def test_the_netcdf_holds_the_gridded_forecast(built):
    rows = built.sql("FROM vpd_forecast_grid WHERE model = 'outlook' AND lead_months = 6")
    with xr.open_dataset(built.out / "exports/vpd_forecast.nc") as grid:
        field = grid["vpd_hpa"].set_xindex("model_name").sel(model_name="outlook", time=str(rows["valid_month"][0]))
        found = field.sel(lat=xr.DataArray(rows["lat"].to_numpy()), lon=xr.DataArray(rows["lon"].to_numpy()))
        np.testing.assert_allclose(found, rows["vpd_hpa"], rtol=1e-6)
        assert (field.count(), field.units, field["lead_months"]) == (len(rows), "hPa", 6)
