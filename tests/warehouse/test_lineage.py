from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.lineage import column_lineage


def table(name, *values):
    return Table(name, "", (Column("id", "INTEGER", ""),), tuple(Column(value, "DOUBLE", "") for value in values))


READS = [table("a", "x", "y"), table("b", "z")]


def test_a_query_is_traced_through_its_subqueries():
    query = "WITH j AS (SELECT a.id, x + z AS s, y FROM a JOIN b ON a.id = b.id) SELECT id, 2 * s AS twice FROM j"
    assert column_lineage(table("out", "twice"), READS, query) == {
        "id": [["a", "id", "sql"]],
        "twice": [["a", "x", "sql"], ["b", "z", "sql"]],
    }


def test_a_models_value_depends_on_every_value_it_reads():
    lineage = column_lineage(table("out", "x"), READS)
    assert lineage["id"] == [["a", "id", "copied"], ["b", "id", "copied"]]
    assert lineage["x"] == [["a", "x", "model"], ["a", "y", "model"], ["b", "z", "model"]]
