"""Signatures written in docstrings."""

import inspect

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.python.prose.signatures import documented_signatures


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("empty(*size, *, dtype=None) -> Tensor", ["(*size, dtype=None)"]),
        (
            'f(a, /, eps=1e-5, mode="a,b)", pad=(0,0))',
            ["(a, /, eps=1e-05, mode='a,b)', pad=(0, 0))"],
        ),
        (r"linalg.f(A: Tensor, \*, out=None):", ["(A, *, out=None)"]),
        ("f(a, *, bool pivot=True)", ["(a, *, pivot=True)"]),
        ("f(fill=the last value)", ["(fill=the last value)"]),
        ("f(x) is applied to each element.", []),
        ("f(a, ...)", []),
        ("f(a, a)", []),
        ("f(a, (b)", []),
    ],
)
def test_what_a_first_line_gives(line, texts):
    assert [each.text for each in documented_signatures(f"\n  {line}\n\nProse.")] == texts


FRAGMENTS = [*"()[]{},*/=:'\"\\\n \0é1", "f(", "x", "y", "**", "->", ".. function:: f(", "lambda"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3)))
def test_any_text_gives_signatures_that_a_function_could_have(fragments):
    for signature in documented_signatures("f(" + "".join(fragments)):
        kinds = [getattr(inspect.Parameter, each.kind) for each in signature.parameters]
        assert kinds == sorted(kinds)
        assert len({each.name for each in signature.parameters}) == len(kinds)


DEFAULTS = st.none() | (st.integers() | st.text("a,()[]=: ") | st.tuples(st.booleans())).map(repr)
KINDS = st.sampled_from(["POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(KINDS, DEFAULTS), max_size=6))
def test_a_written_signature_reads_back(specification):
    ordered = sorted(specification, key=lambda each: getattr(inspect.Parameter, each[0]))
    parameters = tuple(
        Parameter(f"p{index}", ParameterKind(kind), default)
        for index, (kind, default) in enumerate(ordered)
    )
    signature = Signature(SignatureRole.CALL, parameters)
    assert documented_signatures(f"f{signature.text}") == (signature,)
