"""Questions across ops and releases, and the evidence for their answers."""

import pytest

from catalog.model.changes.change import ChangeFilter
from catalog.model.changes.difference import ChangeKind
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.query.changes.across import changes_across
from tests.support.snapshots import function, klass, method, record, snapshot


def across(view, project=None, **chosen):
    found = changes_across(view, project, ChangeFilter(**chosen))
    return [(each.path, each.from_release, each.to_release) for each in found]


def kernel(*targets, **fields):
    return Definition(OpKind.KERNEL, "K", targets=targets, **fields)


@pytest.fixture
def view(view_of):
    return view_of(
        snapshot("1", function("p.a.f"), function("p.b.g", "old"), kernel()),
        snapshot("2", function("p.a.f", "pin=0"), covers={"p.a": True}),
        snapshot("3", function("p.a.f", "pin=0"), function("p.b.g", "new, pin=0"), kernel("mc62")),
        snapshot("1", function("q.h"), project="other"),
        snapshot("2", function("q.h", "pin=0"), project="other"),
    )


def test_each_release_has_its_own_changes_even_after_a_partial_one(view):
    gained = [("p.a.f", "1", "2"), ("p.b.g", "1", "3"), ("q.h", "1", "2")]
    assert across(view, subject="pin") == across(view, kinds=[ChangeKind.PARAMETER_ADDED]) == gained
    assert across(view, "other", subject="pin") == gained[2:]
    assert across(view, subject="pin", prefix="q.", prefixes=["p.b"]) == gained[1:]


def test_a_subject_may_be_an_old_name_or_a_target_as_people_write_it(view):
    assert across(view, subject="old") == across(view, subject="new") == [("p.b.g", "1", "3")]
    assert across(view, subject="MC62CM12A") == [("K", "1", "3")]
    assert across(view, subject="no\0such") == []


def cited(view, old, new):
    project = view.inventory.project("demo")
    found = view.changes(project.release(old), project.release(new), ChangeFilter())
    events = {each.difference.subject or each.path: view.evidence(each) for each in found}
    return {subject: (event.release, event.op) for subject, event in events.items()}


def test_evidence_is_the_event_that_made_the_change(view_of):
    texts = ["", "a=0", "a=0, b=0", "a=0, b=0"]
    view = view_of(*(snapshot(str(n), function("p.f", text)) for n, text in enumerate(texts)))
    assert cited(view, "0", "3") == {"a": ("1", "p.f"), "b": ("2", "p.f")}


def test_evidence_is_never_a_source_that_was_replaced(database, view_of):
    record(database, snapshot("1", kernel()), snapshot("2", kernel("a")), actor="mistake")
    record(database, snapshot("3", kernel("a")), actor="ci")
    record(database, snapshot("2", kernel()), replace=True, reason="wrong file")
    view = view_of()
    (change,) = view.history(view.op("K"))
    assert (view.evidence(change).release, view.evidence(change).actor) == ("3", "ci")


def test_evidence_for_an_inherited_member_is_the_event_about_its_base(view_of):
    classes = klass("p._B"), klass("p.C", bases=("p._B",), mro=("p._B",))
    view = view_of(snapshot("1", *classes, method("p._B.m")), snapshot("2", *classes))
    assert cited(view, "1", "2") == {"p.C.m": ("2", "p._B.m")}


def test_of_several_sources_the_one_that_shows_the_change_is_cited(view_of):
    def sources(version, chips, units):
        listed = kernel(*units, claim=Claim.LISTED, attributes={})
        return [
            snapshot(version, kernel(*chips), name=f"code-{version}"),
            snapshot(version, listed, covers={}, name=f"list-{version}"),
        ]

    view = view_of(*sources("1", ["a"], ["a"]), *sources("2", ["a", "b"], ["a", "c"]))
    history = view.history(view.op("K"))
    assert {
        c.difference.subject: view.snapshot_of(view.evidence(c)).source.name for c in history
    } == {
        "b": "code-2",
        "c": "list-2",
    }
