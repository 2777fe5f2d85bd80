"""Brings steps up to date: a step runs only if its tables, settings, seed or code have changed."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from firehorizon.orchestration.plan import REGIONS
from firehorizon.orchestration.settings import Settings
from firehorizon.warehouse.sources.local import digest
from firehorizon.warehouse.steps import Run, Step
from firehorizon.warehouse.store import Outcome, Store, Stored
from firehorizon.warehouse.version import code_version


class Builder:
    """One run's view of the store."""

    def __init__(self, settings: Settings, work: Path) -> None:
        self.settings = settings
        self.store = Store(work / "steps", work / "cache")
        self.tables: dict[str, Stored] = {}

    def refresh(self, step: Step, say: Callable[[str], None]) -> Outcome:
        """Make the step's tables current. The tables that it reads must be already."""
        inputs = {table.name: self.tables[table.name] for table in step.reads}
        groups = {group: self.settings.pick(group) for group in step.options}
        seed = self.settings.seed if step.is_seeded else None
        key = digest(
            [
                code_version(),
                seed,
                [options.model_dump(mode="json") for options in groups.values()],
                {name: stored.sha256 for name, stored in inputs.items()},
            ]
        )
        outcome = None if step.is_always_run else self.store.find(step, key)
        if outcome is None:
            paths = {name: stored.path for name, stored in inputs.items()}
            run = Run(paths, groups, seed, self.store.cache, say, self.settings.dask_scheduler)
            regions = cache(lambda: run.read(REGIONS[step.half])) if REGIONS[step.half] in step.reads else None
            outcome = self.store.build(step, key, run, regions)
        self.tables |= outcome.tables
        return outcome
