"""The pages' addresses."""

from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Route

from catalog.query.catalog import Catalog


def routes(catalog: Catalog) -> list[BaseRoute]:
    return [Route("/", lambda _: RedirectResponse("/graphql"))]
