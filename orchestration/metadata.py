"""What Dagster shows about a table."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import dagster as dg

from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.checks import Result
from firehorizon.warehouse.lineage import Lineage
from firehorizon.warehouse.store import Outcome, Stored


def of_table(table: Table) -> dict[str, Any]:
    columns = [
        dg.TableColumn(column.name, column.type, column.comment, dg.TableColumnConstraints(nullable=column.nullable))
        for column in table.columns
    ]
    return {"dagster/column_schema": dg.TableSchema(columns), "key": ", ".join(column.name for column in table.key)}


def of_rows(rows: int, lineage: Lineage) -> dict[str, Any]:
    edges = {
        column: [dg.TableColumnDep(dg.AssetKey(table), upstream) for table, upstream, _ in sources]
        for column, sources in lineage.items()
    }
    return {"dagster/row_count": rows, "dagster/column_lineage": dg.TableColumnLineage(edges)}


def of_plot(path: Path) -> dict[str, Any]:
    return {
        "plot": dg.MetadataValue.md(f"![{path.stem}](data:image/png;base64,{b64encode(path.read_bytes()).decode()})")
    }


def of_result(stored: Stored, outcome: Outcome, *, is_synthetic: bool) -> dict[str, Any]:
    return of_rows(stored.rows, stored.lineage) | {
        "path": dg.MetadataValue.path(stored.path),
        "is_synthetic": is_synthetic,
        "is_reused": outcome.is_reused,
        **{f"{part}_seconds": round(seconds, 3) for part, seconds in outcome.seconds.items()},
    }


def of_check(table: str, result: Result) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=table,
        check_name=result.check_name,
        passed=result.is_passed,
        severity=dg.AssetCheckSeverity.ERROR if result.is_blocking else dg.AssetCheckSeverity.WARN,
        description=result.detail,
    )
