"""Each kind of change: a before, an after, and what is reported."""

import pytest

from catalog.model.changes.compare import compare_definitions
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.signature import SignatureRole
from catalog.reports.wording.changes import summarise
from tests.support.snapshots import function, klass, primitive, signature


def reported(old, new):
    return [
        (found.kind, found.verdict.severity, summarise(found, new))
        for found in compare_definitions(old, new)
    ]


SIGNATURES = [
    ("x", "x, pin=False", "PARAMETER_ADDED", "SAFE", "gained pin=False"),
    ("x", "x, *rest", "PARAMETER_ADDED", "SAFE", "gained *rest"),
    ("x", "x, y", "PARAMETER_ADDED", "BREAKING", "gained the required y"),
    ("x, z=1", "x, y=0, z=1", "PARAMETER_ADDED", "BREAKING", "gained y=0"),
    ("*, z=1", "*, y=0, z=1", "PARAMETER_ADDED", "SAFE", "gained y=0"),
    ("x, y=1", "x", "PARAMETER_REMOVED", "BREAKING", "lost y=1"),
    ("x, perm", "x, dims", "PARAMETER_RENAMED", "BREAKING", "renamed perm to dims"),
    ("x, /", "y, /", "PARAMETER_RENAMED", "SAFE", "renamed x to y"),
    ("*args", "*size", "PARAMETER_RENAMED", "SAFE", "renamed args to size"),
    ("a, b, c", "c, a, b", "PARAMETER_MOVED", "BREAKING", "c moved from position 3 to 1"),
    (
        "x, y=1",
        "x, *, y=1",
        "PARAMETER_KIND_CHANGED",
        "BREAKING",
        "y is now keyword-only (was positional or keyword)",
    ),
    (
        "x, *, y=1",
        "x, y=1",
        "PARAMETER_KIND_CHANGED",
        "SAFE",
        "y is now positional or keyword (was keyword-only)",
    ),
    ("m='a'", "m='b'", "DEFAULT_CHANGED", "RISKY", "default of m changed from 'a' to 'b'"),
    ("x", "x=None", "DEFAULT_CHANGED", "SAFE", "x gained the default None"),
    ("x=None", "x", "DEFAULT_CHANGED", "BREAKING", "x lost its default None"),
    ("x: int", "x: str", "TYPE_CHANGED", "SAFE", "type of x changed from int to str"),
]


@pytest.mark.parametrize(("old", "new", "kind", "severity", "summary"), SIGNATURES)
def test_a_changed_signature_is_one_change(old, new, kind, severity, summary):
    assert reported(function("f", old), function("f", new)) == [(kind, severity, summary)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("eps=1e-5", "eps=0.00001"),
        ("*, a=1, b=2", "*, b=2, a=1"),
        ("t=mstype.float32", "t=mindspore.float32"),
        ("x=...", "x=None"),
        ("x", "x: int"),
        ("x: Optional[List[int]]", "x: list[int] | None"),
        ("x: Union[_int, str]", "x: typing.Union[str, builtins.int]"),
    ],
)
def test_another_spelling_is_no_change(old, new):
    assert reported(function("f", old), function("f", new)) == []


def test_two_parameters_can_be_renamed_at_once_and_are_marked_inferred():
    found = compare_definitions(
        function("f", "size, type=None"), function("f", "shape, dtype=None")
    )
    assert [(each.before, each.after, each.inferred) for each in found] == [
        ("size", "shape", True),
        ("type", "dtype", True),
    ]


def test_a_change_that_rests_on_a_docstring_is_marked_inferred():
    documented = function("f").changed(signatures=(signature("x, y=1", documented=True),))
    assert compare_definitions(function("f", "x, y=1"), documented) == []
    (found,) = compare_definitions(function("f", "x"), documented)
    assert (summarise(found, documented), found.inferred) == ("gained y=1, as documented", True)


def test_a_documented_star_may_still_take_its_name_as_a_keyword():
    old, new = function("f", "shape"), function("f", "*shape")
    documented = new.changed(signatures=(signature("*shape", documented=True),))
    assert [severity for _, severity, _ in reported(old, new)] == ["BREAKING"]
    assert [severity for _, severity, _ in reported(old, documented)] == ["RISKY"]


def test_a_new_name_with_another_default_is_no_rename():
    kinds = [kind for kind, *_ in reported(function("f", "a=1"), function("f", "b=2"))]
    assert kinds == ["PARAMETER_REMOVED", "PARAMETER_ADDED"]


def test_a_rename_that_also_loses_its_keyword_breaks_keyword_callers_only():
    found = compare_definitions(function("f", "o"), function("f", "obj, /"))
    assert {each.verdict.callers for each in found} == {"KEYWORD"}


def test_spelling_out_the_overloads_of_a_bare_wrapper_is_no_change():
    assert reported(function("f", "*args, **kwargs"), function("f", "a", "b, c")) == []


def test_a_function_that_becomes_a_bare_wrapper_may_still_take_what_it_took():
    found = reported(function("f", "ctx, x=0"), function("f", "*args, **kwargs"))
    assert [each[1:] for each in found if each[1] != "SAFE"] == [
        ("RISKY", "lost ctx"),
        ("RISKY", "lost x=0"),
    ]


