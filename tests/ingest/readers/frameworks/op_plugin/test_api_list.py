import pytest

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim, OpKind
from tests.support.documents import presence, read_one


def test_a_name_is_public_for_its_lines_and_all_version_for_every_line():
    lists = {"v2.5": [], "v2.6": ["npu_mix"], "v2.10": ["npu_mix"], "all_version": ["npu_old"]}
    snapshot = read_one({"torch_npu": lists}, release="v7.3.0")
    assert (snapshot.project, snapshot.release) == ("op-plugin", "7.3.0")
    assert {path: entry.definition.targets for path, entry in snapshot.entries.items()} == {
        "torch_npu.npu_mix": ("torch-2.10", "torch-2.6"),
        "torch_npu.npu_old": ("torch-2.10", "torch-2.5", "torch-2.6"),
    }
    definition = snapshot.entries["torch_npu.npu_mix"].definition
    assert (definition.kind, definition.claim) == (OpKind.NAME, Claim.DECLARED_PUBLIC)
    assert presence(snapshot, "torch_npu.npu_other") == "ABSENT"


def test_without_any_line_the_targets_are_unknown():
    snapshot = read_one({"torch_npu": {"all_version": ["npu_old"]}})
    assert snapshot.entries["torch_npu.npu_old"].definition.targets is None


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"v2.6": [], "all_version": []}, "lists no names"),
        ({"v2.6": ["a"], "nightly": ["b"]}, "line 6: 'nightly' is neither"),
        ({"v2.6": "a"}, "line 3: 'v2.6' must be a list"),
        ({"v2.6": ["a", "b c"]}, "line 5: 'b c' is not a Python name"),
        (["a"], "line 2: expected"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_line(lists, message):
    with pytest.raises(BadInput, match=message):
        read_one({"torch_npu": lists})
