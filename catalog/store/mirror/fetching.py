"""Reading the files of a published log, over HTTP or from a folder."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from catalog.model.errors import BadInput

_CHUNK = 2**20
_WAIT_SECONDS = 60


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
        for chunk in _read(self._folder / file) if self._folder else self._download(file):
            yield chunk
            limit -= len(chunk)
            if limit < 0:
                return

    def _download(self, file: str) -> Iterator[bytes]:
        import requests  # Slow to import, and a folder does not need it.
        from urllib3.exceptions import HTTPError

        url = self._url._replace(path=f"{self._url.path.rstrip('/')}/{file}").geturl()
        headers = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}
        try:
            with requests.get(url, headers=headers, stream=True, timeout=_WAIT_SECONDS) as reply:
                if reply.status_code == 404:
                    raise FileNotFoundError(file)
                if not reply.ok:
                    raise BadInput(f"{self.name} answers HTTP {reply.status_code} for {file}")
                # Some servers call a .gz file an encoding; the digest is of the file itself.
                yield from reply.raw.stream(_CHUNK, decode_content=not file.endswith(".gz"))
        except (requests.RequestException, HTTPError) as error:
            cause = type(error).__name__
            raise BadInput(f"cannot fetch {file} from {self.name} ({cause}); try again") from None


def _read(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK), b"")
