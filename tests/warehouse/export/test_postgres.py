import uuid

import polars as pl
import pytest

from firehorizon.models.errors import InputError
from tests.export_support import (
    DICTIONARY,
    PASSWORD,
    TABLES,
    assert_same_rows,
    export,
    export_until_killed,
    postgresql,
    variant,
)
from tests.support import firehorizon

psycopg = pytest.importorskip("psycopg", reason="the extra `postgres` is not installed")


@pytest.fixture(scope="module")
def server():
    with postgresql() as port:
        yield f"postgresql://owner:{PASSWORD}@127.0.0.1:{port}"


@pytest.fixture
def address(server):
    with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
        db.execute(f"CREATE DATABASE {(name := 'test_' + uuid.uuid4().hex)}")
    return f"{server}/{name}"


@pytest.fixture
def db(address):
    with psycopg.connect(address, autocommit=True, options="-c search_path=firehorizon -c lock_timeout=5s") as db:
        yield db


def one(db, query):
    return db.execute(query).fetchone()[0]


def assert_holds(db, warehouse):
    for table in TABLES:
        expected = warehouse.sql(f"FROM {table}")
        rows = db.execute(f"SELECT {', '.join(expected.columns)} FROM {table}").fetchall()
        assert_same_rows(pl.DataFrame(rows, expected.schema, orient="row"), expected)
    assert one(db, "SELECT min(run_id) FROM meta_tables") == warehouse.sql("FROM meta_tables")["run_id"][0]


def test_the_marts_arrive_with_comments_and_keys_and_no_password(new, address, db):
    done = firehorizon("export", address, "--out", new.out)
    assert PASSWORD not in done.stdout + done.stderr
    assert_holds(db, new)
    tables = one(db, "SELECT array_agg(tablename) FROM pg_tables WHERE schemaname = 'firehorizon'")
    assert set(tables) >= {name for name in new.tables if name.startswith("mart_")} | set(DICTIONARY)
    for table in tables:
        columns = new.sql("FROM meta_columns WHERE table_name = $table ORDER BY position", table=table)
        assert one(db, f"SELECT obj_description('{table}'::regclass)").startswith("SYNTHETIC")
        for position, meaning in columns["position", "description"].rows():
            assert one(db, f"SELECT col_description('{table}'::regclass, {position})").startswith(meaning)
        key = one(
            db, f"SELECT conkey FROM pg_constraint WHERE conrelid = '{table}'::regclass AND contype IN ('p', 'u')"
        )
        assert key == columns.filter("is_key")["position"].to_list()
        assert not one(db, f"SELECT count(*) FROM {table} t WHERE t::text LIKE '%{PASSWORD}%'")


def test_a_schemas_name_stays_text(old, address, db):
    schema = 'Ann\'s "x"; %s {} é'
    export(old, address, schema=schema)
    export(old, address, schema=schema)
    assert db.execute("SELECT FROM pg_tables WHERE schemaname = %s", [schema]).rowcount == len(TABLES + DICTIONARY)


def test_a_reader_keeps_its_release_and_does_not_hold_up_the_export(old, new, address, db):
    export(old, address)
    with db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        db.execute("SELECT FROM mart_vpd_outlook")
        export(new, f"{address}?options=-c%20lock_timeout%3D5s")
        assert_holds(db, old)
    assert_holds(db, new)


def test_a_killed_export_leaves_the_last_one_whole(old, new, address, db):
    export(old, address)
    export_until_killed(new, address, "firehorizon.warehouse.export.postgres._fill", 1)
    assert_holds(db, old)
    export(new, address)
    assert_holds(db, new)


