"""Numbers and dates as people and spreadsheets write them. What could be read two ways is refused, never guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File

_ABSENT = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<null>", "-"]
_NUMBER = {
    ".": r"^[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?([eE][+-]?\d+)?$",
    ",": r"^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][+-]?\d+)?$",
}
_TIME_OF_DAY = r"(?i)[T ]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$"
_JULIAN_DAY_OF_1970 = 2_440_587
_DATES = {
    r"^\d{4} \d\d? \d\d?$": "%Y %m %d",
    r"^\d{8}$": "%Y%m%d",
    r"^\d\d? [A-Za-z]+ \d{4}$": "%d %B %Y",
    r"^[A-Za-z]+ \d\d? \d{4}$": "%B %d %Y",
}
_MONTHS = {r"^\d{4} \d\d?$": "%Y %m", r"^\d{6}$": "%Y%m", r"^\d\d? \d{4}$": "%m %Y", r"^[A-Za-z]+ \d{4}$": "%B %Y"}


@dataclass(frozen=True)
class Sheet:
    """Rows of a file, with their shapes in WGS 84 if they have any. `places` says where each row is, for messages."""

    file: File
    rows: pl.DataFrame
    places: pl.Series
    place: str = "line"
    shapes: np.ndarray | None = None
    broken_lines: tuple[str, ...] = ()
    """What is wrong with each line that could not be split into a row."""
    is_lenient: bool = False
    """Whether a value that is no number or date becomes null, rather than being refused."""

    def filter(self, is_kept: pl.Series) -> Self:
        shapes = None if self.shapes is None else self.shapes[is_kept.to_numpy()]
        return replace(self, rows=self.rows.filter(is_kept), places=self.places.filter(is_kept), shapes=shapes)

    def fault(self, row: int, column: str, problem: str) -> str:
        """A sentence on one value, with its file and place."""
        value = self.rows[column][row]
        found = "is empty" if value in (None, "") else f"is `{value}`"
        return f"{self.file}, {self.place} {self.places[row]}: `{column}` {found}, {problem}."

    other_columns: tuple[str, ...] = ()
    """Those of the file that were not read."""

    def refuse(self, is_bad: pl.Series, column: str, problem: str) -> None:
        """Raise an `InputError` about the first bad row, if there is one."""
        if is_bad.any():
            raise InputError(self.fault(int(is_bad.fill_null(False).arg_true()[0]), column, problem))

    def _refuse_unless_lenient(self, is_bad: pl.Series, column: str, problem: str) -> None:
        if not self.is_lenient:
            self.refuse(is_bad, column, problem)

    def text(self, column: str) -> pl.Series:
        values = self.rows[column].cast(pl.String).str.replace_all(r"\s+", " ").str.strip_chars()
        return values.set(values == "", None)

    def _filled(self, column: str) -> pl.Series:
        values = self.text(column).str.normalize("NFKC")
        return values.set(values.str.to_lowercase().is_in(_ABSENT).fill_null(False), None)

    def numbers(self, columns: Sequence[str], under_1000: Sequence[str] = ()) -> dict[str, pl.Series]:
        """Each column's decimal mark is the one that all its values allow, or else that the other columns use."""
        texts = {
            column: self._filled(column).str.replace_all(r"\b[ '\u2019](\d{3})\b", "$1").str.replace("\u2212", "-")
            for column in columns
            if self.rows[column].dtype == pl.String
        }
        for column, text in texts.items():
            fits = max((text.str.contains(form) for form in _NUMBER.values()), key=lambda fit: fit.sum())
            self._refuse_unless_lenient(~fits, column, "which is not a number like the others. Mend it")
            texts[column] = text.set(~fits.fill_null(True), None)
        marks = {c: {m for m, form in _NUMBER.items() if text.str.contains(form).all()} for c, text in texts.items()}
        for column in texts.keys() & under_1000:
            if len(marks[column]) == 2:
                marks[column] = {m for m in _NUMBER if texts[column].str.contains(m, literal=True).any()} or {*_NUMBER}
        used = {mark for allowed in marks.values() if len(allowed) == 1 for mark in allowed}
        found = {c: self.rows[c].cast(pl.Float64).fill_nan(None) for c in columns if c not in texts}
        for column, text in texts.items():
            allowed = marks[column]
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
        julian_day = text.str.extract(r"^(24\d{5})\.5$").cast(pl.Int32)  # as SQLite has dates
        text = text.str.replace_all(r"[-/., ]+", " ").str.replace(r"(\d)(st|nd|rd|th)\b", "$1").str.strip_chars()

        def like(shape: str) -> pl.Series:
            return text.set(~text.str.contains(shape).fill_null(False), None)

        found = [like(shape).str.to_date(form, strict=False) for shape, form in _DATES.items()]
        found += [(like(shape) + " 01").str.to_date(f"{form} %d", strict=False) for shape, form in _MONTHS.items()]
        found.append(like(r"^\d{12,13}$").cast(pl.Int64).cast(pl.Datetime("ms")).cast(pl.Date))
        found.append((julian_day - _JULIAN_DAY_OF_1970).cast(pl.Date))
        is_short_year = text.str.contains(r"^\d\d? (\d\d?|[A-Za-z]+) \d\d$|^[A-Za-z]+ \d\d$")
        self._refuse_unless_lenient(is_short_year, column, "whose century is unknown. Write dates as YYYY-MM-DD")
        month_first, day_first = [
            like(r"^\d\d? \d\d? \d{4}$").str.to_date(form, strict=False) for form in ("%m %d %Y", "%d %m %Y")
        ]
        found.append(self._day_and_month(column, month_first, day_first, are_months))
        dates = pl.select(pl.coalesce(found)).to_series()
        is_no_date = dates.is_null() & text.is_not_null()
        self._refuse_unless_lenient(is_no_date, column, "which is not a date. Write it as YYYY-MM-DD")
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
