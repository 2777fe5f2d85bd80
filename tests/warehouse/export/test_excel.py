import json
import zipfile

import polars as pl
import pytest

from firehorizon.models.errors import InputError
from tests.export_support import AWKWARD_TEXT, DICTIONARY, TABLES, export, export_until_killed, variant
from tests.support import firehorizon

pytest.importorskip("xlsxwriter", reason="the extra `excel` is not installed")
openpyxl = pytest.importorskip("openpyxl")


def test_each_sheet_holds_its_table_with_units_and_descriptions(new, tmp_path):
    export(new, path := tmp_path / "a folder" / "outlook.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["About", *TABLES, *DICTIONARY]
    for table in TABLES:
        expected = new.sql(f"FROM {table}").with_columns(pl.col(pl.Date).cast(pl.Datetime))
        header, *rows = book[table].values
        assert list(header) == expected.columns
        for found, row in zip(rows, expected.rows(), strict=True):
            assert list(found) == [pytest.approx(v, rel=1e-14) if isinstance(v, float) else v for v in row]
    notes = {cell.value: cell.comment.text for cell in book["mart_vpd_outlook"][1]}
    assert notes["vpd_hpa"].endswith("Unit: hPa.")
    header, *rows = book["meta_columns"].values
    units = {row[:2]: row[header.index("unit")] for row in rows}
    assert units["mart_vpd_outlook", "vpd_hpa"] == "hPa"
    assert {table for table, _ in units} == {*TABLES, *DICTIONARY}
    texts = {cell.value for row in book["mart_vpd_outlook"] for cell in row if cell.data_type == "s"}
    assert texts >= set(AWKWARD_TEXT)


def test_the_marts_are_the_default_and_outlines_are_left_out(demo, tmp_path):
    marts = [name for name in demo.tables if name.startswith("mart_")]
    short = variant(demo, tmp_path / "out", "", "".join(f"DELETE FROM {name} WHERE rowid > 9;" for name in marts))
    printed = firehorizon("export", tmp_path / "marts.xlsx", "--out", short.out).stdout
    book = openpyxl.load_workbook(tmp_path / "marts.xlsx")
    assert set(marts) < set(book.sheetnames) and "vpd_hindcast" not in book.sheetnames
    assert "mart_regions.geometry_wkt" in printed and "geometry_wkt" not in next(book["mart_regions"].values)


@pytest.mark.parametrize("is_synthetic", [True, False])
def test_every_sheet_says_if_it_is_synthetic(demo, tmp_path, is_synthetic):
    package = variant(demo, tmp_path / "out", "").out / "datapackage.json"
    package.write_text(json.dumps(json.loads(package.read_text()) | {"is_synthetic": is_synthetic}))
    export(type(demo)(package.parent), tmp_path / "a.xlsx")
    for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx"):
        assert ("SYNTHETIC" in sheet["A1"].value + sheet["A1"].number_format) == is_synthetic


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("INSERT INTO meta_sources SELECT r.* FROM (FROM meta_sources LIMIT 1) r, range(1048575)", "1,048,575"),
        ("UPDATE mart_vpd_outlook SET region = repeat('x', 32768)", r"mart_vpd_outlook.region .* 32,767"),
    ],
)
def test_nothing_is_cut_to_fit(demo, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        export(variant(demo, tmp_path / "out", "", change), tmp_path / "a.xlsx")
    assert not (tmp_path / "a.xlsx").exists()


def test_only_an_untouched_export_is_replaced(old, new, tmp_path):
    export(old, ours := tmp_path / "ours.xlsx")
    export(new, ours)
    book = openpyxl.load_workbook(ours)
    assert "run new" in book["About"]["A2"].value
    book["About"]["D1"] = "my note"
    book.save(ours)
    openpyxl.Workbook().save(tmp_path / "mine.xlsx")
    (tmp_path / "text.xlsx").write_text("not a workbook")
    zipfile.ZipFile(tmp_path / "empty.xlsx", "w").close()
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(InputError, match="Move it away"):
            export(new, path)
        assert path.read_bytes() == before


def test_a_killed_export_leaves_the_last_workbook_whole(old, new, tmp_path):
    export(old, path := tmp_path / "a.xlsx")
    before = path.read_bytes()
    export_until_killed(new, path, "os.fsync", 0)
    assert path.read_bytes() == before
    export(new, path)
    assert list(tmp_path.iterdir()) == [path]
