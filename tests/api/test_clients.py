"""What common GraphQL clients send, and expect."""

import pytest

from tests.support.story import record_story


@pytest.mark.parametrize("field", ["events(", 'search(text:"concat" '])
def test_a_page_has_all_that_relay_asks_for(database, ask, field):
    def page(first, after=None):
        parts = "edges{cursor} pageInfo{hasPreviousPage hasNextPage startCursor endCursor}"
        query = f"query($n:Int! $c:String){{page:{field}first:$n after:$c){{{parts}}}}}"
        return ask(query, n=first, c=after)["page"]

    record_story(database)
    first = page(1)
    second = page(1000, first["pageInfo"]["endCursor"])
    for found, previous in ((first, False), (second, True)):
        assert found["pageInfo"] == {
            "hasPreviousPage": previous,
            "hasNextPage": not previous,
            "startCursor": found["edges"][0]["cursor"],
            "endCursor": found["edges"][-1]["cursor"],
        }
    assert page(0)["pageInfo"]["startCursor"] is None
