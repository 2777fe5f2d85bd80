"""Which upstream columns each column comes from.

For a table that is one query's result, the query is parsed (`sql`). For a model's table, labels are `copied` from
columns of the same name, and a value is taken to depend on every value that the step reads (`model`).
"""

from collections.abc import Sequence

from firehorizon.warehouse.catalog.schema import Table

type Lineage = dict[str, list[list[str]]]


def column_lineage(
    table: Table, reads: Sequence[Table], query: str | None = None, absent: Sequence[Table] = ()
) -> Lineage:
    """For each column, its `[table, column, derivation]` sources. The query may name `absent` tables too."""
    traced = _parse(query, [*reads, *absent]) if query else {}
    present = {up.name for up in reads}
    parsed = {name: [source for source in sources if source[0] in present] for name, sources in traced.items()}
    values = [[up.name, column.name, "model"] for up in reads for column in up.values]
    lineage = {}
    for column in table.columns:
        holders = [up for up in reads if any(other.name == column.name for other in up.columns)]
        is_label = column in table.key or column.name == "region_set"
        copied = [[up.name, column.name, "copied"] for up in holders if is_label]
        lineage[column.name] = parsed.get(column.name) or copied or values
    return lineage


def _parse(query: str, reads: Sequence[Table]) -> Lineage:
    from sqlglot import exp
    from sqlglot.errors import SqlglotError
    from sqlglot.lineage import lineage

    schema = {table.name: {column.name: column.type for column in table.columns} for table in reads}
    try:
        nodes = lineage(None, query, schema=schema, dialect="duckdb")
    except SqlglotError:
        return {}  # Syntax that the parser lacks; the coarser lineage is still true.
    parsed = {}
    for name, node in nodes.items():
        leaves = {
            (leaf.source.name if isinstance(leaf.source, exp.Table) else "", leaf.name.split(".")[-1].strip('"'))
            for leaf in node.walk()
            if not leaf.downstream and isinstance(leaf.source, exp.Table | exp.Placeholder)
        }
        if all(column in schema.get(table, ()) for table, column in leaves):
            parsed[name] = [[table, column, "sql"] for table, column in sorted(leaves)]
    return parsed
