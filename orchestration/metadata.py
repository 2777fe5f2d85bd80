"""What Dagster shows about a table."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from firehorizon.orchestration.freshness import input_locations
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import scan
from firehorizon.warehouse.lineage import Lineage
from firehorizon.warehouse.store import Stored

_SETTING = {table.name: f"{half}.{setting}" for (half, setting), table in INPUT_FILES.items()}


def of_table(table: Table, settings: Settings) -> dict[str, Any]:
    columns = [
        dg.TableColumn(column.name, column.type, column.comment, dg.TableColumnConstraints(nullable=column.nullable))
        for column in table.columns
    ]
    about = {"dagster/column_schema": dg.TableSchema(columns), "key": ", ".join(column.name for column in table.key)}
    if table.name in _SETTING:
        named = input_locations(settings)[_SETTING[table.name]]
        about["named"] = ", ".join(item if isinstance(item, str) else item.source for item in named)
    return about


def of_rows(rows: int, lineage: Lineage, prefix: Sequence[str]) -> dict[str, Any]:
    edges = {
        column: [dg.TableColumnDep(dg.AssetKey([*prefix, table]), upstream) for table, upstream, _ in sources]
        for column, sources in lineage.items()
    }
    return {"dagster/row_count": rows, "dagster/column_lineage": dg.TableColumnLineage(edges)}


def of_written(stored: Stored, prefix: Sequence[str]) -> dict[str, Any]:
    """Column lineage is bulky, so only the event that rewrites a table has it."""
    return of_stored(stored) | of_rows(stored.rows, stored.lineage, prefix)


def of_stored(stored: Stored) -> dict[str, Any]:
    about: dict[str, Any] = {"dagster/row_count": stored.rows, "path": dg.MetadataValue.path(stored.path)}
    if stored.why_absent:
        about["left_out_because"] = stored.why_absent
    if stored.path.stem in _SETTING:
        about["files"] = dg.MetadataValue.json(scan(stored.path).collect()["path"].to_list())
    return about


def of_check(key: dg.AssetCheckKey, stored: Stored) -> dg.AssetCheckResult:
    """A table that was left out has no row that breaks a rule."""
    failed = next((check for check in stored.checks if check.check_name == key.name and not check.is_passed), None)
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=not failed,
        severity=dg.AssetCheckSeverity.WARN if failed and not failed.is_blocking else dg.AssetCheckSeverity.ERROR,
        description=failed.detail if failed else stored.why_absent,
    )
