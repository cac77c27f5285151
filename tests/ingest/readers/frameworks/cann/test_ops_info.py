import pytest

from catalog.model.releases.coverage import Fact
from catalog.model.releases.presence import Presence, look_up
from tests.support.kernel_sources import (
    DEF,
    PLAIN,
    defined,
    op_def,
    read,
    table,
    table_path,
    tensor,
)


def with_attribute(**entry):
    row = {"input0": tensor("x"), "output0": tensor("y"), "attr": {"list": "a"}, "attr_a": entry}
    return {table_path(): table("Other", Mix=row)}


@pytest.mark.parametrize(
    ("kind", "text", "call"),
    [
        ("float", "9.99999997e-07", "Float(1e-6)"),
        ("float", "1", "Float(1.0f)"),
        ("float", "0.5f", "Float(0.5f)"),
        ("int", "-1", "Int(-1)"),
        ("bool", "True", "Bool(true)"),
        ("str", "BSND", 'String("BSND")'),
        ("str", None, "String()"),
        ("listInt", "[0,1]", "ListInt({0, 1})"),
        ("listListInt", "[[0], [1]]", "ListListInt({{0}, {1}})"),
        ("listBool", "[]", "ListBool()"),
    ],
)
def test_a_table_gives_the_definition_that_its_source_gives(kind, text, call):
    built = defined(with_attribute(type=kind, paramType="optional", defaultValue=text))
    written = defined({DEF: op_def(f'{PLAIN} Attr("a").AttrType(OPTIONAL).{call};')})
    assert built.changed(file=DEF) == written


def test_inputs_are_ordered_as_numbers():
    row = {f"input{n}": tensor(f"x{n}") for n in sorted(range(12), key=str)}
    found = defined({table_path(): table(Mix=row)})
    assert found.dtypes["ascend910b"].parameters == tuple(f"x{n}" for n in range(12))


def test_each_chip_has_its_own_table_and_an_input_that_one_lacks_is_optional():
    row = {"input0": tensor("x", "int8"), "input1": tensor("z", "int8")}
    newer = "opp/config/ascend950/aic-ascend950-ops-info-nn.json"
    found = defined(
        {table_path(): table("Mix"), newer: table(Mix=row | {"output0": tensor("y", "bool")})}
    )
    assert (found.targets, found.signatures[0].text) == (("ascend910b", "ascend950"), "(x, z=None)")
    assert found.dtypes["ascend950"].combinations == (("int8", "int8", "bool"),)


@pytest.mark.parametrize("output", [{"name": "y"}, tensor("y", "int8")])
def test_lists_that_cannot_be_read_across_state_no_dtypes(output):
    found = defined({table_path(): table(Mix={"input0": tensor("x"), "output0": output})})
    assert (found.targets, found.dtypes) == (("ascend910b",), None)


@pytest.mark.parametrize(
    "entry",
    [
        {},
        {"type": "int", "defaultValue": "many"},
        {"type": 5},
        {"type": "int", "paramType": "needed"},
    ],
)
def test_a_bad_attribute_leaves_the_signature_unknown_and_the_dtypes_known(entry):
    snapshot = read(with_attribute(**entry))
    found, other = (snapshot.entries[name].definition for name in ("Mix", "Other"))
    assert (found.signatures, found.dtypes) == (None, other.dtypes)
    assert f"{table_path()}: the signature of Mix is unknown" in snapshot.source.warnings[0]


@pytest.mark.parametrize(
    "row", [5, {"input0": {}}, {"input0": tensor(" ")}, {"input0": tensor("x", need="maybe")}]
)
def test_a_bad_entry_is_unknown_with_one_warning_and_spares_the_others(row):
    snapshot = read({table_path(chip): table("Other", Mix=row) for chip in ("a", "b")})
    (warning,) = snapshot.source.warnings
    assert look_up(snapshot, "Mix").presence is Presence.UNKNOWN
    assert list(snapshot.entries) == ["Other"] and table_path("a") in warning


def test_a_tensor_that_chips_name_differently_is_one_tensor():
    row = {"input0": tensor("x"), "output0": tensor("out")}
    found = defined({table_path("a"): table("Mix"), table_path("b"): table(Mix=row)})
    assert found.signatures[0].returns == "(Tensor y)"


@pytest.mark.parametrize("text", ["", "[]", table("Mix")[:-5], "[" * 100_000])
def test_a_bad_table_rules_nothing_out(text):
    snapshot = read({table_path(): table("Mix"), table_path("ascend310p"): text})
    assert table_path("ascend310p") in snapshot.source.warnings[0]
    assert look_up(snapshot, "Never").presence is Presence.UNKNOWN
    assert not snapshot.entries["Mix"].definition.states_target("ascend310p")


def test_a_tree_speaks_only_of_what_it_could_have_shown():
    assert read({table_path(): table("Mix")}).coverage.unsought == {Fact.C_APIS, Fact.UNBUILT}
    assert Fact.KERNELS in read({"demo/__init__.py": ""}).coverage.unsought


def test_tables_may_be_given_one_by_one(opcat, tmp_path):
    for chip in ("ascend910b", "ascend310p"):
        (file := tmp_path / f"aic-{chip}-ops-info.json").write_text(table("Mix", chip))
        opcat("ingest", file, "--release", "9.0.0")
    assert "ascend310p, ascend910b" in opcat("show", "Mix").stdout
    refused = opcat("ingest", file.rename(tmp_path / "a.json"), "--release", "9.0.0", status=2)
    assert "aic-CHIP-ops-info.json" in refused.stderr
