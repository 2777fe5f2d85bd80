"""Running and changing copies of the demo."""

import re
import uuid

from firehorizon.orchestration.project import Project
from firehorizon.orchestration.settings import load
from firehorizon.warehouse.release.folder import Folder
from tests.support import firehorizon

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run(warehouse, settings=None, **options):
    return firehorizon("run", settings or warehouse.settings, "--out", warehouse.out, **options)


def publish_without_dagster(settings, out):
    """The part of a run that writes the store and the release, where a kill could do most harm."""
    folder = Folder(out)
    with folder.locked(print):
        project = Project(load(settings), folder)
        project.build([table.name for step in project.steps for table in step.writes], print)
        project.publish(str(uuid.uuid4()), print)


def edited(warehouse, change):
    """Other settings, beside the demo's."""
    path = warehouse.settings.with_name("edited.cfg")
    path.write_text(change(warehouse.settings.read_text()))
    return path


def only(half):
    other = {"vpd": "fire", "fire": "vpd"}[half]
    return lambda text: "".join(s for s in re.split(r"(?m)^(?=\[)", text) if not s.startswith(f"[{other}"))


def rebuilt(done):
    return set(re.findall(r"\] (\w+): [\d.]+ s", done.stdout))


def whole_release(warehouse):
    """The release that is served, after checking that every file of it is in place."""
    folder = Folder(warehouse.out)
    release = folder.current()
    assert folder.is_serving(release)
    assert warehouse.sql("FROM meta_tables WHERE table_name = 'meta_tables'")["run_id"][0] == release.run_id
    return release


def atmosphere(warehouse):
    return next(warehouse.settings.parent.glob("vpd/*air*.nc"))
