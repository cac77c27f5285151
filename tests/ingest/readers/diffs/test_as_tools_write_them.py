import subprocess

import pytest

from catalog.model.releases.coverage import Fact
from tests.support.documents import facts, presence, read_all, signatures
from tests.support.repositories import Repository
from tests.support.wheels import write_folder

RELEASES = {"project": "demo-kit", "base": "1", "release": "2"}
OLD = {
    "kit/ops.py": "def f(a): pass\n",
    "kit/gone.py": "def gone(a):\n    return a\n",
    "NOTICE": "plain\n",
}
NEW = {
    "kit/ops.py": "def f(a, b=1): pass\n",
    "kit/fresh.py": "def fresh(a):\n    return a\n",
    "kit/empty.py": "",
    "NOTICE": b"\xa9 caf\xe9\n",
    "tests/test_it.py": "def test_it(): pass\n",
}
PADDING = "".join(f"    {name} = 1\n" for name in "abcdefgh")
PYTHON_DRIVER = {".gitattributes": "*.py diff=python\n"}


def git_diff(folder, old, new, *command, init=()):
    repository = Repository(folder, *init)
    repository.commit(old, "old")
    repository.commit({**dict.fromkeys(old), **new})
    return repository.git(*command or ["diff"], "--no-renames", "old")


def folder_diff(folder, *command):
    write_folder(folder / "before", OLD)
    write_folder(folder / "after", NEW)
    return subprocess.run([*command, "before", "after"], cwd=folder, capture_output=True).stdout


def as_bytes(files):
    return {path: v if isinstance(v, bytes) else v.encode() for path, v in files.items()}


TOOLS = {
    "git": lambda folder: git_diff(folder, OLD, NEW),
    "mnemonic": lambda at: git_diff(at, OLD, NEW, "-c", "diff.mnemonicPrefix=true", "diff"),
    "no-prefix": lambda folder: git_diff(folder, OLD, NEW, "diff", "--no-prefix"),
    "own-prefix": lambda at: git_diff(at, OLD, NEW, "diff", "--src-prefix=x/", "--dst-prefix=y/"),
    "sha256": lambda folder: git_diff(folder, OLD, NEW, init=["--object-format=sha256"]),
    "no-index": lambda folder: folder_diff(folder, "git", "diff", "--no-index", "--no-renames"),
    "diff-N": lambda folder: folder_diff(folder, "diff", "-rupN"),
    "diff-N-west": lambda folder: folder_diff(folder, "env", "TZ=EST5", "diff", "-rupN"),
}


@pytest.mark.parametrize("with_build", [False, True])
@pytest.mark.parametrize("tool", TOOLS)
def test_each_tool_tells_the_same_story(tmp_path, tool, with_build):
    build = {path: data for path, data in as_bytes(OLD).items() if path.endswith(".py")}
    old, new = read_all(
        TOOLS[tool](tmp_path),
        find_build=lambda project, release, tags: build if with_build and release == "1" else None,
        **RELEASES,
    )
    assert set(old.entries) == {"kit.ops.f", "kit.gone.gone"}
    assert set(new.entries) == {"kit.ops.f", "kit.fresh.fresh"}
    assert signatures(new, "kit.ops.f") == ["CALL(a, b=1)"]
    assert (presence(new, "kit.gone.gone"), presence(old, "kit.fresh.fresh")) == ("ABSENT",) * 2


def test_lines_added_at_the_top_without_context_are_not_a_new_file(tmp_path):
    old = {"kit/m.py": f"    pass\n\n\ndef tail():\n{PADDING}"}
    new = {"kit/m.py": "class A:\n    def m(self): pass\n" + old["kit/m.py"]}
    _, after = read_all(git_diff(tmp_path, old, new, "diff", "-U0"), **RELEASES)
    assert (presence(after, "kit.m.A.m"), presence(after, "kit.m.A.n")) == ("PRESENT", "UNKNOWN")


def test_a_patch_applies_byte_for_byte_to_python_in_another_encoding(tmp_path):
    source = "# coding: latin-1\ndef f(name='café'): pass\n"
    old, new = ({"kit/m.py": each.encode("latin-1")} for each in (source, source.replace("é", "ü")))
    _, after = read_all(
        git_diff(tmp_path, old, new),
        find_build=lambda project, release, tags: old if release == "1" else None,
        **RELEASES,
    )
    assert signatures(after, "kit.m.f") == ["CALL(name='cafü')"]


@pytest.mark.parametrize("end", ["\n", ""])
@pytest.mark.parametrize(("owner", "indent"), [("", ""), ("A.", "    ")])
def test_a_one_line_function_at_the_end_is_recorded(tmp_path, end, owner, indent):
    text = f"class A:\n    v = 1\n{indent}def f(self, a): return a{end}"
    diff = git_diff(tmp_path, {"kit/m.py": text}, {"kit/m.py": text.replace("a):", "a, b=1):")})
    assert signatures(read_all(diff, **RELEASES)[1], f"kit.m.{owner}f")[0].endswith("a, b=1)")


