import itertools
import json
import os
import shutil
from pathlib import Path

import pytest

from firehorizon.models.errors import InputError
from firehorizon.warehouse.release.folder import Folder
from firehorizon.warehouse.release.manifest import Release
from firehorizon.warehouse.sources.local import sha256

NAMES = ("firehorizon.duckdb", "report.html", "parquet/a.parquet")


def publish(root, text, names=NAMES, keep=2):
    folder = Folder(root)
    with folder.locked(print):
        staging = folder.new_staging()
        for name in names:
            (staging / name).write_text(text)
        files = {name: sha256(staging / name) for name in names}
        folder.publish(staging, Release(folder.next_name(), text, text, {}, [], {}, files), keep)
    return folder


def served(root, names=NAMES):
    return {(root / name).read_text() for name in names}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("is_copy", [False, True], ids=["as published", "copied without its links"])
def test_a_stop_before_any_file_operation_leaves_one_whole_release(tmp_path, monkeypatch, is_copy):
    for stop_at in itertools.count():
        root = tmp_path / str(stop_at)
        publish(root, "older")
        publish(root, "old", (*NAMES, "parquet/dropped.parquet"))
        if is_copy:
            root = shutil.copytree(root, tmp_path / f"copy{stop_at}")
        calls = itertools.count()

        def stopping(operation, calls=calls, stop_at=stop_at):
            def wrapped(*arguments, **options):
                if next(calls) >= stop_at:
                    raise Killed
                return operation(*arguments, **options)

            return wrapped

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "symlink", "unlink", "rmdir"):
                patch.setattr(os, name, stopping(getattr(os, name)))
            try:
                publish(root, "new", (*NAMES, "parquet/added.parquet"))
                break
            except Killed:
                pass
        assert served(root) == {Folder(root).current().run_id}
        publish(root, "next")
        assert served(root) == {"next"}
        assert [path.name for path in (root / "parquet").iterdir()] == ["a.parquet"]
    assert stop_at > 10


def test_earlier_releases_are_kept_and_the_oldest_deleted(tmp_path):
    for text in "abcd":
        folder = publish(tmp_path, text, keep=3)
    assert [served(path) for path in folder.history()] == [{"b"}, {"c"}, {"d"}]
    assert len(list(folder.releases.iterdir())) == 4


def test_other_peoples_files_survive(tmp_path):
    folder = publish(tmp_path, "a", keep=1)
    theirs = [tmp_path / "notes.txt", tmp_path / "parquet/mine.parquet", folder.releases / "plan.txt"]
    theirs += [folder.history()[0] / "parquet/extra.parquet", folder.history()[0] / "firehorizon.duckdb"]
    for path in theirs:
        path.write_text("theirs")
    publish(tmp_path, "b", keep=1)
    assert served(tmp_path) == {"b"}
    assert {path.read_text() for path in theirs} == {"theirs"}


@pytest.mark.parametrize("name", NAMES)
def test_a_foreign_file_with_one_of_our_names_is_refused(tmp_path, name):
    (tmp_path / "parquet").mkdir()
    (tmp_path / name).write_text("theirs")
    with pytest.raises(InputError, match=Path(name).name):
        publish(tmp_path, "a")
    assert (tmp_path / name).read_text() == "theirs"


def test_a_clients_log_stays_with_the_database_it_belongs_to(tmp_path):
    old = publish(tmp_path, "a").history()[0]
    (tmp_path / "firehorizon.duckdb.wal").write_text("edits")
    publish(tmp_path, "b", keep=1)
    assert not (tmp_path / "firehorizon.duckdb.wal").exists()
    assert [(old / name).read_text() for name in ("firehorizon.duckdb", "firehorizon.duckdb.wal")] == ["a", "edits"]


def test_a_newer_format_is_refused(tmp_path):
    manifest = publish(tmp_path, "a").latest / "release.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="format 99"):
        publish(tmp_path, "b")
    assert served(tmp_path) == {"a"}
