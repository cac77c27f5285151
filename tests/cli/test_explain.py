import json

import pytest

from catalog.explain import LONGEST_PASTE
from tests.support.story import record_story

ERROR = "AttributeError: module 'mindspore.ops' has no attribute 'imag'"
SUMMARY = (
    "mindspore.ops.imag came in mindspore 2.8.0; 2.7.0 and 2.7.1 lack it. Pin mindspore>=2.8.0"
)


@pytest.fixture(autouse=True)
def story(database):
    record_story(database)


def test_an_error_is_taken_as_an_argument_as_words_or_from_standard_input(opcat):
    piped = b"\xff\xfe not text\n" + ERROR.encode()
    runs = [
        opcat("explain", ERROR),
        opcat("explain", f"------- {ERROR}"),
        opcat("explain", *ERROR.split()),
    ]
    assert {each.stdout for each in runs} == {f"{SUMMARY}\n"}
    quoting = SUMMARY.replace(" Pin ", f' The line explained is "{ERROR}". Pin ')
    assert opcat("explain", "-", input=piped).stdout == f"{quoting}\n"


def test_json_has_the_fields_of_the_api(opcat):
    assert json.loads(opcat("explain", ERROR, "--format", "json").stdout) == [
        {
            "project": "mindspore",
            "path": "mindspore.ops.imag",
            "subject": None,
            "summary": SUMMARY,
            "specifier": ">=2.8.0",
            "replacement": None,
            "replacements": [],
            "usedBy": None,
        }
    ]


def test_what_the_catalog_cannot_tell_exits_1(opcat):
    done = opcat("explain", "ZeroDivisionError: division by zero", "--format", "json", status=1)
    assert json.loads(done.stdout) == []
    assert "cannot tell" in done.stderr


def test_bad_input_exits_2(opcat):
    assert "no text" in opcat("explain", "-", input=" \n", status=2).stderr
    assert "--projct" in opcat("explain", ERROR, "--projct", "x", status=2).stderr
    assert "over" in opcat("explain", "-", input="x" * (LONGEST_PASTE + 1), status=2).stderr


def test_search_puts_the_diagnosis_before_its_rows(opcat):
    assert opcat("search", ERROR).stdout.splitlines()[:2] == [SUMMARY, ""]


def test_search_dates_the_parameter_or_target_that_was_asked_for(opcat):
    assert opcat("search", "EmptyLike pin_memory").stdout.endswith("pin_memory in >=2.7.1\n")
    (found,) = json.loads(opcat("search", "EmptyLike cpu", "--format", "json").stdout)
    assert (found["parameter"], found["target"], found["firstSeenIn"]) == (None, "CPU", "2.7.0")
