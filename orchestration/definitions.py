"""The Dagster graph: an asset for each table, its checks, one job and a monthly schedule."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from firehorizon.orchestration import metadata
from firehorizon.orchestration.failures import explain
from firehorizon.orchestration.session import Session
from firehorizon.warehouse.checks import checks_of
from firehorizon.warehouse.release.assemble import MADE_WHILE_PUBLISHING
from firehorizon.warehouse.steps import Step
from firehorizon.warehouse.version import code_version

JOB = "build_warehouse"
PUBLISHED = "warehouse"


class Progress:
    """Hears how a run is going. In the UI nobody listens, since Dagster's own log shows it."""

    def say(self, message: str) -> None: ...

    def start(self) -> None: ...

    def finish(self, name: str, *, is_reused: bool) -> None: ...


def definitions(session: Session, progress: Progress) -> dg.Definitions:
    """The command line and the UI both run these."""

    def hold_lock(context: dg.InitResourceContext) -> Iterator[None]:
        with session.folder.locked(context.log.info if context.log else progress.say):
            yield

    # The history keeps every event. The terminal would get a thousand lines a run.
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    job = dg.define_asset_job(JOB, config=quiet, description="Rebuilds what is stale, checks it and publishes it.")
    schedule = dg.ScheduleDefinition(
        name="monthly_forecast",
        job=job,
        cron_schedule="0 12 8 * *",
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.STOPPED if session.is_synthetic else dg.DefaultScheduleStatus.RUNNING,
        description="Issues the next forecast on the 8th, by when the sources usually hold the month before.",
    )
    return dg.Definitions(
        assets=[*(_step_assets(step, session, progress) for step in session.steps), _publish(session, progress)],
        jobs=[job],
        schedules=[schedule],
        resources={"lock": dg.ResourceDefinition(hold_lock, description="One run at a time in the output folder.")},
        # A process for each step would cost seconds a step; steps use threads instead.
        executor=dg.in_process_executor,
    )


@contextmanager
def _working(
    name: str, session: Session, progress: Progress, context: dg.AssetExecutionContext
) -> Iterator[Callable[[str], None]]:
    """Keep the first failure's message, and start no more work after it."""
    if session.failure:
        raise dg.Failure("Not run, because an earlier step failed.")

    def say(message: str) -> None:
        context.log.info(message)
        progress.say(message)

    try:
        yield say
    except Exception as error:
        session.failure = explain(error, f"Step {name}", session.folder.root)
        raise dg.Failure(session.failure) from error


def _step_assets(step: Step, session: Session, progress: Progress) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=step.name,
        description=step.description,
        specs=[
            dg.AssetSpec(
                table.name,
                deps=[upstream.name for upstream in step.reads],
                description=table.comment,
                group_name=step.group,
                code_version=code_version(),
                metadata=metadata.of_table(table),
                kinds={"parquet"},
            )
            for table in step.writes
        ],
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=table.name, description=check.description, blocking=check.is_blocking)
            for table in step.writes
            for check in checks_of(table)
        ],
        required_resource_keys={"lock"},
        can_subset=True,
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        progress.start()
        with _working(step.name, session, progress, context) as say:
            outcome = session.ensure(step, say)
        for name, stored in outcome.tables.items():
            if dg.AssetKey(name) in context.selected_asset_keys:
                about = metadata.of_result(stored, outcome, is_synthetic=session.is_synthetic)
                yield dg.MaterializeResult(asset_key=name, data_version=dg.DataVersion(stored.sha256), metadata=about)
            for check in stored.checks:
                if dg.AssetCheckKey(dg.AssetKey(name), check.check_name) in context.selected_asset_check_keys:
                    yield metadata.of_check(name, check)
        with _working(step.name, session, progress, context):
            for stored in outcome.tables.values():
                stored.require_checks()
        progress.finish(step.name, is_reused=outcome.is_reused)

    return materialize


def _publish(session: Session, progress: Progress) -> dg.AssetsDefinition:
    tables = [table.name for step in session.steps for table in step.writes if table.is_published]

    @dg.multi_asset(
        name="publish",
        specs=[
            dg.AssetSpec(
                PUBLISHED,
                deps=tables,
                description="The published database, Parquet files, data package and report. They change all at "
                "once, and only if every blocking check has passed.",
                group_name="published",
                code_version=code_version(),
                kinds={"duckdb"},
            ),
            *(
                dg.AssetSpec(
                    table.name,
                    deps=[PUBLISHED],
                    description=table.comment,
                    group_name="published",
                    metadata=metadata.of_table(table),
                    skippable=True,
                )
                for table in MADE_WHILE_PUBLISHING
            ),
        ],
        required_resource_keys={"lock"},
    )
    def publish(context: dg.AssetExecutionContext) -> Iterator[Any]:
        progress.start()
        with _working("publish", session, progress, context) as say:
            release = session.publish(context.run.run_id, say)
        about: dict[str, Any] = {"folder": dg.MetadataValue.path(session.folder.root), "release": release.name}
        yield dg.MaterializeResult(
            asset_key=PUBLISHED, data_version=dg.DataVersion(release.fingerprint), metadata=about
        )
        for table in MADE_WHILE_PUBLISHING:
            if entry := release.tables.get(table.name):
                version = dg.DataVersion(release.files[entry.file])
                about = metadata.of_rows(entry.rows, entry.lineage)
                yield dg.MaterializeResult(asset_key=table.name, data_version=version, metadata=about)
        for path in (session.folder.releases / release.name / "exports").glob("*.png"):
            yield dg.AssetObservation(path.stem, metadata=metadata.of_plot(path))
        progress.finish("publish", is_reused=release.run_id != context.run.run_id)

    return publish
