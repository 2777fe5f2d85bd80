"""One run: the state that its Dagster steps share."""

from collections.abc import Callable
from datetime import UTC, datetime

from firehorizon.orchestration import freshness
from firehorizon.orchestration.builder import Builder
from firehorizon.orchestration.plan import plan
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.release.assemble import assemble
from firehorizon.warehouse.release.entries import source_files
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.manifest import DATABASE, Provenance, Release
from firehorizon.warehouse.steps import Half, Step
from firehorizon.warehouse.store import Outcome
from firehorizon.warehouse.version import code_version

type Say = Callable[[str], None]


def steps_for(settings: Settings) -> list[Step]:
    halves: dict[Half, object] = {"vpd": settings.vpd, "fire": settings.fire, "joint": settings.vpd and settings.fire}
    return plan([half for half, section in halves.items() if section])


class Session:
    """The caller holds the folder's lock."""

    def __init__(self, settings: Settings, folder: Folder) -> None:
        self.settings, self.folder = settings, folder
        self.steps = steps_for(settings)
        self.builder = Builder(settings, folder.work)
        self.outcomes: dict[str, Outcome] = {}
        self.failure: str | None = None
        self.is_synthetic = freshness.is_synthetic(settings)
        self._writer = {table.name: step for step in self.steps for table in step.writes}

    def check_folder(self) -> None:
        """Refuse a folder where publishing would lose something."""
        if self.is_synthetic:
            freshness.refuse_synthetic_over_real(self.folder)
        self.folder.refuse_to_overwrite([DATABASE, "datapackage.json", "report.html"])

    def ensure(self, step: Step, say: Say) -> Outcome:
        """Bring a step up to date, upstream first: materializing one asset alone never reads a stale table."""
        if step.name not in self.outcomes:
            for table in step.reads:
                self.ensure(self._writer[table.name], say).tables[table.name].require_checks()
            self.outcomes[step.name] = self.builder.refresh(step, say)
        return self.outcomes[step.name]

    def publish(self, run_id: str, say: Say) -> Release:
        """Publish every table, unless the same tables are being served already."""
        self.check_folder()
        for step in self.steps:
            for stored in self.ensure(step, say).tables.values():
                stored.require_checks()
        settings, tables = self.settings, self.builder.tables
        wanted = freshness.fingerprint(settings, [(file["path"], file["sha256"]) for file in source_files(tables)])
        if freshness.is_published(self.folder, wanted) and (current := self.folder.current()):
            self.folder.tidy(current, settings.keep_releases)
            return current
        now = datetime.now(UTC).isoformat(timespec="seconds")
        run = Provenance(
            run_id, now, code_version(), settings.seed, settings.model_dump(mode="json"), self.is_synthetic
        )
        draft = assemble(self.folder, self.builder.store, self.steps, tables, run, wanted)
        self.folder.publish(draft.folder, draft.release, settings.keep_releases)
        return draft.release
