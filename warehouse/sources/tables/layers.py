"""The tables inside a file: a CSV or Parquet file's one, a workbook's sheets, or a vector file's layers."""

import csv
import fnmatch
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from python_calamine import CalamineError, CalamineWorkbook

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import TABLE_KINDS, File, kind_of, members_of_kind, unpacked
from firehorizon.warehouse.sources.regions import shapes
from firehorizon.warehouse.sources.tables.text import Sheet

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50

type IsKnown = Callable[[str], bool]
"""Whether a column's name is of use. The row with most such names is the header."""


@dataclass(frozen=True)
class Layer:
    name: str
    """Empty where the format holds one table only."""
    columns: list[str]
    read: Callable[[list[str]], Sheet]
    shape_type: str | None = None


def read_sheet(path: Path, file: File, is_known: IsKnown) -> Sheet:
    """The known columns of a file that holds one table, or of the workbook's sheet that has most of them."""
    layers = [layer for layer in _layers(path, file, is_known) if _is_chosen(layer.name, file)]
    if not layers:
        raise InputError(f"{file}: it has no sheet `{file.layer or ''}` with anything in it. Check `layer`.")
    known = [[name for name in layer.columns if is_known(name)] for layer in layers]
    best = [(layer, names) for layer, names in zip(layers, known, strict=True) if len(names) == max(map(len, known))]
    if len(best) > 1:
        raise _several([layer for layer, _ in best], file)
    sheet = best[0][0].read(best[0][1])
    if sheet.broken_lines:
        raise InputError(sheet.broken_lines[0])
    return replace(sheet, other_columns=tuple(name for name in best[0][0].columns if name and not is_known(name)))


def read_layers(
    file: File,
    is_known: IsKnown,
    pick: Callable[[Layer], list[str]],
    say: Callable[[str], None],
    joins_members: bool = False,
) -> list[Sheet]:
    """The layers of a file or archive that suit. `pick` gives a layer's columns to read, or raises why it is of no use.

    Layers may be versions of one another, so the user has to choose among several. With `joins_members`, the files of
    an archive are taken as parts of one table.
    """
    suited: list[tuple[str, Layer, list[str]]] = []
    unsuited = {}
    with unpacked(file.path) as members:
        paths = members_of_kind(members, "vector") or members_of_kind(members, *TABLE_KINDS)
        if not paths:
            raise InputError(f"{file}: it holds no shapes or table. Give a vector, CSV or Parquet file or a workbook.")
        names = []
        for member, path in paths.items():
            if len(paths) > 1 and path.suffix.lower() in (".txt", ".pdf", ".html"):
                continue
            for layer in _layers(path, file, is_known):
                names.append(name := layer.name or Path(member).stem)
                if _is_chosen(name, file):
                    try:
                        suited.append((member, replace(layer, name=name), pick(layer)))
                    except InputError as error:
                        unsuited[name] = (sum(map(is_known, layer.columns)), error)
        if len(suited) > (len({member for member, _, _ in suited}) if joins_members else 1) and not file.layer:
            raise _several([layer for _, layer, _ in suited], file)
        sheets = [layer.read(columns) for _, layer, columns in suited]
    if not sheets and unsuited:
        raise max(unsuited.values(), key=lambda found: found[0])[1]
    if not sheets:
        wanted = f"no layer `{file.layer}`. Set `layer` to one of: {', '.join(names)}" if file.layer else "no rows"
        raise InputError(f"{file}: it has {wanted}.")
    if unsuited:
        say(f"{file}: these layers lack the columns or shapes needed, and are not used: {', '.join(unsuited)}.")
    return sheets


def _is_chosen(name: str, file: File) -> bool:
    return not file.layer or name == file.layer or fnmatch.fnmatchcase(name.casefold(), file.layer.casefold())


def _several(layers: Sequence[Layer], file: File) -> InputError:
    return InputError(
        f"{file}: it has several layers or sheets that could be meant ({', '.join(layer.name for layer in layers)}). "
        f'Choose one, as in {{ path = "{file.path.name}", layer = "{layers[0].name}" }}, or all with "*".'
    )


def _layers(path: Path, file: File, is_known: IsKnown) -> list[Layer]:
    match kind_of(path):
        case "vector":
            found = shapes.list_layers(path, file)
            return [Layer(name, names, partial(_features, path, file, name), kind) for name, kind, names in found]
        case "parquet":
            return [_parquet(path, file)]
        case "workbook":
            return _workbook(path, file, is_known)
        case _:
            return [_delimited(path, file, is_known)]


def _numbered(rows: pl.DataFrame) -> pl.Series:
    return pl.int_range(1, len(rows) + 1, eager=True)


def _features(path: Path, file: File, layer: str, columns: list[str]) -> Sheet:
    rows, outlines = shapes.read_features(path, file, layer, columns)
    return Sheet(file, rows, _numbered(rows), "feature", outlines)


