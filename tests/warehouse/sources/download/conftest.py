from dataclasses import replace

import pytest

from firehorizon.warehouse.sources.download.providers import SOURCES


@pytest.fixture(autouse=True)
def no_real_hosts(monkeypatch):
    """A test that forgets to name its own mirrors has none, and no proxy stands between it and the loopback."""
    for name, source in SOURCES.items():
        monkeypatch.setitem(SOURCES, name, replace(source, mirrors=()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
