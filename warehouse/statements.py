"""Keeping a user's SQL from replacing a file. A read-only connection protects only the database itself."""

import os
import re
from itertools import accumulate, pairwise
from pathlib import Path

import duckdb

from firehorizon.models.errors import InputError

_KINDS = duckdb.StatementType
_LOG_FILES = re.compile(r"PROFIL(E|ING)_OUTPUT|LOG_QUERY_PATH|ENABLE_(LOGGING|PROFILING)")
_PLAIN_PATH = re.compile(r"'((?!file:)([^']|'')+)'", re.IGNORECASE)


def refuse_to_overwrite(statement: duckdb.Statement) -> None:
    """Allow reading, temporary objects, and `COPY ... TO` a path where nothing is yet."""
    tokens = _tokens(statement.query)
    words = [token.strip('"').upper() for token in tokens]
    if statement.type == _KINDS.COPY:
        _refuse_existing_target(tokens, words)
    elif statement.type in (_KINDS.EXPLAIN, _KINDS.PREPARE, _KINDS.EXPORT) and {"COPY", "EXPORT"} & set(words):
        raise InputError("This could replace files. Use `firehorizon export`, or a plain COPY ... TO a new file.")
    is_writable = "READ_WRITE" in words or any(a == "READ_ONLY" and b not in (")", ",") for a, b in pairwise(words))
    if "ATTACH" in words and is_writable:
        raise InputError("`sql` changes no database. Leave out ATTACH's options, and it is attached read-only.")
    if found := [word for word in words if _LOG_FILES.fullmatch(word) or word == "USE_TMP_FILE"]:
        raise InputError(f"{found[0].lower()} could replace a file, so `sql` does not allow it.")


def _tokens(query: str) -> list[str]:
    """As DuckDB splits it, without comments. Its positions count bytes."""
    text, found = query.encode(), duckdb.tokenize(query)
    ends = [start for start, _ in found[1:]] + [len(text)]
    return [
        text[start:end].decode().strip()
        for (start, kind), end in zip(found, ends, strict=True)
        if kind.name != "comment"
    ]


def _refuse_existing_target(tokens: list[str], words: list[str]) -> None:
    depths = accumulate(token.count("(") - token.count(")") if token[0] not in "'\"$" else 0 for token in tokens)
    targets = [i + 1 for i, depth in enumerate(depths) if words[i] == "TO" and depth == 0]
    for target in targets:
        is_continued = "".join(tokens[target + 1 :]).startswith(("'", "|"))
        if is_continued or not (quoted := _PLAIN_PATH.fullmatch(tokens[target])) or "://" in quoted[1]:
            raise InputError("Give COPY the path of a new local file, in single quotes.")
        path = Path(quoted[1].replace("''", "'")).expanduser()
        if os.path.lexists(path):
            raise InputError(f"{path} exists already, and `sql` overwrites no file. Move it away, or name another.")
