"""Modules, constants, instances and inherited members in a list of changes."""

from dataclasses import replace

import pytest

from catalog.model.changes.change import ChangeFilter
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.releases.coverage import Coverage, Fact
from catalog.query.changes import between
from catalog.reports.wording.changes import summary
from tests.support.snapshots import function, klass, method, module, primitive, signature, snapshot


def changes(view, old="1", new="2", **chosen):
    project = view.inventory.project("demo")
    return view.changes(project.release(old), project.release(new), ChangeFilter(**chosen))


def lines(view, *releases, **chosen):
    found = changes(view, *releases, **chosen)
    return [f"{each.severity} {each.path}: {summary(each)}" for each in found]


def constant(path, value="1"):
    return Definition(OpKind.CONSTANT, path, value=value)


def instance(path, of, call="x"):
    signatures = (signature(call, inherited_from=of),)
    return Definition(OpKind.INSTANCE, path, signatures=signatures, instance_of=of)


PACKAGE = [
    module("p.m"),
    module("p.m.sub"),
    function("p.m.f"),
    constant("p.m.LIMIT"),
    klass("p.m.sub.C"),
    method("p.m.sub.C.run"),
]


def test_a_module_that_comes_or_goes_is_one_change(view_of):
    view = view_of(snapshot("1", module("p"), *PACKAGE), snapshot("2", module("p")))
    assert lines(view, internal=True) == lines(view) == ["BREAKING p.m: removed"]
    assert lines(view, "2", "1") == ["SAFE p.m: added"]
    assert changes(view)[0].contents.names == ("LIMIT", "f", "C")
    assert [summary(each) for each in view.history(view.op("p.m.f"))] == ["removed"]
    assert [(each.kind, each.also_at) for each in view.history(view.op("p.m"))] == [
        ("OP_REMOVED", [])
    ]


def test_a_prefix_inside_a_module_that_went_finds_its_removal(view_of):
    view = view_of(snapshot("1", module("p"), *PACKAGE), snapshot("2", module("p")))
    assert lines(view, prefix="p.m.sub.C") == ["BREAKING p.m: removed"]
    assert lines(view, prefix="p.more") == []


def test_what_a_module_took_along_elsewhere_and_its_operators_are_told_too(view_of):
    old = snapshot("1", module("p"), *PACKAGE, primitive("p.m.Op"), aliases={"p.f": "p.m.f"})
    view = view_of(old, snapshot("2", module("p")))
    assert [each.paths for each in changes(view)] == [("p.f", "p.m.f"), ("p.m",), ("p.m.Op",)]


def test_a_module_whose_names_moved_has_their_new_home_as_its_replacement(view_of):
    def release(version, name):
        return snapshot(version, module("p"), module(name), function(f"{name}.f", "x"))

    found = changes(view_of(release("1", "p.old"), release("2", "p.new")))
    assert [(each.path, each.replacement) for each in found] == [
        ("p.new", None),
        ("p.old", "p.new"),
    ]


def test_removing_a_constant_or_an_enum_member_is_breaking(view_of):
    kept = [klass("p.Mode"), constant("p.Mode.FAST")]
    view = view_of(
        snapshot("1", *kept, constant("p.Mode.EXACT"), constant("p.LIMIT")), snapshot("2", *kept)
    )
    assert lines(view) == ["BREAKING p.LIMIT: removed", "BREAKING p.Mode.EXACT: removed"]


def test_a_removal_names_the_way_out_that_the_source_gave(view_of):
    notice = Deprecation("see g", "p.g")
    view = view_of(
        snapshot("1", function("p.a"), function("p.b", deprecated=True, deprecation=notice)),
        snapshot("2", Definition(OpKind.TOMBSTONE, "p.a", deprecation=notice)),
        snapshot("3"),
    )
    assert lines(view) == [
        "BREAKING p.a: removed (it only raises an error); use p.g",
        "BREAKING p.b: removed; use p.g",
    ]
    assert lines(view, "2", "3") == []


def test_the_path_decides_whether_an_instance_is_public(view_of):
    def release(version, call):
        return snapshot(version, klass("p._C", call=call), instance("p.relu", "p._C", call))

    view = view_of(release("1", "x"), release("2", "y"), snapshot("3"))
    assert lines(view, "2", "3") == ["BREAKING p.relu: removed"]
    assert lines(view) == ["BREAKING p.relu: renamed x to y"]


def tensor(base, *members):
    return [
        klass(base),
        klass("p.Tensor", bases=(base,), mro=(base,)),
        klass("p.Parameter", bases=("p.Tensor",), mro=("p.Tensor", base)),
        *(method(f"{base}.{name}", text) for name, text in members),
    ]


