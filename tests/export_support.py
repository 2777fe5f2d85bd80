"""Small releases to export, and servers on the loopback interface to export them to."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pytest

from firehorizon.orchestration.printing import print_export
from tests.support import Warehouse

TABLES = ["mart_vpd_outlook", "mart_fire_outlook"]
DICTIONARY = ["meta_tables", "meta_columns", "meta_sources"]
AWKWARD_TEXT = [
    "=1+1",
    "{=SUM(1)}",
    "+1",
    "007",
    "mailto:x",
    'O\'Brien "Flats"); DROP TABLE x; --',
    "<r><t>Süd & 北</t></r>",
    " a\tb\nc\\N %s {} ",
]
PASSWORD = "open-sesame"


def variant(warehouse, folder, label, change=""):
    """Another release: every region's name starts with `label`, and the SQL `change` is applied."""
    folder.mkdir()
    package = json.loads((warehouse.out / "datapackage.json").read_text())
    (folder / "datapackage.json").write_text(json.dumps(package | {"id": label}))
    shutil.copyfile(warehouse.out / "firehorizon.duckdb", folder / "firehorizon.duckdb")
    with duckdb.connect(folder / "firehorizon.duckdb") as db:
        for table in TABLES:
            db.execute(f"UPDATE {table} SET region = ? || region", [label])
        db.execute("UPDATE meta_tables SET run_id = ?", [label])
        db.execute(change)
    return Warehouse(folder)


def export(warehouse, target, tables=TABLES, schema=None):
    print_export(str(target), tables, warehouse.out, schema)


def assert_same_rows(found, expected):
    assert found.columns == expected.columns
    found = found.cast(expected.schema)
    assert found.sort(pl.all()).equals(expected.sort(pl.all()))


def export_until_killed(warehouse, target, function, calls):
    """Export by the command line, and SIGKILL it as it makes one more call of `function` than `calls`."""
    script = f"""
import itertools, os, pkgutil, signal
from firehorizon.orchestration.cli import app
owner, name = "{function}".rsplit(".", 1)
owner, count = pkgutil.resolve_name(owner), itertools.count()
real = getattr(owner, name)
setattr(owner, name, lambda *a: real(*a) if next(count) < {calls} else os.kill(os.getpid(), signal.SIGKILL))
app()
"""
    command = [sys.executable, "-c", script, "export", str(target), *TABLES, "--out", warehouse.out]
    assert subprocess.run(command, cwd=warehouse.out, check=False).returncode == -9


@contextmanager
def postgresql():
    """Yields the port of a new server, whose user `owner` has `PASSWORD`."""
    found = [*filter(None, [shutil.which("initdb")]), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not found:
        pytest.skip("PostgreSQL's server is not installed")
    programs, user = Path(found[0]).resolve().parent, "nobody" if os.geteuid() == 0 else None  # It refuses root.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "owner", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def s3_server():
    """Yields a client of a new server. Meanwhile the environment leads every client there, and nowhere else."""
    boto3 = pytest.importorskip("boto3", reason="the extra `s3` is not installed")
    moto = pytest.importorskip("moto.server", reason="moto's S3 server is not installed")
    server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        settings = {
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_MAX_ATTEMPTS": "1",
            "no_proxy": "127.0.0.1",
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        server.start()
        try:
            patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
            yield boto3.Session().client("s3")
        finally:
            server.stop()
