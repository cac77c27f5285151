import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim
from ingest.readers.frameworks.pytorch.operators import is_schema_file, read_schemas
from tests.support.documents import facts, presence, read_one, signatures

TORCH_FILE = "torchgen/packaged/ATen/native/native_functions.yaml"
TORCH = """\
- func: blend.Tensor(Tensor self, Tensor other, *, Scalar weight=1) -> Tensor
  variants: method, function
  dispatch:
    CUDA, CPU: blend_kernel
  tags: pointwise
  autogen: blend.out, blend_functional

- func: _warm(Tensor(a!) self) -> ()
"""
NPU = """\
backend: NPU
custom:
- func: npu_blend(Tensor self) -> Tensor
  impl_ns: op_api
- func: reformat(Tensor self) -> Tensor
quant:
- func: unpack(Tensor self) -> Tensor
supported:
- squash.dim
- reformat
- func: twin
- func: blend(Tensor self) -> Tensor
symint:
- squash.dim
unsupported:
- melt
"""


def test_each_overload_is_an_op_and_autogen_names_more():
    snapshot = read_one(TORCH)
    assert snapshot.project == "torch"
    assert {path: signatures(snapshot, path) for path in snapshot.entries} == {
        "aten::blend.Tensor": ["CALL(self, other, *, weight=1)"],
        "aten::blend.out": None,
        "aten::blend_functional": None,
        "aten::_warm": ["CALL(self)"],
    }
    assert not snapshot.entries["aten::_warm"].public


def test_a_bare_file_covers_only_its_namespace():
    snapshot = read_one(TORCH)
    assert presence(snapshot, "aten::other") == "ABSENT"
    assert presence(snapshot, "npu::other") == presence(snapshot, "torch.blend") == "UNKNOWN"


def test_order_spelling_and_kernel_names_are_not_attributes():
    respelled = (
        TORCH.replace("method, function", "[function, method]")
        .replace("CUDA, CPU: blend_kernel", "CPU: a\n    CUDA: b")
        .replace("pointwise", "[pointwise]")
        + "  variants: function\n"
    )
    assert facts(read_one(respelled)) == facts(read_one(TORCH))
    assert read_one(TORCH).entries["aten::blend.Tensor"].definition.attributes == {
        "dispatch": ["CPU", "CUDA"],
        "tags": ["pointwise"],
        "variants": ["function", "method"],
    }


def test_torch_npu_defines_its_own_ops_and_implements_pytorchs():
    snapshot = read_one(NPU)
    assert snapshot.project == "torch-npu"
    assert {path: entry.definition.claim for path, entry in snapshot.entries.items()} == {
        "npu::npu_blend": Claim.DEFINED,
        "npu::reformat": Claim.DEFINED,
        "aten::squash.dim": Claim.IMPLEMENTED,
        "aten::twin": Claim.IMPLEMENTED,
        "aten::blend": Claim.IMPLEMENTED,
        "aten::unpack": Claim.IMPLEMENTED,
    }
    assert signatures(snapshot, "aten::twin") is None
    assert presence(snapshot, "aten::melt") == "ABSENT"


@pytest.mark.parametrize("lines", range(5, 13))
def test_a_generated_file_that_is_cut_off_lacks_nothing_that_the_whole_has(lines):
    cut = read_one("".join(NPU.splitlines(keepends=True)[:lines]))
    assert "ABSENT" not in {presence(cut, path) for path in read_one(NPU).entries}


def test_the_start_of_pytorchs_own_file_is_not_taken_for_all_of_it():
    snapshot = read_one("# See README.md in this directory for more guidance\n" + TORCH)
    assert presence(snapshot, "aten::blend.Tensor") == "PRESENT"
    assert presence(snapshot, "aten::other") == "UNKNOWN"
    assert "cut off" in snapshot.source.warnings[0]


