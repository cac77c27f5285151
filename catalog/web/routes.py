"""The pages' addresses."""

from collections.abc import Callable
from mimetypes import guess_type
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from catalog.model.errors import NotFound
from catalog.query.catalog import Catalog
from catalog.query.view import View
from catalog.web import parameters
from catalog.web.failures import failure_page
from catalog.web.pages import compare, feed, log, op, projects, search
from catalog.web.rendering import HEADERS, STATIC

Page = Callable[[Request, View], Response]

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


def routes(catalog: Catalog) -> list[BaseRoute]:
    """The last one takes every address, so these go after an application's other routes."""
    return [
        *(Route(path, _endpoint(catalog, page)) for path, page in _PAGES.items()),
        Route("/static/{name}", _static),
        Route("/{unknown:path}", _unknown),
    ]


def _endpoint(catalog: Catalog, page: Page) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        try:
            parameters.refuse_nuls(request)
            with catalog.session() as session:
                return page(request, session.view())
        except Exception as error:
            return failure_page(error)

    return respond


def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in STATIC:
        return _no_such_page()
    headers = {**HEADERS, "Cache-Control": "max-age=31536000, immutable"}
    return Response(STATIC[name], 200, headers, guess_type(name)[0])


def _unknown(request: Request) -> Response:
    path = request.path_params["unknown"]
    if not path.endswith("/"):
        return _no_such_page()
    # With one leading slash only, or it would name another host.
    return RedirectResponse(f"/{quote(path.strip('/'))}?{request.url.query}".removesuffix("?"))


def _no_such_page() -> Response:
    return failure_page(NotFound("there is no page at this address"))