def test_what_a_public_class_inherits_from_a_private_one_is_public(view_of):
    view = view_of(
        snapshot("1", *tensor("p._Base", ("names", ""), ("add", "x"), ("_own", ""))),
        snapshot("2", *tensor("p._Base", ("add", "x, y=1"))),
        snapshot("3", *tensor("p._Renamed", ("new", ""), ("add", "x, y=1"))),
    )
    assert [each.paths for each in changes(view)] == [
        ("p.Tensor.add", "p._Base.add"),
        ("p.Tensor.names", "p._Base.names"),
    ]
    assert "SAFE p.Tensor.new: added" in lines(view, "2", "3")


def test_a_class_that_drops_a_private_base_loses_its_members(view_of):
    mixin = klass("p._Mixin"), method("p._Mixin.extra"), method("p._Mixin.kept")
    view = view_of(
        snapshot("1", *mixin, klass("p.C", bases=("p._Mixin",), mro=("p._Mixin",))),
        snapshot("2", *mixin, klass("p.C"), method("p.C.kept")),
    )
    assert lines(view) == [
        "RISKY p.C: bases changed from _Mixin to object",
        "BREAKING p.C.extra: removed",
    ]


@pytest.mark.parametrize(
    ("base", "names", "expected"),
    [
        ("other.Module", {}, ["RISKY p.Norm.reset: removed from the class"]),
        ("other.Module", {"reset": None}, []),
        ("p._compiled.Base", {}, []),
    ],
)
def test_a_method_deleted_beside_a_base_in_another_package_is_risky(view_of, base, names, expected):
    norm = klass("p.Norm", bases=(base,), open=True)
    view = view_of(
        snapshot("1", norm, method("p.Norm.reset")), snapshot("2", norm.changed(names=names))
    )
    assert lines(view) == expected
    assert len(view.history(view.op("p.Norm.reset"))) == len(expected)


def test_a_better_reader_is_no_change_and_hides_none_from_history(view_of):
    def by_older_reader(found):
        return replace(found, coverage=Coverage({"": True}, frozenset(Fact)))

    current, deprecated = (function("p.f", deprecated=each) for each in (False, True))
    view = view_of(
        snapshot("1", current, constant("p.A")),
        by_older_reader(snapshot("2", current)),
        snapshot("3", deprecated, constant("p.A", "2")),
    )
    assert lines(view, "1", "2") == lines(view, "2", "3") == []
    for name in ("p.f", "p.A"):
        assert [(c.from_release, c.to_release) for c in view.history(view.op(name))] == [("1", "3")]


def test_a_kernel_that_moves_between_parts_did_not_change(view_of):
    def part(version, name, *kernels):
        found = (Definition(OpKind.KERNEL, each, f"{name}/def.cpp") for each in kernels)
        return snapshot(version, *found, part=name)

    view = view_of(part("1", "nn", "A", "B"), part("1", "cv"), part("2", "nn"))
    assert lines(view) == []
    assert lines(view_of(part("2", "cv", "A"))) == ["BREAKING B: removed"]


def test_leaving_internal_api_uncompared_changes_nothing_that_is_public(view_of, monkeypatch):
    def release(version, home, call, *more):
        heir = klass("p._Heir").changed(signatures=(signature(call, inherited_from="p.C"),))
        own = [module("p"), klass("p.C", call=call), heir, function("p._f", call), *more]
        return snapshot(version, *own, function(f"{home}.g"), aliases={"p.g": f"{home}.g"})

    view = view_of(
        release("1", "p.a", "x", *PACKAGE, *tensor("p._Base", ("m", "")), primitive("p._Op")),
        release("2", "p._b", "x, y=1", *tensor("p._Base"), function("p._m.f")),
    )
    expected = [changes(view), changes(view, "2", "1")]
    monkeypatch.setattr(between, "MOST_COMPARED_UNASKED", 0)
    view.loader.caches.changes.clear()
    assert [changes(view), changes(view, "2", "1")] == expected
    assert "SAFE p._f: gained y=1" in lines(view, internal=True)


def test_leaving_internal_api_uncompared_loses_no_path_of_a_public_change(view_of, monkeypatch):
    def release(version, call, *more):
        heir = klass("p.Norm").changed(signatures=(signature(call, inherited_from="p._Norm"),))
        reader = klass("p._Reader", bases=("p.Reader",), mro=("p.Reader",))
        own = [klass("p._Norm", call=call), klass("p.Reader"), method("p.Reader.read", call)]
        return snapshot(version, heir, reader, *own, *more)

    monkeypatch.setattr(between, "MOST_COMPARED_UNASKED", 0)
    view = view_of(release("1", "x", method("p._Reader.read", "x")), release("2", "x, y=1"))
    assert [each.paths for each in changes(view)] == [
        ("p.Norm", "p._Norm"),
        ("p.Reader.read", "p._Reader.read"),
    ]
