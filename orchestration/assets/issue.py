"""How current this month's issue is, and what the previous month's said."""

from datetime import UTC, date, datetime

import polars as pl

from firehorizon.orchestration.assets.archive import ledger_of
from firehorizon.orchestration.replay import replay_outlook
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.catalog.files import INPUT_FILES
from firehorizon.warehouse.catalog.issue import ISSUE_STATUS, PREVIOUS_OUTLOOK
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.release.archive import FIRE_MONTHS, MONTHS, Archive
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.steps import Outputs, Run, step

_COMPARED = {MONTHS: ["vpd_hpa", "p_above"], FIRE_MONTHS: ["p_very_large_fire", "fires_expected"]}
_USUAL_DELAY_MONTHS = 2
"""A month's observations arrive early in the next, so at its start they end two months before."""


def _months_after(month: date, count: int) -> date:
    year, index = divmod(month.year * 12 + month.month - 1 + count, 12)
    return date(year, index + 1, 1)


def _observed_through(run: Run, archive: Archive) -> date | None:
    return run.read(archive.forecast).select(archive.observed_through.max()).item()


@step(
    "joint",
    "outlook",
    may_read=[*(archive.forecast for archive in _COMPARED), *INPUT_FILES.values()],
    writes=[ISSUE_STATUS],
    options=[Settings],
    is_always_run=True,
)
def judge_issue(run: Run) -> Outputs:
    """Says of each half's outlook whether it is a replay, made in hindsight, or from stale data."""
    settings, rows = run.options(Settings), []
    as_of = settings.last_month
    issued_in = _months_after(as_of, 1) if as_of else datetime.now(UTC).date().replace(day=1)
    for archive in (archive for archive in _COMPARED if getattr(settings, archive.observed.half)):
        half, last = archive.observed.half, _observed_through(run, archive)
        failed = {
            setting: reasons
            for (its_half, setting), files in INPUT_FILES.items()
            if its_half == half
            and (
                reasons := run.failed.get(files.name)
                or " ".join(run.read(files)["stale_reason"].drop_nulls().unique().sort())
            )
        }
        stale = [reason for setting, reason in failed.items() if setting != "climate_models"]
        # The dates of synthetic data say nothing of their age.
        if last and last < _months_after(issued_in, -_USUAL_DELAY_MONTHS) and not ledger_of(run).is_synthetic:
            stale.append(f"The observations end in {last:%B %Y}.")
        rows.append(
            {
                "half": half,
                "observed_through": last,
                "as_of": as_of,
                "is_replay": bool(as_of),
                "is_hindsight": bool(as_of or (last and issued_in >= _months_after(last, 2))),
                "is_stale": bool(stale),
                "stale_reason": " ".join(stale) or None,
                "failed_sources": " ".join(failed.values()) or None,
            }
        )
    return {ISSUE_STATUS: pl.DataFrame(rows)}


@step(
    "joint",
    "outlook",
    may_read=[t for archive in _COMPARED for t in (archive.forecast, archive.table, *archive.observed.tables)],
    writes=[PREVIOUS_OUTLOOK],
    options=[Settings],
    is_always_run=True,
)
def recall_previous_issue(run: Run) -> Outputs:
    """Takes the previous month's issue from the archives, and replays it for the regions that they lack."""
    halves = [_previous(run, archive) for archive in _COMPARED if run.has(archive.forecast)]
    both = pl.concat([conform(PREVIOUS_OUTLOOK, []), *halves], how="diagonal_relaxed")
    merged = both.group_by("region", "valid_month").agg(
        pl.col("region_set", *(name for names in _COMPARED.values() for name in names)).drop_nulls().last(),
        pl.min("previous_observed_through"),
        pl.any("is_replayed"),
    )
    return {PREVIOUS_OUTLOOK: merged.sort("region", "valid_month")}


def _previous(run: Run, archive: Archive) -> pl.DataFrame:
    """One half's rows of `previous_outlook`. A real issue is preferred to hindsight, and then the latest."""
    month = _months_after(_observed_through(run, archive) or date.max, -1)
    columns = ["region", "valid_month", "region_set", *_COMPARED[archive]]
    issued = run.read(archive.table).filter(archive.observed_through == month).drop_nulls(columns)
    same_record = archive.observed.same_record(issued, run.paths, ledger_of(run))
    rows = (
        issued.join(same_record, ["record_sha256", "region"], "semi")
        .sort(~pl.col("is_hindsight"), "issue")
        .unique(["region", "valid_month"], keep="last")
        .select(*columns, is_replayed="is_hindsight")
    )
    if not set(run.read(archive.forecast)["region"]) <= set(rows["region"]):
        replayed = replay_outlook(run.options(Settings), Folder(run.out), archive.forecast, month, run.say)
        lacking = replayed.filter(archive.observed_through == month).join(rows, "region", "anti")
        rows = pl.concat([rows, lacking.select(*columns, is_replayed=True)])
    return rows.with_columns(previous_observed_through=month)
