"""`check` on a line of code and `explain` on the error that it raises give the same answer."""

import pytest
from packaging.specifiers import SpecifierSet

from catalog.check.checking import check
from catalog.check.code.files import SourceFile
from catalog.check.code.finding import find_files
from catalog.check.fixing import FixRequest
from catalog.check.request import CheckRequest
from catalog.explain import explain
from catalog.model.ops.deprecation import Deprecation
from catalog.query.catalog import Catalog
from tests.explain.frameworks import schema, stub, tombstone, traceback
from tests.support.snapshots import function, module, record, snapshot

VERSIONS = ("1.0.0", "2.0.0", "3.0.0")
COMPILED = "torch._C._VariableFunctions"


def deprecated(path, replacement):
    return function(path, "x", deprecated=True, deprecation=Deprecation(None, replacement))


def release(version, home, *others):
    return snapshot(
        version,
        *map(module, ["torch", "torch.a", "torch.b", "torch.c"]),
        function(f"torch.{home}.hop", "x, far=1"),
        function("torch.new_norm", "x"),
        *others,
        aliases={f"torch.{name}": f"{COMPILED}.{name}" for name in ("full", "mm")},
        project="torch",
    )


def compiled(full, mm_stub, mm):
    return [
        stub(f"{COMPILED}.full", "size, names=None"),
        schema("aten::full", full),
        stub(f"{COMPILED}.mm", mm_stub),
        schema("aten::mm", mm),
    ]


RELEASES = [
    release(
        "1.0.0",
        "a",
        deprecated("torch.old_norm", "torch.new_norm"),
        deprecated("torch.leap", "torch.a.hop"),
        deprecated("torch.a.cast", "torch.b.cast"),
        function("torch.b.cast", "device, x=None"),
        function("torch.eig", "x"),
        function("torch.pad", "x, paddings"),
        schema("aten::gone.Tensor"),
        schema("aten::gone.out", "self, out"),
        *compiled("size, names=None", "input", "self"),
    ),
    release(
        "2.0.0",
        "b",
        function("torch.b.cast", "device, x=None"),
        tombstone("torch.eig", "This function is now removed.", "torch.new_norm"),
        function("torch.pad", "x, padding"),
        *compiled("size", "input", "self, out_dtype=None"),
    ),
    release(
        "3.0.0",
        "c",
        function("torch.b.cast", "device, x=None"),
        function("torch.pad", "x, padding"),
        *compiled("size", "input, out_dtype=None", "self, out_dtype=None"),
    ),
]
NO_NAME = "AttributeError: module '{}' has no attribute '{}'".format
NO_KEYWORD = "TypeError: {}() got an unexpected keyword argument '{}'".format
OLD = ["1.0.0"]
# The line, its error, where it works, and what to write in the other releases.
USES = [
    ("torch.old_norm(x)", NO_NAME("torch", "old_norm"), OLD, ["torch.new_norm"] * 2),
    ("torch.a.hop(x)", NO_NAME("torch.a", "hop"), OLD, ["torch.b.hop", "torch.c.hop"]),
    ("torch.leap(x)", NO_NAME("torch", "leap"), OLD, ["torch.b.hop", "torch.c.hop"]),
    ("torch.eig(x)", NO_NAME("torch", "eig"), OLD, ["torch.new_norm"] * 2),
    ("torch.pad(x, paddings=1)", NO_KEYWORD("pad", "paddings"), OLD, ["padding"] * 2),
    ("torch.full(x, names=y)", NO_KEYWORD("full", "names"), OLD, [None] * 2),
    ("torch.mm(x, out_dtype=y)", NO_KEYWORD("mm", "out_dtype"), ["2.0.0", "3.0.0"], [None]),
    (
        "torch.ops.aten.gone(x)",
        "AttributeError: '_OpNamespace' 'aten' object has no attribute 'gone'",
        OLD,
        [None] * 2,
    ),
]


@pytest.fixture
def view(database):
    record(database, *RELEASES)
    with Catalog(database).session() as session:
        yield session.view()


def test_check_and_explain_agree_on_releases_and_replacements(view):
    for line, error, working, replacements in USES:
        files = [SourceFile("train.py", "", ["train"], f"import torch\n{line}\n".encode())]
        assert check(view, files, CheckRequest()).projects[0].runs_on == working, line
        pin = SpecifierSet(explain(view, traceback(line, error))[0].specifier)
        assert list(pin.filter(VERSIONS)) == working, line
        failing = [each for each in VERSIONS if each not in working]
        for version, wanted in zip(failing, replacements, strict=True):
            (finding,) = check(view, files, CheckRequest(releases=[version])).findings
            (diagnosis,) = explain(view, f"torch=={version}\n{traceback(line, error)}")
            assert (finding.explanation.replacement, diagnosis.replacements) == (
                wanted,
                (wanted,) if wanted else (),
            )


def test_without_a_release_explain_gives_the_path_in_the_newest(view):
    assert explain(view, NO_NAME("torch.a", "hop"))[0].replacements == ("torch.c.hop",)


def test_a_move_is_fixed_but_advice_is_not_though_it_has_the_same_name(view, tmp_path):
    (file := tmp_path / "train.py").write_text(
        "from torch.a import hop\nfrom torch.a import cast\n"
    )
    files = find_files([file])
    (rewrite,) = check(
        view, files, CheckRequest(releases=["3.0.0"], fix=FixRequest([file]))
    ).rewrites
    assert rewrite.after == b"from torch.c import hop\nfrom torch.a import cast\n"
