"""Finding ops by name, and the states of paths that are not stored."""

import pytest

from catalog.model.errors import Ambiguous, NotFound
from catalog.model.ops.definition import Definition, OpKind
from tests.support.snapshots import function, klass, method, module, primitive, snapshot


def schema(path):
    return function(path, "self", kind=OpKind.SCHEMA)


@pytest.fixture
def view(view_of):
    return view_of(
        snapshot(
            "1",
            primitive("p.ops.gen.EmptyLike", call="input, pin_memory=False"),
            klass("p.EmptyLike"),
            function("p.mint.empty_like", "input, pin_memory=False"),
            function("p.mint.deep.empty_like"),
            function("p._empty_like"),
            function("p.a.tie"),
            function("p.b.tie"),
            function("p._x.hidden"),
            function("p.far.away.hidden"),
            primitive("p.Abs"),
            klass("p.Cell", names={"training": None}),
            method("p.Cell.train", "mode=True"),
            klass("p.nn.Dense", bases=("p.Cell",), mro=("p.Cell",)),
            klass("p.Wrapper", bases=("other.Base",), open=True),
            module("p", names={"M": "p.mint", "VERSION": None, "tie": "p.a.tie"}),
            module("p.mint"),
            module("p.lazy", open=True),
            *map(schema, ["aten::add.Tensor", "aten::add.Scalar", "aten::neg", "aten::neg.out"]),
        ),
        snapshot("1", Definition(OpKind.KERNEL, "Abs"), project="kernels"),
    )


def test_a_short_name_prefers_operators_then_public_then_shorter_paths(view):
    expected = {
        "EmptyLike": "p.ops.gen.EmptyLike",
        "p.EmptyLike": "p.EmptyLike",
        "empty_like": "p.mint.empty_like",
        "deep.empty_like": "p.mint.deep.empty_like",
        "hidden": "p.far.away.hidden",
        "add.Tensor": "aten::add.Tensor",
        "neg": "aten::neg",
        "Dense.train": "p.nn.Dense.train",
    }
    assert {name: view.op(name).path for name in expected} == expected


def test_only_whole_parts_in_exact_case_match(view):
    for name in ("emptylike", "Like", "int.empty_like", "Tensor", "out", "p.*", "", "%", "a\0"):
        with pytest.raises(NotFound):
            view.op(name)


def test_a_path_that_projects_share_is_suggested_once(view_of):
    view = view_of(*(snapshot("1", schema("aten::relu"), project=name) for name in "ab"))
    with pytest.raises(NotFound, match=r"did you mean aten::relu\?$") as raised:
        view.op("reluu")
    assert len(raised.value.candidates) == 2


def test_ties_are_ambiguous_also_between_projects(view):
    ties = {
        "tie": ["p.a.tie", "p.b.tie"],
        "Abs": ["p.Abs", "Abs"],
        "aten::add": ["aten::add.Scalar", "aten::add.Tensor"],
    }
    for name, paths in ties.items():
        with pytest.raises(Ambiguous) as raised:
            view.op(name)
        assert [each.path for each in raised.value.candidates] == paths
    assert view.op("Abs", "kernels").path == "Abs"


def test_paths_that_are_not_stored_are_followed_as_python_would(view):
    expected = {
        "p.nn.Dense.train": "PRESENT",
        "p.nn.Dense.training": "UNKNOWN",
        "p.nn.Dense.__repr__": "UNKNOWN",
        "p.nn.Dense.missing": "ABSENT",
        "p.Wrapper.anything": "UNKNOWN",
        "p.tie": "PRESENT",
        "p.M.empty_like": "PRESENT",
        "p.M.missing": "ABSENT",
        "p.VERSION": "UNKNOWN",
        "p.VERSION.major": "UNKNOWN",
        "p.lazy.anything": "UNKNOWN",
        "p.missing.deeper": "ABSENT",
    }
    release = view.inventory.project("demo").release("1")
    assert {path: view.state(release, path).presence for path in expected} == expected
