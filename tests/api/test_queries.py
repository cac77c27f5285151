from pathlib import Path

import pytest
from sqlalchemy import event
from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.api.schema import schema
from catalog.query.catalog import Catalog
from tests.support.snapshots import function, record, snapshot
from tests.support.story import GENERATED, MIDDLE, NEW, OLD, record_story

WHEN = """query($at: Position) {
  op(name: "EmptyLike", asOf: $at) { parameter(name: "pin_memory") { addedIn { version } } }
}"""


def test_the_schema_is_the_published_one():
    published = Path(__file__).parents[2] / "docs" / "schema.graphql"
    assert published.read_text() == f"{schema}\n", "if the change is meant, run `make schema`"


def test_an_empty_catalog_has_no_head_and_no_projects(ask):
    assert ask('{head{position} projects{name} project(name:"x"){name} events{totalCount}}') == {
        "head": None,
        "projects": [],
        "project": None,
        "events": {"totalCount": 0},
    }


def test_a_parameter_has_a_lifetime(database, ask):
    record_story(database)
    life = "addedIn{version} lastAbsentIn{version} releases{version} specifier"
    op = ask(
        f'{{op(name:"EmptyLike"){{name new:parameter(name:"pin_memory"){{{life}}}'
        'old:parameter(name:"dtype"){addedIn{version} firstSeenIn{version}}'
        'init:parameter(name:"dtype" role:INIT){specifier} target(name:"CPU"){specifier}}}'
    )["op"]
    assert op == {
        "name": "EmptyLike",
        "new": {
            "addedIn": {"version": "2.7.1"},
            "lastAbsentIn": {"version": "2.7.0"},
            "releases": [{"version": "2.7.1"}, {"version": "2.8.0"}],
            "specifier": ">=2.7.1",
        },
        "old": {"addedIn": None, "firstSeenIn": {"version": "2.7.0"}},
        "init": None,
        "target": {"specifier": ">=2.7.0"},
    }


def test_a_state_tells_absent_from_unknown(database, ask):
    record_story(database)
    record(database, snapshot("2.9.0", project="mindspore", covers={}))
    fields = "presence kind signatures{role text} targets"
    states = " ".join(f'r{n}:at(release:"2.{n}"){{{fields}}}' for n in (7, 8, 9, 99))
    nothing = {"kind": None, "signatures": None, "targets": None}
    assert ask(f'{{op(name:"TableEvict"){{{states}}}}}')["op"] == {
        "r7": {
            "presence": "PRESENT",
            "kind": "PRIMITIVE",
            "signatures": [{"role": "INIT", "text": "()"}, {"role": "CALL", "text": "(input)"}],
            "targets": None,
        },
        "r8": {"presence": "ABSENT", **nothing},
        "r9": {"presence": "UNKNOWN", **nothing},
        "r99": None,
    }


def test_a_change_leads_to_its_event_and_on_to_its_source(database, ask):
    record_story(database)
    (change,) = ask(
        '{op(name:"Transpose"){history{nodes{kind subject before inferred callers brokenCall alsoAt'
        " from{version} event{type op actor data source{name sha256 reader}}}}}}"
    )["op"]["history"]["nodes"]
    evidence = change.pop("event")
    assert change == {
        "kind": "PARAMETER_RENAMED",
        "subject": "dims",
        "before": "input_perm",
        "inferred": True,
        "callers": "KEYWORD",
        "brokenCall": "Transpose()(input, input_perm=...)",
        "alsoAt": [f"{GENERATED}.Transpose"],
        "from": {"version": "2.7.0"},
    }
    assert (evidence["type"], evidence["op"]) == ("OP_CHANGED", "mindspore.ops.Transpose")
    assert evidence["source"]["sha256"] == MIDDLE.source.sha256
    after = evidence["data"]["definitions"][evidence["data"]["after"]["definition"]]
    assert after["signatures"][1]["parameters"][1] == {"name": "dims"}


def test_changes_default_to_the_previous_release_and_can_be_filtered(database, ask):
    record_story(database)
    project = ask(
        '{project(name:"mindspore"){oldest:changes(to:"2.7.0"){totalCount}'
        'changes(to:"2.7.1" filter:{severities:[BREAKING] kinds:[OP_REMOVED]}){nodes{op{name}}}'
        'changelog(to:"2.8.0")}}'
    )["project"]
    assert project["oldest"] == {"totalCount": 0}
    assert project["changes"]["nodes"] == [{"op": {"name": "TableEvict"}}]
    assert project["changelog"].startswith("# mindspore 2.7.1 to 2.8.0\n")


def test_a_release_lists_its_ops_by_path(database, ask):
    record_story(database)
    release = ask(
        '{project(name:"MindSpore"){release(version:"v2.8"){releasedAt previous{version} complete '
        'a:ops(prefix:"mindspore.ops." kind:FUNCTION){nodes{path}} '
        'b:ops(target:"CPU"){totalCount}}}}'
    )["project"]["release"]
    assert release == {
        "releasedAt": "2026-01-30T00:00:00+00:00",
        "previous": {"version": "2.7.1"},
        "complete": True,
        "a": {"nodes": [{"path": f"mindspore.ops.{name}"} for name in ("concat", "imag", "pad")]},
        "b": {"totalCount": 1},
    }


