"""Published warehouses that many tests share. Each is built once, through the command line."""

import os
import shutil

import pytest
from filelock import FileLock

from tests.support import REAL_DATA, Warehouse, firehorizon

CHAINS_OF_STEPS = ("test_published", "test_vpd", "test_staged_truth")
SLOW_FILES = [
    "test_replay",
    "test_accidents",
    "test_presets",
    "test_weka",
    "test_installed",
    "test_reruns",
    "test_awkward_names",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that run many steps are slow. Slow files start first, so that no process is left with one at the end."""
    for item in items:
        if "build_once" in item.fixturenames or item.path.parent.name == "assets" or item.path.stem in CHAINS_OF_STEPS:
            item.add_marker(pytest.mark.slow)
    rank = {name: index for index, name in enumerate(SLOW_FILES)}
    items.sort(key=lambda item: rank.get(item.path.stem, len(rank)))


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def build(name, *arguments):
        out, log = root / name, root / f"{name}.log"
        with FileLock(root / f"{name}.lock"):
            if not log.exists():
                log.write_text(firehorizon(*arguments, "--out", out).stdout)
        return Warehouse(out, log.read_text())

    return build


@pytest.fixture(scope="session")
def demo(build_once):
    return build_once("demo", "demo")


@pytest.fixture(scope="session")
def real(build_once):
    if not REAL_DATA.is_dir():
        pytest.skip("the real sample data is not beside the checkout")
    return build_once("real", "run", REAL_DATA / "real.toml")


@pytest.fixture
def demo_copy(demo, tmp_path):
    """The demo's folder, inputs and caches included, for a test to change."""
    return Warehouse(shutil.copytree(demo.out, tmp_path / "copy", symlinks=True))
