"""Prometheus metrics."""

import asyncio
import time
from contextlib import suppress

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catalog.api.context import Service
from catalog.model.errors import OpcatError

_HEAD_SECONDS = 2


class Metrics:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "opcat_requests", "HTTP requests.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "opcat_request_seconds", "Time until a response starts.", ["route"], registry=registry
        )
        self.errors = Counter(
            "opcat_graphql_errors", "Errors in GraphQL responses.", ["code"], registry=registry
        )
        self._head = Gauge("opcat_head_position", "The newest event.", registry=registry)
        subscribers = Gauge("opcat_subscribers", "Open subscriptions.", registry=registry)
        subscribers.set_function(lambda: service.subscribers.count)
        running = Gauge("opcat_running", "Computations under way.", registry=registry)
        running.set_function(lambda: service.lanes.running)
        waiting = Gauge("opcat_waiting", "Computations that wait for a turn.", registry=registry)
        waiting.set_function(lambda: service.lanes.waiting)

    async def page(self, _request: Request) -> Response:
        # The other figures matter most while the database is away.
        with suppress(OpcatError, TimeoutError):
            self._head.set(await asyncio.wait_for(self._service.head_position(), _HEAD_SECONDS))
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)


class CountRequests:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                # The route's pattern, since a label for each URL would grow without bound.
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(time.perf_counter() - began)
            await send(message)

        await self._app(scope, receive, counting)
