"""Auditing through the API: the log's filters, evidence, and changes by date."""

import pytest

from catalog.store.write.recording import Author, Recorder
from tests.support.snapshots import function, klass, method, module, record, snapshot

EVENTS = """query($op:String $actor:String $release:String $since:DateTime $until:DateTime){
  events(op:$op actor:$actor release:$release since:$since until:$until){
    nodes{position release op recordedAt}}}"""


@pytest.fixture
def events(ask):
    return lambda **filters: ask(EVENTS, **filters)["events"]["nodes"]


def releases(found):
    return sorted({each["release"] for each in found})


def tensors(version, parameters, base="demo._Base"):
    return snapshot(
        version,
        module("demo"),
        klass("demo._Base"),
        klass("demo._Other"),
        method("demo._Base.sum", parameters),
        method("demo._Other.sum", "other"),
        klass("demo.Tensor", bases=(base,), mro=(base,)),
        aliases={"demo.Array": "demo.Tensor"},
    )


def test_the_log_is_filtered_by_actor_release_and_time(database, events, post):
    record(database, snapshot("1.0", function("demo.f")), actor="Ann")
    record(database, snapshot("Nightly-B", function("demo.g")), actor="ci")
    first, *_, last = (each["recordedAt"] for each in events())
    assert releases(events(actor="ANN")) == releases(events(release="1.0.0")) == ["1.0"]
    assert releases(events(release="nightly-b")) == releases(events(since=last)) == ["Nightly-B"]
    assert releases(events(until=first.removesuffix("+00:00"))) == ["1.0"]
    assert events(actor="ci", until=first) == []
    (error,) = post(EVENTS, since="0001-01-01T00:00:00+05:00")["errors"]
    assert error["extensions"]["code"] == "BAD_INPUT"


@pytest.mark.parametrize("name", ["demo.Tensor.sum", "Tensor.sum", "demo.Array.sum"])
def test_the_op_filter_gives_all_that_the_history_of_an_inherited_method_cites(
    database, ask, events, name
):
    record(
        database, tensors("1", "x"), tensors("2", "x, y=0"), tensors("3", "x, y=0", "demo._Other")
    )
    history = ask("query($n:String!){op(name:$n){history{nodes{event{position}}}}}", n=name)
    cited = {each["event"]["position"] for each in history["op"]["history"]["nodes"]}
    logged = events(op=name)
    assert len(cited) == 2
    assert cited < {each["position"] for each in logged}
    assert (logged[0]["release"], logged[0]["op"]) == ("1", "demo._Base.sum")
    assert events(op=name.upper()) == events(op=name.lower()) == logged
    assert releases(events(op=name, release="2")) == ["2"]


def test_the_op_filter_forgives_case_only_where_nothing_matches_exactly(database, events):
    record(database, snapshot("1", function("demo.abs"), klass("demo.Abs")))
    assert [each["op"] for each in events(op="Abs")] == ["demo.Abs"]
    assert [each["op"] for each in events(op="ABS")] == ["demo.Abs", "demo.abs"]
    assert events(op="a_bs") == events(op="") == events(op="." * 400) == []


def test_a_removal_is_shown_by_the_part_that_held_the_op(database, ask):
    large = [function(f"demo.f{number}") for number in range(3)]
    small = function("demo.g")
    for version, more in (("1", []), ("2", [function("demo.new")])):
        record(database, snapshot(version, *large, part="large"))
        record(database, snapshot(version, small, *more, part="small"))
    found = ask('{project(name:"demo"){changes(from:"2" to:"1"){nodes{event{source{part}}}}}}')
    assert found["project"]["changes"]["nodes"] == [{"event": {"source": {"part": "small"}}}]


def test_an_op_that_only_a_withdrawn_or_replaced_source_had_says_so(database, post):
    def message(name):
        (error,) = post("query($n:String!){op(name:$n){path}}", n=name)["errors"]
        assert error["extensions"]["code"] == "NOT_FOUND"
        return error["message"]

    record(database, snapshot("1", function("demo.typo")))
    record(database, snapshot("1", function("demo.f")), replace=True, reason="read again")
    record(database, snapshot("2", function("demo.f"), function("demo.nightly")))
    Recorder(database, Author("auditor", "the wrong wheel")).withdraw("demo", "2")
    assert "was in demo 2, which was withdrawn by auditor" in message("nightly")
    assert "was in a source of demo 1, which was replaced by tester" in message("demo.typo")
    assert "no op is named" in message("never")


def test_changes_since_a_day_are_those_of_the_releases_published_since(database, ask):
    days = {"1": "2024-01-01", "2": "2024-06-01", "3": "2025-01-01", "4": None}
    record(database, *(snapshot(v, function("demo.f", f"x={v}"), day=d) for v, d in days.items()))

    def since(day):
        found = ask("query($d:DateTime){changes(since:$d){nodes{to{version}}}}", d=day)
        return [each["to"]["version"] for each in found["changes"]["nodes"]]

    assert since(None) == ["2", "3", "4"]
    assert since("2024-06-01T00:00:00Z") == ["2", "3"]
    assert since("2024-06-02") == ["3"]


def test_a_parameter_has_its_lifetime(database, ask):
    record(database, tensors("1", "x"), tensors("2", "x, y=0"))
    lifetime = "{addedIn{version} specifier}"
    listed = f"signatures{{parameters{{name lifetime{lifetime}}}}}"
    found = ask(
        f'{{op(name:"Tensor.sum"){{parameter(name:"y"){lifetime} at(release:"2"){{{listed}}}}} '
        f'project(name:"demo"){{release(version:"2"){{ops(prefix:"demo._Base.")'
        f"{{nodes{{{listed}}}}}}}}}}}"
    )
    (signature,) = found["op"]["at"]["signatures"]
    x, y = signature["parameters"]
    assert x["lifetime"]["addedIn"] is None
    assert y["lifetime"] == found["op"]["parameter"]
    assert y["lifetime"]["addedIn"] == {"version": "2"}
    assert found["project"]["release"]["ops"]["nodes"] == [found["op"]["at"]]
