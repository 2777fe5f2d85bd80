"""An Excel workbook: a sheet for each table, with column names in the first row and their meanings as notes."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from xml.etree import ElementTree

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from firehorizon.models.errors import InputError
from firehorizon.warehouse.export.files import replace_file
from firehorizon.warehouse.export.selection import SYNTHETIC, ExportedTable, Selection

MAX_ROWS = 1_048_576 - 1  # One is the header.
MAX_CHARACTERS = 32_767
_MAX_SHEET_NAME = 31
_MAX_EXACT_INTEGER = 10**15 - 1
_AUTHOR = "firehorizon"
_DATE_FORMATS = {"DATE": "yyyy-mm-dd", "TIMESTAMP": "yyyy-mm-dd hh:mm:ss"}
_ELSEWHERE = "Name the tables that you want after the target, or export to a folder or PostgreSQL."


def write_workbook(selection: Selection, path: Path) -> list[str]:
    outlines = [f"{t.name}.{c.name}" for t in selection.tables for c in t.columns if c.name.startswith("geometry_")]
    selection = _without_outlines(selection)
    for table in selection.tables:
        _refuse_past_limits(selection, table)
    _refuse_to_overwrite(path)

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "use_zip64": True}) as book:
        title = selection.package["title"]
        book.set_properties({"title": title, "author": _AUTHOR, "created": selection.built_at.replace(tzinfo=None)})
        _write_contents(book, selection, outlines)
        for number, table in enumerate(selection.tables, start=1):
            _write_table(book, selection, table, _sheet_name(table, number))

    path.parent.mkdir(parents=True, exist_ok=True)
    _refuse_to_overwrite(path)  # Again, as someone may have saved it meanwhile.
    replace_file(path.resolve(), content.getvalue())
    return [f"Exported {len(selection.tables)} tables to {path}.", *_left_out(outlines)]


def _without_outlines(selection: Selection) -> Selection:
    published = {
        name: replace(table, columns=tuple(c for c in table.columns if not c.name.startswith("geometry_")))
        for name, table in selection.published.items()
    }
    return replace(selection, published=published)


def _left_out(outlines: list[str]) -> list[str]:
    return [f"Outlines do not fit in cells, and are left out: {', '.join(outlines)}."] if outlines else []


def _refuse_past_limits(selection: Selection, table: ExportedTable) -> None:
    rows = selection.rows(table)
    if len(rows) > MAX_ROWS:
        raise InputError(f"{table.name} has {len(rows):,} rows, and a sheet holds {MAX_ROWS:,}. {_ELSEWHERE}")
    for column in table.columns:
        if column.type == "VARCHAR" and len(rows.filter(f'length("{column.name}") > {MAX_CHARACTERS}')):
            raise InputError(
                f"{table.name}.{column.name} has text longer than a cell's {MAX_CHARACTERS:,} characters. {_ELSEWHERE}"
            )


def _refuse_to_overwrite(path: Path) -> None:
    """A program that saves a workbook moves its time of modification, which an export sets to that of creation."""
    if not path.exists():
        return
    with (
        suppress(zipfile.BadZipFile, KeyError, IsADirectoryError, ElementTree.ParseError),
        zipfile.ZipFile(path) as file,
    ):
        properties = ElementTree.fromstring(file.read("docProps/core.xml"))
        author, created, modified = (properties.findtext(f"{{*}}{name}") for name in ("creator", "created", "modified"))
        if author == _AUTHOR and created == modified:
            return
    raise InputError(
        f"{path} is not as an export wrote it, and this one would replace it. Move it away, or choose another name."
    )


def _sheet_name(table: ExportedTable, number: int) -> str:
    return table.name if len(table.name) <= _MAX_SHEET_NAME else f"{table.name[: _MAX_SHEET_NAME - 4]}~{number}"


def _write_contents(book: xlsxwriter.Workbook, selection: Selection, outlines: list[str]) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_column(0, 0, 34)
    sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
    title = f"firehorizon: {SYNTHETIC}, not for decisions" if selection.is_synthetic else "firehorizon"
    sheet.write_string(0, 0, title, book.add_format({"bold": True, "font_size": 14}))
    lines = [
        f"Published {selection.built_at:%Y-%m-%d %H:%M} UTC, by run {selection.package['id']}.",
        "Each column's meaning and unit are in the note on its name, and in meta_columns.",
        *_left_out(outlines),
    ]
    for row, line in enumerate(lines, start=1):
        sheet.write_string(row, 0, line)
    link = book.add_format({"font_color": "blue", "underline": True, "valign": "top"})
    for number, table in enumerate(selection.tables, start=1):
        row = len(lines) + 1 + number
        sheet.set_row(row, 15 * (1 + len(table.comment) // 105))
        sheet.write_url(row, 0, f"internal:'{_sheet_name(table, number)}'!A1", link, table.name)
        sheet.write_string(row, 1, table.comment)


def _write_table(book: xlsxwriter.Workbook, selection: Selection, table: ExportedTable, name: str) -> None:
    sheet, rows = book.add_worksheet(name), selection.rows(table)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(table.columns) - 1)
    for index, column in enumerate(table.columns):
        shown, width = "@", 28 if column.type in ("VARCHAR", "TIMESTAMP") else 12
        if selection.is_synthetic and index == 0:
            # The mark is in the cell's format, so programs still read the column's plain name.
            shown, width = f'[Red]@" ({SYNTHETIC})"', 36
        values = book.add_format({"num_format": _DATE_FORMATS.get(column.type, "General")})
        sheet.set_column(index, index, max(width, len(column.name) + 4), values)
        sheet.write_string(0, index, column.name, book.add_format({"bold": True, "num_format": shown}))
        sheet.write_comment(0, index, column.comment, {"width": 340, "height": 40 + len(column.comment) // 2})
    for row, record in enumerate(rows.fetchall(), start=1):
        for index, value in enumerate(record):
            _write_cell(sheet, row, index, value)


def _write_cell(sheet: Worksheet, row: int, column: int, value: str | float | date | datetime | None) -> None:
    """Text is never taken for a formula, a number or a link."""
    if isinstance(value, int) and abs(value) > _MAX_EXACT_INTEGER:
        value = str(value)
    if not isinstance(value, str):
        sheet.write(row, column, value)
    elif value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would take this for its own markup of rich text, unless it comes in pieces.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    else:
        sheet.write_string(row, column, value)
