"""Search, as people type."""

import pytest

from catalog.explain.searching import sought
from catalog.model.errors import NotFound
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import Dtypes
from catalog.query.results import results_of
from tests.support.snapshots import function, klass, method, module, primitive, snapshot


def kernel(*chips):
    dtypes = dict.fromkeys(chips, Dtypes(("x",), (("bfloat16",),)))
    abs_ = Definition(OpKind.KERNEL, "Abs", targets=chips, dtypes=dtypes)
    return snapshot(str(len(chips)), abs_, project="kernels")


@pytest.fixture
def view(view_of):
    return view_of(
        snapshot(
            "1",
            primitive("p.ops.gen.EmptyLike", call="input, pin_memory=False"),
            klass("p.EmptyLike"),
            function("p.mint.empty_like", "input, pin_memory=False"),
            function("p.mint.deep.empty_like"),
            function("p.a.tie"),
            function("p.b.tie"),
            function("p.scaled_dot_attention"),
            klass("p.Cell"),
            method("p.Cell.train", "mode=True"),
            klass("p.nn.Dense", bases=("p.Cell",), mro=("p.Cell",)),
            function("aten::train", kind=OpKind.SCHEMA),
            module("p"),
            module("p.attention"),
            Definition(OpKind.CONSTANT, "p.uint16"),
            Definition(OpKind.CONSTANT, "p._x.dense"),
            Definition(OpKind.TOMBSTONE, "p.symeig"),
        ),
        snapshot(
            "1",
            module("q"),
            function("q.nn.Dens"),
            module("p.extra"),
            function("p.extra.sync"),
            project="other",
        ),
        kernel("ascend910b"),
        kernel("ascend910b", "mc62cm12a"),
    )


def test_search_forgives_case_underscores_and_a_typo(view):
    best = {
        "EmptyLike": "p.ops.gen.EmptyLike",
        "empty_like": "p.mint.empty_like",
        "EMPTY LIKE": "p.ops.gen.EmptyLike",
        "EmptyLkie": "p.ops.gen.EmptyLike",
        "deep.emptylike": "p.mint.deep.empty_like",
        "densee": "p.nn.Dense",
        '"EmptyLike"': "p.ops.gen.EmptyLike",
        "import p.attention": "p.attention",
        "scaled_dt_atention": "p.scaled_dot_attention",
        "pinMemory": "p.ops.gen.EmptyLike",
        "pin_memroy": "p.ops.gen.EmptyLike",
    }
    assert {text: view.search(text)[0].op.path for text in best} == best
    assert view.search("zzzzzz") == view.search("") == []


def test_search_takes_a_pasted_error(view):
    keyword = "got an unexpected keyword argument 'pin_memory'"
    found = {
        f"Traceback:\n  ...\nTypeError: empty_like() {keyword}": ["p.mint.empty_like"],
        f"TypeError: EmptyLike.__call__() {keyword}": ["p.ops.gen.EmptyLike", "p.mint.empty_like"],
        keyword: ["p.ops.gen.EmptyLike", "p.mint.empty_like"],
        "AttributeError: module 'p.b' has no attribute 'tie'": ["p.b.tie"],
        "AttributeError: 'Cell' object has no attribute 'train'": ["p.Cell.train"],
        "object has no attribute 'train'": ["aten::train"],
        "ImportError: cannot import name 'tie' from 'p.a' (/lib/p/a.py)": ["p.a.tie"],
    }
    for text, paths in found.items():
        assert [hit.op.path for hit in view.search(sought(text))][: len(paths)] == paths
    answer = results_of(view, view.search(sought(keyword)))[0].answer
    assert (answer.subject, answer.lifetime.releases) == ("pin_memory", ["1"])


def test_an_op_with_its_parameter_target_or_dtype_is_dated_by_that(view):
    expected = {
        "EmptyLike pin_memory": ("p.ops.gen.EmptyLike", "pin_memory", ["1"]),
        "empty like pin memroy": ("p.ops.gen.EmptyLike", "pin_memory", ["1"]),
        "pin_memory EmptyLike": ("p.ops.gen.EmptyLike", "pin_memory", ["1"]),
        "p.nn.Dense.train(mode=)": ("p.nn.Dense.train", "mode", ["1"]),
        "Abs mc62": ("Abs", "mc62", ["2"]),
        "abs Atlas A2": ("Abs", "ascend910b", ["1", "2"]),
        "Abs bf16": ("Abs", "bfloat16", ["1", "2"]),
    }
    answers = {text: results_of(view, view.search(text))[0].answer for text in expected}
    assert {t: (a.op.path, a.subject, a.lifetime.releases) for t, a in answers.items()} == expected
    assert view.search("Abs nonsense") == []


