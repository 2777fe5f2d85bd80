"""The settings files that `firehorizon init` writes."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from firehorizon.warehouse.sources.download import kept_copies
from firehorizon.warehouse.sources.download.notice import amount
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import SOURCES


def preset_text(name: Literal["live", "paper"], has_projections: bool = False) -> str:
    """A commented settings file, which states how much it downloads as of today. `paper` always has projections."""
    text = Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8")
    if has_projections:
        text = text.replace("# climate_models = ", "climate_models = ")
    today = kept_copies.now().date()
    files = {
        (wanted.source, remote): kept_copies.Copy(wanted, remote, Path())
        for wanted in _sources(tomllib.loads(text))
        for remote in SOURCES[wanted.source].files(wanted, today)
    }
    return text.replace("$DOWNLOAD", amount(files.values()))


def _sources(value: Any) -> Iterator[PublicSource]:
    if isinstance(value, dict) and "source" in value:
        yield PublicSource(**value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _sources(item)
