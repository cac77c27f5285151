from itertools import permutations

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, Signature, SignatureRole
from catalog.model.releases.coverage import Fact
from catalog.model.releases.merging import SourceState, merge
from catalog.model.releases.presence import ABSENT, UNKNOWN, Presence, State

INT8 = Dtypes(("x",), (("int8",),))
BUILD = frozenset({Fact.UNBUILT})
LIST = frozenset({Fact.KERNELS, Fact.C_APIS, Fact.UNBUILT})


def present(definition, unsought=frozenset()):
    return State(Presence.PRESENT, definition, True, unsought=unsought)


def kernel(*chips, file="a"):
    return Definition(OpKind.KERNEL, "Mix", file, targets=chips, dtypes=dict.fromkeys(chips, INT8))


def merged(*states, one_of_several=True):
    """The same in every order."""
    orders = permutations(SourceState(state, one_of_several) for state in states)
    first, *others = map(merge, orders)
    assert all(other == first for other in others)
    return first


def test_a_part_that_cannot_tell_keeps_another_from_ruling_an_op_out():
    assert merged(ABSENT, UNKNOWN) == UNKNOWN
    assert merged(ABSENT, UNKNOWN, one_of_several=False) == ABSENT


def test_parts_add_up_their_chips():
    on_cpu = Definition(OpKind.KERNEL, "Mix", "c", targets=("aicpu",))
    parts = map(present, (kernel("ascend950"), kernel("ascend910b", file="b"), on_cpu))
    found = merged(*parts, ABSENT).definition
    assert found.targets == ("aicpu", "ascend910b", "ascend950")
    assert set(found.dtypes) == {"ascend910b", "ascend950"}


def test_sources_complete_a_build():
    state = merged(present(kernel("ascend910b"), BUILD), present(kernel("ascend910b", "ascend950")))
    assert (state.definition.targets, state.unsought) == (("ascend910b", "ascend950"), frozenset())


def test_build_settings_join_a_definition_without_changing_its_chips():
    listed = Definition(
        OpKind.KERNEL, "Mix", targets=("mc62",), attributes={"auto_sync": {}}, claim=Claim.LISTED
    )
    found = merged(present(listed, LIST), present(kernel("ascend950"))).definition
    assert (found.targets, found.claim) == (("ascend950",), Claim.DEFINED)
    assert found.attributes == {"auto_sync": {}, "compute_units": ["mc62"]}


def test_a_header_in_one_part_gives_the_signature_and_a_page_in_another_the_chips():
    declared = (Signature(SignatureRole.CALL, (Parameter("x"),)),)
    documented = (Signature(SignatureRole.CALL, (), documented=True),)
    header = Definition(OpKind.C_API, "aclnnMix", "z.h", declared)
    page = Definition(OpKind.C_API, "aclnnMix", "a.md", documented, targets=("ascend950",))
    found = merged(present(header), present(page)).definition
    assert (found.signatures, found.targets) == (declared, ("ascend950",))


def test_a_closer_look_wins_over_an_older_one():
    function = Definition(OpKind.FUNCTION, "demo.f", deprecated=False)
    old = present(function, frozenset(Fact))
    assert merged(old, present(function.changed(deprecated=True))).definition.deprecated
    tombstone = State(Presence.ABSENT, removal=Deprecation("gone"))
    assert merged(old, tombstone) == tombstone
