"""Tables as people and spreadsheets save them. What could be read two ways is refused, never guessed."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File, kind_of

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_ABSENT = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<null>", "-"]
_NUMBER = {
    ".": r"^[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?([eE][+-]?\d+)?$",
    ",": r"^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][+-]?\d+)?$",
}
_TIME_OF_DAY = r"(?i)[T ]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$"
_DATES = {
    r"^\d{4} \d\d? \d\d?$": "%Y %m %d",
    r"^\d{8}$": "%Y%m%d",
    r"^\d\d? [A-Za-z]+ \d{4}$": "%d %B %Y",
    r"^[A-Za-z]+ \d\d? \d{4}$": "%B %d %Y",
}
_MONTHS = {r"^\d{4} \d\d?$": "%Y %m", r"^\d{6}$": "%Y%m", r"^\d\d? \d{4}$": "%m %Y", r"^[A-Za-z]+ \d{4}$": "%B %Y"}


@dataclass(frozen=True)
class Sheet:
    """Rows of a file. `places` says where each is, for messages."""

    file: File
    rows: pl.DataFrame
    places: pl.Series
    place: str = "line"

    def refuse(self, is_bad: pl.Series, column: str, problem: str) -> None:
        """Raise an `InputError` about the first bad row, if there is one."""
        if is_bad.any():
            row = int(is_bad.fill_null(False).arg_true()[0])
            value = self.rows[column][row]
            found = "is empty" if value in (None, "") else f"is `{value}`"
            raise InputError(f"{self.file}, {self.place} {self.places[row]}: `{column}` {found}, {problem}.")

    def text(self, column: str) -> pl.Series:
        values = self.rows[column].cast(pl.String).str.replace_all(r"\s+", " ").str.strip_chars()
        return values.set(values == "", None)

    def _filled(self, column: str) -> pl.Series:
        values = self.text(column)
        return values.set(values.str.to_lowercase().is_in(_ABSENT).fill_null(False), None)

    def numbers(self, columns: Sequence[str], under_1000: Sequence[str] = ()) -> dict[str, pl.Series]:
        """Each column's decimal mark is the one that all its values allow, or else that the other columns use."""
        texts = {
            column: self._filled(column).str.replace_all(r"\b[ '\u2019](\d{3})\b", "$1").str.replace("\u2212", "-")
            for column in columns
            if self.rows[column].dtype == pl.String
        }
        marks = {c: {m for m, form in _NUMBER.items() if text.str.contains(form).all()} for c, text in texts.items()}
        for column in texts.keys() & under_1000:
            if len(marks[column]) == 2:
                marks[column] = {m for m in _NUMBER if texts[column].str.contains(m, literal=True).any()} or {*_NUMBER}
        used = {mark for allowed in marks.values() if len(allowed) == 1 for mark in allowed}
        found = {c: self.rows[c].cast(pl.Float64).fill_nan(None) for c in columns if c not in texts}
        for column, text in texts.items():
            allowed = marks[column]
            if not allowed:
                fits = max((text.str.contains(form) for form in _NUMBER.values()), key=lambda fit: fit.sum())
                self.refuse(~fits, column, "which is not a number like the others. Mend it")
            if len(allowed) == 2 and len(used) == 1:
                allowed = used
            elif len(allowed) == 2 and text.str.contains(",").any():
                self.refuse(text.str.contains(","), column, "where the comma may mark decimals or thousands. Remove it")
            mark, thousands = (".", ",") if "." in allowed else (",", ".")
            plain = text.str.replace_all(thousands, "", literal=True).str.replace(mark, ".", literal=True)
            found[column] = plain.cast(pl.Float64, strict=False)
        return found

    def dates(self, column: str, *, are_months: bool = False) -> pl.Series:
        """ISO dates, dates with month names, and day-month or month-day if the column shows which."""
        if self.rows[column].dtype.is_temporal():
            return self.rows[column].cast(pl.Date)
        text = self._filled(column).str.replace(_TIME_OF_DAY, "").str.replace(r"^(\d{6,})\.0$", "$1")
        text = text.str.replace_all(r"[-/., ]+", " ").str.replace(r"(\d)(st|nd|rd|th)\b", "$1").str.strip_chars()

        def like(shape: str) -> pl.Series:
            return text.set(~text.str.contains(shape).fill_null(False), None)

        found = [like(shape).str.to_date(form, strict=False) for shape, form in _DATES.items()]
        found += [(like(shape) + " 01").str.to_date(f"{form} %d", strict=False) for shape, form in _MONTHS.items()]
        found.append(like(r"^\d{12,13}$").cast(pl.Int64).cast(pl.Datetime("ms")).cast(pl.Date))
        is_short_year = text.str.contains(r"^\d\d? (\d\d?|[A-Za-z]+) \d\d$|^[A-Za-z]+ \d\d$")
        self.refuse(is_short_year, column, "whose century is unknown. Write dates as YYYY-MM-DD")
        month_first, day_first = [
            like(r"^\d\d? \d\d? \d{4}$").str.to_date(form, strict=False) for form in ("%m %d %Y", "%d %m %Y")
        ]
        found.append(self._day_and_month(column, month_first, day_first, are_months))
        dates = pl.select(pl.coalesce(found)).to_series()
        self.refuse(dates.is_null() & text.is_not_null(), column, "which is not a date. Write it as YYYY-MM-DD")
        return dates

    def _day_and_month(self, column: str, month_first: pl.Series, day_first: pl.Series, are_months: bool) -> pl.Series:
        if month_first.null_count() != day_first.null_count():
            return min(month_first, day_first, key=pl.Series.null_count)
        # A monthly table runs through the months, not through the first twelve days of January.
        steady = [dates for dates in (month_first, day_first) if dates.drop_nulls().dt.day().n_unique() == 1]
        if are_months and len(steady) == 1:
            return steady[0]
        problem = "which may be day-month or month-day. Write dates as YYYY-MM-DD"
        self.refuse(month_first.ne_missing(day_first), column, problem)
        return month_first


