"""What Dagster shows about a table."""

from typing import Any

import dagster as dg

from warehouse.catalog.schema import Table
from warehouse.checks import Result
from warehouse.store import Outcome, Stored


def of_table(table: Table) -> dict[str, Any]:
    columns = [
        dg.TableColumn(column.name, column.type, column.comment, dg.TableColumnConstraints(nullable=column.nullable))
        for column in table.columns
    ]
    return {"dagster/column_schema": dg.TableSchema(columns), "key": ", ".join(column.name for column in table.key)}


def of_result(stored: Stored, outcome: Outcome, *, is_synthetic: bool) -> dict[str, Any]:
    lineage = {
        column: [dg.TableColumnDep(dg.AssetKey(table), upstream) for table, upstream, _ in sources]
        for column, sources in stored.lineage.items()
    }
    return {
        "dagster/row_count": stored.rows,
        "dagster/column_lineage": dg.TableColumnLineage(lineage),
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
