import sys
from contextlib import chdir

import pytest

from firehorizon.models.errors import InputError
from firehorizon.orchestration.printing import print_export
from tests.export_support import export

ADDRESS = "postgresql://ann:secret@127.0.0.1/db"


@pytest.mark.parametrize(
    "target",
    [
        "",
        "marts.csv",
        "old.xls",
        "gs://bucket/x",
        "mysql://ann:secret@127.0.0.1/db",
        "postgresql+psycopg://ann:secret@127.0.0.1/db",
        "jdbc:postgresql://127.0.0.1/db?password=secret",
        "postgresql:/ann:secret@127.0.0.1/db",
        "ann:secret@127.0.0.1/db",
        "host=127.0.0.1 password=secret",
    ],
)
def test_an_unknown_target_is_neither_made_a_folder_nor_repeated(old, tmp_path, target):
    with chdir(tmp_path), pytest.raises(InputError, match="target must be") as refusal:
        export(old, target)
    assert "secret" not in str(refusal.value) and not list(tmp_path.iterdir())


def test_an_address_in_the_wrong_place_is_not_repeated(old, tmp_path):
    for tables, out in ([ADDRESS], old.out), ([], type(tmp_path)(ADDRESS)):
        with pytest.raises(InputError, match="target comes first") as refusal:
            print_export(str(tmp_path), tables, out, None)
        assert "secret" not in str(refusal.value)


def test_a_mistyped_table_is_named_with_the_nearest(old, tmp_path):
    with pytest.raises(InputError, match="Did you mean mart_vpd_outlook"):
        export(old, tmp_path, ["mart_vpd_outlok"])


@pytest.mark.parametrize(
    ("library", "extra", "target"),
    [("xlsxwriter", "excel", "a.xlsx"), ("psycopg", "postgres", ADDRESS), ("boto3", "s3", "s3://bucket/x")],
)
def test_a_missing_library_names_its_extra(old, tmp_path, monkeypatch, library, extra, target):
    for module in (library, *(f"firehorizon.warehouse.export.{name}" for name in ("excel", "postgres", "s3"))):
        monkeypatch.setitem(sys.modules, module, None)
    with chdir(tmp_path), pytest.raises(InputError, match=rf"pip install '\.\[{extra}\]'"):
        export(old, target)