def read_sheet(path: Path, file: File, is_known: Callable[[str], bool]) -> Sheet:
    """A Parquet or delimited text file. The header is the early line with the most known column names."""
    if kind_of(path) == "parquet":
        try:
            rows = pl.read_parquet(path, glob=False, hive_partitioning=False)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{file}: the Parquet file is damaged ({error}). Write it again.") from None
        return Sheet(file, rows, pl.int_range(1, len(rows) + 1, eager=True), "row")
    try:
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
        candidates = [
            (sum(is_known(name) for name in next(csv.reader([line], delimiter=delimiter), [])), -number, delimiter)
            for number, line in enumerate(lines[:_HEADER_WITHIN])
            for delimiter in _DELIMITERS
        ]
        _, skipped, delimiter = max(candidates, key=lambda candidate: candidate[:2])
        reader = csv.reader(lines[-skipped:], delimiter=delimiter, skipinitialspace=True)
        first = next(reader)
        # Files that were joined end to end repeat their header.
        records = [(reader.line_num - skipped, tuple(row)) for row in reader if "".join(row).strip() and row != first]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{file}: cannot be read as UTF-8 text ({error}). Save it as CSV UTF-8.") from None
    header = [name.strip() for name in first]
    wanted = {index: name for index, name in enumerate(header) if is_known(name)}
    if len(set(wanted.values())) < len(wanted):
        raise InputError(f"{file}: two columns have the same name, among {', '.join(wanted.values())}. Remove one.")
    for number, row in records if wanted else ():
        if len(row) != len(header) and (len(row) <= max(wanted) or "".join(row[len(header) :]).strip()):
            raise InputError(
                f"{file}, line {number}: it has {len(row)} fields where the header has {len(header)}. "
                f"Mend or remove the line; a value that holds `{delimiter}` needs quotes."
            )
    columns = {name: pl.Series([row[i] for _, row in records], dtype=pl.String) for i, name in wanted.items()}
    return Sheet(file, pl.DataFrame(columns), pl.Series([number for number, _ in records]))
