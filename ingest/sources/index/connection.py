"""HTTP to an index: credentials, time-outs, retries, and errors that give no secret away."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

import requests
from requests.adapters import HTTPAdapter

from catalog.model.errors import BadInput
from ingest.sources import limits
from ingest.sources.index.pip_settings import PipSettings

PARALLEL_REQUESTS = 6

_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 527})
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30

T = TypeVar("T")


class TransferFailed(BadInput):
    """The fault is the network's or the server's, and says nothing of the release."""


class Refused(TransferFailed):
    """The server answered with an error status."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class CutShort(requests.ConnectionError):
    """A body was shorter than promised, which is worth another try."""


class Connection:
    def __init__(self, index_url: str, settings: PipSettings) -> None:
        parts = _parsed(index_url)
        self.url = parts._replace(netloc=_host(parts)).geturl()
        self.origin = _origin(parts)
        """All of the index's URL that is ever shown: its path may hold a token too."""
        self._credentials = (
            (_decoded(parts.username), _decoded(parts.password or ""))
            if parts.username is not None
            else None
        )
        self._settings = settings
        if settings.trusted_hosts:
            # The user has asked for this, and would be told so at each of many requests.
            warnings.filterwarnings("ignore", "Unverified HTTPS request")
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "opcat"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(pool_maxsize=2 * PARALLEL_REQUESTS))

    def close(self) -> None:
        self._session.close()

    def get(
        self,
        what: str,
        url: str,
        headers: Mapping[str, str],
        consume: Callable[[requests.Response], T],
    ) -> T:
        """`consume` reads the body. It is part of what is retried, since bodies break off too."""
        parts = _parsed(url)
        failure = f"cannot fetch {what} from {_origin(parts)}"
        attempt = 0
        while True:
            pause = _FIRST_PAUSE * 2 ** min(attempt, 10)
            last = attempt == self._settings.retries
            try:
                with self._send(parts, headers) as response:
                    status = response.status_code
                    if response.ok:
                        return consume(response)
                    if last or status not in _PASSING_STATUSES:
                        raise Refused(f"{failure}: {_refusal(status)}", status)
                    pause = _asked_pause(response, otherwise=pause)
            except requests.RequestException as error:
                if last or not _may_pass(error):
                    raise TransferFailed(f"{failure}: {self._cause(error)}") from None
            time.sleep(min(pause, _LONGEST_PAUSE))
            attempt += 1

    def _send(self, url: SplitResult, headers: Mapping[str, str]) -> requests.Response:
        settings = self._settings
        trusted = not {url.hostname, _host(url)}.isdisjoint(settings.trusted_hosts)
        return self._session.get(
            url.geturl(),
            headers=headers,
            auth=self._credentials if _origin(url) == self.origin else None,
            stream=True,
            timeout=settings.timeout,
            verify=False if trusted else settings.cert,
            cert=settings.client_cert,
            proxies=dict.fromkeys(("http", "https"), settings.proxy) if settings.proxy else None,
        )

    def _cause(self, error: requests.RequestException) -> str:
        """In words of our own, because those of `requests` quote the URL."""
        root: BaseException = error
        while deeper := root.__cause__ or root.__context__:
            root = deeper
        if isinstance(error, requests.Timeout) or isinstance(root, TimeoutError):
            return f"timed out after {self._settings.timeout:g} s; PIP_TIMEOUT allows longer"
        if isinstance(error, requests.exceptions.SSLError):
            detail = getattr(root, "verify_message", None) or "the handshake failed"
            return f"no secure connection ({detail}); PIP_CERT names a CA bundle"
        if isinstance(error, requests.exceptions.ProxyError):
            return "the proxy cannot be reached, or refused"
        if isinstance(root, OSError) and root.strerror:
            return f"{root.strerror}; check the network and --index-url"
        if isinstance(error, ValueError):
            return "its URL, a redirect or the proxy's URL is not valid"
        return "the connection broke off" if _may_pass(error) else type(error).__name__


def chunks(response: requests.Response, what: str, limit: int) -> Iterator[bytes]:
    if (promised := response.headers.get("Content-Length", "")).isdecimal():
        limits.check_size(what, int(promised), limit)
    size = 0
    for chunk in response.iter_content(256 * 1024):
        size += len(chunk)
        limits.check_size(what, size, limit)
        yield chunk


def _asked_pause(response: requests.Response, otherwise: float) -> float:
    """`Retry-After` is a number of seconds, or a date."""
    asked = response.headers.get("Retry-After", "").strip()
    try:
        date = parsedate_tz(asked)
        return max(mktime_tz(date) - time.time(), 0) if date else float(abs(int(asked)))
    except (ValueError, OverflowError):
        return otherwise


def _may_pass(error: requests.RequestException) -> bool:
    if isinstance(error, requests.exceptions.SSLError):
        return "CERTIFICATE_VERIFY_FAILED" not in str(error)
    return isinstance(
        error,
        requests.ConnectionError | requests.Timeout | requests.exceptions.ChunkedEncodingError,
    )


def _refusal(status: int) -> str:
    advice = "; check the credentials in the index's URL or in .netrc"
    return f"HTTP {status}{advice if status in (401, 403) else ''}"


def _parsed(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise BadInput(
        "the index's URL, or a link on it, is not a valid http:// or https:// URL "
        "(special characters in a password must be percent-encoded)"
    )


def _decoded(credential: str) -> str:
    """`requests` sends text as Latin-1, so this passes any bytes on unchanged."""
    return unquote_to_bytes(credential).decode("latin-1")


def _host(url: SplitResult) -> str:
    return url.netloc.rpartition("@")[2].lower()


def _origin(url: SplitResult) -> str:
    return f"{url.scheme}://{_host(url)}"
