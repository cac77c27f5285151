"""The page at /graphql."""

import html
import json
import re

import pytest

from tests.support.snapshots import function, record, snapshot
from tests.support.story import record_story


@pytest.fixture
def page(client):
    def get(address="/graphql", **fields):
        response = client.get(address, params=fields or None, headers={"accept": "text/html"})
        assert response.status_code == 200
        return response.text

    return get


def result(text):
    return json.loads(html.unescape(re.search(r'(?s)<pre tabindex="0">(.*?)</pre>', text)[1]))


def example_results(page):
    links = re.findall(r'href="(/graphql\?q=[^"]*)">([^<]*)', page())
    return {html.unescape(title): result(page(html.unescape(link))) for link, title in links}


def test_the_page_needs_no_script_and_has_the_schema(page):
    text = page()
    assert "<textarea" in text
    assert "<script" not in text
    assert not re.search(r'(src|href)="(https?:)?//', text)
    assert 'id="type-Lifetime"' in text
    assert "GraphiQL (needs a CDN)" in text
    assert "GraphiQL.createFetcher" in page(ide="graphiql")


@pytest.mark.parametrize(
    ("fill", "count"),
    [
        (lambda _: None, 2),
        (lambda database: record(database, snapshot("1.0", function("demo.f", ""))), 3),
        (record_story, 5),
    ],
)
def test_every_example_works_on_the_catalog_at_hand(database, page, fill, count):
    fill(database)
    results = example_results(page)
    assert [list(each) for each in results.values()] == [["data"]] * count
    assert all(None not in each["data"].values() for each in results.values())


def test_the_first_example_is_a_parameter_that_was_added(database, page):
    record(database, snapshot("1.0", function("demo.f", "x"), function("demo.g", "x")))
    record(database, snapshot("1.1", function("demo.f", "x, y=0"), function("demo.g", "x")))
    found = example_results(page)["When a parameter came"]["data"]["op"]
    assert (found["path"], found["parameter"]["addedIn"]) == ("demo.f", {"version": "1.1"})


def test_what_is_typed_is_run_and_stays_text(page):
    query = "query A($n:String!){\r\n\tproject(name:$n){name}} query B{head{hash}} #</textarea><b>"
    text = page(q=query, variables='{"n": "<b>"}', operation="A")
    assert result(text) == {"data": {"project": None}}
    assert "<b>" not in text
    assert "\r\n\tproject" in text
    assert "not JSON" in result(page(q=query, variables="{"))["errors"][0]["message"]
    assert "several operations" in result(page(q=query))["errors"][0]["message"]
