"""A PostgreSQL schema, with comments and keys.

One transaction refills the tables in place, so views, grants and indexes that users add outlive an export. Rows are
deleted, because TRUNCATE would block readers and show empty tables to a transaction that began earlier.
"""

import secrets

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Identifier, Literal

from firehorizon.models.errors import InputError
from firehorizon.warehouse.export.selection import ExportedTable, Selection

_MARK = " Exported by firehorizon as {}."
"""Ends the comment on each of our tables. No other is ever changed, not even one of ours that was renamed."""
_MAX_NAME_BYTES = 63
_TYPES = {
    "VARCHAR": "text",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
    "BOOLEAN": "boolean",
    "INTEGER": "integer",
    "BIGINT": "bigint",
    "FLOAT": "real",
    "DOUBLE": "double precision",
}
_RELATIONS = """
    SELECT relname, coalesce(obj_description(c.oid, 'pg_class'), '')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s
"""
_COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod), attnotnull
    FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
"""
_KEY = """
    SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE conrelid = %s::regclass AND starts_with(conname, 'firehorizon_key_')
"""
_FRAGILE_REFERENCES = """
    SELECT conname, conrelid::regclass::text FROM pg_constraint
    WHERE confrelid = %s::regclass AND NOT (condeferrable AND confdeltype = 'a')