@pytest.mark.parametrize(("file", "severity"), [("p.py", "SAFE"), (None, "RISKY")])
def test_an_overload_of_python_source_that_only_had_other_types_is_an_annotation(file, severity):
    old, new = function("f", "x: int", "x: str"), function("f", "x: int")
    ((kind, found, _),) = reported(old.changed(file=file), new.changed(file=file))
    assert (kind, found) == ("OVERLOAD_REMOVED", severity)


def test_positional_only_names_that_become_real_ones_break_nothing():
    found = reported(function("f", "x, y, /"), function("f", "input, other"))
    assert {severity for _, severity, _ in found} == {"SAFE"}


def test_an_argument_that_moves_from_the_constructor_to_the_call_is_one_change():
    old, new = primitive("P", "offset=0", "input"), primitive("P", "", "input, offset=0")
    (found,) = compare_definitions(old, new)
    assert (found.from_role, found.role, found.verdict.severity) == ("INIT", "CALL", "BREAKING")
    assert summarise(found, new) == "offset moved from the constructor to the call"


def test_overloads_are_matched_whatever_their_order():
    old = function("f", "input", "input, dim, keepdim=False", "input, other")
    new = function("f", "input, other", "input, dim, keepdim=False, out=None", "input")
    assert reported(old, new) == [("PARAMETER_ADDED", "SAFE", "gained out=None")]


def test_overloads_come_and_go():
    one, two = function("f", "input"), function("f", "input", "input, other")
    assert reported(one, two) == [("OVERLOAD_ADDED", "SAFE", "gained the overload (input, other)")]
    assert reported(two, one) == [
        ("OVERLOAD_REMOVED", "BREAKING", "lost the overload (input, other)")
    ]


def test_a_call_that_another_overload_still_takes_is_not_broken():
    old = function("f", "a, b=1")
    new = function("f", "a, b", "a")
    assert "BREAKING" not in {severity for _, severity, _ in reported(old, new)}


def test_a_newly_mutated_argument_is_risky():
    old = function("f", "x")
    (call,) = old.signatures
    mutating = call.changed(parameters=(call.parameters[0].changed(mutated=True),))
    assert reported(old, old.changed(signatures=(mutating,))) == [
        ("MUTATION_CHANGED", "RISKY", "now writes to x")
    ]


def test_a_changed_return_type_is_reported():
    old, new = (
        Definition(OpKind.FUNCTION, "f", signatures=(signature("", returns=returns),))
        for returns in ("int", "str")
    )
    assert reported(old, new) == [("RETURNS_CHANGED", "SAFE", "returns str (was int)")]


FIELDS = [
    ("deprecated", False, True, [("OP_DEPRECATED", "RISKY", "deprecated")]),
    ("deprecated", None, True, []),
    ("targets", ("CPU",), ("CPU", "GPU"), [("TARGET_ADDED", "SAFE", "now supported on GPU")]),
    ("targets", ("GPU",), (), [("TARGET_REMOVED", "BREAKING", "no longer supported on GPU")]),
    ("targets", ("GPU",), None, []),
    ("attributes", {}, {"a": True}, [("ATTRIBUTE_CHANGED", "RISKY", "attribute a is now true")]),
    ("attributes", {"a": 1}, None, []),
    (
        "attributes",
        {"accepts": ["int"]},
        {"accepts": ["int", "list"]},
        [("ATTRIBUTE_CHANGED", "SAFE", "accepts gained list")],
    ),
    ("bases", ("a.Base",), ("b.Base",), []),
    ("bases", (), ("a.Base",), []),
    (
        "bases",
        ("a.Base", "a.Mixin"),
        ("a.Base",),
        [("ATTRIBUTE_CHANGED", "RISKY", "bases changed from Base, Mixin to Base")],
    ),
]


@pytest.mark.parametrize(("field", "old", "new", "expected"), FIELDS)
def test_other_facts_are_compared_where_both_sides_know_them(field, old, new, expected):
    assert reported(klass("C", **{field: old}), klass("C", **{field: new})) == expected


def test_a_role_that_one_side_did_not_see_is_not_compared():
    partial = klass("C", "a", unknown_roles=(SignatureRole.CALL,))
    assert reported(klass("C", "a", "x"), partial) == []


def test_a_function_that_becomes_a_class_is_compared_with_its_constructor():
    kinds = [kind for kind, *_ in reported(function("f", "a"), klass("f", "a, b=1", "x"))]
    assert kinds == ["ATTRIBUTE_CHANGED", "PARAMETER_ADDED"]


def test_a_method_that_becomes_a_property_is_one_change():
    old = function("C.size", "", kind=OpKind.METHOD)
    assert reported(old, Definition(OpKind.PROPERTY, "C.size", signatures=())) == [
        ("ATTRIBUTE_CHANGED", "BREAKING", "is now a property (was a method)")
    ]


def test_leaving_a_list_is_not_called_a_removal_and_takes_its_settings_with_it():
    def kernel(*units):
        settings = {"auto_sync": dict.fromkeys(units, True)}
        return Definition(
            OpKind.KERNEL, "K", targets=units, attributes=settings, claim=Claim.LISTED
        )

    assert reported(kernel("a", "b"), kernel("a")) == [
        ("TARGET_REMOVED", "RISKY", "no longer listed for b")
    ]
