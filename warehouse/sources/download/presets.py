"""The settings files that `firehorizon init` writes."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from firehorizon.warehouse.sources.download import shelf
from firehorizon.warehouse.sources.download.catalogue import SOURCES
from firehorizon.warehouse.sources.download.notice import amount
from firehorizon.warehouse.sources.download.options import PublicSource


def preset_text(name: Literal["live", "paper"]) -> str:
    """A commented settings file, which states how much it downloads as of today."""
    text = Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8")
    today = shelf.now().date()
    files = [
        (wanted, remote)
        for wanted in _sources(tomllib.loads(text))
        for remote in SOURCES[wanted.source].files(wanted, today)
    ]
    return text.replace("$DOWNLOAD", amount(dict.fromkeys(files)))


def _sources(value: Any) -> Iterator[PublicSource]:
    if isinstance(value, dict) and "source" in value:
        yield PublicSource(**value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _sources(item)
