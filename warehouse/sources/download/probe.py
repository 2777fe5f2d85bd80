"""Whether a public source answers, judged by one small piece of it."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.download import kept_copies
from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import SOURCES, Remote, remotes
from firehorizon.warehouse.sources.download.transfer import NETWORK_ERRORS, TransferError, new_client, refusal
from firehorizon.warehouse.sources.files import HEAD_BYTES, kind_of

WAIT_SECONDS = 25


class Answer(NamedTuple):
    mirror: str | None
    """The first that sent data, if any did."""
    faults: list[str]
    """What each mirror before it did instead."""

    def sentence(self, wanted: PublicSource) -> str:
        verdict = f"answers at {self.mirror}" if self.mirror else "cannot be downloaded"
        return " ".join([f"The source {wanted.source} {verdict}.", *self.faults])


def probe(sources: list[PublicSource]) -> dict[PublicSource, Answer]:
    """Ask all the sources at once, and each one's mirrors in turn."""
    distinct = list(dict.fromkeys(sources))
    with new_client(WAIT_SECONDS) as client, ThreadPoolExecutor(16) as pool:
        return dict(zip(distinct, pool.map(lambda wanted: _answer(client, wanted), distinct), strict=True))


def _answer(client: httpx.Client, wanted: PublicSource) -> Answer:
    source = SOURCES[wanted.source]
    faults: list[str] = []
    remote = remotes(wanted, kept_copies.now().date())[0]
    for mirror in wanted.mirrors or source.mirrors:
        try:
            if _kind(_head(client, mirror, remote)) == source.kind:
                return Answer(mirror, faults)
            faults.append(f"{mirror} sent something other than data, such as an error page.")
        except (*NETWORK_ERRORS, TransferError) as error:
            faults.append(f"{mirror}: {str(error).rstrip('.') or type(error).__name__}.")
    return Answer(None, faults)


def _head(client: httpx.Client, mirror: str, remote: Remote) -> bytes:
    """The first bytes of a file. A host that ignores the range is hung up on."""
    headers = {} if remote.sample else {"Range": f"bytes=0-{HEAD_BYTES - 1}"}
    with client.stream("GET", mirror.rstrip("/") + (remote.sample or remote.suffix), headers=headers) as response:
        if not response.is_success:
            raise refusal(response)
        return next(response.iter_bytes(HEAD_BYTES), b"")


def _kind(head: bytes) -> str | None:
    if head.startswith(b"{") and b'"error"' in head[:100]:  # ArcGIS sends its errors with status 200.
        return None
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "head")).write_bytes(head)
        try:
            return kind_of(path)
        except InputError:
            return None
