"""A plain folder and an S3 prefix, each read back without the code that wrote it."""

import hashlib
import io
import json
import uuid
from contextlib import chdir

import frictionless
import polars as pl
import pyarrow.parquet as pq
import pytest

from firehorizon.models.errors import InputError
from firehorizon.warehouse.export import folder
from tests.export_support import (
    DICTIONARY,
    PASSWORD,
    TABLES,
    assert_same_rows,
    export,
    export_until_killed,
    s3_server,
)
from tests.loopback import dead_address

FILES = len(TABLES) + len(DICTIONARY) + 1


class Local:
    writer = "firehorizon.warehouse.export.folder.LocalFolder.write"

    def __init__(self, root):
        self.target = root

    def files(self):
        paths = [path for path in self.target.rglob("*") if path.is_file() and path.suffix != ".lock"]
        return {path.relative_to(self.target).as_posix(): path.read_bytes() for path in paths}

    def put(self, name, content):
        (self.target / name).parent.mkdir(parents=True, exist_ok=True)
        (self.target / name).write_bytes(content)


class Bucket:
    writer = "firehorizon.warehouse.export.s3.S3Prefix.write"

    def __init__(self, client):
        self.client, self.name, self.prefix = client, uuid.uuid4().hex, "fire/my outlook/"
        client.create_bucket(Bucket=self.name)
        self.target = f"s3://{self.name}/{self.prefix}"

    def files(self):
        keys = [found["Key"] for found in self.client.list_objects_v2(Bucket=self.name).get("Contents", [])]
        return {
            key.removeprefix(self.prefix): self.client.get_object(Bucket=self.name, Key=key)["Body"].read()
            for key in keys
        }

    def put(self, name, content):
        self.client.put_object(Bucket=self.name, Key=self.prefix + name, Body=content)


@pytest.fixture(scope="module")
def client():
    with s3_server() as client:
        yield client


@pytest.fixture(params=["folder", "s3"])
def place(request, tmp_path):
    return Bucket(request.getfixturevalue("client")) if request.param == "s3" else Local(tmp_path / "Ann's [1] é")


def assert_holds(files, warehouse, package="datapackage.json"):
    package = json.loads(files[package])
    assert [resource["name"] for resource in package["resources"]] == TABLES + DICTIONARY
    for resource in package["resources"]:
        content = files[resource["path"]]
        assert resource["hash"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
        if resource["name"] in TABLES:
            assert_same_rows(pl.read_parquet(content), warehouse.sql(f"FROM {resource['name']}"))


def test_tables_read_back_with_their_descriptions_and_the_synthetic_mark(new, place):
    export(new, place.target)
    assert_holds(files := place.files(), new)
    package = json.loads(files["datapackage.json"])
    contents = {resource["name"]: files[resource["path"]] for resource in package["resources"]}
    schema = pq.read_schema(io.BytesIO(contents["mart_vpd_outlook"]))
    assert package["is_synthetic"] and schema.metadata[b"description"].startswith(b"SYNTHETIC")
    assert schema.field("vpd_hpa").metadata[b"description"].endswith(b"Unit: hPa.")
    counts = dict(pl.read_parquet(contents["meta_tables"])["table_name", "row_count"].rows())
    assert set(counts) == set(contents)
    assert all(counts[name] == len(pl.read_parquet(contents[name])) for name in DICTIONARY)


def test_a_folder_is_a_valid_data_package_without_links(demo, tmp_path):
    export(demo, tmp_path)
    assert not any(path.is_symlink() for path in tmp_path.rglob("*"))
    with chdir(tmp_path):
        report = frictionless.validate("datapackage.json")
    assert report.valid, report.flatten(["message"])


def test_a_reader_halfway_through_the_last_export_can_finish(old, new, place):
    export(old, place.target)
    started = place.files()["datapackage.json"]
    export(new, place.target)
    assert_holds(files := place.files() | {"started": started}, old, "started")
    assert_holds(files, new)


@pytest.mark.parametrize("writes", [2, FILES])
def test_a_killed_export_leaves_the_last_one_whole_and_the_next_clears_up(old, new, place, writes):
    export(old, place.target)
    export_until_killed(new, place.target, place.writer, writes)
    assert_holds(place.files(), old)
    export(new, place.target)
    assert_holds(files := place.files(), new)
    assert len(files) == 2 * FILES + 1


def test_files_that_users_added_or_edited_stay(old, new, place):
    export(old, place.target)
    edited = json.loads(place.files()["datapackage.json"])["resources"][0]["path"]
    mine = [edited, edited + ".txt", "notes.txt", "mart_vpd_outlook.parquet", "20200101T000000Z-0123abcd/a.parquet"]
    for name in mine:
        place.put(name, b"mine")
    export(new, place.target)
    export(new, place.target)
    files = place.files()
    assert [files[name] for name in mine] == [b"mine"] * len(mine)
    assert len(files) == 2 * FILES + 1 + len(mine)


@pytest.mark.parametrize("content", [b"[]", b"\xff", b'{"name": "mine", "resources": [{"path": "a/b"}]}'])
def test_a_package_of_the_users_own_is_not_replaced(old, place, content):
    place.put("datapackage.json", content)
    with pytest.raises(InputError, match="Move it away"):
        export(old, place.target)
    assert place.files() == {"datapackage.json": content}


def test_the_warehouses_own_folder_is_no_target(old):
    with pytest.raises(InputError, match="Move it away"):
        export(old, old.out)


def test_of_two_exports_to_s3_at_once_the_first_to_finish_stands(old, new, client, monkeypatch):
    export(old, (bucket := Bucket(client)).target)
    package = folder._package

    def overtaken(selection, files, prefix):
        if prefix and selection.package["id"] == "old":
            export(new, bucket.target)
        return package(selection, files, prefix)

    monkeypatch.setattr(folder, "_package", overtaken)
    with pytest.raises(InputError, match="finished first"):
        export(old, bucket.target)
    assert_holds(bucket.files(), new)


def test_s3_failures_name_their_cause_and_no_password(old, client, monkeypatch):
    def message(target):
        with pytest.raises(InputError) as refusal:
            export(old, target)
        assert PASSWORD not in str(refusal.value)
        return str(refusal.value)

    assert "bucket does not exist" in message("s3://absent/x")
    assert "AWS_ACCESS_KEY_ID" in message(f"s3://key:{PASSWORD}@bucket/x")
    assert "AWS_ACCESS_KEY_ID" in message(f"s3://bucket/x?secret={PASSWORD}")
    with dead_address() as address:
        monkeypatch.setenv("AWS_ENDPOINT_URL", address)
        assert "Could not connect" in message("s3://bucket/x")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "no credentials" in message("s3://bucket/x")
