import pytest

from firehorizon.warehouse.queries import literal
from tests.export_support import AWKWARD_TEXT, variant


@pytest.fixture(scope="session")
def old(demo, tmp_path_factory):
    return variant(demo, tmp_path_factory.mktemp("old") / "out", "old")


@pytest.fixture(scope="session")
def new(demo, tmp_path_factory):
    """Its VPD mart also has a row for each awkward text."""
    names = ", ".join(map(literal, AWKWARD_TEXT))
    row = "(FROM mart_vpd_outlook LIMIT 1)"
    change = f"INSERT INTO mart_vpd_outlook SELECT r.* REPLACE (name AS region) FROM {row} r, unnest([{names}]) t(name)"
    return variant(demo, tmp_path_factory.mktemp("new") / "out", "new", change)
