import re

import pytest
from bs4 import BeautifulSoup

from catalog.model.ops.definition import OpKind
from tests.support.snapshots import function, klass, record, snapshot
from tests.support.story import GENERATED


def test_a_parameter_finds_the_ops_that_have_it_and_since_when(story, visit):
    page = visit("/search", q="pin_memory")
    assert page.texts(".results .path") == [f"{GENERATED}.EmptyLike"]
    assert page.texts(".results .when") == ["pin_memory since 2.7.1"]


@pytest.mark.parametrize(
    ("error", "pin"),
    [
        (
            'Traceback (most recent call last):\r\n  File "train.py", line 3\r\nTypeError: '
            "EmptyLike.__call__() got an unexpected keyword argument 'pin_memory'",
            "mindspore>=2.7.1",
        ),
        ("AttributeError: module 'mindspore.ops' has no attribute 'imag'", "mindspore>=2.8.0"),
        (f"cannot import name 'TableEvict' from '{GENERATED}'", "mindspore==2.7.0"),
    ],
)
def test_a_pasted_error_leads_to_the_releases_that_have_it(story, visit, error, pin):
    assert visit("/search", q=error).words(".explanation .pin code") == pin


def test_a_missing_schema_is_found_by_its_namespace(database, visit):
    old, new = (function(f"npu::{name}", kind=OpKind.SCHEMA) for name in ("old", "fused"))
    record(database, snapshot("1", old), snapshot("2", old, new))
    page = visit("/search", q="'_OpNamespace' 'npu' object has no attribute 'fused'")
    assert page.words(".explanation .pin code") == "demo>=2"


@pytest.mark.parametrize(
    "error",
    [
        "module 'mindspore.mint' has no attribute 'imag'",
        "imag() got an unexpected keyword argument 'dim'",
    ],
)
def test_no_pin_is_offered_where_no_release_would_help(story, visit, error):
    page = visit("/search", q=error)
    assert not page.select(".pin")
    assert re.search("No (recorded )?release", page.words(".explanation, .notice"))
    assert "mindspore.ops.imag" in page.texts(".results .path")


def test_an_op_that_always_had_the_keyword_is_not_blamed(database, visit):
    always = function("aten::fill", "x, value", kind=OpKind.SCHEMA)
    record(
        database,
        snapshot("1", always, function("demo.fill", "x")),
        snapshot("2", always, function("demo.fill", "x, value=0")),
    )
    page = visit("/search", q="fill() got an unexpected keyword argument 'value'")
    assert page.words(".explanation h2") == "demo.fill"


def test_results_are_paged_and_keep_the_project(database, story, visit):
    paths = [f"demo.concat{number:02}" for number in range(30)]
    record(database, snapshot("1", *map(function, paths)))
    first = visit("/search", q="concat", project="demo")
    second = visit("/search" + first.link("Next"))
    assert first.texts(".results .path") + second.texts(".results .path") == paths
    assert not second.select("[rel=next]")


def test_no_match_says_what_to_try(story, visit):
    assert "Nothing in the catalog matches" in visit("/search", q="zzzzzz").words()


def test_a_short_query_that_is_posted_gets_an_address_to_share(story, client):
    response = client.post("/search", data={"q": "a b", "project": ""}, follow_redirects=False)
    assert (response.status_code, response.headers["location"]) == (303, "/search?q=a+b")


def test_a_long_paste_is_explained_and_stays_text(story, client):
    markup = "</textarea><script>alert(1)</script>"
    error = "AttributeError: module 'mindspore.ops' has no attribute 'imag'"
    response = client.post("/search", data={"q": f"step 1\0 {markup}\r\n" * 5000 + error})
    page = BeautifulSoup(response.text, "html.parser")
    assert page.select_one(".explanation .pin code").text == "mindspore>=2.8.0"
    assert markup in page.textarea.text
    assert not page.select("script")


def test_a_paste_with_no_error_says_so(story, client):
    assert "cannot tell" in client.post("/search", data={"q": "one\ntwo"}).text


def test_a_parameter_leads_to_a_page_that_opens_with_its_pin(story, visit):
    error = "EmptyLike.__call__() got an unexpected keyword argument 'pin_memory'"
    for text, link in (("pin_memory", ".results .path"), (error, ".explanation .path")):
        page = visit(visit("/search", q=text).select_one(link)["href"])
        assert page.texts(".answer")[0].startswith("It gained pin_memory in mindspore 2.7.1")
        assert page.texts(".pin code") == ["mindspore>=2.7.1"]


def test_a_version_says_whether_that_release_has_the_op(story, visit):
    page = visit("/search", q="imag 2.7.1")
    assert page.texts(".results .when") == ["not in 2.7.1; since 2.8.0"]
    assert page.select_one(".results .path")["href"].endswith("?release=2.7.1")
    assert "9.0 is not recorded" in visit("/search", q="imag 9.0").words(".results")


def test_a_keyword_that_the_op_never_had_is_answered(story, visit):
    page = visit("/search", q="mindspore.ops.pad(x, mod='edge')")
    assert page.words(".notice").endswith("did you mean mode?")


def test_an_error_that_names_no_function_is_answered_by_its_rows(story, visit):
    page = visit("/search", q="got an unexpected keyword argument 'pin_memory'")
    assert page.texts(".results .when") == ["pin_memory since 2.7.1"]
    assert "cannot tell" not in page.words()


def test_a_class_is_previewed_by_its_constructor(database, visit):
    record(database, snapshot("1", klass("demo.Norm", init="eps=1", call="x, mask=None")))
    assert visit("/search", q="Norm").texts(".preview") == ["(eps=1)"]
    assert visit("/search", q="mask").texts(".preview") == ["(x, mask=None)"]
