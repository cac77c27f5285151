"""`--fix`. In 2.0, `input_perm` is `dims`, and `api.jit` is `graph.jit`."""

import os
import subprocess

import pytest

from catalog.check import fixing
from tests.support.wheels import write_folder

FIX = ("net.py", "--release", "2.0", "--fix", "--unsafe-fixes")
MOVED = "from mindspore.api import jit\n"
CALL = "from mindspore import ops\nops.Transpose()(1, input_perm=2)\n"


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("gbk", "\n")]
)
def test_a_renamed_keyword_changes_and_no_other_byte(run, tmp_path, encoding, ending):
    lines = [
        f"# coding: {encoding.removesuffix('-sig')}",
        "from mindspore import ops",
        "ops.Transpose()( '转置',\tinput_perm = dict(input_perm=1))  # input_perm",
    ]
    before = ending.join(lines)
    file = write_folder(tmp_path, {"net.py": before.encode(encoding)}) / "net.py"
    file.chmod(0o750)
    assert "net.py:3:1: fixed: input_perm is now dims" in run(*FIX, status=0).stdout
    assert file.read_bytes() == before.replace("input_perm", "dims", 1).encode(encoding)
    assert file.stat().st_mode & 0o777 == 0o750
    assert "Nothing can be fixed" in run(*FIX, status=0).stdout


def test_a_moved_name_is_imported_from_its_new_place(run, tmp_path):
    file = write_folder(tmp_path, {"net.py": "from mindspore.api import jit as j  # x"}) / "net.py"
    run("net.py", "--release", "2.0", "--fix", status=0)
    assert file.read_text() == "from mindspore.graph import jit as j  # x"


def test_a_preview_shows_the_diff_and_writes_nothing(run, tmp_path):
    file = write_folder(tmp_path, {"net.py": CALL}) / "net.py"
    result = run("net.py", "--release", "2.0", "--diff", "--unsafe-fixes", status=1)
    assert result.stdout.splitlines()[-2:] == [
        "-ops.Transpose()(1, input_perm=2)",
        "+ops.Transpose()(1, dims=2)",
    ]
    assert "Would fix 1 name in 1 file." in result.stderr
    assert file.read_text() == CALL


@pytest.mark.parametrize(
    ("source", "arguments", "obstacle"),
    [
        (
            "from mindspore import ops\ndef f(op: ops.Transpose): op(1, input_perm=2)",
            ("--release", "2.0"),
            "INFERRED",
        ),
        (CALL.replace("=2", "=2, dims=3"), ("--release", "2.0"), None),
        (CALL, ("--declared",), "NOT_EVERYWHERE"),
    ],
    ids=["a subclass may be given", "both names", "an old release is admitted"],
)
def test_what_is_not_certain_is_left_alone(report, tmp_path, source, arguments, obstacle):
    write_folder(tmp_path, {"requirements.txt": "mindspore>=1.5"})
    found = report(source, *arguments, "--fix", "--unsafe-fixes", status=1)
    assert [each["leftAlone"] for each in found["fixes"]] == ([obstacle] if obstacle else [])
    assert (tmp_path / "net.py").read_text() == source


def test_fixing_needs_a_release(run, tmp_path):
    write_folder(tmp_path, {"net.py": CALL})
    assert "--fix needs a --release" in run("net.py", "--fix", status=2).stderr


def test_a_renamed_keyword_in_a_dict_is_left_alone(run, tmp_path):
    before = 'from mindspore import ops\nby = {"input_perm": 1}\nops.Transpose()(x, **by)\n'
    file = write_folder(tmp_path, {"net.py": before}) / "net.py"
    assert "input_perm" in run(*FIX, status=1).stdout
    assert file.read_text() == before


def test_an_inferred_rename_needs_unsafe_fixes(run, tmp_path):
    file = write_folder(tmp_path, {"net.py": CALL}) / "net.py"
    assert "--unsafe-fixes would" in run("net.py", "--release", "2.0", "--fix", status=1).stdout
    assert file.read_text() == CALL
    assert "needs --fix" in run("net.py", "--release", "2.0", "--unsafe-fixes", status=2).stderr


def test_a_fix_that_python_would_refuse_is_not_written(run, tmp_path):
    before = "if 1: \\\nfrom mindspore.api import jit, stays\n"
    file = write_folder(tmp_path, {"net.py": before}) / "net.py"
    assert "cannot be rewritten" in run(*FIX, status=1).stdout
    assert file.read_text() == before


def test_a_fixed_file_is_the_same_file(run, tmp_path):
    file = write_folder(tmp_path, {"net.py": MOVED}) / "net.py"
    os.link(file, tmp_path / "twin")
    inode = file.stat().st_ino
    run(*FIX, status=0)
    assert (tmp_path / "twin").read_text() == "from mindspore.graph import jit\n"
    assert file.stat().st_ino == inode


def test_nothing_outside_the_given_paths_is_written(run, tmp_path):
    write_folder(tmp_path, {"other/a.py": MOVED, "more/b.py": MOVED, "src/c.py": MOVED})
    (tmp_path / "src/a.py").symlink_to(tmp_path / "other/a.py")
    (tmp_path / "src/more").symlink_to(tmp_path / "more")
    said = run("src", "--release", "2.0", "--fix", status=1).stdout
    assert said.count("outside the given paths") == 2
    assert [(tmp_path / each).read_text() for each in ("other/a.py", "more/b.py")] == [MOVED] * 2
    assert "graph" in (tmp_path / "src/c.py").read_text()


def test_an_interrupted_run_says_which_files_changed(run, tmp_path, monkeypatch):
    write_folder(tmp_path, {"a.py": MOVED, "b.py": MOVED})
    overwrite = fixing._overwrite

    def interrupted(stream, data):
        if stream.name == "b.py" and b"graph" in data:
            stream.write(data[:25])
            raise KeyboardInterrupt
        overwrite(stream, data)

    monkeypatch.setattr(fixing, "_overwrite", interrupted)
    said = run(".", "--release", "2.0", "--fix", status=130).stderr
    assert "a.py was fixed" in said
    assert "b.py" not in said
    assert (tmp_path / "b.py").read_text() == MOVED


@pytest.mark.parametrize("name", ["my net.py", 'a"b.py', "a\tb.py", "网.py"])
def test_a_preview_applies_whatever_the_name(run, tmp_path, name):
    file = write_folder(tmp_path, {f"src/{name}": MOVED}) / "src" / name
    patch = run("src", "--release", "2.0", "--diff", status=1).stdout_bytes
    subprocess.run(["git", "apply", "-p0"], input=patch, cwd=tmp_path, check=True)
    assert file.read_text() == "from mindspore.graph import jit\n"
