"""Dagster's resources: the settings, and the IO manager that keeps the tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import dagster as dg
import polars as pl
from pydantic import Field

from firehorizon.orchestration import metadata
from firehorizon.orchestration.project import Project
from firehorizon.orchestration.settings import load
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.frames import scan
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.steps import Output
from firehorizon.warehouse.task import Task


class SettingsResource(dg.ConfigurableResource):
    """The settings and the output folder. A run holds that folder's lock, so runs take turns."""

    file: str | None = Field(default=None, description="The settings file, read when the run starts.")
    out: str = Field(description="The folder to publish in.")
    changes: dict[str, Any] = Field(
        default={},
        description="Settings that replace those of the file, as in `{seed: 1, vpd: {max_lead_months: 12}}`.",
    )

    @classmethod
    def of(cls, file: Path | None, changes: dict[str, Any], out: Path) -> Self:
        return cls(file=str(file.resolve()) if file else None, changes=changes, out=str(Folder(out).root))

    @cached_property
    def project(self) -> Project:
        return Project(load(Path(self.file) if self.file else None, self.changes), Folder(Path(self.out)))

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with self.project.folder.locked(context.log.info if context.log else print):
            yield self


class ParquetIOManager(dg.IOManager):
    """Conforms a step's rows to their table's declaration and writes Parquet. Other assets load a Polars frame."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def handle_output(self, context: dg.OutputContext, obj: tuple[Task, Table, Output]) -> None:
        task, table, rows = obj
        context.add_output_metadata(metadata.of_written(task.write(table, rows), context.asset_key.path[:-1]))

    def load_input(self, context: dg.InputContext) -> pl.DataFrame:
        return scan(self.project.store.path(context.asset_key.path[-1])).collect()


def parquet_io_manager(settings_key: str) -> dg.IOManagerDefinition:
    """The IO manager for the folder that the resource of this key names."""

    @dg.io_manager(required_resource_keys={settings_key}, description=ParquetIOManager.__doc__)
    def tables(context: dg.InitResourceContext) -> ParquetIOManager:
        return ParquetIOManager(getattr(context.resources, settings_key).project)

    return tables
