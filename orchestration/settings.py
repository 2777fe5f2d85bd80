"""The settings file. Each section is flat: the union of the groups of options that the steps ask for."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from firehorizon.models.errors import InputError
from firehorizon.models.fire.calibrated.options import CalibratedOptions
from firehorizon.models.fire.options import FireOptions
from firehorizon.models.options import Options
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.options import OutlookOptions
from firehorizon.warehouse.sources.options import FireInputs, FireReading, Replay, VpdInputs, VpdReading


class VpdSettings(OutlookOptions, VpdOptions, VpdReading, VpdInputs):
    """`[vpd]`."""


class FireSettings(CalibratedOptions, FireOptions, FireReading, FireInputs):
    """`[fire]`."""


class Settings(Replay):
    """The whole file."""

    seed: int = Field(0, ge=0, description="Seeds every random draw. The same seed gives the same rows.")
    synthetic: bool = Field(False, description="Marks every table as made from synthetic inputs.")
    keep_releases: int = Field(3, ge=1, description="How many releases to keep, the latest included.")
    accept_gone_inputs: bool = Field(
        False, description="Publish although files that a wildcard matched in the last release are gone."
    )
    vpd: VpdSettings | None = None
    fire: FireSettings | None = None

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.vpd or self.fire):
            raise ValueError("there is nothing to build; add a [vpd] or a [fire] section")
        return self

    def pick[O: Options](self, group: type[O]) -> O:
        """Just the keys of one group of options: their defaults, if the settings lack that half."""
        section = next((s for s in (self, self.vpd, self.fire) if isinstance(s, group)), None)
        return group.model_construct(**{name: getattr(section, name) for name in group.model_fields if section})


def load(path: Path | None, changes: Mapping[str, Any] | None = None) -> Settings:
    """Read a settings file with `changes` laid over it, or raise an `InputError` that names each bad key.

    Paths are relative to the file, or without one to the working folder.
    """
    return _validated(path, _read(path, changes or {}))


def load_partly(path: Path | None, changes: Mapping[str, Any]) -> tuple[Settings, list[tuple[str, str]]]:
    """As `load`, for settings that may lack required inputs. Returns them, and the half and key of each such input."""
    raw = _read(path, changes)
    lacking = [
        (half, key)
        for half, section in (("vpd", VpdSettings), ("fire", FireSettings))
        for key, field in section.model_fields.items()
        if field.is_required() and isinstance(raw.get(half), dict) and key not in raw[half]
    ]
    for half, key in lacking:
        raw[half] = raw[half] | {key: {"path": "unset", "name": "unset"} if key == "regions" else "unset"}
    return _validated(path, raw), lacking


def _read(path: Path | None, changes: Mapping[str, Any]) -> dict[str, Any]:
    try:
        raw = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except FileNotFoundError:
        raise InputError(f"{path}: no such settings file. `firehorizon init` writes one.") from None
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: cannot be read as UTF-8 TOML: {error}") from None
    for key, value in changes.items():
        is_section = isinstance(value, Mapping) and isinstance(raw.get(key), dict)
        raw[key] = {**raw[key], **value} if is_section else value
    return raw


def _validated(path: Path | None, raw: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(raw, context={"folder": path.resolve().parent if path else Path.cwd()})
    except ValidationError as error:
        problems = "; ".join(dict.fromkeys(map(_explain, error.errors())))
        raise InputError(f"{path}: {problems}" if path else problems) from None


def _explain(problem: Any) -> str:
    # Pydantic puts the names of union members in the location; users never typed those.
    parts = [p for p in problem["loc"] if isinstance(p, str) and "[" not in p and p not in ("PublicSource", "OwnFiles")]
    key = ".".join(parts)
    if problem["type"] == "extra_forbidden":
        known = [*Settings.model_fields, *VpdSettings.model_fields, *FireSettings.model_fields]
        close = difflib.get_close_matches(parts[-1], known, n=1)
        if close == parts[-1:]:
            return f"unknown setting `{key}`: that key belongs in another section"
        return f"unknown setting `{key}`" + (f" (did you mean `{close[0]}`?)" if close else ": remove it")
    if problem["type"] == "missing":
        return f"setting `{key}` is missing: add it"
    message = problem["msg"].removeprefix("Value error, ")
    return f"setting `{key}`: {message}" if key else message
