import json
from dataclasses import replace
from datetime import UTC
from importlib.resources import files

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim, Definition, Entry, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot, Source
from ingest.readers.snapshots.layout import json_schema
from ingest.readers.snapshots.reading import dump_snapshot
from tests.support.documents import presence, read_all, read_one, signatures

PUBLISHED = files("ingest.readers.snapshots").joinpath("snapshot.schema.json").read_text()
VALIDATOR = jsonschema.Draft202012Validator(json.loads(PUBLISHED))


def snapshot_of(ops, **fields):
    return {"opcat_snapshot": 1, "project": "Tiny", "release": "v1.0", "ops": ops, **fields}


def function(*parameters):
    return {"t.f": {"kind": "FUNCTION", "parameters": parameters}}


paths = st.from_regex(r"_?[ab](\.[ab_]){0,2}", fullmatch=True)
texts = st.none() | st.text(max_size=4)
words = st.lists(paths, unique=True, max_size=2).map(sorted).map(tuple)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3) | st.just(1.0),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(paths, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def parameter_lists(draw):
    kinds = draw(st.sets(st.sampled_from(ParameterKind)))
    parameters = [Parameter(kind.lower(), kind) for kind in ParameterKind if kind in kinds]
    return tuple(
        each.changed(
            default=None if each.variadic else draw(texts),
            type=draw(texts),
            mutated=draw(st.booleans()),
        )
        for each in parameters
    )


overloads = st.builds(Signature, st.sampled_from(SignatureRole), parameter_lists(), texts, texts)
definitions = st.builds(
    Definition,
    kind=st.sampled_from([kind for kind in OpKind if kind is not OpKind.MODULE]),
    defined_at=paths,
    file=texts,
    signatures=st.none() | st.lists(overloads, max_size=2).map(tuple),
    unknown_roles=st.sampled_from([(), (SignatureRole.INIT,)]),
    deprecated=st.none() | st.booleans(),
    targets=st.none() | words,
    attributes=st.none() | st.dictionaries(paths, values, max_size=2),
    claim=st.sampled_from(Claim),
    instance_of=texts,
    bases=st.none() | words,
    mro=words,
    names=st.dictionaries(paths, st.none() | paths, max_size=2),
    open=st.booleans(),
)


@st.composite
def snapshots(draw):
    shared = st.sampled_from(draw(st.lists(definitions, min_size=1, max_size=3)))
    entries = draw(st.dictionaries(paths, st.builds(Entry, shared, st.booleans()), max_size=5))
    entries["a.*"] = Entry(draw(shared).changed(kind=OpKind.MODULE), draw(st.booleans()))
    source = Source("wheel", None, "package", 1, build=draw(st.none() | st.just("py3-none-any")))
    coverage = Coverage(draw(st.dictionaries(paths | st.just(""), st.booleans(), max_size=3)))
    released_at = draw(st.none() | st.datetimes(timezones=st.just(UTC)))
    return Snapshot("tiny", "1.0", source, entries, coverage, released_at)


@given(snapshots())
def test_any_snapshot_is_dumped_as_the_schema_says_and_read_back_exactly(snapshot):
    text = dump_snapshot(snapshot)
    VALIDATOR.validate(json.loads(text))
    (again,) = read_all(text)
    assert replace(again, source=snapshot.source) == snapshot
    assert again.source.build == snapshot.source.build


def test_the_published_schema_is_the_one_that_is_enforced():
    assert json_schema() == PUBLISHED, "run python -m ingest.readers.snapshots.layout"


def test_a_few_lines_by_hand_are_a_whole_release():
    written = snapshot_of(
        {
            "tiny.add": {
                "kind": "FUNCTION",
                "parameters": ["x", "/", "eps: float = 1e-5", "*", 'mode="sum"', "**rest"],
            },
            "tiny.plus": {"alias_of": "tiny.add"},
            "tiny._Pool": {"kind": "CLASS", "parameters": [{"name": "size", "default": 2}]},
        },
        released_at="2025-01-31",
    )
    VALIDATOR.validate(written)
    (snapshot,) = read_all(written)
    assert (snapshot.project, snapshot.release) == ("tiny", "1.0")
    assert snapshot.released_at.isoformat() == "2025-01-31T00:00:00+00:00"
    assert signatures(snapshot, "tiny.plus") == ["CALL(x, /, eps=1e-05, *, mode='sum', **rest)"]
    assert snapshot.entries["tiny.plus"].definition is snapshot.entries["tiny.add"].definition
    pool, public = snapshot.entries["tiny._Pool"]
    assert signatures(snapshot, "tiny._Pool") == ["INIT(size=2)"]
    assert (pool.overloads(SignatureRole.CALL), public) == (None, False)
    assert presence(snapshot, "tiny.other") == "ABSENT"


def test_coverage_keeps_what_is_not_listed_unknown():
    snapshot = read_one(snapshot_of(function(), coverage={"t.nn": True}))
    assert (presence(snapshot, "t.nn.g"), presence(snapshot, "t.g")) == ("ABSENT", "UNKNOWN")


def test_snapshots_may_follow_one_another_in_one_file():
    text = "\n".join(json.dumps(snapshot_of(function(), release=each)) for each in "12")
    assert [snapshot.release for snapshot in read_all(text)] == ["1", "2"]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (snapshot_of({}), "lists no ops"),
        (snapshot_of(function(), project="tiny."), "line 3: 'tiny.' cannot name a project"),
        (snapshot_of(function(), opcat_snapshot=2), "line 2: version 2 .* newer opcat"),
        ({"project": "t", "release": "1", "ops": {}}, '"opcat_snapshot": 1'),
        (snapshot_of(function(), release=2.1), "line 4: the snapshot at release: Expected `str`"),
        (snapshot_of(function(), released_at="31/01/2025"), "not a day"),
        (snapshot_of({"t.f": {}}), 'line 6: t.f needs a "kind"'),
        (snapshot_of({"t.f": {"kind": "FUNC"}}), "line 7: t.f at kind: .*use one of PRIMITIVE"),
        (snapshot_of({"t.f": {"kind": "NAME", "parms": []}}), "line 8: .*unknown field `parms`"),
        (snapshot_of({"t.f": {"alias_of": "t.f"}}), "not defined here"),
        (snapshot_of({"t\nf": {"kind": "NAME"}}), "cannot be the path"),
        (snapshot_of({"t.f": {"kind": "MODULE"}}), "a MODULE, and nothing else"),
        (snapshot_of(function("x", 3)), r"line 10: t.f at parameters\[1\]"),
        (snapshot_of(function("x", "x=1")), "two parameters are named 'x'"),
        (snapshot_of(function("**rest", "x")), "'x' .* cannot follow 'rest'"),
        (snapshot_of(function("*a", "*b")), "'b' .* cannot follow 'a'"),
        (snapshot_of(function("*a=1")), "variadic, yet has a default"),
        (snapshot_of(function("x y")), "not of the form"),
    ],
)
def test_an_invalid_snapshot_is_refused_with_the_place_and_cause(written, message):
    with pytest.raises(BadInput, match=message):
        read_all(written)


def kernel(*combinations, **fields):
    dtypes = {"chip": {"parameters": ["x", "y"], "combinations": combinations}}
    return json.dumps(snapshot_of({"K": {"kind": "KERNEL", "dtypes": dtypes, **fields}}))


def test_order_and_the_spelling_of_dtypes_do_not_matter():
    plain = kernel(
        ["bfloat16", "int8"], ["float32", "int8"], calls=["A", "B"], unsupported=["a", "b"]
    )
    typed = kernel(["fp32", "int8"], ["DT_BF16", "int8"], calls=["B", "A"], unsupported=["b", "a"])
    assert read_one(typed).entries == read_one(plain).entries


def test_a_deprecation_makes_an_op_deprecated():
    assert read_one(kernel(deprecation={"message": "Use L."})).entries["K"].definition.deprecated


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (kernel(["int8"]), "one dtype for each parameter"),
        (kernel(deprecation={}, deprecated=False), 'is not "deprecated"'),
    ],
)
def test_facts_that_do_not_fit_each_other_are_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_one(text)
