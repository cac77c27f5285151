import pytest
from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.query.catalog import Catalog


@pytest.fixture
def client(database):
    return TestClient(create_app(Service(Catalog(database))))


@pytest.fixture
def post(client):
    """The whole response to a query."""
    return lambda query, **variables: client.post(
        "/graphql", json={"query": query, "variables": variables}
    ).json()


@pytest.fixture
def ask(post):
    """The data of a query that has to succeed."""

    def run(query, **variables):
        response = post(query, **variables)
        assert "errors" not in response
        return response["data"]

    return run
