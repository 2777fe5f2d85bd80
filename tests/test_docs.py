"""The docs and examples work as they are written."""

import re
import shlex
from contextlib import chdir

import pytest
import typer

from firehorizon.orchestration.cli import app
from firehorizon.orchestration.reference import PAGES
from firehorizon.orchestration.settings import load
from tests.support import ROOT, firehorizon

PAGES_ON_DISK = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES_ON_DISK
        for number, block in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text()))
    ]


@pytest.fixture
def beside_the_demo(demo, tmp_path):
    (tmp_path / "firehorizon-demo").symlink_to(demo.out)
    return tmp_path


@pytest.mark.parametrize(
    "query",
    [*blocks("sql"), *(pytest.param(p.read_text(), id=p.stem) for p in sorted(ROOT.glob("sql/examples/*.sql")))],
)
def test_query_returns_rows(demo, query):
    assert len(demo.sql(query)) > 0


@pytest.mark.parametrize("code", blocks("python"))
def test_python_runs(beside_the_demo, code, capsys):
    with chdir(beside_the_demo):
        exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("script", blocks("sh"))
def test_commands_are_valid(beside_the_demo, script):
    """`sql` runs here. The others need a network or minutes, and have tests of their own, so they are parsed."""
    for line in script.replace("\\\n", "").splitlines():
        command, _, file = line.partition(" < ")
        program, *arguments = shlex.split(command, comments=True) or [""]
        if program == "make":
            assert re.search(rf"(?m)^{arguments[0]}:", (ROOT / "Makefile").read_text())
        elif program.endswith("firehorizon") and arguments[0] == "sql":
            assert firehorizon(*arguments, cwd=beside_the_demo, input=file and (ROOT / file).read_text()).stdout
        elif program.endswith("firehorizon"):
            typer.main.get_command(app).commands[arguments[0]].make_context(arguments[0], arguments[1:])


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text() == PAGES[name](), "run `make docs`"


def test_the_settings_example_is_valid(tmp_path):
    (tmp_path / "example.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", PAGES["settings.md"]())[1])
    assert len(load(tmp_path / "example.toml").fire.regions) == 2


@pytest.mark.parametrize("page", PAGES_ON_DISK, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
