import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.schemas.grammar import Schema, SchemaError, parse_schema

names = st.from_regex(r"[a-z_][a-z0-9_]{0,6}", fullmatch=True)
types = st.builds(
    "".join,
    st.tuples(
        st.sampled_from(["Tensor", "int", "SymInt", "Scalar", "str", "Dict(str, Tensor)"]),
        st.sampled_from(["", "", "(a)", "(a!)", "(a -> *)", "(a|b! -> *)"]),
        st.sampled_from(["", "?", "[]", "[]?", "?[]", "[3]", "[][]"]),
    ),
)
constants = st.one_of(
    st.sampled_from(["None", "True", "Mean", "contiguous_format"]),
    st.integers().map(str),
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.text().map(repr),
)
defaults = st.one_of(
    st.none(), constants, st.lists(constants, max_size=2).map(lambda each: f"[{', '.join(each)}]")
)
returns = st.one_of(
    types,
    st.just("()"),
    st.lists(types, min_size=2, max_size=3).map(lambda each: f"({', '.join(each)})"),
    st.lists(st.tuples(types, names).map(" ".join), min_size=1, max_size=3).map(
        lambda each: f"({', '.join(each)})"
    ),
)


@st.composite
def schemas(draw):
    arguments = draw(st.lists(names, unique=True, max_size=5))
    star = draw(st.integers(0, len(arguments)))
    parameters = []
    for position, name in enumerate(arguments):
        kind = ParameterKind.KEYWORD_ONLY if position >= star else Parameter("").kind
        type_ = draw(types)
        parameters.append(Parameter(name, kind, draw(defaults), type_, "!" in type_))
    name = ".".join(draw(st.lists(names, min_size=1, max_size=2)))
    return Schema(name, Signature(SignatureRole.CALL, tuple(parameters), draw(returns)))


@given(schemas())
def test_a_written_schema_parses_back_to_itself(schema):
    assert parse_schema(schema.text) == schema


@given(schemas(), st.data())
def test_a_damaged_schema_is_refused_or_has_a_stable_spelling(schema, data):
    text = schema.text
    start = data.draw(st.integers(0, len(text)))
    noise = data.draw(st.text("()[]*,=?!->.'\"\\ 1e|a:²", max_size=4) | st.text(max_size=3))
    try:
        parsed = parse_schema(text[:start] + noise + text[start + data.draw(st.integers(0, 4)) :])
    except SchemaError as error:
        assert str(error).isprintable()
    else:
        assert parse_schema(parsed.text) == parsed


def test_arguments_carry_type_default_kind_and_mutation():
    schema = parse_schema("mix.out(Tensor x, int[2]? n=None, *, Tensor(a!)[] out) -> ()")
    assert schema.name == "mix.out"
    assert schema.signature.parameters == (
        Parameter("x", type="Tensor"),
        Parameter("n", default="None", type="int[2]?"),
        Parameter("out", ParameterKind.KEYWORD_ONLY, type="Tensor(a!)[]", mutated=True),
    )


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        ("f( Tensor ( a ! ) [ ] x )->( Tensor )", "f(Tensor(a!)[] x) -> Tensor"),
        ("f(Tensor(a->*) x) -> Tensor(a)[] parts", "f(Tensor(a -> *) x) -> (Tensor(a)[] parts)"),
        ("f(*,float a=1e-5,float b=2) -> ()", "f(*, float a=1e-05, float b=2.0) -> ()"),
        ("f(Scalar a=1, Scalar b=1.) -> ()", "f(Scalar a=1, Scalar b=1.0) -> ()"),
        ('f(str a="x, y)") -> ()', "f(str a='x, y)') -> ()"),
        (r"""f(str a="\"'\\\n") -> ()""", r"""f(str a='"\'\\\n') -> ()"""),
        ("f(int[2] a=[1,1], int[] b=[1,1]) -> ()", "f(int[2] a=1, int[] b=[1, 1]) -> ()"),
    ],
)
def test_each_meaning_has_one_spelling(written, normal):
    assert parse_schema(written).text == normal


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f(Tensor x", "expected ',' or '\\)'"),
        ("f(Tensor x)", "expected '->'"),
        ("f(Tensor) -> ()", "an argument's name"),
        ("f(int a, int a) -> ()", "two arguments are named 'a'"),
        ("f(*, int a, *, int b) -> ()", "expected a type"),
        ("f(str a='x) -> ()", "a default value"),
        ("f(float a=1e999) -> ()", "too large"),
        ("f() -> " + "(" * 500, "nested deeper"),
        ("f(" + "int a, " * 5000, "longer than the limit"),
    ],
    ids=lambda text: text[:24],
)
def test_what_is_not_a_schema_is_refused_with_the_cause(text, cause):
    with pytest.raises(SchemaError, match=cause):
        parse_schema(text)
