"""The pages' addresses."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from mimetypes import guess_type
from urllib.parse import parse_qsl, quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from catalog.model.errors import NotFound
from catalog.query.catalog import Catalog
from catalog.query.view import View
from catalog.runtime.pacing import Overloaded
from catalog.web import parameters
from catalog.web.failures import failure_page
from catalog.web.pages import compare, feed, log, op, projects, search
from catalog.web.rendering import HEADERS, STATIC

Page = Callable[[Request, View], Response]
Run = Callable[[Hashable, Callable[[], Response], bool], Awaitable[Response]]
"""Given a key that equal requests share, the work, and whether it is likely to be costly."""

_PAGES: dict[str, Page] = {
    "/": projects.home,
    "/search": search.results,
    "/op/{name:path}": op.by_name,
    "/projects/{project}": projects.project,
    "/projects/{project}/chart.svg": projects.chart,
    "/projects/{project}/releases.atom": feed.releases,
    "/projects/{project}/releases/{version:path}": projects.release,
    "/projects/{project}/ops/{name:path}": op.in_project,
    "/projects/{project}/compare": compare.page,
    "/projects/{project}/compare.md": compare.markdown,
    "/log": log.entries,
    "/log/{position}": log.event,
}
# They may compare whole releases, or read every name.
_COSTLY = {
    search.results,
    projects.project,
    projects.chart,
    projects.release,
    feed.releases,
    compare.page,
    compare.markdown,
}

_WITH_FILTERS = {compare.page, projects.release, log.entries, op.in_project}


def routes(catalog: Catalog, run: Run) -> list[BaseRoute]:
    """The last one takes every address, so these go after an application's other routes."""
    return [
        *(Route(path, _endpoint(catalog, run, page)) for path, page in _PAGES.items()),
        Route("/search", _endpoint(catalog, run, search.results), methods=["POST"]),
        Route("/static/{name}", _static),
        Route("/{unknown:path}", _unknown),
    ]


def _endpoint(catalog: Catalog, run: Run, page: Page) -> Callable[[Request], Awaitable[Response]]:
    def make(request: Request, body: bytes) -> Response:
        try:
            parameters.refuse_nuls(request)
            request.state.form = dict(parse_qsl(body.decode(errors="replace")))
            with catalog.session() as session:
                return page(request, session.view())
        except Exception as error:
            return failure_page(error)

    async def respond(request: Request) -> Response:
        body = await request.body() if request.method == "POST" else b""
        # The feed names the host that it was asked at.
        address = (str(request.base_url), request.scope["raw_path"], request.scope["query_string"])
        try:
            made = await run(
                (request.method, address, body), partial(make, request, body), page in _COSTLY
            )
        except Overloaded as error:
            return failure_page(error)
        # A crowd shares it, and middleware writes into a response's headers.
        response = Response(made.body, made.status_code, made.headers)
        if page in _WITH_FILTERS:
            _reload_on_back(request, response)
        return response

    return respond


def _reload_on_back(request: Request, response: Response) -> None:
    """Or Back would show a form as it was left, above the results of what it was before.

    Chromium keeps even a no-store page for Back until a cookie of its address changes, so the
    page that the form leads to sets one and deletes it at once.
    """
    response.headers["Cache-Control"] = "no-store"
    if request.url.query:
        path = quote(request.scope["raw_path"], safe="/%:+!")
        response.set_cookie("form", "sent", path=path, httponly=True)
        response.delete_cookie("form", path=path, httponly=True)


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in STATIC:
        return _no_such_page()
    headers = {**HEADERS, "Cache-Control": "max-age=31536000, immutable"}
    return Response(STATIC[name], 200, headers, guess_type(name)[0])


async def _unknown(request: Request) -> Response:
    path = request.path_params["unknown"]
    if not path.endswith("/"):
        return _no_such_page()
    # With one leading slash only, or it would name another host.
    return RedirectResponse(f"/{quote(path.strip('/'))}?{request.url.query}".removesuffix("?"))


def _no_such_page() -> Response:
    return failure_page(NotFound("there is no page at this address"))
