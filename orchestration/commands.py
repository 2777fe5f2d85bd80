"""What `demo`, `run`, `rollback` and `ui` do."""

import os
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from rich.console import Console

from firehorizon.models.errors import InputError
from firehorizon.orchestration import freshness
from firehorizon.orchestration.settings import load
from firehorizon.orchestration.summary import print_summary
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.version import code_version

_LAST_SETTINGS = "last-settings"


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def demo(size: Literal["small", "paper"], seed: int, out: Path) -> None:
    folder, console = Folder(out), _console()
    with folder.locked(console.print):
        freshness.refuse_synthetic_over_real(folder)
        inputs = folder.root / f"synthetic-inputs-{size}-{seed}"
        # Written last, so its presence says that these inputs are complete and this code's own.
        stamp = inputs / f".written-{code_version('firehorizon.warehouse.sources.sample.write')}"
        if not stamp.exists() or not (inputs / stamp.read_text()).is_file():
            from firehorizon.warehouse.sources.sample.write import write_sample

            console.print(f"Writing synthetic inputs to {inputs}")
            name = write_sample(inputs, size, seed).name
            stamp.write_text(name)
        run(inputs / stamp.read_text(), out)


def run(settings_path: Path, out: Path, changes: dict[str, Any] | None = None) -> list[str]:
    """Returns what went wrong with each source that failed."""
    started, console = time.perf_counter(), _console()
    folder = update(settings_path, changes or {}, out, console.print, console.print)
    print_summary(folder, time.perf_counter() - started)
    return release.failed_sources if (release := folder.current()) else []


def rollback(name: str | None, out: Path) -> None:
    """Serve the tables of an earlier release again: the one named, or else the one before that being served."""
    from firehorizon.warehouse.release.reissue import reissue

    folder = Folder(out)
    if not (served := folder.current()):
        raise InputError(f"{folder.root} holds no release. Give its folder with --out.")
    with folder.locked(print):
        kept = [r for r in folder.kept() if r.provenance.is_synthetic == served.provenance.is_synthetic]
        if name:
            chosen = [r for r in kept if r.name == name or r.name[:6] == name.zfill(6)]
        else:
            first = min(r.name for r in kept if r.run_id == served.run_id)
            chosen = [r for r in kept if r.name < first]
        if not chosen:
            wanted = f"release {name}" if name else "earlier release"
            raise InputError(f"{folder.releases} holds no {wanted}. It has {', '.join(r.name for r in kept)}.")
        release = reissue(folder, chosen[-1], keep=len(folder.history()) + 1)
    print(f"Serving the tables of {chosen[-1].name} again, with the whole archives, as {release.name}.")


def update(
    file: Path | None, changes: dict[str, Any], out: Path, say: Callable[[str], None], progress: Callable[[str], None]
) -> Folder:
    """Bring the warehouse in `out` up to date with a settings file and the `changes` to it."""
    settings, folder = load(file, changes), Folder(out)
    with folder.locked(progress):
        if freshness.is_up_to_date(settings, folder) and (current := folder.current()):
            folder.tidy(current, settings.keep_releases)
            progress("Inputs, settings and code are unchanged: nothing to rebuild.")
        else:
            from firehorizon.orchestration.resources import SettingsResource
            from firehorizon.orchestration.runner import run_job

            run_job(SettingsResource.of(file, changes, folder.root), say, progress)
        if file:
            (folder.work / _LAST_SETTINGS).write_text(os.path.relpath(file.resolve(), folder.root))
    return folder


def ui(settings_path: Path | None, default: Path, out: Path, port: int) -> None:
    """Hand this process over to Dagster's web server and daemon."""
    from firehorizon.orchestration.instance import dagster_home, open_instance

    folder = Folder(out)
    last = folder.work / _LAST_SETTINGS
    settings_path = settings_path or (folder.root / last.read_text() if last.exists() else default)
    settings_path = settings_path.resolve()
    load(settings_path)
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    with folder.locked(print):
        home = dagster_home(folder)
        open_instance(home).dispose()
    print(f"Dagster UI for {settings_path}: http://127.0.0.1:{port}  (Ctrl-C stops it)", flush=True)
    os.environ.update(FIREHORIZON_SETTINGS=str(settings_path), FIREHORIZON_OUT=str(folder.root), DAGSTER_HOME=str(home))
    # From there Dagster imports none of the user's modules, and reads none of their `.env` files.
    os.chdir(home)
    server = ["dev", "-m", "firehorizon.orchestration.code_location", "-h", "127.0.0.1", "-p", str(port)]
    os.execv(sys.executable, [sys.executable, "-m", "dagster", *server, "--log-level=warning"])
