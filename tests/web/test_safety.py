from collections import deque
from urllib.parse import quote, urldefrag, urljoin
from xml.etree import ElementTree

import httpx2
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import make_url
from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, Signature, SignatureRole
from catalog.query.catalog import Catalog
from catalog.store.db.database import Database
from catalog.store.write.recording import Author, Recorder
from tests.support.postgres import free_port
from tests.support.server import serving
from tests.support.snapshots import function, module, public_modules, record, snapshot

MARKUP = """"'></textarea></title><img/src=x/onerror=y>&amp;%41?#{{7*7}}"""
HIDDEN = "\u202e\x00\x1b"


@pytest.fixture
def hostile(database):
    """Markup in every text that a source or an actor can give."""

    def release(version, default):
        said = Deprecation(f"{MARKUP}{HIDDEN} `{MARKUP}{HIDDEN}`", f"demo.raises{MARKUP}")
        parameters = (Parameter(MARKUP, default=default + HIDDEN, type=MARKUP, deprecation=said),)
        dtypes = {MARKUP: Dtypes((MARKUP,), ((default,),))}
        others = (
            module("demo"),
            Definition(OpKind.CONSTANT, f"demo.constant{MARKUP}", value=default + HIDDEN),
            Definition(OpKind.TOMBSTONE, f"demo.raises{MARKUP}", deprecation=said),
            Definition(OpKind.KERNEL, f"demo.kernel{MARKUP}", targets=(MARKUP,), dtypes=dtypes),
        )
        marked = function(
            f"demo.{MARKUP}",
            file=MARKUP,
            targets=(MARKUP + default,),
            attributes={MARKUP: default + HIDDEN},
            deprecated=True,
            deprecation=said,
            calls=(f"demo.kernel{MARKUP}", f"unknown.{MARKUP}"),
        ).changed(signatures=(Signature(SignatureRole.CALL, parameters, MARKUP),))
        source = {"name": MARKUP + default, "reader": MARKUP, "warnings": (MARKUP + HIDDEN,)}
        aliases = {f"demo.again.{MARKUP}": marked.defined_at}
        made = snapshot(version, marked, *others, aliases=aliases, project=MARKUP, **source)
        return public_modules(made)

    releases = [release(f"{number}{MARKUP}", MARKUP * number) for number in (1, 2, 3)]
    record(database, *releases, actor=MARKUP, reason=MARKUP)
    Recorder(database, Author(MARKUP, MARKUP)).withdraw(MARKUP, releases[-1].release)


@pytest.fixture
def real_client(hostile, database_url):
    """Starlette's test client decodes a path twice, which no server does."""
    with serving(database_url) as url, httpx2.Client(base_url=url, trust_env=False) as opened:
        yield opened


def crawl(client, *starts):
    """Every response that links lead to."""
    waiting, seen = deque(starts), {"/graphql", *starts}
    while waiting:
        url = waiting.popleft()
        response = client.get(url)
        yield response
        if "html" in response.headers["content-type"]:
            for tag in BeautifulSoup(response.text, "html.parser").select("[href], [src]"):
                target = urldefrag(urljoin(url, tag.get("href") or tag["src"])).url
                assert target.startswith("/") and not target.startswith("//")
                if target not in seen:
                    seen.add(target)
                    waiting.append(target)


def test_every_link_works_and_text_from_a_source_stays_text(real_client):
    shown = set()
    for response in crawl(real_client, "/", f"/search?q={quote(MARKUP, safe='')}"):
        assert response.status_code == 200, response.url
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]
        assert not set(HIDDEN) & set(response.text), response.url
        kind = response.headers["content-type"]
        if "html" in kind:
            page = BeautifulSoup(response.text, "html.parser")
            assert not page.select("script, style, [style], [onerror], img:not([alt])")
            text = page.get_text()
        elif "xml" in kind:
            text = "".join(ElementTree.fromstring(response.content).itertext())
        else:
            continue
        if MARKUP in text:
            shown.add(response.url.raw_path.decode())
    for part in (
        "/ops/",
        "/releases/",
        "/compare?",
        "/log/",
        "/search",
        "ops/demo.raises",
        "ops/demo.kernel",
        ".atom",
        ".svg",
    ):
        assert any(part in url for url in shown), part


