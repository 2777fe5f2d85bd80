"""Tables about the warehouse itself."""

from firehorizon.warehouse.catalog.files import FILE_VALUES, PATH
from firehorizon.warehouse.catalog.schema import Column, Table

_TABLE = Column("table_name", "VARCHAR", "Name of a published table.")
_COLUMN = Column("column_name", "VARCHAR", "Name of one of its columns.")
_DESCRIPTION = Column("description", "VARCHAR", "What it means.")

META_TABLES = Table(
    "meta_tables",
    "Each published table, and the run, code, seed and settings that made it.",
    (_TABLE,),
    (
        _DESCRIPTION,
        Column(
            "half",
            "VARCHAR",
            "The half that makes it. `joint` draws on either, `archive` outlives both, `release` describes the rest.",
            allowed=("vpd", "fire", "joint", "archive", "release"),
        ),
        Column(
            "purpose",
            "VARCHAR",
            "`decision`: to plan by. `paper`: reproduces a published method. `input`: data as loaded. "
            "`diagnosis`: for checking a model or a run.",
            allowed=("decision", "paper", "input", "diagnosis"),
        ),
        Column("row_count", "BIGINT", "How many rows it has.", low=0),
        Column(
            "reaches_through",
            "DATE",
            "For verification and projections, which move on when a year completes: the last month they have seen.",
            nullable=True,
        ),
        Column("is_stale", "BOOLEAN", "Whether it could not be rebuilt, and is carried over from an earlier run."),
        Column("stale_reason", "VARCHAR", "Why it could not be rebuilt.", nullable=True),
        Column("run_id", "VARCHAR", "The Dagster run that last brought it up to date."),
        Column("built_at", "TIMESTAMP", "When that run published, in UTC."),
        Column("is_synthetic", "BOOLEAN", "Whether it comes from synthetic inputs."),
        Column("code_version", "VARCHAR", "Release number, and a checksum of the code and numerical libraries."),
        Column("seed", "BIGINT", "The seed of that run."),
        Column("settings_json", "VARCHAR", "Every setting of that run, defaults included."),
        Column("format_version", "INTEGER", "Version of the stored format."),
    ),
)
META_COLUMNS = Table(
    "meta_columns",
    "The data dictionary: each column of each published table.",
    (_TABLE, _COLUMN),
    (
        Column("position", "INTEGER", "Its place in the table, from 1."),
        Column("data_type", "VARCHAR", "Its SQL type."),
        _DESCRIPTION,
        Column("unit", "VARCHAR", "Its unit, if it has one.", nullable=True),
        Column("is_key", "BOOLEAN", "Whether it is part of the table's key."),
        Column("is_nullable", "BOOLEAN", "Whether it may be null."),
    ),
)
META_SOURCES = Table(
    "meta_sources",
    "Each input file, with its checksum. A source that has never given a file has one row, with the reason.",
    (Column("input", "VARCHAR", "The setting that names the file, such as `vpd.sst`."), PATH),
    tuple(column.but(nullable=True) for column in FILE_VALUES),
)
META_LINEAGE = Table(
    "meta_lineage",
    "What each table is made from. Follow it upstream to reach the files in `meta_sources`.",
    (_TABLE, Column("upstream_name", "VARCHAR", "A table's name, or a `path` of `meta_sources`.")),
    (Column("upstream_kind", "VARCHAR", "Which of the two it is.", allowed=("table", "file")),),
)
META_COLUMN_LINEAGE = Table(
    "meta_column_lineage",
    "The upstream columns that each column is made from. Columns read straight from files have no rows.",
    (
        _TABLE,
        _COLUMN,
        Column("upstream_name", "VARCHAR", "The upstream table."),
        Column("upstream_column", "VARCHAR", "The upstream column."),
    ),
    (
        Column(
            "derivation",
            "VARCHAR",
            "`sql`: traced through the query. `copied`: a label passed on. `model`: read by the model that made it.",
            allowed=("sql", "copied", "model"),
        ),
    ),
    may_be_empty=True,
)
META_CHECKS = Table(
    "meta_checks",
    "The result of each check on each data table. A failed blocking check stops publishing, so none appears here.",
    (_TABLE, Column("check_name", "VARCHAR", "Name of the check.")),
    (
        _DESCRIPTION,
        Column("is_blocking", "BOOLEAN", "Whether a failure stops publishing."),
        Column("is_passed", "BOOLEAN", "Whether the table passed."),
        Column("detail", "VARCHAR", "What a failed check found.", nullable=True),
    ),
)
META_LEFT_OUT = Table(
    "meta_left_out",
    "Each table that this run could not build, and why.",
    (_TABLE.but(meaning="Name of the missing table."),),
    (Column("reason", "VARCHAR", "What it lacks: a setting, enough data, or a download."),),
    may_be_empty=True,
)
META = (META_TABLES, META_COLUMNS, META_SOURCES, META_LINEAGE, META_COLUMN_LINEAGE, META_CHECKS, META_LEFT_OUT)
