"""The Dagster graph, alone and inside a project of the user's."""

import re
from datetime import UTC, datetime

import dagster as dg
import polars as pl
import pytest

import firehorizon
from firehorizon.orchestration.graph import plan
from firehorizon.orchestration.instance import open_instance
from firehorizon.warehouse.sources.local import sha256
from tests.demo_runs import QUIET, atmosphere, edited, run, whole_release
from tests.support import ROOT

REGIONS = {"path": "regions.zip", "name": "NAME"}
NO_FILES = {
    "vpd": {"sst": "sst.nc", "atmosphere": "air_*.nc", "regions": REGIONS},
    "fire": {"fires": "fires.csv", "weather": "met.nc", "regions": REGIONS},
}


def specs(defs):
    return {spec.key.path[-1]: spec for spec in defs.resolve_all_asset_specs()}


def upstream(graph, name):
    parents = {dep.asset_key.path[-1] for dep in graph[name].deps}
    return parents.union(*(upstream(graph, parent) for parent in parents))


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    defs = firehorizon.definitions(NO_FILES, tmp_path_factory.mktemp("graph") / "out")
    dg.Definitions.validate_loadable(defs)
    return specs(defs)


def test_the_graph_runs_from_named_files_through_known_tables_to_the_warehouse(graph):
    roots = {name for name, spec in graph.items() if not spec.deps}
    assert roots == {name for name in graph if name.endswith("_files")}
    assert graph["vpd_atmosphere_files"].metadata["named"].endswith("air_*.nc")
    published = {table.name for step in plan() for table in step.writes if table.is_published}
    assert {dep.asset_key.path[-1] for dep in graph["warehouse"].deps} == published
    assert not [name for name in graph if "__" in name]
    plumbing = {table.name for step in plan() for table in step.writes} - published - roots
    assert len(plumbing) <= 5, "the graph should show tables that people know"
    assert [name for name, spec in graph.items() if spec.partitions_def] == ["monthly_issue"]


def test_the_monthly_issue_waits_for_no_verification_and_the_halves_stand_alone(graph):
    issued = set().union(*(upstream(graph, name) for name in ("vpd_monthly_forecast", "vpd_forecast", "vlf_outlook")))
    assert not issued & {"vpd_hindcast", "vpd_skill", "vlf_hindcast", "bma_weights", "climate_monthly"}
    assert not [name for name in upstream(graph, "mart_vpd_outlook") if name.startswith(("fire_", "vlf_"))]


@pytest.mark.parametrize(
    ("half", "has", "lacks"), [("vpd", "vpd_skill", "vlf_outlook"), ("fire", "vlf_outlook", "vpd_skill")]
)
def test_the_graph_follows_the_halves_of_the_settings(tmp_path, half, has, lacks):
    found = specs(firehorizon.definitions({half: NO_FILES[half]}, tmp_path))
    assert {has, "mart_outlook"} <= set(found) and lacks not in found


def test_no_private_part_of_dagster_is_used():
    sources = [
        path.read_text() for folder in ("firehorizon", "orchestration") for path in (ROOT / folder).rglob("*.py")
    ]
    assert not [line for text in sources for line in re.findall(r".*import.*", text) if re.search(r"dagster\._", line)]


def test_the_schedule_is_stopped_and_asks_for_the_month_that_has_just_ended(tmp_path):
    defs = firehorizon.definitions(NO_FILES, tmp_path)
    schedule = defs.resolve_schedule_def("monthly_forecast")
    assert (schedule.default_status, schedule.cron_schedule) == (dg.DefaultScheduleStatus.STOPPED, "0 12 8 * *")
    tick = dg.build_schedule_context(
        scheduled_execution_time=datetime(2024, 3, 8, 12, tzinfo=UTC), repository_def=defs.get_repository_def()
    )
    assert [request.partition_key for request in schedule.evaluate_tick(tick).run_requests] == ["2024-02"]


def test_it_runs_inside_a_users_project_under_a_prefix(demo_copy, tmp_path):
    @dg.asset(ins={"outlook": dg.AssetIn(["fire", "mart_outlook"])})
    def mine(outlook: pl.DataFrame) -> int:
        return len(outlook)

    ours = firehorizon.definitions(demo_copy.settings, demo_copy.out, key_prefix="fire")
    second = firehorizon.definitions(NO_FILES, tmp_path / "second", key_prefix=["other", "one"])
    theirs = dg.Definitions(
        assets=[mine], executor=dg.multiprocess_executor, resources={"io_manager": dg.mem_io_manager}
    )
    defs = dg.Definitions.merge(theirs, ours, second)
    dg.Definitions.validate_loadable(defs)
    job = defs.resolve_job_def("fire_build_warehouse")
    assert job.executor_def.name == "multiprocess"
    assert {key.path[0] for key in job.asset_layer.executable_asset_keys} == {"fire"}

    before = whole_release(demo_copy)
    assert job.execute_in_process(run_config=QUIET).success
    assert whole_release(demo_copy).run_id != before.run_id
    result = defs.resolve_implicit_global_asset_job_def().execute_in_process(asset_selection=[mine.key])
    assert result.output_for_node("mine") == len(demo_copy.sql("FROM mart_outlook"))


def test_one_asset_after_an_upstream_change_rewrites_only_what_gets_an_event(demo_copy):
    job = firehorizon.definitions(demo_copy.settings, demo_copy.out).resolve_job_def("build_warehouse")
    places = {"file": str(demo_copy.settings), "out": str(demo_copy.out)}
    launchpad = QUIET | {
        "resources": {"firehorizon": {"config": places | {"changes": {"fire": {"fires_complete_through": 2019}}}}}
    }

    def materialize(name):
        def checksums():
            return {path.stem: sha256(path) for path in demo_copy.out.glob(".firehorizon/steps/*.parquet")}

        before = checksums()
        result = job.execute_in_process(launchpad, asset_selection=[dg.AssetKey(name)])
        rewritten = {name for name, checksum in checksums().items() if checksum != before[name]}
        assert rewritten <= {event.asset_key.path[-1] for event in result.get_asset_materialization_events()}
        return rewritten

    served = whole_release(demo_copy)
    assert materialize("vlf_outlook") == set()
    assert materialize("fire_record_span") == {"fire_record_span"}
    assert {"large_fires", "fire_occurrence"} <= materialize("large_fires")
    assert "vlf_outlook" in materialize("vlf_outlook")
    with pytest.raises(firehorizon.InputError, match="not up to date"):
        materialize("warehouse")
    assert whole_release(demo_copy) == served


def test_a_failed_command_line_run_is_in_the_history_and_sources_name_their_files(demo_copy):
    run(demo_copy, edited(demo_copy, lambda text: text.replace("synthetic_sst", "no_such_sst")), fails=True)
    with open_instance(demo_copy.out / ".firehorizon/dagster") as history:
        latest, first = history.get_runs()
        assert (latest.status, first.status) == (dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.SUCCESS)
        failure = history.all_logs(latest.run_id, of_type=dg.DagsterEventType.STEP_FAILURE)[0]
        assert "no_such_sst" in str(failure.dagster_event.step_failure_data.error)
        event = history.get_latest_materialization_event(dg.AssetKey("vpd_atmosphere_files"))
        assert event.asset_materialization.metadata["files"].value[0].endswith(atmosphere(demo_copy).name)
