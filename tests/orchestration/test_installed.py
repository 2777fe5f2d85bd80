"""The product as users install it, outside the checkout."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
import tenacity

from firehorizon.orchestration.graph import plan
from tests.browser import needs_chromium, new_page
from tests.demo_runs import rebuilt
from tests.support import ROOT, Warehouse

UV = [sys.executable, "-m", "uv", "--quiet"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def install(folder, requirement):
    """A new environment with its own firehorizon. It borrows the libraries, whose install CI has just tested."""
    subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*UV, "pip", "install", "--python", folder, "--no-deps", requirement], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/firehorizon"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of one commit."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("firehorizon", "orchestration", "models", "warehouse", "sql"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    return folder


@pytest.fixture
def project(tmp_path):
    """A user's own project, whose package `models` comes first on the path."""
    (tmp_path / "models").mkdir()
    (tmp_path / "models/__init__.py").write_text("MINE = True")
    return {"cwd": tmp_path, "env": ENVIRONMENT | {"PYTHONPATH": str(tmp_path)}}


def use_the_api(command, project):
    script = (
        "import firehorizon, models; firehorizon.LIM(); "
        "assert models.MINE and 'site-packages' in firehorizon.__file__; "
        "print(firehorizon.connect('firehorizon-demo').sql('SELECT count(*) FROM mart_outlook').fetchall()[0][0])"
    )
    assert int(subprocess.check_output([command.with_name("python"), "-c", script], **project)) > 0


@contextmanager
def serving_ui(command, project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([command, "ui", "--port", str(port)], **project, start_new_session=True)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            server.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)


@tenacity.retry(stop=tenacity.stop_after_delay(240), wait=tenacity.wait_fixed(1), reraise=True)
def ask_until(url, query, holds):
    data = httpx.post(f"{url}/graphql", json={"query": query}, trust_env=False, timeout=60).json()["data"]
    assert holds(data), data
    return data


def assets_of(url):
    nodes = ask_until(url, "{ assetNodes { assetKey { path } description groupName } }", lambda d: d["assetNodes"])
    assert all(node["description"] and node["groupName"] != "default" for node in nodes["assetNodes"])
    return {node["assetKey"]["path"][0] for node in nodes["assetNodes"]}


@needs_chromium
def test_from_a_wheel_the_demo_gives_the_same_rows_and_the_ui_materializes_it(repository, demo, project, tmp_path):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", tmp_path, repository], check=True)
    command = install(tmp_path / "environment", next(tmp_path.glob("*.whl")))
    subprocess.run([command, "demo"], **project, check=True)
    again = Warehouse(tmp_path / "firehorizon-demo")
    assert again.tables == demo.tables
    for table in (name for name in demo.tables if not name.startswith("meta_")):
        query = f"SELECT COLUMNS(lambda c: c <> 'issued_on') FROM {table}"
        assert again.sql(query).equals(demo.sql(query)), table

    use_the_api(command, project)

    (again.out / "report.html").unlink()
    with serving_ui(command, project) as url, new_page() as page:
        assert set(demo.tables) <= assets_of(url)
        page.set_default_timeout(120_000)
        page.goto(f"{url}/locations/firehorizon.orchestration.code_location/jobs/build_warehouse")
        page.get_by_role("button", name="Materialize all").click()
        runs = ask_until(
            url,
            "{ runsOrError { ... on Runs { results { status } } } }",
            lambda data: (
                [run["status"] in ("SUCCESS", "FAILURE") for run in data["runsOrError"]["results"]] == [True] * 2
            ),
        )
        assert [run["status"] for run in runs["runsOrError"]["results"]] == ["SUCCESS", "SUCCESS"]
    assert (again.out / "report.html").is_file()


def test_from_a_git_url_the_demo_and_the_ui_work(repository, demo_copy, project, tmp_path):
    command = install(tmp_path / "environment", f"git+{repository.as_uri()}")
    out = Path(demo_copy.out).rename(tmp_path / "firehorizon-demo")
    (out / "report.html").unlink()
    subprocess.run([command, "demo"], **project, check=True)
    assert (out / "report.html").is_file()
    use_the_api(command, project)

    def rebuilt_after(file, old, new):
        (path,) = tmp_path.glob(f"environment/lib/*/site-packages/firehorizon/warehouse/{file}")
        text = path.read_text()
        assert old in text
        path.unlink()  # The installer may have linked it to its cache.
        path.write_text(text.replace(old, new, 1))
        return rebuilt(subprocess.run([command, "demo"], **project, check=True, capture_output=True, text=True))

    always = {step.name for step in plan() if step.is_always_run}
    assert rebuilt_after("report/browser/report.css", "{", "{ /* A comment. */") - always == {"publish"}
    assert "load_atmosphere" in rebuilt_after("sources/options.py", "(-125.0, 24.0, -66.0", "(-125.0, 24.0, -65.0")
    with serving_ui(command, project) as url:
        assert {"warehouse", "vpd_forecast", "vlf_projection"} <= assets_of(url)
        schedules = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules { name } } } } }"
        assert "monthly_forecast" in str(ask_until(url, schedules, bool))