@pytest.mark.parametrize(
    ("url", "status", "help"),
    [
        ("/nowhere", 404, "no page at this address"),
        ("/static/routes.py", 404, "no page at this address"),
        ("/projects/jax", 404, "it has mindspore"),
        ("/projects/jax/releases.atom", 404, "it has mindspore"),
        ("/projects/mindspore/releases/9", 404, "it has 2.7.0, 2.7.1, 2.8.0"),
        ("/projects/mindspore/compare?from=9", 404, "it has 2.7.0, 2.7.1, 2.8.0"),
        ("/op/pad?release=9", 404, "it has 2.7.0, 2.7.1, 2.8.0"),
        ("/op/", 404, "no op is named"),
        ("/op/" + "x" * 5000, 404, "no op is named"),
        ("/log/999", 404, "whose head is"),
        ("/search?q=pad&page=2", 404, "the last is 1"),
        ("/projects/mindspore/compare?severity=bad", 400, "one of breaking, risky, safe"),
        ("/projects/mindspore/compare?internal=maybe", 400, "1 or 0"),
        ("/log/0", 400, "a whole number"),
        ("/log?before=" + "9" * 5000, 400, "a whole number"),
        ("/log?since=yesterday", 400, "a day such as"),
        ("/op/a%00b", 400, "NUL"),
        ("/search?q=a%00b", 400, "NUL"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_address_gets_a_page_that_helps(story, visit, url, status, help):
    assert help in visit(url, status).words()


PATHS = ["/search", "/op/{}", "/op/pad", "/log", "/log/{}", "/projects/{}", "/{}", "/static/{}"]
PATHS += [f"/projects/mindspore/{page}" for page in ("compare", "releases/2.8", "releases/{}")]
NAMES = "q project page release from to prefix kind target op actor since until before all"
TEXTS = st.text(max_size=12) | st.sampled_from(
    ["9" * 5000, "1." * 3000, "0001-01-01", "9999-12-31", "²", "::", ".*", "a.", "%", "2.8"]
)


def test_no_address_is_a_server_error(story, client):
    @settings(max_examples=200)
    @given(
        st.sampled_from(PATHS),
        TEXTS,
        st.dictionaries(st.sampled_from(NAMES.split()), TEXTS, max_size=3),
    )
    def ask(path, part, parameters):
        url = "http://testserver" + path.format(quote(part, safe=""))
        assert client.get(url, params=parameters).status_code < 500

    ask()


def test_a_trailing_slash_is_dropped_without_leaving_the_site(client):
    def location(path):
        return client.get(f"http://testserver{path}", follow_redirects=False).headers["location"]

    assert location("/log/?all=1") == "/log?all=1"
    assert location("//elsewhere/") == "/elsewhere"
    assert location("/%5Celsewhere/") == "/%5Celsewhere"


def test_an_unavailable_database_is_a_503_that_names_no_host():
    port = free_port()
    with Database(make_url(f"postgresql+psycopg://me:secret@127.0.0.1:{port}/hidden")) as database:
        client = TestClient(create_app(Service(Catalog(database))))
        response = client.get("/")
        assert client.get("/static/opcat.css").status_code == 200
    assert response.status_code == 503
    assert "unavailable" in response.text
    assert not any(word in response.text for word in ("127.0.0.1", str(port), "secret", "hidden"))


def test_pages_need_the_token_too(database):
    client = TestClient(create_app(Service(Catalog(database)), token="sesame"))
    assert client.get("/").status_code == 401
    assert client.get("/", auth=("", "sesame")).status_code == 200
