import pytest

from catalog.model.changes.compare import compare_states
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, Signature, SignatureRole
from catalog.model.releases.comparable import evened
from catalog.model.releases.coverage import Fact
from catalog.model.releases.presence import UNKNOWN, Presence, State

FORMAT_1 = frozenset(Fact)
BUILD = frozenset({Fact.UNBUILT})
FUNCTION = Definition(OpKind.FUNCTION, "demo.f", deprecated=False)


def present(definition, unsought=frozenset()):
    return State(Presence.PRESENT, definition, True, unsought=unsought)


def absent(unsought=frozenset()):
    return State(Presence.ABSENT, unsought=unsought)


def kernel(**dtype_by_chip):
    dtypes = {chip: Dtypes(("x",), ((dtype,),)) for chip, dtype in dtype_by_chip.items()}
    return Definition(OpKind.KERNEL, "Mix", targets=tuple(sorted(dtypes)), dtypes=dtypes)


def kinds(old, new):
    return {difference.kind.value for difference in compare_states(old, new)}


@pytest.mark.parametrize("kind", [OpKind.CONSTANT, OpKind.KERNEL, OpKind.C_API])
def test_what_an_older_reader_did_not_seek_is_not_added(kind):
    found = present(Definition(kind, "demo.X"))
    assert (kinds(absent(FORMAT_1), found), kinds(absent(), found)) == (set(), {"OP_ADDED"})
    assert evened({"1": absent(FORMAT_1), "2": found}) == {"1": UNKNOWN, "2": found}


def test_a_function_is_added_whatever_else_was_not_sought():
    assert kinds(absent(FORMAT_1), present(FUNCTION)) == {"OP_ADDED"}


def test_a_tombstone_is_no_removal_after_a_reader_that_could_not_see_one():
    tombstone = State(Presence.ABSENT, removal=Deprecation("gone"))
    assert kinds(present(FUNCTION, FORMAT_1), tombstone) == set()
    assert kinds(present(FUNCTION), tombstone) == {"OP_REMOVED"}
    assert evened({"1": present(FUNCTION, FORMAT_1), "2": tombstone})["1"] == UNKNOWN


def test_a_deprecation_is_no_change_after_a_reader_that_did_not_seek_it():
    deprecated = present(FUNCTION.changed(deprecated=True, deprecation=Deprecation("old")))
    assert kinds(present(FUNCTION, FORMAT_1), deprecated) == set()
    assert kinds(present(FUNCTION), deprecated) == {"OP_DEPRECATED"}


def test_a_build_and_sources_are_compared_on_the_chips_that_both_have():
    sources = present(kernel(ascend910b="int8", ascend950="bool"))
    same, other = (present(kernel(ascend910b=dtype), BUILD) for dtype in ("int8", "int32"))
    assert kinds(sources, same) == kinds(sources, absent(BUILD)) == set()
    assert kinds(sources, other) == {"DTYPES_ADDED", "DTYPES_REMOVED"}
    assert not evened({"1": sources, "2": same})["2"].definition.states_target("ascend950")


def test_two_builds_are_compared_in_full():
    wide = present(kernel(ascend910b="int8", ascend950="bool"), BUILD)
    assert kinds(wide, present(kernel(ascend910b="int8"), BUILD)) == {"TARGET_REMOVED"}
    assert kinds(wide, absent(BUILD)) == {"OP_REMOVED"}


def test_a_stale_page_in_the_sources_does_not_contradict_a_built_header():
    def function(name, documented):
        signature = Signature(
            SignatureRole.CALL, (Parameter("x", type=name),), documented=documented
        )
        return Definition(OpKind.C_API, "aclnnMix", signatures=(signature,))

    built = present(function("double", False), BUILD)
    assert kinds(built, present(function("bool", True))) == set()
    assert kinds(built, present(function("bool", False))) == {"TYPE_CHANGED"}
