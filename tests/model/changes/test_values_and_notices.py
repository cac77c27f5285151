"""Defaults and constants by value, deprecations, and what rests on prose."""

import pytest

from catalog.model.changes.compare import compare_definitions, compare_states
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.releases.presence import ABSENT, state_of
from catalog.reports.wording.changes import summarise
from tests.support.snapshots import function, klass, signature


def reported(old, new):
    return [(d.verdict.severity, summarise(d, new)) for d in compare_definitions(old, new)]


def with_parameter(text, **fields):
    only = signature(text)
    (parameter,) = only.parameters
    changed = only.changed(parameters=(parameter.changed(**fields),))
    return function("f", deprecated=False).changed(signatures=(changed,))


def documented(*overloads, file="p.py", **fields):
    signatures = tuple(signature(each, documented=True, **fields) for each in overloads)
    return function("f", file=file).changed(signatures=signatures)


def constant(path, value):
    return Definition(OpKind.CONSTANT, path, value=value)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (("x=EPS", "1"), ("x=EPS", "2"), "default of x changed from 1 to 2 (the value of EPS)"),
        (("x=1", None), ("x=TWO", "2"), "default of x changed from 1 to TWO (from 1 to 2)"),
        (("x=4096", None), ("x=SIZE", "4096"), None),
        (("x=A", "1"), ("x=B", "1"), None),
        (("x=EPS", None), ("x=EPS", "2"), None),
        (("x=0", None), ("x=0.0", None), None),
        (("x=(0, 1)", None), ("x=(0.0, 1.0)", None), None),
        (("x=0", None), ("x=False", None), "default of x changed from 0 to False"),
        (("x='0'", None), ("x=0", None), "default of x changed from '0' to 0"),
    ],
)
def test_defaults_are_compared_by_value_where_it_is_known(old, new, expected):
    before, after = (with_parameter(text, default_value=value) for text, value in (old, new))
    assert reported(before, after) == ([("RISKY", expected)] if expected else [])


def test_a_new_name_for_the_keywords_is_no_change():
    assert reported(function("f", "**kw"), function("f", "**options")) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "news"),
    [
        ("p.LIMIT", "3", "4", True),
        ("p.OPSET_VERSION", "17", "20", True),
        ("p.MODE", "'a'", "'b'", True),
        ("p.LIMIT", "3", None, False),
        ("p.__version__", "'2.8'", "'2.9'", False),
        ("p.version.cuda", "None", "'13.0'", False),
        ("p.git_version", "'a1b2'", "'c3d4'", False),
        ("p.RELEASE", "'2.8.0'", "'2.9.0+cpu'", False),
    ],
)
def test_a_constants_new_value_is_risky_unless_it_stamps_the_release(path, old, new, news):
    expected = [("RISKY", f"its value changed from {old} to {new}")] if news else []
    assert reported(constant(path, old), constant(path, new)) == expected


def test_of_a_long_value_only_the_members_that_differ_are_told():
    old, new = (constant("p.ALL", str(list(range(*ends)))) for ends in ((0, 40), (1, 41)))
    assert reported(old, new) == [("RISKY", "its value gained 40 and lost 0")]


def test_a_variable_of_unknown_value_may_hold_what_a_function_was():
    assert reported(function("f"), constant("f", None)) == []
    assert reported(Definition(OpKind.PROPERTY, "C.x"), constant("C.x", "1")) == []
    assert reported(function("f"), constant("f", "1")) == [
        ("BREAKING", "is now a constant (was a function)")
    ]


def test_a_deprecation_names_its_replacement():
    old = with_parameter("keep")
    new = old.changed(deprecated=True, deprecation=Deprecation("gone soon", "p.g"))
    assert reported(old, new) == [("RISKY", "deprecated; use p.g")]
    parameter = with_parameter("keep", deprecation=Deprecation("no more", "p"))
    assert reported(old, parameter) == [("RISKY", "keep is deprecated; use p")]
    assert reported(old.changed(deprecated=None), parameter) == []


def test_a_function_that_only_raises_was_removed_once():
    notice = Deprecation("use eigh", "p.eigh")
    alive = state_of(function("f"), True, "f")
    raising = state_of(Definition(OpKind.TOMBSTONE, "f", deprecation=notice), True, "f")
    (found,) = compare_states(alive, raising)
    assert (found.kind, found.verdict.severity, found.notice) == ("OP_REMOVED", "BREAKING", notice)
    assert compare_states(raising, ABSENT) == []


def test_a_docstring_alone_breaks_nothing_but_a_stub_or_a_schema_does():
    def severity(**fields):
        ((found, _),) = reported(documented("A", **fields), documented("input", **fields))
        return found

    assert [severity(), severity(file="p.pyi"), severity(declared=True)] == [
        "RISKY",
        "BREAKING",
        "BREAKING",
    ]


def test_targets_from_a_docstring_are_marked_as_documented():
    old, new = (klass("C", file="p.py", targets=each) for each in (("GPU",), ("CPU",)))
    assert reported(old, new) == [
        ("RISKY", "no longer supported on GPU, as documented"),
        ("SAFE", "now supported on CPU, as documented"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        (["dim: int", "dim: str"], ["dim: int"], "BREAKING"),
        (["dim: int", "dim: str"], ["dim: Axis"], "RISKY"),
        (["dim: Size", "dim: Sequence[int]"], ["dim: Sequence[int]"], "RISKY"),
        (["dim: Any", "dim: str"], ["dim: Any"], "RISKY"),
    ],
)
def test_a_stubs_lost_overload_breaks_if_no_other_takes_its_types(old, new, severity):
    found = compare_definitions(documented(*old, file="p.pyi"), documented(*new, file="p.pyi"))
    assert [each.verdict.severity for each in found if each.overload] == [severity]
