"""A package index on the loopback interface, which can be told to misbehave.

with LoopbackIndex() as index:
    index.publish("demo", "1.0", {"demo/__init__.py": "def f(x): ..."}, uploaded="2025-01-31")
    opcat("ingest", "pypi:demo", "--index-url", index.url)
"""

import base64
import hashlib
import html
import json
import os
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import quote, unquote

from packaging.utils import canonicalize_name

from tests.support.wheels import wheel_bytes, wheel_name


@dataclass
class Upload:
    project: str
    filename: str
    data: bytes
    sha256: str | None
    uploaded: str | None
    yanked: bool
    url: str
    md5: str | None = None
    text: str | None = None
    """Of its link, in place of its name."""
    encoding: str | None = None

    @property
    def hashes(self):
        return {name: value for name in ("sha256", "md5") if (value := getattr(self, name))}


class Seen(NamedTuple):
    path: str
    range: str | None
    authorization: str | None


class LoopbackIndex:
    """`faults` is called with each request, and may return a status, "cut", "stall" or None.

    `fault_headers` are sent with that status.
    """

    def __init__(self, *, form="json", ranges=True, credentials=None):
        self.form = form
        self.ranges = ranges
        self.credentials = credentials
        self.faults = lambda request: None
        self.fault_headers = {}
        self.uploads = {}
        self.requests = []
        self.bytes_served = 0
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.index = self
        self._server.handle_error = lambda *_: None  # Clients may hang up.
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/simple/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def publish(self, project, version, files, tags="py3-none-any", **details):
        data = wheel_bytes(project, version, files, tags)
        return self.upload(project, wheel_name(project, version, tags), data, **details)

    def upload(self, project, filename, data, *, uploaded=None, yanked=False):
        """Any file. `uploaded` is a day, such as 2025-01-31."""
        digest = hashlib.sha256(data).hexdigest()
        url = f"../../files/{quote(filename)}"
        upload = Upload(canonicalize_name(project), filename, data, digest, uploaded, yanked, url)
        self.uploads[filename] = upload
        return upload

    @property
    def files_requested(self):
        return {each.path.rpartition("/")[2] for each in self.requests if "/files/" in each.path}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        index = self.server.index
        request = Seen(self.path, self.headers["Range"], self.headers["Authorization"])
        index.requests.append(request)
        fault = index.faults(request)
        if fault == "stall":
            index.closing.wait()
            return
        refusal = fault, index.fault_headers, b""
        status, headers, body = refusal if isinstance(fault, int) else self._answer(index)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if fault == "cut":
            body, self.close_connection = body[: len(body) // 2], True
        index.bytes_served += len(body)
        self.wfile.write(body)

    def _answer(self, index):
        if index.credentials:
            expected = "Basic " + base64.b64encode(index.credentials.encode()).decode()
            if self.headers["Authorization"] != expected:
                return 401, {}, b""
        folder, _, name = self.path.strip("/").rpartition("/")
        if folder == "files" and (upload := index.uploads.get(unquote(name))):
            status, headers, body = _file(upload.data, index.ranges and self.headers["Range"])
            encoding = {"Content-Encoding": upload.encoding} if upload.encoding else {}
            return status, headers | encoding, body
        uploads = [each for each in index.uploads.values() if each.project == name]
        if folder == "simple" and uploads:
            return _json_page(name, uploads) if index.form == "json" else _html_page(uploads)
        return 404, {}, b""


def _file(data, wanted):
    if not wanted:
        return 200, {}, data
    first, last = map(int, re.fullmatch(r"bytes=(\d+)-(\d+)", wanted).groups())
    if first >= len(data):
        return 416, {}, b""
    last = min(last, len(data) - 1)
    return 206, {"Content-Range": f"bytes {first}-{last}/{len(data)}"}, data[first : last + 1]


def _json_page(project, uploads):
    files = [
        {
            "filename": each.filename,
            "url": each.url,
            "hashes": each.hashes,
            "size": len(each.data),
            "yanked": each.yanked,
            "upload-time": each.uploaded and f"{each.uploaded}T12:00:00Z",
        }
        for each in uploads
    ]
    page = {"meta": {"api-version": "1.1"}, "name": project, "files": files}
    return 200, {"Content-Type": "application/vnd.pypi.simple.v1+json"}, json.dumps(page).encode()


def _html_page(uploads):
    def link(upload):
        url = upload.url + "".join(f"#{name}={value}" for name, value in upload.hashes.items())
        yanked = ' data-yanked=""' if upload.yanked else ""
        text = html.escape(upload.text or upload.filename)
        return f'<a href="{html.escape(url)}"{yanked}>{text}</a>'

    page = f"<!DOCTYPE html><html><body>{'<br>'.join(map(link, uploads))}</body></html>"
    return 200, {"Content-Type": "text/html"}, page.encode()


def point_pip_at(index, monkeypatch):
    """Makes it the default index, and sets aside the machine's own pip and proxy settings."""
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NETRC", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    monkeypatch.setenv("PIP_RETRIES", "1")
