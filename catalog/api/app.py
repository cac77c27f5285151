"""The Starlette application: the API, the pages, and what an operator watches."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute

from catalog.api.access import RequireToken
from catalog.api.context import Service
from catalog.api.endpoint import Endpoint
from catalog.api.errors import UNAVAILABLE, logger
from catalog.api.hosts import Hosts, RequireHost
from catalog.api.load.middleware import LimitRequests
from catalog.api.metrics import CountRequests, Metrics
from catalog.api.responses import overloaded_response
from catalog.model.errors import OpcatError
from catalog.runtime.pacing import Overloaded
from catalog.web.routes import routes as page_routes


def create_app(
    service: Service,
    token: str | None = None,
    origins: Sequence[str] = (),
    hosts: Hosts | None = None,
) -> Starlette:
    """`origins` are the sites whose scripts may call the API; by default, none."""
    metrics = Metrics(service)
    endpoint = Endpoint(service, metrics, token, origins)

    async def alive(_request: Request) -> Response:
        return PlainTextResponse("ok")

    async def ready(_request: Request) -> Response:
        try:
            await service.head_position()
        except Overloaded as error:
            return overloaded_response(error)
        except OpcatError as error:
            logger.error("%s", error)
            return PlainTextResponse(UNAVAILABLE, 503, {"Retry-After": "5"})
        return PlainTextResponse("ok")

    middleware = [Middleware(CountRequests, metrics)]
    if hosts:
        middleware.append(Middleware(RequireHost, hosts))
    if origins:
        # Before the token, which a preflight request cannot carry.
        middleware.append(
            Middleware(
                CORSMiddleware,
                allow_origins=origins,
                allow_methods=["GET", "POST"],
                # Clients add their own, for tracing and to name themselves.
                allow_headers=["*"],
                expose_headers=["Retry-After"],
            )
        )
    if token:
        middleware.append(Middleware(RequireToken, token))
    middleware.append(Middleware(LimitRequests, service))
    routes = [
        Route("/graphql", endpoint),
        WebSocketRoute("/graphql", endpoint),
        Route("/healthz", alive),
        Route("/readyz", ready),
        Route("/metrics", metrics.page),
        *page_routes(service.catalog, service.lanes.run),
    ]
    return Starlette(routes=routes, middleware=middleware)
