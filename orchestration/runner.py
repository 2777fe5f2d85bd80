"""Running the job from the command line."""

import time

import dagster as dg
from rich.console import Console

from firehorizon.models.errors import InputError
from firehorizon.orchestration.definitions import JOB, Progress, definitions
from firehorizon.orchestration.freshness import input_locations
from firehorizon.orchestration.instance import open_instance
from firehorizon.orchestration.session import Session
from firehorizon.warehouse.sources.download.notice import download_notice

_TAGS = {"firehorizon/launched_by": "command line"}


class _Lines(Progress):
    """A line for each step."""

    def __init__(self, console: Console, total: int) -> None:
        self.console, self.total, self.done, self.started = console, total, 0, 0.0

    def say(self, message: str) -> None:
        self.console.print(message)

    def start(self) -> None:
        self.started = time.perf_counter()

    def finish(self, name: str, *, is_reused: bool) -> None:
        self.done += 1
        took = "up to date" if is_reused else f"{time.perf_counter() - self.started:.1f} s"
        self.console.print(f"[{self.done:>2}/{self.total}] {name}: {took}", style="dim" if is_reused else None)


def run_job(session: Session, console: Console) -> None:
    """The caller holds the folder's lock."""
    session.check_folder()
    named = [item for items in input_locations(session.settings).values() for item in items]
    if notice := download_notice(named, session.folder.cache):
        console.print(notice)
    job = definitions(session, _Lines(console, len(session.steps) + 1)).resolve_job_def(JOB)
    with open_instance(session.folder) as history:
        for killed in history.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags=_TAGS)):
            history.report_run_failed(killed, "The process was killed.")
        result = job.execute_in_process(instance=history, raise_on_error=False, tags=_TAGS)
    if not result.success:
        causes = [event.step_failure_data.error for event in result.get_step_failure_events()]
        raise InputError(
            session.failure
            or f"The run stopped: {causes[0].message.strip() if causes and causes[0] else 'interrupted'}"
        )
