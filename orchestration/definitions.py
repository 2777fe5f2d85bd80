"""The Dagster graph: an asset for each table, its checks, two jobs and a monthly schedule."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import dagster as dg

from firehorizon.orchestration import metadata
from firehorizon.orchestration.check import Say
from firehorizon.orchestration.project import Project
from firehorizon.orchestration.replay import backfill
from firehorizon.orchestration.resources import SettingsResource, parquet_io_manager
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.checks import rules_of
from firehorizon.warehouse.release.assemble import MADE_WHILE_PUBLISHING
from firehorizon.warehouse.steps import Step
from firehorizon.warehouse.task import step_version

JOB = "build_warehouse"
MONTHLY_JOB = "issue_months"
PUBLISHED = "warehouse"
MONTHS = dg.MonthlyPartitionsDefinition("1980-01", fmt="%Y-%m")


@dataclass(frozen=True)
class Graph:
    """Makes the definitions. Everything that they name starts with `prefix`, so they fit into any project.

    `say` hears what steps tell the user. `done` hears of each finished step, with its seconds or None if reused.
    """

    settings: SettingsResource
    prefix: tuple[str, ...] = ()
    say: Say = lambda message: None
    done: Callable[[str, float | None], None] = lambda name, seconds: None

    def definitions(self) -> dg.Definitions:
        assets = [*map(self._step_assets, self.settings.project.steps), self._warehouse()]
        with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):  # Its backfill policy.
            monthly = self._monthly_issue()
        build = dg.define_asset_job(
            self.name(JOB),
            dg.AssetSelection.assets(*assets),
            description="Rebuilds what is stale, checks it and publishes it.",
        )
        issue = dg.define_asset_job(
            self.name(MONTHLY_JOB),
            dg.AssetSelection.assets(*assets, monthly),
            description="The same, and then replays the chosen past months into the archives.",
        )
        schedule = dg.build_schedule_from_partitioned_job(
            issue,
            name=self.name("monthly_forecast"),
            day_of_month=8,
            hour_of_day=12,
            description="Issues the next forecast on the 8th, by when the sources usually hold the month before.",
        )
        resources = {self._settings_key: self.settings, self._tables_key: parquet_io_manager(self._settings_key)}
        return dg.Definitions([*assets, monthly], [schedule], jobs=[build, issue], resources=resources)

    def name(self, name: str) -> str:
        return "_".join((*self.prefix, name)).replace("-", "_").replace(".", "_")

    def key(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, name])

    @property
    def _settings_key(self) -> str:
        return self.name("firehorizon")

    @property
    def _tables_key(self) -> str:
        return self.name("firehorizon_tables")

    def _start(self, context: dg.AssetExecutionContext) -> tuple[Project, Say]:
        def say(message: str) -> None:
            context.log.info(message)
            self.say(message)

        return getattr(context.resources, self._settings_key).project, say

    def _spec(self, table: Table, group: str, deps: list[str], version: str | None = None) -> dg.AssetSpec:
        return dg.AssetSpec(
            self.key(table.name),
            deps=[self.key(name) for name in deps],
            description=table.comment,
            group_name=self.name(group),
            code_version=version,
            metadata=metadata.of_table(table, self.settings.project.settings),
            kinds={"parquet"},
            skippable=True,
        )

    def _step_assets(self, step: Step) -> dg.AssetsDefinition:
        in_graph = {table for other in self.settings.project.steps for table in other.writes}
        deps = [table.name for table in step.inputs if table in in_graph]
        specs = [self._spec(table, step.group, deps, step_version(step)) for table in step.writes]

        @dg.multi_asset(
            name=self.name(step.name),
            description=step.description,
            specs=[spec.with_io_manager_key(self._tables_key) for spec in specs],
            check_specs=[
                dg.AssetCheckSpec(rule.name, asset=spec.key, description=rule.description, blocking=rule.is_blocking)
                for table, spec in zip(step.writes, specs, strict=True)
                for rule in rules_of(table)
            ],
            required_resource_keys={self._settings_key},
            can_subset=True,
        )
        def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
            started, (project, say) = time.perf_counter(), self._start(context)
            if not step.inputs:
                project.check_ahead(say)
            task = project.task(step, say)
            selected = {table for table in step.writes if self.key(table.name) in context.selected_asset_keys}
            if tables := task.reuse():
                for table in selected:
                    about = metadata.of_stored(tables[table]) | {"is_reused": True}
                    yield dg.MaterializeResult(self.key(table.name), about, data_version=dg.DataVersion(task.version))
                seconds = None
            else:
                outputs = task.compute()
                for table in step.writes:
                    if table in selected:
                        value = (task, table, outputs[table])
                        version = dg.DataVersion(task.version)
                        yield dg.MaterializeResult(self.key(table.name), data_version=version, value=value)
                    else:  # A step rewrites all of its tables, so each gets an event.
                        about = metadata.of_written(task.write(table, outputs[table]), self.prefix)
                        context.log_event(dg.AssetMaterialization(self.key(table.name), metadata=about))
                tables, seconds = task.finish(), time.perf_counter() - started
            for key in context.selected_asset_check_keys:
                stored = next(stored for table, stored in tables.items() if table.name == key.asset_key.path[-1])
                yield metadata.of_check(key, stored)
            for stored in tables.values():
                stored.require_checks()
            self.done(step.name, seconds)

        return materialize

    def _warehouse(self) -> dg.AssetsDefinition:
        tables = [table.name for step in self.settings.project.steps for table in step.writes if table.is_published]
        warehouse = dg.AssetSpec(
            self.key(PUBLISHED),
            deps=map(self.key, tables),
            description="The published database, Parquet files, data package and report. They change all at once, "
            "and only if every table is up to date and has passed its blocking checks.",
            group_name=self.name("published"),
            kinds={"duckdb"},
            skippable=True,
        )

        @dg.multi_asset(
            name=self.name("publish"),
            specs=[warehouse, *(self._spec(table, "published", [PUBLISHED]) for table in MADE_WHILE_PUBLISHING)],
            required_resource_keys={self._settings_key},
            can_subset=True,
        )
        def publish(context: dg.AssetExecutionContext) -> Iterator[Any]:
            started, (project, say) = time.perf_counter(), self._start(context)
            release = project.publish(context.run.run_id, say)
            place = {"folder": dg.MetadataValue.path(project.folder.root), "release": release.name}
            made: list[tuple[str, dict[str, Any], str]] = [(PUBLISHED, place, release.fingerprint)]
            for entry in (release.tables[table.name] for table in MADE_WHILE_PUBLISHING):
                about = metadata.of_rows(entry.rows, entry.lineage, self.prefix)
                made.append((entry.name, about, release.files[entry.file]))
            for name, about, version in made:
                if self.key(name) in context.selected_asset_keys:
                    yield dg.MaterializeResult(self.key(name), about, data_version=dg.DataVersion(version))
                else:
                    context.log_event(dg.AssetMaterialization(self.key(name), metadata=about))
            self.done("publish", time.perf_counter() - started if release.run_id == context.run.run_id else None)

        return publish

    def _monthly_issue(self) -> dg.AssetsDefinition:
        @dg.asset(
            key=self.key("monthly_issue"),
            deps=[self.key(PUBLISHED)],
            group_name=self.name("published"),
            partitions_def=MONTHS,
            backfill_policy=dg.BackfillPolicy.single_run(),
            required_resource_keys={self._settings_key},
        )
        def monthly_issue(context: dg.AssetExecutionContext) -> None:
            """The issue made from what was known at the end of a month.

            The newest is the warehouse's own outlook. Earlier ones are replayed into the archives, and leave that
            outlook as it is.
            """
            project, say = self._start(context)
            is_chosen = context.has_partition_key or context.has_partition_key_range
            past = (
                [month for month in context.partition_keys if month != MONTHS.get_last_partition_key()]
                if is_chosen
                else []
            )
            changed = backfill(project, past, say)
            for name in [*changed, PUBLISHED] if changed else []:
                # `log_event` would stamp these with the run's months, and these assets have no partitions.
                event = dg.AssetMaterialization(self.key(name), "Published again, with the replayed months.")
                context.instance.report_runless_asset_event(event)

        return monthly_issue
