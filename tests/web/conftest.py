import pytest
from bs4 import BeautifulSoup
from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.query.catalog import Catalog
from tests.support.story import record_story


class Page(BeautifulSoup):
    def texts(self, selector):
        return [" ".join(each.get_text().split()) for each in self.select(selector)]

    def words(self, selector="main"):
        return " ".join(self.texts(selector))

    def link(self, text):
        return next(a["href"] for a in self.select("a") if a.get_text().strip() == text)


@pytest.fixture
def client(database):
    with TestClient(create_app(Service(Catalog(database)))) as opened:
        yield opened


@pytest.fixture
def visit(client):
    """Opens a page, and checks its status."""

    def get(url, status=200, **parameters):
        response = client.get(url, params=parameters or None)
        assert response.status_code == status, response.text
        assert response.headers["content-type"] == "text/html; charset=utf-8"
        return Page(response.text, "html.parser")

    return get


@pytest.fixture
def story(database):
    record_story(database)
