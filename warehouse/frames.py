"""Bringing a step's rows into the declared shape of their table."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from firehorizon.warehouse.catalog.schema import Table

if TYPE_CHECKING:
    import xarray as xr

type Rows = pl.DataFrame | xr.Dataset

POLARS_TYPES: dict[str, pl.DataType] = {
    "VARCHAR": pl.String(),
    "DATE": pl.Date(),
    "TIMESTAMP": pl.Datetime("us"),
    "BOOLEAN": pl.Boolean(),
    "INTEGER": pl.Int32(),
    "BIGINT": pl.Int64(),
    "FLOAT": pl.Float32(),
    "DOUBLE": pl.Float64(),
}


def schema(table: Table) -> pl.Schema:
    return pl.Schema({column.name: POLARS_TYPES[column.type] for column in table.columns})


def scan(path: Path) -> pl.LazyFrame:
    """Exactly this Parquet file, whatever its path holds that Polars would take for a glob or a partition."""
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def conform(table: Table, pieces: list[Rows], regions: Callable[[], pl.DataFrame] | None = None) -> pl.DataFrame:
    """The pieces stacked, with the declared columns and types, in key order. `regions` supplies `region_set`."""
    frames = [pl.DataFrame(schema=schema(table))]
    for piece in pieces:
        if not isinstance(piece, pl.DataFrame):
            from firehorizon.warehouse.adapter import to_frame  # xarray is slow to import, and SQL steps do without

            piece = to_frame(piece)
        if piece.is_empty():
            continue
        if regions and "region_set" in schema(table) and "region_set" not in piece.columns:
            known = regions()
            piece = piece.with_columns(region_set=pl.col("region").replace_strict(known["region"], known["region_set"]))
        absent = [c for c in table.columns if c.name not in piece.columns]
        if required := [c.name for c in absent if not c.nullable]:
            raise ValueError(f"Rows for {table.name} lack the columns {required}.")
        piece = piece.with_columns(pl.lit(None).alias(c.name) for c in absent)
        frames.append(piece.select(pl.col(name).cast(kind) for name, kind in schema(table).items()))
    return pl.concat(frames).sort([column.name for column in table.key], maintain_order=True)
