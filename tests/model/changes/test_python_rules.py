"""BREAKING means that some call which bound before no longer binds, or a positional argument lands
elsewhere.

The judge here is `inspect.Signature.bind`, over every shape of call.
"""

import ast
import inspect
from itertools import combinations

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from catalog.model.changes.change import Change
from catalog.model.changes.compare import compare_definitions
from catalog.model.ops.binding import Call, Refusal, bind
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Doubt, Parameter, ParameterKind, Signature, SignatureRole
from tests.support.snapshots import function, primitive, signature

NAMES = "abcde"
ORDER = list(ParameterKind)
VARIADIC_NAMES = {ParameterKind.VAR_POSITIONAL: "args", ParameterKind.VAR_KEYWORD: "kwargs"}
CALLS = [
    Call(positional, keywords)
    for positional in range(len(NAMES) + 2)
    for size in range(len(NAMES) + 2)
    for keywords in combinations([*NAMES, "other"], size)
]


def legal(parameters):
    """In the order of their kinds, with no required positional after an optional one."""
    result, optional = [], False
    for each in sorted(parameters, key=lambda each: ORDER.index(each.kind)):
        if each.positional:
            optional = optional or each.default is not None
            each = each.changed(default=each.default or ("0" if optional else None))
        result.append(each)
    return Signature(SignatureRole.CALL, tuple(result))


kinds = st.sampled_from([kind for kind in ORDER if kind not in VARIADIC_NAMES])
defaults = st.sampled_from([None, "0", "1"])
parameters = st.builds(Parameter, st.sampled_from(NAMES), kinds, defaults) | st.sampled_from(
    [Parameter(name, kind) for kind, name in VARIADIC_NAMES.items()]
)
signatures = st.lists(parameters, max_size=6, unique_by=lambda each: each.name).map(legal)


@st.composite
def neighbours(draw):
    """A signature, and one an edit or two away: unrelated pairs nearly always break."""
    old = draw(signatures)
    edited = list(old.parameters)
    for _ in range(draw(st.integers(1, 2))):
        new = draw(parameters)
        if edited and draw(st.booleans()):
            taken = edited.pop(draw(st.integers(0, len(edited) - 1)))
            if not (taken.variadic or new.variadic):
                field = draw(st.sampled_from(["name", "kind", "default"]))
                new = taken.changed(**{field: getattr(new, field)})
        edited = [each for each in edited if each.name != new.name]
        if draw(st.integers(0, 5)):
            edited.insert(draw(st.integers(0, len(edited))), new)
    return old, legal(edited)


def as_inspect(signature):
    return inspect.Signature(
        inspect.Parameter(
            each.name,
            getattr(inspect.Parameter, each.kind),
            default=inspect.Parameter.empty if each.default is None else each.default,
        )
        for each in signature.parameters
    )


def landings(signature, call):
    """For each argument, the name of the parameter that `inspect` gives it to; or None."""
    try:
        bound = signature.bind(*range(call.positional), **{name: name for name in call.keywords})
    except TypeError:
        return None
    found = {}
    for name, value in bound.arguments.items():
        values = value.values() if name == "kwargs" else value if name == "args" else [value]
        found |= dict.fromkeys(values, name)
    return found


def breaks(old, new, renames, call):
    before = landings(old, call)
    if before is None:
        return False
    if any(each in new.parameters and each not in old.parameters for each in call.keywords):
        return False  # What `**kwargs` took is taken to be meant for the new parameter.
    after = landings(new, call)
    return after is None or any(
        after[index] != renames.get(before[index], before[index])
        for index in range(call.positional)
    )


def inspect_is_reliable(signature):
    """Some versions mishandle a keyword that is named like an omitted positional-only one."""
    kinds = {(each.kind, each.default is None) for each in signature.parameters}
    return not {(ParameterKind.POSITIONAL_ONLY, False), (ParameterKind.VAR_KEYWORD, True)} <= kinds


@settings(max_examples=1500)
@given(neighbours() | st.tuples(signatures, signatures))
def test_a_change_is_breaking_exactly_when_a_call_breaks_and_names_such_a_call(pair):
    assume(all(map(inspect_is_reliable, pair)) and pair[1].text != "(*args, **kwargs)")
    old, new = (Definition(OpKind.FUNCTION, "f", signatures=(each,)) for each in pair)
    differences = compare_definitions(old, new)
    changes = [Change("p", "1", "2", ("f",), new, each, 1) for each in differences]
    renames = {each.before: each.after for each in differences if each.kind == "PARAMETER_RENAMED"}
    before, after = map(as_inspect, pair)
    assert all(each.before != each.after for each in differences)

    some_call_breaks = any(breaks(before, after, renames, call) for call in CALLS)
    assert any(change.severity == "BREAKING" for change in changes) == some_call_breaks
    for change in changes:
        assert (change.broken_call is not None) == (change.severity == "BREAKING")
        if change.broken_call:
            node = ast.parse(change.broken_call, mode="eval").body
            call = Call(len(node.args), tuple(keyword.arg for keyword in node.keywords))
            assert breaks(before, after, renames, call)


@given(signatures)
def test_binding_agrees_with_inspect(signature):
    assume(inspect_is_reliable(signature))
    reference = as_inspect(signature)
    for call in CALLS:
        ours = bind(signature, call)
        arguments = [*range(call.positional), *call.keywords]
        found = (
            None
            if isinstance(ours, Refusal)
            else {value: each.name for value, each in zip(arguments, ours, strict=True)}
        )
        assert found == landings(reference, call)


@pytest.mark.parametrize(
    ("old", "new", "callers", "call"),
    [
        ("x, perm", "x, dims", "KEYWORD", "f(x, perm=...)"),
        ("x, y=1", "x, *, y=1", "POSITIONAL", "f(x, y)"),
        ("x, z=1", "x, y=0, z=1", "POSITIONAL", "f(x, z)"),
        ("shape", "*shape", "KEYWORD", "f(shape=...)"),
        ("x, y=1", "x", "BOTH", "f(x, y=...)"),
        ("x", "x, y", "BOTH", "f(x)"),
        ("x, y=1, **kw", "x, **kw", "POSITIONAL", "f(x, y)"),
    ],
)
def test_a_break_says_which_callers_it_hits(old, new, callers, call):
    after = function("f", new)
    (found,) = compare_definitions(function("f", old), after)
    assert found.verdict.callers == callers
    assert Change("p", "1", "2", ("f",), after, found, 1).broken_call == call


def test_an_optional_addition_is_not_blamed_for_another_changes_break():
    found = compare_definitions(function("f", "x"), function("f", "x, y, z=1"))
    assert [(each.subject, each.verdict.severity) for each in found] == [
        ("y", "BREAKING"),
        ("z", "SAFE"),
    ]


def test_the_broken_call_of_a_primitive_builds_it_first():
    new = primitive("ops.T", call="x, dims")
    (found,) = compare_definitions(primitive("ops.T", call="x, perm"), new)
    assert Change("p", "1", "2", ("ops.T",), new, found, 1).broken_call == "T()(x, perm=...)"


def test_a_call_that_unfollowed_code_may_take_is_not_known_to_break():
    def severity(*doubts):
        new = function("f").changed(signatures=(signature("x", doubts=doubts),))
        (found,) = compare_definitions(function("f", "x, y=1"), new)
        return found.verdict.severity

    assert severity(Doubt.KEYWORDS, Doubt.POSITIONS) == "RISKY"
    assert severity(Doubt.KEYWORDS) == "BREAKING"