@pytest.mark.parametrize(
    "above",
    [
        "    class Config:\n" + PADDING.replace("    ", " " * 8) + "\n    x = 1\n    y = 2\n",
        "    class Config:\n" + PADDING.replace("    ", " " * 8),
        f"    def make(self):\n        class Local: pass\n{' ' * 8}x = 1\n{' ' * 8}return Local\n",
    ],
    ids=["attributes", "nested", "local"],
)
def test_a_method_is_not_put_in_a_nested_class_that_has_ended(tmp_path, above):
    text = f"class Outer:\n{above}\n    def run(self, a):\n        pass\n"
    old, new = ({**PYTHON_DRIVER, "kit/m.py": v} for v in (text, text.replace("a):", "a, b=1):")))
    _, after = read_all(git_diff(tmp_path, old, new), **RELEASES)
    assert after.entries == {}
    assert "may be a nested one" in after.source.warnings[-1]


def test_the_class_after_the_marks_counts_when_git_would_have_named_a_method(tmp_path):
    text = (
        f"class A:\n    def first(self):\n{PADDING.replace('    ', ' ' * 8)}        return a\n\n"
        "    def run(self, a):\n        pass\n"
    )
    diff = git_diff(tmp_path, {"kit/m.py": text}, {"kit/m.py": text.replace("a):", "a, b=1):")})
    assert signatures(read_all(diff, **RELEASES)[1], "kit.m.A.run") == ["CALL(a, b=1)"]


def test_hunks_say_nothing_of_variables_or_of_what_a_body_does(tmp_path):
    old = {"kit/m.py": "LIMIT = 1\n\n\ndef f(a=LIMIT): return a\n"}
    new = {"kit/m.py": "SIZE = 2\n\n\ndef f(a=SIZE): return a\n"}
    for snapshot in read_all(git_diff(tmp_path, old, new), **RELEASES):
        assert {presence(snapshot, f"kit.m.{name}") for name in ("LIMIT", "SIZE")} == {"UNKNOWN"}
        (signature,) = snapshot.entries["kit.m.f"].definition.signatures
        assert signature.parameters[0].default_value is None
        assert {Fact.CONSTANTS, Fact.TOMBSTONES} <= snapshot.coverage.unsought


def test_a_diff_with_windows_line_ends_and_foreign_bytes_reads_the_same(tmp_path):
    diff = git_diff(tmp_path, OLD, NEW)
    saved = read_all(diff.replace(b"\n", b"\r\n"), **RELEASES)
    assert list(map(facts, saved)) == list(map(facts, read_all(diff, **RELEASES)))


def test_a_hunk_widened_to_its_function_is_not_taken_for_the_end_of_the_file(tmp_path):
    tail = "\n\nclass A:\n    def __init__(self, size):\n        pass\n"
    text = f"def f(a):\n{PADDING}    return a\n{tail}"
    old, new = ({"kit/m.py": each} for each in (text, text.replace("return a", "return b")))
    _, after = read_all(git_diff(tmp_path, old, new, "diff", "-W"), **RELEASES)
    assert signatures(after, "kit.m.f") == ["CALL(a)"]
    assert presence(after, "kit.m.A.__init__") == "UNKNOWN"
    assert all(not entry.definition.signatures for p, entry in after.entries.items() if "A" in p)


def test_without_context_what_a_decorator_could_change_is_unknown(tmp_path):
    text = (
        "import typing\n@typing.overload\ndef f(a: int): ...\n\n"
        "def g(a: int): return a\n\n"
        "class A:\n    @property\n    def size(self) -> int:\n        pass\n\n"
        "    def run(self, a: int):\n        pass\n"
    )
    old, new = ({"kit/m.py": each} for each in (text, text.replace("int", "str")))
    _, after = read_all(git_diff(tmp_path, old, new, "diff", "-U0"), **RELEASES)
    assert after.entries["kit.m.f"].definition.signatures is None
    assert presence(after, "kit.m.A.size") == "UNKNOWN"
    assert [len(signatures(after, f"kit.m.{name}")) for name in ("g", "A.run")] == [1, 1]


@pytest.mark.parametrize("with_build", [False, True])
def test_a_package_that_moves_into_src_keeps_its_paths(tmp_path, with_build):
    build = {"kit/ops.py": b"def f(a): pass\n"}
    write_folder(tmp_path / "old", build)
    write_folder(tmp_path / "new", {"src/kit/ops.py": "def f(a, b=1): pass\n"})
    diff = subprocess.run(["diff", "-rupN", "old", "new"], cwd=tmp_path, capture_output=True).stdout
    sides = read_all(
        diff,
        find_build=lambda project, release, tags: build if with_build and release == "1" else None,
        **RELEASES,
    )
    assert [signatures(each, "kit.ops.f") for each in sides] == [["CALL(a)"], ["CALL(a, b=1)"]]


@pytest.mark.parametrize(("owner", "indent"), [("", ""), ("A.", "    ")])
def test_a_function_that_the_hunk_deletes_again_is_not_recorded(tmp_path, owner, indent):
    old = f"class A:\n    def m(self):\n{PADDING.replace('    ', ' ' * 8)}        return a\n"
    added = f"{indent}def get(self):\n{indent}    pass\n{indent}del get\n"
    tail = f"def tail():\n{PADDING}"
    diff = git_diff(tmp_path, {"kit/m.py": old + tail}, {"kit/m.py": old + added + tail})
    assert presence(read_all(diff, **RELEASES)[1], f"kit.m.{owner}get") != "PRESENT"