@pytest.mark.parametrize(
    ("text", "path", "subject", "target"),
    [
        ("from p.nn import Dense", "p.nn.Dense", None, None),
        ("from p.mint import (empty_like as e,\n tie)", "p.mint.empty_like", None, None),
        ("import p.attention as a", "p.attention", None, None),
        ("p.mint.empty_like(x)", "p.mint.empty_like", None, None),
        ("y = p.mint.empty_like(f(a=1), pin_memory=True)", "p.mint.empty_like", "pin_memory", None),
        ("empty_like(')', x == 1, pin_memory=", "p.mint.empty_like", "pin_memory", None),
        ("Abs bf16 910B", "Abs", "bf16", "910B"),
        ("abs on Atlas A2 bfloat16", "Abs", "bfloat16", "Atlas A2"),
        ("kernels Abs bf16 910B 2.0", "Abs", "bf16", "910B"),
        ("demo==1.0 EmptyLike", "p.ops.gen.EmptyLike", None, None),
        ("EmptyLike pin_memory in v1.0", "p.ops.gen.EmptyLike", "pin_memory", None),
    ],
)
def test_search_reads_imports_calls_chips_and_versions(view, text, path, subject, target):
    ((hit, answer), *_) = results_of(view, view.search(text))
    assert (hit.op.path, hit.subject, hit.target) == (path, subject, target)
    assert answer


@pytest.mark.parametrize("text", ["Abs 310P", "Abs int8", "Abs bf16 310P", "Abs(x, nonsense=1)"])
def test_an_op_that_never_had_what_is_asked_is_still_found(view, text):
    ((hit, answer),) = results_of(view, view.search(text))
    assert (hit.op.path, answer) == ("Abs", None)


def test_an_aclnn_function_is_found_by_its_first_stage(view_of):
    view = view_of(snapshot("1", Definition(OpKind.C_API, "aclnnAbs")))
    assert view.search("aclnnAbsGetWorkspaceSize")[0].op == view.op("aclnnAbsGetWorkspaceSize")


def test_an_error_that_names_no_function_finds_only_ops_that_can_give_it(view_of):
    always = function("p.always", "dim")
    view = view_of(
        snapshot("1", always, function("p.later")),
        snapshot("2", always, function("p.later", "dim"), function("p.new", "dim")),
    )
    hits = view.search(sought("got an unexpected keyword argument 'dim'"))
    assert [hit.op.path for hit in hits] == ["p.later"]


def test_an_exact_path_leads_even_if_it_is_inherited(view):
    assert [hit.op.path for hit in view.search("p.nn.Dense.train")] == [
        "p.nn.Dense.train",
        "aten::train",
    ]


def test_an_operator_is_listed_first_for_the_project_that_makes_it(view_of):
    add = function("aten::add", kind=OpKind.SCHEMA)
    view = view_of(snapshot("1", add, project="op-plugin"), snapshot("1", add, project="torch"))
    for text in ("add", "aten::add"):
        assert [hit.op.project.name for hit in view.search(text)] == ["torch", "op-plugin"]


def test_modules_constants_and_what_only_raises_are_found(view):
    kinds = {"attention": "MODULE", "uint16": "CONSTANT", "symeig": "TOMBSTONE", "dense": "CLASS"}
    assert {text: view.search(text)[0].kind for text in kinds} == kinds
    assert view.search("attention")[0].op.path == "p.attention"
    assert results_of(view, view.search("symeig"))[0].answer is None


def test_a_part_of_a_name_is_found_the_first_time_and_every_time(view):
    found = [[hit.op.path for hit in view.search("dot_att")] for _ in range(3)]
    assert found == [["p.scaled_dot_attention"]] * 3


def test_suggestions_stay_in_the_project_that_the_name_begins_with(view):
    expected = {"p.nn.Dens": {"demo"}, "q.nn.Dense": {"other"}, "p.extra.snyc": {"other"}}
    for name, projects in expected.items():
        with pytest.raises(NotFound) as raised:
            view.op(name)
        assert {each.project for each in raised.value.candidates} == projects
