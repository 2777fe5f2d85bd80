"""One attempt to get one address into a file, going on from where an earlier attempt stopped."""

import json
import re
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
from rich import get_console, progress
from socksio import SOCKSError

from firehorizon.models.errors import InputError

NETWORK_ERRORS = (httpx.HTTPError, SOCKSError)
_WORTH_RETRYING = {408, 425, 429}


class TransferError(Exception):
    """An attempt failed. `wait_seconds` is how long the host asked to be left alone."""

    def __init__(self, reason: str, *, is_final: bool = False, is_down: bool = False, wait_seconds: float = 0) -> None:
        super().__init__(reason)
        self.is_final, self.is_down, self.wait_seconds = is_final, is_down, wait_seconds


@dataclass(frozen=True)
class Version:
    """What a host said of a file, by which a change to it shows."""

    url: str
    etag: str | None
    modified: str | None
    length: int | None

    @classmethod
    def of(cls, url: str, response: httpx.Response) -> "Version":
        headers = response.headers
        length = headers.get("content-range", headers.get("content-length", "")).rpartition("/")[2]
        is_known = length.isdecimal() and "content-encoding" not in headers
        return cls(url, headers.get("etag"), headers.get("last-modified"), int(length) if is_known else None)

    @property
    def validator(self) -> str | None:
        """The value for `If-Range`, which may not be a weak tag."""
        return self.etag if self.etag and not self.etag.startswith("W/") else self.modified


def new_client(wait_seconds: float = 600) -> httpx.Client:
    """The wait is long because a subset service sends nothing until it has built the whole reply."""
    timeout = httpx.Timeout(wait_seconds, connect=20)
    headers = {"User-Agent": "firehorizon", "Accept-Encoding": "identity"}
    try:
        return httpx.Client(follow_redirects=True, timeout=timeout, headers=headers)
    except (ValueError, httpx.InvalidURL, OSError):
        # The error would quote the proxy's address, which may hold a password.
        raise InputError(
            "A proxy or certificate setting in the environment cannot be used. HTTPS_PROXY, HTTP_PROXY and ALL_PROXY "
            "must start with http://, https:// or socks5://, and SSL_CERT_FILE must name a file of certificates."
        ) from None


class Partial:
    """The bytes received so far, and a note of which version of the file they belong to."""

    def __init__(self, path: Path, may_change: bool) -> None:
        self.path, self._note, self._may_change = path, path.with_name(f"{path.name}.json"), may_change

    def discard(self) -> None:
        self._note.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)

    def complete(self, client: httpx.Client, url: str, label: str, held: Version | None) -> Version:
        """Receive the rest of the file. If the host says that `held` is still current, there is then no file."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        begun = self._resumable(url)
        offset = self.path.stat().st_size if begun else 0
        headers = {}
        if begun:
            headers = {"Range": f"bytes={offset}-", "If-Range": begun.validator}
        elif held and held.url == url:
            headers = {"If-None-Match": held.etag, "If-Modified-Since": held.modified}
        try:
            with client.stream("GET", url, headers={k: v for k, v in headers.items() if v}) as response:
                version, status = Version.of(url, response), response.status_code
                if status == 304 and held:
                    self.discard()
                    return held
                if status == 200:
                    self.discard()
                    self._note.write_text(json.dumps(asdict(version)))
                    offset = 0
                elif status not in (206, 416):
                    raise refusal(response)
                elif version != begun or not re.match(f"bytes {offset}-", response.headers.get("content-range", "")):
                    self.discard()
                    raise TransferError("the file changed while it was being downloaded")
                self._append(response, label, offset, version.length)
        except NETWORK_ERRORS as error:
            is_down = isinstance(error, httpx.ConnectError | httpx.TimeoutException)
            raise TransferError(str(error) or type(error).__name__, is_down=is_down) from None
        if version.length not in (None, self.path.stat().st_size):
            raise TransferError("only part of the file came")
        return version

    def _resumable(self, url: str) -> Version | None:
        """The version begun, if more can safely be joined to it.

        Without a validator, a change shows only in the length, which is too little for a file that is known to change.
        """
        try:
            begun, size = Version(**json.loads(self._note.read_text())), self.path.stat().st_size
        except (FileNotFoundError, ValueError):
            return None
        is_safe = begun.url == url and (begun.validator or not self._may_change)
        return begun if is_safe and 0 < size < (begun.length or 0) else None

    def _append(self, response: httpx.Response, label: str, offset: int, length: int | None) -> None:
        console = get_console()
        columns = (
            "{task.description}",
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
        )
        bar = progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        with self.path.open("ab") as file, bar:
            task = bar.add_task(label, total=length, completed=offset)
            for chunk in response.iter_bytes():
                bar.advance(task, file.write(chunk))


def refusal(response: httpx.Response) -> TransferError:
    status = response.status_code
    return TransferError(
        f"HTTP {status} {response.reason_phrase}",
        is_final=status < 500 and status not in _WORTH_RETRYING,
        wait_seconds=_seconds_from_now(response.headers.get("retry-after", "0")),
    )


def _seconds_from_now(retry_after: str) -> float:
    """`Retry-After` is a number of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return (parsedate_to_datetime(retry_after).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()
    except ValueError:
        return 0
