"""Reading the files of a published log, over HTTP or from a folder."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from queue import Empty, Queue
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from catalog.model.errors import BadInput

_CHUNK = 2**16
_WAIT_SECONDS = 60
"""Within which each further chunk must come, however it is spread over that time."""


class Site:
    def __init__(self, url: str) -> None:
        try:
            self._url = urlsplit(url)
        except ValueError:
            raise BadInput("that is not a URL; give the one that serves the folder") from None
        self._folder = None
        if self._url.scheme == "file":
            self._folder = Path(url2pathname(self._url.path))
        elif "://" not in url:
            self._folder = Path(url)
        elif self._url.scheme not in ("http", "https"):
            raise BadInput("a log is pulled from an http, https or file URL, or from a folder")
        # A password or a token may be in the URL.
        host = self._url.netloc.rpartition("@")[2]
        self.name = str(self._folder or self._url._replace(netloc=host, query="").geturl())

    def chunks(self, file: str, limit: int) -> Iterator[bytes]:
        """Stops once it is past `limit` bytes. Raises FileNotFoundError."""
        for chunk in _read(self._folder / file) if self._folder else self._download_in_time(file):
            yield chunk
            limit -= len(chunk)
            if limit < 0:
                return

    def _download_in_time(self, file: str) -> Iterator[bytes]:
        """Downloads on a thread, since a socket's timeout starts again with every byte."""
        arrived: Queue[bytes | Exception | None] = Queue(1)
        unwanted = threading.Event()

        def download() -> None:
            try:
                with closing(self._download(file)) as chunks:
                    for chunk in chunks:
                        arrived.put(chunk)
                        if unwanted.is_set():
                            return
                arrived.put(None)
            except Exception as error:
                arrived.put(error)

        threading.Thread(target=download, daemon=True).start()
        deadline, count = time.monotonic() + _WAIT_SECONDS, 0
        try:
            while (item := arrived.get(timeout=max(0, deadline - time.monotonic()))) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
                if (count := count + len(item)) >= _CHUNK:
                    deadline, count = time.monotonic() + _WAIT_SECONDS, 0
                elif time.monotonic() > deadline:
                    raise Empty
        except Empty:
            raise BadInput(
                f"{self.name} is too slow: it sent less than {_CHUNK // 1024} kB of {file} in "
                f"{_WAIT_SECONDS} seconds; try again"
            ) from None
        finally:
            unwanted.set()
            with suppress(Empty):
                arrived.get_nowait()

    def _download(self, file: str) -> Generator[bytes, None, None]:
        import requests  # Slow to import, and a folder does not need it.
        from urllib3.exceptions import HTTPError

        url = self._url._replace(path=f"{self._url.path.rstrip('/')}/{file}").geturl()
        headers = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}
        try:
            hooks = {"response": _drop_body_of_redirect}
            with requests.get(
                url, headers=headers, hooks=hooks, stream=True, timeout=2 * _WAIT_SECONDS
            ) as reply:
                if reply.status_code == 404:
                    raise FileNotFoundError(file)
                if not reply.ok:
                    raise BadInput(f"{self.name} answers HTTP {reply.status_code} for {file}")
                # Some servers call a .gz file an encoding; the digest is of the file itself.
                yield from reply.raw.stream(_CHUNK, decode_content=not file.endswith(".gz"))
        except (requests.RequestException, HTTPError) as error:
            cause = type(error).__name__
            raise BadInput(f"cannot fetch {file} from {self.name} ({cause}); try again") from None


def _drop_body_of_redirect(reply: Any, **_: object) -> None:
    """requests would read all of it into memory, however long it is."""
    if reply.is_redirect:
        reply.close()


def _read(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK), b"")
