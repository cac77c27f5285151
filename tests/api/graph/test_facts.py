"""Many names at once, deprecations, dtypes and calls."""

from dataclasses import replace

import pytest

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.store.write.recording import Author, Recorder
from tests.support.snapshots import function, module, record, snapshot

OLD = Deprecation("Use demo.new.", "demo.new")


def norm(*combinations):
    table = Dtypes(("x", "gamma"), combinations)
    return Definition(OpKind.KERNEL, "Norm", targets=("ascend910b",), dtypes={"ascend910b": table})


@pytest.fixture(autouse=True)
def catalog(database):
    demo = snapshot(
        "1",
        module("demo"),
        Definition(OpKind.CONSTANT, "demo.EPS", value="1e-05"),
        Definition(OpKind.TOMBSTONE, "demo.gone", deprecation=OLD),
        function("demo.old", deprecated=True, deprecation=OLD),
        function("demo._old", deprecated=True),
        function("demo.a.norm", calls=("Elsewhere", "Norm"), attributes={"deprecated": True}),
        function("demo.b.norm"),
        aliases={"demo.a.deep.alias": "demo.a.norm"},
    )
    record(
        database,
        replace(demo, requires=("torch==2.8.0",)),
        snapshot("1", norm(("float16", "float16")), project="cann"),
        snapshot("2", norm(("float16", "float16"), ("float16", "float32")), project="cann"),
    )


def test_many_names_are_answered_in_order_and_a_miss_is_no_error(ask, post):
    query = "query($n:[String!]!){ops(names:$n){name op{path} candidates{path}}}"
    matches = ask(query, n=["nothing", "old", "norm", "demo", "old", "\t"])["ops"]
    assert [(each["op"], len(each["candidates"])) for each in matches] == [
        (None, 0),
        ({"path": "demo.old"}, 1),
        (None, 2),
        ({"path": "demo"}, 1),
        ({"path": "demo.old"}, 1),
        (None, 0),
    ]
    assert len(ask(query, n=[f"demo.f{n}" for n in range(1000)])["ops"]) == 1000
    assert post(query, n=["f"] * 1001)["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_a_release_lists_modules_and_constants_only_when_asked(ask):
    release = ask(
        """{project(name:"demo"){release(version:"1+cpu"){requires
          all: ops(prefix:"demo"){totalCount} modules: ops(kind:MODULE){nodes{path kind}}
          constants: ops(kind:CONSTANT){nodes{path value}}
          deprecatedOps{nodes{path deprecation{message replacement}}}}}}"""
    )["project"]["release"]
    assert release["requires"] == ["torch==2.8.0"]
    assert release["all"] == {"totalCount": 5}
    assert release["modules"]["nodes"] == [{"path": "demo", "kind": "MODULE"}]
    assert release["constants"]["nodes"] == [{"path": "demo.EPS", "value": "1e-05"}]
    assert release["deprecatedOps"]["nodes"] == [
        {"path": "demo.old", "deprecation": {"message": OLD.message, "replacement": "demo.new"}}
    ]


def test_a_function_that_only_raises_is_absent_with_its_way_out(ask):
    state = ask('{op(name:"gone"){at(release:"1"){presence kind deprecation{replacement}}}}')
    assert state["op"]["at"] == {
        "presence": "ABSENT",
        "kind": None,
        "deprecation": {"replacement": "demo.new"},
    }


def test_dtypes_are_by_chip_and_parameter(ask):
    op = ask(
        """{op(name:"Norm"){
          any: dtype(name:"fp32" target:"910b"){addedIn{version}}
          x: dtype(name:"fp32" target:"910b" parameter:"x"){addedIn{version}}
          at(release:"1"){a2: dtypes(target:"Atlas A2"){parameters combinations}
                          other: dtypes(target:"310p"){parameters}}}}"""
    )["op"]
    assert (op["any"], op["x"]) == ({"addedIn": {"version": "2"}}, None)
    assert op["at"] == {
        "a2": {"parameters": ["x", "gamma"], "combinations": [["float16", "float16"]]},
        "other": None,
    }


def test_calls_lead_both_ways_while_their_source_stands(ask, database):
    calls = ask('{op(name:"a.norm"){at(release:"1"){calls{name ops{project{name}}}}}}')
    assert calls["op"]["at"]["calls"] == [
        {"name": "Elsewhere", "ops": []},
        {"name": "Norm", "ops": [{"project": {"name": "cann"}}]},
    ]
    callers = '{op(name:"Norm"){calledBy{path}}}'
    assert ask(callers)["op"]["calledBy"] == [{"path": "demo.a.norm"}]
    record(database, snapshot("2", function("demo.a.norm")))
    Recorder(database, Author("ci", "wrong file")).withdraw("demo", "1")
    assert ask(callers)["op"]["calledBy"] == []
