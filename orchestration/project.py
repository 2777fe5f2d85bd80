"""One settings file at work in one output folder."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property

from firehorizon.models.errors import InputError
from firehorizon.orchestration import freshness
from firehorizon.orchestration.check import Say, before_downloads
from firehorizon.orchestration.gone_inputs import check_gone_inputs
from firehorizon.orchestration.graph import HALVES, needed_for, plan, regions_of
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.release.archive import ARCHIVES, take_in_releases
from firehorizon.warehouse.release.assemble import assemble
from firehorizon.warehouse.release.entries import failed_inputs, left_out, source_files
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.ledger import Ledger
from firehorizon.warehouse.release.manifest import DATABASE, Provenance, Release
from firehorizon.warehouse.steps import Run, Step
from firehorizon.warehouse.store import Store, Stored
from firehorizon.warehouse.task import Task
from firehorizon.warehouse.version import release_version


class Project:
    """The caller holds the folder's lock. Tables are kept in the folder's working `store` of that name."""

    def __init__(self, settings: Settings, folder: Folder, store: str = "steps") -> None:
        self.settings, self.folder = settings, folder
        self.store = Store(folder.work / store, folder.cache)
        self.steps = plan([half for half in HALVES if getattr(settings, half)])
        self._names = {table.name for step in self.steps for table in step.writes}
        self._is_checked = False

    @cached_property
    def is_synthetic(self) -> bool:
        return freshness.is_synthetic(self.settings)

    def check_ahead(self, say: Say) -> None:
        """Refuse a folder where publishing would lose something, and try the inputs. Once is enough for a run."""
        if self._is_checked:
            return
        if self.is_synthetic:
            freshness.refuse_synthetic_over_real(self.folder)
        self.folder.refuse_to_overwrite([DATABASE, "datapackage.json", "report.html"])
        if (last := self.folder.current()) and last.provenance.is_synthetic == self.is_synthetic:
            check_gone_inputs(self.settings, last, self.folder.cache, say)
        before_downloads(self.settings, self.folder.cache, say)
        self._is_checked = True

    def task(self, step: Step, say: Say, tables: Mapping[str, Stored] | None = None) -> Task:
        """The step, on these tables or else on those in the store."""
        if step not in self.steps:
            raise InputError(f"These settings lack the half that `{step.name}` needs. Reload the definitions.")
        names = [table.name for table in step.inputs if table.name in self._names]
        upstream = {name: tables[name] if tables else self._stored(name) for name in names}
        for stored in upstream.values():
            stored.require_checks()
        groups = {group: self.settings.pick(group) for group in step.options}
        seed = self.settings.seed if step.is_seeded else None
        run = Run({}, groups, seed, self.folder.cache, say, self.folder.root)
        return Task(step, self.store, upstream, run, regions_of(step))

    def build(
        self, names: Iterable[str], say: Say, given: Mapping[str, Stored] | None = None, borrow: Store | None = None
    ) -> dict[str, Stored]:
        """The named tables and all that they are made from, brought up to date outside Dagster.

        `given` tables stand in for their steps. Results for the same inputs are taken from the store to `borrow` from.
        """
        tables = dict(given or {})
        for step in needed_for(names, self.steps, tables):
            task = self.task(step, say, tables)
            if not (made := (borrow and task.reuse(borrow)) or task.reuse()):
                for table, rows in task.compute().items():
                    task.write(table, rows)
                made = task.finish()
            for table, stored in made.items():
                stored.require_checks()
                tables.setdefault(table.name, stored)
        return tables

    def publish(self, run_id: str, say: Say) -> Release:
        """Publish the stored tables, unless the same are being served already. All must be up to date."""
        self.check_ahead(say)
        settings, tables = self.settings, self._current_tables()
        self._report_left_out(tables, say)
        states = [(file["path"], file["sha256"] + (file["stale_reason"] or "")) for file in source_files(tables)]
        wanted = freshness.fingerprint(settings, [*states, *failed_inputs(tables).items()])
        if freshness.is_published(self.folder, wanted) and (current := self.folder.current()):
            self.folder.tidy(current, settings.keep_releases)
            return current
        now = datetime.now(UTC).isoformat(timespec="seconds")
        dumped = settings.model_dump(mode="json")
        run = Provenance(run_id, now, release_version(), settings.seed, dumped, self.is_synthetic)
        release, staging = assemble(self.folder, self.steps, tables, run, wanted)
        self.folder.publish(staging, release, settings.keep_releases)
        for archive in ARCHIVES:
            take_in_releases(archive, Ledger(self.folder, self.is_synthetic))
        self.store.keep_only(table.name for step in plan() for table in step.writes)
        return release

    def _report_left_out(self, tables: Mapping[str, Stored], say: Say) -> None:
        """Say why tables are missing, or raise the first reason if no model at all could be fitted."""
        reasons = Counter(left_out(self.steps, tables).values())
        results = [
            table for step in self.steps if step.half in HALVES and step.group == "marts" for table in step.writes
        ]
        if reasons and all(tables[table.name].why_absent for table in results):
            raise InputError(f"No forecast or projection could be made, so nothing was published. {' '.join(reasons)}")
        for reason, count in reasons.items():
            say(f"{reason} Tables left out for this: {count} (see `meta_left_out`).")

    def _stored(self, name: str) -> Stored:
        if stored := self.store.get(name):
            return stored
        raise InputError(f"Table {name} has not been built. Materialize it first, or run the whole job.")

    def _current_tables(self) -> dict[str, Stored]:
        tables: dict[str, Stored] = {}
        for step in self.steps:
            if not (made := self.task(step, print, tables).result()):
                raise InputError(
                    f"Table {step.writes[0].name} is not up to date with its settings, code or upstream tables, so "
                    "nothing was published. Run the whole job."
                )
            for table, stored in made.items():
                stored.require_checks()
                tables[table.name] = stored
        return tables
