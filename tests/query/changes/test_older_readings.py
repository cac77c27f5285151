"""What an older reader read otherwise is no change in the framework."""

from dataclasses import replace

import pytest

from catalog.model.changes.change import ChangeFilter
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.coverage import Coverage, Fact
from tests.support.snapshots import function, klass, method, signature, snapshot


def stated(path, parameters, file, **marks):
    marked = signature(parameters).changed(documented=True, **marks)
    return function(path).changed(file=file, signatures=(marked,))


def bare(path):
    return klass(path).changed(
        signatures=(signature("").changed(role=SignatureRole.INIT),), bases=()
    )


@pytest.fixture
def changed(view_of):
    def compare(old, new):
        view = view_of(replace(old, coverage=Coverage({"": True}, frozenset(Fact))), new)
        releases = view.inventory.project("demo").releases.values()
        return [each.path for each in view.changes(*releases, ChangeFilter(internal=True))]

    return compare


def test_a_docstring_is_not_held_against_a_schema_but_a_stub_is_against_a_stub(changed):
    old = stated("p.norm", "A", "p/linalg.py"), stated("p.full", "size", "p/_C.pyi")
    new = (
        stated("p.norm", "input", "p/linalg.py", declared=True),
        stated("p.full", "size, fill", "p/_C.pyi", declared=True),
    )
    assert changed(snapshot("1", *old), snapshot("2", *new)) == ["p.full"]


def test_a_placeholder_is_not_held_against_the_real_class(changed):
    old = snapshot("1", bare("p._Stub"), aliases={"p.Group": "p._Stub"})
    new = snapshot("2", bare("p._Stub"), klass("p.Group", init="rank"), method("p.Group.send"))
    assert changed(old, new) == []


def test_what_a_package_adds_to_another_was_not_looked_for(changed):
    added = method("host.Tensor.npu").changed(file="p/__init__.py")
    own = function("p.new").changed(file="p/__init__.py")
    assert changed(snapshot("1", function("p.f")), snapshot("2", function("p.f"), added, own)) == [
        "p.new"
    ]