def test_what_users_built_outlives_an_export_and_no_table_is_left_stale(old, new, address, db):
    export(old, address, [*TABLES, "mart_vpd_skill"])
    db.execute("""
        CREATE VIEW mine AS SELECT DISTINCT region FROM mart_vpd_outlook;
        CREATE INDEX my_index ON mart_vpd_outlook (p_above);
        GRANT SELECT ON mart_vpd_outlook TO PUBLIC;
        CREATE TABLE notes AS SELECT 'mine' AS note;
        ALTER TABLE mart_vpd_skill RENAME TO last_months_skill
    """)
    export(new, address, TABLES[:1])
    assert_holds(db, new)
    assert one(db, "SELECT count(*) FROM mine WHERE region LIKE 'new%'") > 0
    assert one(db, "SELECT note FROM notes") == "mine"
    assert one(db, "SELECT count(*) FROM last_months_skill") > 0
    assert one(db, "SELECT to_regclass('my_index') IS NOT NULL")
    assert one(db, "SELECT has_table_privilege('public', 'mart_vpd_outlook', 'SELECT')")
    export(new, address, ["mart_vpd_skill"])
    assert one(db, "SELECT count(*) FROM mart_vpd_skill") == one(db, "SELECT count(*) FROM last_months_skill")


RESHAPED = """
    ALTER TABLE mart_vpd_outlook RENAME p_above TO p_dry;
    UPDATE meta_columns SET column_name = 'p_dry' WHERE table_name = 'mart_vpd_outlook' AND column_name = 'p_above';
    UPDATE meta_columns SET is_key = true WHERE table_name = 'mart_vpd_outlook' AND column_name = 'vpd_hpa';
    UPDATE meta_columns SET is_nullable = true WHERE table_name = 'mart_vpd_outlook' AND column_name = 'region';
    UPDATE meta_columns SET data_type = 'BIGINT' WHERE table_name = 'mart_fire_outlook' AND data_type = 'INTEGER';
    DROP TABLE mart_fire_projection
"""


def test_tables_follow_a_release_of_another_shape(old, address, db, tmp_path):
    export(old, address, [*TABLES, "mart_fire_projection"])
    db.execute("CREATE VIEW mine AS SELECT vpd_hpa FROM mart_vpd_outlook")
    export(reshaped := variant(old, tmp_path / "out", "next", RESHAPED), address)
    assert_holds(db, reshaped)
    assert one(db, "SELECT to_regclass('mart_fire_projection')") is None
    assert one(db, "SELECT count(*) FROM mine") > 0
    export(old, address)
    assert_holds(db, old)


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        ("CREATE VIEW mine AS SELECT p_above FROM mart_vpd_outlook", "view firehorizon.mine depends"),
        ("CREATE VIEW mine AS SELECT region FROM mart_fire_projection", "view firehorizon.mine depends"),
        ("ALTER TABLE mart_vpd_outlook ADD my_note text", "column my_note"),
        ("CREATE TABLE mine (name text REFERENCES meta_tables ON DELETE CASCADE)", "foreign key mine_name_fkey"),
        ("CREATE TABLE mart_vpd_skill (mine text)", "mart_vpd_skill .* taken to be yours"),
    ],
)
def test_an_export_that_would_harm_the_users_own_changes_nothing(old, address, db, tmp_path, mine, message):
    export(old, address, [*TABLES, "mart_fire_projection"])
    db.execute(mine)
    with pytest.raises(InputError, match=message):
        export(variant(old, tmp_path / "out", "next", RESHAPED), address, [*TABLES, "mart_vpd_skill"])
    assert_holds(db, old)


def test_a_refused_password_is_not_repeated(old, address):
    wrong = address.replace(PASSWORD, "wrong-secret")
    done = firehorizon("export", wrong, "--out", old.out, fails=True)
    assert "password authentication failed" in done.stderr and "secret" not in done.stdout + done.stderr


@pytest.mark.parametrize("password", ["a@secret", "secret/a", "1/secret", "a@secret/b", "secret%zz", "secret%ff"])
def test_a_password_that_breaks_the_address_is_refused_before_connecting(old, server, monkeypatch, password):
    monkeypatch.setattr(psycopg, "connect", lambda **_: pytest.fail("It tried to connect."))
    with pytest.raises(InputError, match="PGPASSWORD") as refusal:
        export(old, server.replace(PASSWORD, password) + "/postgres")
    assert "secret" not in str(refusal.value)