"""


def write_schema(selection: Selection, address: str, schema: str) -> list[str]:
    if not 0 < len(schema.encode()) <= _MAX_NAME_BYTES:
        raise InputError(f"--schema must have 1 to {_MAX_NAME_BYTES} characters.")
    parameters = _parameters(address)
    try:
        with psycopg.connect(**{"connect_timeout": "20"} | parameters | {"client_encoding": "UTF8"}) as db:  # type: ignore[arg-type]
            selection, dropped = _replace_tables(db, selection, schema)
            where = f"schema {schema} of database {db.info.dbname} on {db.info.host}"
    except psycopg.Error as error:
        cause = " ".join(filter(None, [error.diag.message_primary, error.diag.message_detail])) or str(error)
        raise InputError(f"PostgreSQL took no part of the export: {' '.join(cause.split())}") from None
    notes = [f"Dropped {name}, which this release does not have." for name in dropped]
    return [f"Exported {len(selection.tables)} tables to {where}.", *notes]


def _parameters(address: str) -> dict[str, str]:
    """An unescaped `@` or `/` would put part of a password in the host, port or database, which errors repeat."""
    try:
        found = {name: str(value) for name, value in conninfo_to_dict(address).items()}
    except (psycopg.Error, UnicodeError):
        found = {"port": "unreadable"}
    if "@" in found.get("host", "") + found.get("dbname", "") or found.get("port", "").strip("0123456789,"):
        raise InputError(
            "The address is not of the form postgresql://USER@HOST:PORT/DATABASE. "
            "If it holds a password, give that in PGPASSWORD or ~/.pgpass instead, where it needs no escaping."
        )
    return found


def _replace_tables(db: psycopg.Connection, selection: Selection, schema: str) -> tuple[Selection, list[str]]:
    """Tables that an earlier export wrote are refilled too, or dropped if they are gone, so that none is left stale."""
    db.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET CONSTRAINTS ALL DEFERRED")
    db.execute("SELECT pg_advisory_xact_lock(hashtext('firehorizon'), hashtext(%s))", [schema])
    # IF NOT EXISTS would need the right to create schemas, even where this one exists.
    if not db.execute("SELECT FROM pg_namespace WHERE nspname = %s", [schema]).rowcount:
        db.execute(SQL("CREATE SCHEMA {}").format(Identifier(schema)))
    comments: dict[str, str] = dict(db.execute(_RELATIONS, [schema]).fetchall())
    ours = sorted(name for name, comment in comments.items() if comment.endswith(_MARK.format(name)))
    selection = selection.adding(name for name in ours if name in selection.published)
    for name in selection.names:
        if name in comments and name not in ours:
            raise InputError(
                f"{schema}.{name} lacks the comment that an export gives its tables, so it is taken to be yours. "
                "Rename it, or choose another --schema."
            )
    exported_columns = set()
    if "meta_columns" in ours:
        query = SQL("SELECT table_name, column_name FROM {}").format(Identifier(schema, "meta_columns"))
        exported_columns = set(db.execute(query))
    exported_columns |= {(table.name, column.name) for table in selection.tables for column in table.columns}
    for name in ours:
        _refuse_to_lose_data(db, schema, name, exported_columns)

    dropped = [name for name in ours if name not in selection.names]
    for name in dropped:
        db.execute(SQL("DROP TABLE {}").format(Identifier(schema, name)))
    for table in selection.tables:
        qualified = Identifier(schema, table.name)
        db.execute(SQL("DELETE FROM ONLY {}" if table.name in ours else "CREATE TABLE {} ()").format(qualified))
        _shape(db, qualified, table)
        _fill(db, qualified, selection, table)
    return selection, dropped


def _refuse_to_lose_data(db: psycopg.Connection, schema: str, name: str, exported_columns: set[tuple]) -> None:
    qualified = Identifier(schema, name).as_string(db)
    for column, *_ in db.execute(_COLUMNS, [qualified]):
        if (name, column) not in exported_columns:
            raise InputError(
                f"No export added the column {column} to {schema}.{name}, and this one would empty it. "
                "Move it to a table of your own."
            )
    for constraint, referrer in db.execute(_FRAGILE_REFERENCES, [qualified]):
        raise InputError(
            f"The foreign key {constraint} of {referrer} does not let the rows of {schema}.{name} be replaced without "
            "harm to yours. Make it DEFERRABLE and ON DELETE NO ACTION."
        )


def _shape(db: psycopg.Connection, qualified: Identifier, table: ExportedTable) -> None:
    """Give an empty table the release's columns and key. ALTER blocks readers, so only what differs is altered."""

    def alter(change: str, *names: str) -> None:
        db.execute(SQL("ALTER TABLE {} " + change).format(qualified, *map(Identifier, names)))

    key = [column.name for column in table.key]
    kind = "UNIQUE" if any(column.is_nullable for column in table.key) else "PRIMARY KEY"
    old_key = db.execute(_KEY, [qualified.as_string(db)]).fetchone()
    is_same_key = old_key and old_key[1].replace('"', "") == f"{kind} ({', '.join(key)})"
    if old_key and not is_same_key:
        alter("DROP CONSTRAINT {}", old_key[0])

    existing = {name: found for name, *found in db.execute(_COLUMNS, [qualified.as_string(db)])}
    for name in existing.keys() - {column.name for column in table.columns}:
        alter("DROP COLUMN {}", name)
    for column in table.columns:
        sql_type = _TYPES[column.type]
        if column.name not in existing:
            alter("ADD COLUMN {} " + sql_type, column.name)
        old_type, was_required = existing.get(column.name, (sql_type, False))
        if old_type != sql_type:
            alter("ALTER COLUMN {} TYPE " + sql_type + " USING NULL", column.name)
        if was_required == column.is_nullable:
            alter("ALTER COLUMN {} " + ("DROP" if column.is_nullable else "SET") + " NOT NULL", column.name)

    if key and not is_same_key:
        key_name = f"firehorizon_key_{secrets.token_hex(4)}"  # A renamed table keeps its key's name.
        alter("ADD CONSTRAINT {} " + kind + f" ({', '.join(['{}'] * len(key))})", key_name, *key)


def _fill(db: psycopg.Connection, qualified: Identifier, selection: Selection, table: ExportedTable) -> None:
    db.execute(SQL("COMMENT ON TABLE {} IS {}").format(qualified, Literal(table.comment + _MARK.format(table.name))))
    for column in table.columns:
        comment = SQL("COMMENT ON COLUMN {}.{} IS {}")
        db.execute(comment.format(qualified, Identifier(column.name), Literal(column.comment)))
    names, rows = SQL(", ").join(Identifier(column.name) for column in table.columns), selection.rows(table)
    with db.cursor().copy(SQL("COPY {} ({}) FROM STDIN").format(qualified, names)) as copy:
        for batch in rows.to_arrow_reader(50_000):
            for row in zip(*(values.to_pylist() for values in batch.columns), strict=True):
                copy.write_row(row)
    db.execute(SQL("ANALYZE {}").format(qualified))
