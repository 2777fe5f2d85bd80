"""Running the job in this process, with the output folder's own Dagster history."""

from itertools import count

import dagster as dg

from firehorizon.orchestration.check import Say
from firehorizon.orchestration.definitions import JOB, Graph
from firehorizon.orchestration.instance import dagster_home, open_instance, quick_history
from firehorizon.orchestration.resources import SettingsResource

_TAGS = {"firehorizon/launched_by": "command line"}
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def standalone(graph: Graph) -> dg.Definitions:
    """The definitions as a project of their own. A process for each step would cost seconds a step."""
    return dg.Definitions.merge(graph.definitions(), dg.Definitions(executor=dg.in_process_executor))


def run_job(settings: SettingsResource, say: Say, progress: Say) -> None:
    """Run the whole job, or raise its first error. The caller holds the folder's lock."""
    project, numbers = settings.project, count(1)

    def done(name: str, seconds: float | None) -> None:
        took = "up to date" if seconds is None else f"{seconds:.1f} s"
        progress(f"[{next(numbers):>2}/{len(project.steps) + 1}] {name}: {took}")

    job = standalone(Graph(settings, (), say, done)).resolve_job_def(JOB)
    home = dagster_home(project.folder)
    with open_instance(home) as history, quick_history(home):
        for killed in history.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags=_TAGS)):
            history.report_run_failed(killed, "The process was killed.")
        job.execute_in_process(instance=history, tags=_TAGS, run_config=_QUIET)
