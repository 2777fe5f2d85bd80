"""How much there is to download, known without asking any host."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from rich.filesize import decimal

from firehorizon.warehouse.sources.download import kept_copies
from firehorizon.warehouse.sources.download.kept_copies import Copy
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import remotes


def outstanding(sources: Iterable[PublicSource], cache: Path) -> tuple[list[Copy], list[Copy]]:
    """The files that are missing from the cache, and those that are due for a refresh."""
    today = kept_copies.now().date()
    copies = {(c := Copy(wanted, remote, cache)).path: c for wanted in sources for remote in remotes(wanted, today)}
    records = {copy: copy.record() for copy in copies.values()}
    missing = [copy for copy, record in records.items() if not record]
    return missing, [copy for copy, record in records.items() if record and copy.is_due(record)]


def download_notice(missing: list[Copy], due: list[Copy]) -> str | None:
    """A sentence on each of the two lists that is not empty."""
    sentences = [f"To download into {missing[0].cache / 'downloads'}: {amount(missing)}."] if missing else []
    sentences += [f"To refresh if changed: {amount(due)}."] if due else []
    return " ".join(sentences) or None


def amount(files: Collection[Copy]) -> str:
    """The number of files and their rough size, in all and by source."""
    sizes: Counter[str] = Counter()
    for copy in files:
        sizes[copy.wanted.source] += int(copy.remote.bytes)
    parts = ", ".join(f"{source} {decimal(size)}" for source, size in sizes.most_common())
    return f"{len(files)} file{'s' * (len(files) > 1)}, about {decimal(sizes.total())} ({parts})"
