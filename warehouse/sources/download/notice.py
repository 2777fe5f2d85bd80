"""How much there is to download, known without asking any host."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from rich.filesize import decimal

from firehorizon.warehouse.sources.download import kept_copies
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import Remote, remotes


def download_notice(named: Iterable[str | PublicSource], cache: Path) -> str | None:
    """A sentence on the files that are missing from the cache or due for a refresh, if there are any."""
    copies = {
        (copy := kept_copies.Copy(wanted, remote, cache)).path: copy
        for wanted in named
        if isinstance(wanted, PublicSource)
        for remote in remotes(wanted, kept_copies.now().date())
    }
    records = {copy: copy.record() for copy in copies.values()}
    missing = [(copy.wanted, copy.remote) for copy, record in records.items() if not record]
    due = [(copy.wanted, copy.remote) for copy, record in records.items() if record and copy.is_due(record)]
    sentences = [f"To download into {cache / 'downloads'}: {amount(missing)}."] if missing else []
    sentences += [f"To refresh if changed: {amount(due)}."] if due else []
    return " ".join(sentences) or None


def amount(files: Collection[tuple[PublicSource, Remote]]) -> str:
    """The number of files and their rough size, in all and by source."""
    sizes: Counter[str] = Counter()
    for wanted, remote in files:
        sizes[wanted.source] += int(remote.bytes)
    parts = ", ".join(f"{source} {decimal(size)}" for source, size in sizes.most_common())
    return f"{len(files)} file{'s' * (len(files) > 1)}, about {decimal(sizes.total())} ({parts})"