def _parquet(path: Path, file: File) -> Layer:
    """GeoParquet names its column of shapes, and their coordinate system, in the metadata `geo`."""

    def table(columns: list[str]) -> pa.Table:
        try:
            return pq.ParquetFile(path, arrow_extensions_enabled=False).read(columns)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file}: the Parquet file is damaged ({error}). Write it again.") from None

    geo = json.loads((table([]).schema.metadata or {}).get(b"geo", "{}"))
    shape_column = geo.get("primary_column")

    def read(columns: list[str]) -> Sheet:
        rows, outlines = pl.DataFrame(table(columns)), None
        if shape_column:
            about = geo["columns"][shape_column]
            if about["encoding"].upper() != "WKB":
                raise InputError(f"{file}: its shapes are encoded as GeoArrow. Write it with the WKB encoding.")
            outlines = shapely.from_wkb(table([shape_column])[0].to_pylist(), on_invalid="fix")
            outlines = shapes.in_degrees(outlines, about.get("crs"), file)
        return Sheet(file, rows, _numbered(rows), "row", outlines)

    names = [name for name in pq.read_schema(path).names if name != shape_column]
    return Layer("", names, read, "Unknown" if shape_column else None)


def _workbook(path: Path, file: File, is_known: IsKnown) -> list[Layer]:
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        cells = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{file}: the workbook cannot be read ({error}). Save it again, with no password.") from None
    return [_worksheet(file, name, rows, is_known) for name, rows in cells.items() if rows]


def _worksheet(file: File, name: str, cells: list[list], is_known: IsKnown) -> Layer:
    rows = [[str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in row] for row in cells]
    start = max(range(min(len(rows), _HEADER_WITHIN)), key=lambda number: sum(map(is_known, rows[number])))
    header = [title.strip() for title in rows[start]]
    return Layer(name, header, partial(_sheet, file, f"sheet `{name}`, row", header, [*enumerate(rows, 1)][start:]))


def _delimited(path: Path, file: File, is_known: IsKnown) -> Layer:
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))  # A perimeter as text can run to megabytes.

    def lines() -> Iterator[str]:
        try:
            with path.open(encoding="utf-8-sig") as stream:
                yield from stream
        except UnicodeDecodeError as error:
            raise InputError(f"{file}: cannot be read as UTF-8 text ({error}). Save it as CSV UTF-8.") from None

    candidates = [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        for number, line in enumerate(islice(lines(), _HEADER_WITHIN))
        for delimiter in _DELIMITERS
    ]
    start, delimiter, titles = max(candidates, key=lambda candidate: sum(is_known(t.strip()) for t in candidate[2]))
    header = [title.strip() for title in titles]

    def records() -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(islice(lines(), start, None), delimiter=delimiter, skipinitialspace=True)
        before = 0
        for row in reader:
            if reader.line_num > before + 1 and _holds_other_rows(row, delimiter, len(header)):
                raise InputError(f"{file}, line {start + before + 1}: a quote opens and is not closed. Mend the line.")
            before = reader.line_num
            yield start + before, row

    return Layer("", header, lambda columns: _sheet(file, "line", header, records(), columns))


def _holds_other_rows(row: list[str], delimiter: str, width: int) -> bool:
    inner_lines = [line for value in row for line in value.split("\n")[1:]]
    return len(row) != width or any(line.count(delimiter) == width - 1 for line in inner_lines)


def _sheet(
    file: File, place: str, header: list[str], records: Iterable[tuple[int, list[str]]], columns: list[str]
) -> Sheet:
    """The chosen columns as text. Files that were joined end to end repeat their header, which is passed over."""
    if repeated := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"{file}: two columns have the same name, `{repeated[0]}`. Remove one.")
    indexes = [header.index(name) for name in columns]
    values: list[list[str]] = [[] for _ in columns]
    places, broken, first, number = [], {}, None, 0
    for number, row in records if columns else ():
        first = first or row
        if row == first or not any(map(str.strip, row)):
            continue
        if len(row) != len(header) and (len(row) <= max(indexes) or "".join(row[len(header) :]).strip()):
            broken[number] = (
                f"{file}, {place} {number}: it has {len(row)} fields where the header has {len(header)}. "
                "Mend or remove the line; a value that holds the separator needs quotes."
            )
            continue
        places.append(number)
        for column, index in zip(values, indexes, strict=True):
            column.append(row[index])
    if number in broken and len(row) < len(header):
        raise InputError(f"{broken[number]} It is the last, so the file may be cut short.")
    rows = pl.DataFrame(dict(zip(columns, values, strict=True)), schema=dict.fromkeys(columns, pl.String))
    return Sheet(file, rows, pl.Series(places, dtype=pl.Int64), place, broken_lines=tuple(broken.values()))
