"""The few lines that end a run."""

import duckdb

from firehorizon.orchestration.printing import opened, print_table
from firehorizon.warehouse import queries
from firehorizon.warehouse.release.folder import Folder

_SECTIONS = {
    "mart_vpd_outlook": "Dryness of the air (VPD) in the first unobserved season:",
    "mart_fire_projection": "Months a decade with a very large fire, past and projected (largest changes):",
}


def print_summary(folder: Folder, seconds: float) -> None:
    with opened(folder.root) as db:
        tables = dict(db.execute("SELECT table_name, is_synthetic FROM meta_tables").fetchall())
        origin = "SYNTHETIC DATA. " if any(tables.values()) else ""
        for table, heading in _SECTIONS.items():
            if table in tables:
                print(f"\n{origin}{heading}", flush=True)
                print_table(db.sql(queries.text(f"summary/{table}")))
        _print_warnings(db)
    print(f"Published {len(tables)} tables in {folder.root} ({seconds:.1f} s):")
    print("  firehorizon.duckdb  parquet/  report.html  datapackage.json  exports/")


def _print_warnings(db: duckdb.DuckDBPyConnection) -> None:
    for table, reason in db.execute("SELECT table_name, description FROM meta_checks WHERE NOT is_passed").fetchall():
        print(f"{reason} (See {table}.)")