@pytest.mark.parametrize(
    ("name", "code", "paths"),
    [
        ("concat", "AMBIGUOUS", ["mindspore.mint.concat", "mindspore.ops.concat"]),
        ("EmptyLkie", "NOT_FOUND", [f"{GENERATED}.EmptyLike"]),
    ],
)
def test_no_single_match_is_an_error_with_candidates(database, post, name, code, paths):
    record_story(database)
    response = post("query($name:String!){op(name:$name){path}}", name=name)
    assert response["data"] == {"op": None}
    assert response["errors"][0]["extensions"] == {
        "code": code,
        "candidates": [{"project": "mindspore", "path": path} for path in paths],
    }


def test_as_of_answers_as_the_catalog_stood_and_rounds_down(database, ask, post):
    record(database, OLD, NEW)
    then = int(ask("{head{position}}")["head"]["position"])
    record(database, MIDDLE)
    now = int(ask("{head{position}}")["head"]["position"])
    added = {at: ask(WHEN, at=str(at))["op"]["parameter"]["addedIn"] for at in (then, now - 1, now)}
    assert [each["version"] for each in added.values()] == ["2.8.0", "2.8.0", "2.7.1"]
    assert "not in the log" in post(WHEN, at=str(now + 1))["errors"][0]["message"]


def test_a_cursor_keeps_the_position_of_its_first_page(database, ask):
    query = """query($after: String) { project(name: "demo") { release(version: "1") {
      ops(first: 2, after: $after) { totalCount edges { node { path } } pageInfo { hasNextPage endCursor } }
    } } }"""  # noqa: E501
    record(database, snapshot("1", *(function(f"p.{name}") for name in "bcd"), covers={}))
    first = ask(query)["project"]["release"]["ops"]
    record(database, snapshot("1", *(function(f"p.{name}") for name in "abcde")))
    second = ask(query, after=first["pageInfo"]["endCursor"])["project"]["release"]["ops"]
    assert (second["totalCount"], second["edges"]) == (3, [{"node": {"path": "p.d"}}])
    assert (first["pageInfo"]["hasNextPage"], second["pageInfo"]["hasNextPage"]) == (True, False)


def test_paging_the_log_is_stable_and_its_last_cursor_leads_on_to_new_events(database, ask):
    def page(after, first):
        query = "query($a:String $n:Int!){events(first:$n after:$a){nodes{release} pageInfo{endCursor}}}"  # noqa: E501
        found = ask(query, a=after, n=first)["events"]
        return {node["release"] for node in found["nodes"]}, found["pageInfo"]["endCursor"]

    record(database, OLD)
    _, cursor = page(None, 2)
    record(database, MIDDLE)
    releases, cursor = page(cursor, 100)
    assert releases == {"2.7.0"}
    assert page(cursor, 100)[0] == {"2.7.1"}


def test_events_can_be_filtered_by_op_and_project(database, ask):
    record_story(database)
    found = ask('{a:events(op:"TableEvict"){nodes{type}} b:events(project:"other"){totalCount}}')
    assert found["a"]["nodes"] == [{"type": "OP_ADDED"}, {"type": "OP_REMOVED"}]
    assert found["b"] == {"totalCount": 0}


HISTORY = "history{nodes{alsoAt op{lifetime{specifier}} event{data source{name}}}}"


@pytest.mark.parametrize(
    "query",
    [
        '{search(text:"op" first:N){nodes{at(release:"1"){signatures{text}} HISTORY}}}',
        '{project(name:"demo"){changes(to:"2" first:N){nodes{event{data} op{HISTORY}}}}}',
        "{projects{releases{ops(first:N){nodes{kind signatures{text}}}}}}",
        "{events(first:N){nodes{data source{name}}}}",
    ],
)
def test_the_number_of_statements_does_not_grow_with_the_rows(database, query):
    def statements(rows):
        seen = []
        client = TestClient(create_app(Service(Catalog(database))))
        listener = lambda *arguments: seen.append(arguments)  # noqa: E731
        event.listen(database.engine, "before_cursor_execute", listener)
        text = query.replace("HISTORY", HISTORY).replace("N", str(rows))
        response = client.post("/graphql", json={"query": text}).json()
        event.remove(database.engine, "before_cursor_execute", listener)
        assert "errors" not in response
        return len(seen)

    def release(number):
        parameters = ", ".join(f"p{each}=0" for each in range(number))
        return snapshot(str(number), *(function(f"p.op{n}", parameters) for n in range(40)))

    record(database, *map(release, range(1, 4)))
    few = statements(2)
    record(database, *map(release, range(4, 9)))
    assert statements(40) == few
