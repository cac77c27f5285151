"""The examples in the manual are true, and its links lead somewhere."""

import json
import re
import shlex
from pathlib import Path

import pytest
from graphql import OperationType, parse, validate

from catalog.api.schema import schema
from tests.support.story import record_story

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TEXT = "\n".join(page.read_text() for page in PAGES)
QUERIES = [
    *re.findall(r"(?s)```graphql\n(.*?)```\n(?:\n```json\n(.*?)```)?", TEXT),
]


@pytest.fixture
def story(database, opcat):
    record_story(database)
    return opcat


def test_every_graphql_example_runs_and_gives_the_response_shown(story):
    assert len(QUERIES) > 3
    for text, response in QUERIES:
        assert validate(schema._schema, parse(text)) == []
        for operation in parse(text).definitions:
            if operation.operation is OperationType.QUERY:
                name = ["--operation", operation.name.value] if operation.name else []
                answer = json.loads(story("query", text, *name).stdout)
                assert None not in answer["data"].values()
                assert not response or answer == json.loads(response)


def test_when_prints_what_the_manual_shows(story):
    examples = re.findall(r"^\$ opcat (when EmptyLike.*)\n(.*\n)", TEXT, re.MULTILINE)
    assert examples
    for command, output in examples:
        assert story(*shlex.split(command)).stdout == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}
