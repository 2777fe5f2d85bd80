"""Adding the latest forecasts to the archives, and scoring all that can be scored by now."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from firehorizon.warehouse.catalog import archive
from firehorizon.warehouse.catalog.fire_inputs import FIRE_OCCURRENCE, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_GRID, VPD_REGION_CELLS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.release.draft import Draft
from firehorizon.warehouse.sources.local import digest

_ROUND_OFF = 1e-6


def add_archives(draft: Draft) -> None:
    """The archives of the last release must have been carried over."""
    if VPD_FORECAST in draft:
        grid = (VPD_GRID, VPD_REGION_CELLS)
        observed = {"observed_vpd": draft.using(*grid).query("archive/observed_vpd")}
        _issue(draft, archive.VPD_FORECAST_ARCHIVE, "vpd_forecast_issued", (VPD_FORECAST, *grid), observed, "vpd.")
        _score(draft, archive.VPD_FORECAST_SCORES, (archive.VPD_FORECAST_ARCHIVE, *grid), observed)
    if VLF_OUTLOOK in draft:
        _issue(draft, archive.VLF_OUTLOOK_ARCHIVE, "vlf_outlook_issued", (VLF_OUTLOOK, FIRE_REGIONS), {}, "")
    if archive.VLF_OUTLOOK_ARCHIVE in draft:
        reads = (archive.VLF_OUTLOOK_ARCHIVE, FIRE_OCCURRENCE, LARGE_FIRES, FIRE_REGIONS)
        _score(draft, archive.VLF_OUTLOOK_SCORES, reads, {})


def new_issues(table: Table, earlier: pl.DataFrame, forecast: pl.DataFrame) -> pl.DataFrame:
    """The rows of `forecast` that say something else than the last issue did, numbered."""
    key = [column.name for column in table.key if column != archive.ISSUE]
    last = earlier.sort("issue").unique(key, keep="last")
    differs = [
        (pl.col(c.name) - pl.col(f"{c.name}_last")).abs() > _ROUND_OFF
        if c.type == "DOUBLE"
        else pl.col(c.name) != pl.col(f"{c.name}_last")
        for c in table.values
        if c not in archive.STAMP
    ]
    changed = forecast.join(last, on=key, how="left", suffix="_last").filter(
        pl.any_horizontal(pl.col("issue").is_null(), *differs)
    )
    return changed.select(*forecast.columns, issue=pl.col("issue").fill_null(0) + 1)


def _issue(
    draft: Draft, table: Table, query: str, reads: Sequence[Table], frames: dict[str, pl.DataFrame], inputs: str
) -> None:
    """`inputs` starts the names of the settings whose files the forecast is made from."""
    release = draft.release
    earlier = draft.using(table).read(table) if table in draft else conform(table, [])
    added = new_issues(table, earlier, draft.using(*reads).query(f"archive/{query}", frames)).with_columns(
        issued_on=datetime.fromisoformat(release.provenance.built_at).date(),
        inputs_sha256=pl.lit(digest(sorted(s["sha256"] for s in release.sources if s["input"].startswith(inputs)))),
        code_version=pl.lit(release.runs[release.tables[reads[0].name].run_id].code_version),
    )
    draft.add(table, "archive", conform(table, [earlier, added]), reads, f"archive/{query}")


def _score(draft: Draft, table: Table, reads: Sequence[Table], frames: dict[str, pl.DataFrame]) -> None:
    query = f"archive/{table.name}"
    draft.add(table, "release", draft.using(*reads).query(query, frames), reads, query)
