"""How a table is declared. Parquet types, comments, checks and the data dictionary all follow from it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

type SqlType = Literal["VARCHAR", "DATE", "TIMESTAMP", "BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE"]
type Purpose = Literal["decision", "paper", "input", "diagnosis"]


@dataclass(frozen=True)
class Column:
    """A column. `low`, `high` and `allowed` are enforced by blocking checks; floats must be finite or null."""

    name: str
    type: SqlType
    meaning: str
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    allowed: tuple[str, ...] = ()
    nullable: bool = False

    def but(self, **changes: Any) -> Column:
        """This column with some fields changed."""
        return replace(self, **changes)

    @property
    def comment(self) -> str:
        return f"{self.meaning} Unit: {self.unit}." if self.unit else self.meaning


def probability(name: str, meaning: str, *, nullable: bool = False) -> Column:
    """A column of probabilities or shares."""
    return Column(name, "DOUBLE", meaning, low=0, high=1, nullable=nullable)


def count(name: str, meaning: str) -> Column:
    """A column of whole numbers from zero up."""
    return Column(name, "INTEGER", meaning, low=0)


@dataclass(frozen=True)
class Table:
    """A table: one row per value of `key`. `warning` is a caveat that travels with the data."""

    name: str
    meaning: str
    key: tuple[Column, ...]
    values: tuple[Column, ...]
    warning: str | None = None
    may_be_empty: bool = False
    is_published: bool = True
    purpose: Purpose = "diagnosis"

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.key + self.values

    @property
    def comment(self) -> str:
        return f"{self.meaning} Caution: {self.warning}" if self.warning else self.meaning

    def pick(self, *names: str) -> tuple[Column, ...]:
        """Some of the columns, for another table to share."""
        by_name = {column.name: column for column in self.columns}
        return tuple(by_name[name] for name in names)
