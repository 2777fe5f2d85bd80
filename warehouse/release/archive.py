"""The archives: issuing a forecast into one, and scoring it against the record that it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from firehorizon.warehouse import queries
from firehorizon.warehouse.catalog import archive as tables
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS, VPD_GRID, VPD_REGION_CELLS
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST
from firehorizon.warehouse.catalog.vpd_outlook import VPD_MONTHLY_FORECAST
from firehorizon.warehouse.frames import conform, scan
from firehorizon.warehouse.release.ledger import Ledger

type Paths = Mapping[str, Path]

_ROUND_OFF = 1e-6


@dataclass(frozen=True)
class Observed:
    """The observations that forecasts are scored against.

    `query` sums them up from `tables`. A record that differs by over `tolerance` is another, not a revision. The
    ledger keeps its last `years`, which is enough to tell.
    """

    half: str
    tables: tuple[Table, ...]
    query: str
    tolerance: float
    years: int

    def record(self, paths: Paths) -> pl.DataFrame:
        return queries.select(queries.text(self.query), paths, {}, {})

    def keep(self, paths: Paths, ledger: Ledger) -> str:
        """Keep the record in `paths` in the ledger, and return its checksum."""
        month = pl.col("month")
        return ledger.keep_record(self.record(paths).filter(month > month.max().dt.offset_by(f"-{self.years}y")))

    def same_record(self, issued: pl.DataFrame, paths: Paths, ledger: Ledger) -> pl.DataFrame:
        """Each `record_sha256` and `region` of archived rows whose record is the one in `paths`."""
        record = self.record(paths)
        none = record.clear().with_columns(record_sha256=pl.lit(""))
        earlier = pl.concat([none, *ledger.records(issued["record_sha256"].drop_nulls().unique())])
        frames = {"record": record, "earlier_records": earlier}
        return queries.select(queries.text("archive/same_record"), {}, frames, {"tolerance": self.tolerance})


@dataclass(frozen=True, eq=False)
class Archive:
    """`query` gives the latest rows of `table` from `forecast`. `observed_through` is a row's last observed month."""

    table: Table
    forecast: Table
    query: str
    observed: Observed
    observed_through: pl.Expr
    scores: Table | None = None

    def is_late(self, issued_on: pl.Expr) -> pl.Expr:
        """Whether a row's first unobserved month had ended by then."""
        return issued_on >= self.observed_through.dt.offset_by("2mo")


VPD = Observed("vpd", (VPD_GRID, VPD_REGION_CELLS), "archive/vpd_record", tolerance=0.05, years=3)
FIRES = Observed("fire", (LARGE_FIRES, FIRE_PERIODS, FIRE_REGIONS), "archive/fire_record", tolerance=0.2, years=30)
SEASONS = Archive(
    tables.VPD_FORECAST_ARCHIVE,
    VPD_FORECAST,
    "archive/vpd_forecast_issued",
    VPD,
    pl.col("init_month").dt.offset_by("1mo"),
    tables.VPD_FORECAST_SCORES,
)
MONTHS = Archive(
    tables.VPD_MONTHLY_ARCHIVE, VPD_MONTHLY_FORECAST, "archive/vpd_monthly_issued", VPD, pl.col("observed_through")
)
FIRE_MONTHS = Archive(
    tables.VLF_OUTLOOK_ARCHIVE,
    VLF_OUTLOOK,
    "archive/vlf_outlook_issued",
    FIRES,
    pl.col("init_month"),
    tables.VLF_OUTLOOK_SCORES,
)
ARCHIVES = (SEASONS, MONTHS, FIRE_MONTHS)


def new_issues(table: Table, earlier: pl.DataFrame, forecast: pl.DataFrame) -> pl.DataFrame:
    """The rows of `forecast` that say something new, numbered.

    A row in hindsight adds nothing to the last real issue, or the last in hindsight, if it repeats it. A real row
    is compared with the last real issue alone.
    """
    start = [column.name for column in table.key if column != tables.ISSUE]
    last = earlier.sort("issue").unique([*start, "is_hindsight"], keep="last")
    differs = [
        (pl.col(c.name) - pl.col(f"{c.name}_last")).abs() > _ROUND_OFF
        if c.type == "DOUBLE"
        else pl.col(c.name) != pl.col(f"{c.name}_last")
        for c in table.values
        if c not in tables.STAMP
    ]
    repeated = forecast.join(last, start, suffix="_last").filter(
        ~pl.any_horizontal(differs).fill_null(False), pl.col("is_hindsight") | ~pl.col("is_hindsight_last")
    )
    numbers = earlier.group_by(start).agg(pl.max("issue"))
    new = forecast.join(repeated, start, "anti").join(numbers, start, "left")
    return new.with_columns(pl.col("issue").fill_null(0) + 1)


def with_latest(
    archive: Archive, paths: Paths, ledger: Ledger, stamp: Mapping[str, str | date], is_replay: bool
) -> pl.DataFrame:
    """The ledger's rows of an archive, and whatever the forecast in `paths` adds to them."""
    earlier = ledger.rows(archive.table)
    if archive.forecast.name not in paths:
        return earlier
    checksum = archive.observed.keep(paths, ledger)
    latest = _select(archive, archive.query, paths, {})
    latest = latest.with_columns(
        **{name: pl.lit(value) for name, value in stamp.items()}, record_sha256=pl.lit(checksum)
    )
    latest = latest.with_columns(is_hindsight=archive.is_late(pl.col("issued_on")) | is_replay)
    return conform(archive.table, [earlier, new_issues(archive.table, earlier, latest)])


def scored(archive: Archive, scores: Table, paths: Paths, ledger: Ledger) -> pl.DataFrame:
    """The rows of an archive's `scores`, from the archive and the observations in `paths`."""
    same_record = archive.observed.same_record(scan(paths[archive.table.name]).collect(), paths, ledger)
    return _select(archive, f"archive/{scores.name}", paths, {"same_record": same_record})


def take_in_releases(archive: Archive, ledger: Ledger) -> None:
    """Bring into the ledger every row of this archive that a kept release holds, of any format."""
    folder, name = ledger.folder, archive.table.name
    for release in folder.kept():
        if name not in release.tables or release.provenance.is_synthetic != ledger.is_synthetic:
            continue
        entry = release.tables[name]
        if not folder.is_intact(release, entry.file) and folder.ledger_rows(name, ledger.is_synthetic) >= entry.rows:
            continue
        rows = scan(folder.intact_file(release, entry.file)).collect()
        same_by = rows.columns
        if release.format_version == 1:
            paths = {
                table.name: folder.home(release) / f"parquet/{table.name}.parquet" for table in archive.observed.tables
            }
            has_record = all(path.exists() for path in paths.values())
            rows = rows.with_columns(
                is_hindsight=archive.is_late(pl.col("issued_on")),
                record_sha256=pl.lit(archive.observed.keep(paths, ledger) if has_record else None),
            )
        ledger.add(archive.table, rows, same_by)


def _select(archive: Archive, query: str, paths: Paths, frames: dict[str, pl.DataFrame]) -> pl.DataFrame:
    if archive is SEASONS:
        frames["observed_vpd"] = queries.select(queries.text("archive/observed_vpd"), paths, {}, {})
    return queries.select(queries.text(query), paths, frames, {})