def test_a_package_gives_its_schemas_or_none():
    assert is_schema_file(TORCH_FILE)
    assert read_schemas({"torch/__init__.py": b""}) is None
    reading = read_schemas({TORCH_FILE: TORCH.encode()})
    assert reading.entries["aten::_warm"].definition.file == TORCH_FILE
    assert reading.coverage.rules == {"aten::": True}


@pytest.mark.parametrize("content", [b"", b"- func: f(", b"\xff\xfe\x00"])
def test_an_unreadable_file_in_a_package_is_a_warning_and_covers_nothing(content):
    reading = read_schemas({TORCH_FILE: content})
    assert (reading.entries, reading.coverage.rules) == ({}, {})
    assert TORCH_FILE in reading.warnings[0]


def test_anchors_and_merges_are_followed():
    snapshot = read_one("- &a {func: f() -> (), tags: core}\n- <<: *a\n  func: g() -> ()\n")
    assert snapshot.entries["aten::g"].definition.attributes["tags"] == ["core"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- func: f() -> ()\n  func: g() -> ()\n", "line 2: the key 'func' is given twice"),
        ("- func: f() -> ()\n- func: f(int a) -> ()\n", "line 2: f is defined twice"),
        ("- func: f() -> ()\n- func: g(Tensor se", "line 2: .* is not a schema"),
        ("- func: f() -> ()\n- fu", "line 2: expected an entry"),
        ("- func: f() -> ()\n  dispa", "line [23].*not valid YAML"),
        ("- func: f() -> ()\n---\n- func: g() -> ()\n", "line 3: a second YAML document"),
        ("- func: f() -> ()\n  tags: \x07\n", "line 2: not valid YAML"),
        ("custom: []\nsupported:\n", "no operator schemas"),
        ("- func: f() -> ()\n  variants: meth", "line 2: variants must be"),
        ("custom: 3\n", "line 1: the section custom must be a list"),
        ("- func: !!python/name:os.getcwd ''\n", "line 1: the tag"),
        ("custom: &a [*a]\n", "no finished anchor"),
        (BOMB + "custom: []\n", "aliases repeat more than"),
        ("custom: " + "[" * 100, "nested deeper"),
    ],
    ids=lambda text: text[:24],
)
def test_doubtful_yaml_is_refused_with_its_line(text, message):
    with pytest.raises(BadInput, match=message):
        read_one(text)


@given(st.sampled_from([TORCH, NPU]), st.data())
def test_damaged_yaml_gives_ops_or_a_refusal(text, data):
    start = data.draw(st.integers(0, len(text)))
    noise = data.draw(st.text("-:[]{}&*!|>\"'#\n\t ,?%<a\x85é", max_size=5))
    try:
        snapshot = read_one(text[:start] + noise + text[start + data.draw(st.integers(0, 30)) :])
    except BadInput as error:
        assert str(error).startswith("input")
    else:
        assert snapshot.entries


def test_a_structured_op_has_the_dispatch_of_its_delegate():
    snapshot = read_one(
        "- func: halve(Tensor self) -> Tensor\n"
        "  structured_delegate: halve.out\n"
        "  dispatch: {SparseCPU: halve_sparse}\n"
        "- func: halve.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)\n"
        "  dispatch: {'CPU, CUDA': halve_out}\n"
    )
    attributes = snapshot.entries["aten::halve"].definition.attributes
    assert attributes["dispatch"] == ["CPU", "CUDA", "SparseCPU"]


@pytest.mark.parametrize(
    "text",
    [
        "backend: NPU\ncpp_namespace: at_npu\ncustom:\n- func: npu_a(Tensor x) -> Tensor\n",
        "all_version: [v2.1]\ncustom:\n- func: npu_a(Tensor x) -> Tensor\n  op_api: all_version\n",
    ],
)
def test_a_file_that_the_generated_one_is_made_from_is_partial(text):
    snapshot = read_one(text)
    assert presence(snapshot, "npu::npu_a") == "PRESENT"
    assert presence(snapshot, "npu::npu_b") == "UNKNOWN"
