"""`--fix`. In 2.0, `input_perm` is `dims`, and `api.jit` is `graph.jit`."""

import pytest

from tests.support.wheels import write_folder

FIX = ("net.py", "--release", "2.0", "--fix")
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
    run(*FIX, status=0)
    assert file.read_text() == "from mindspore.graph import jit as j  # x"


def test_a_preview_shows_the_diff_and_writes_nothing(run, tmp_path):
    file = write_folder(tmp_path, {"net.py": CALL}) / "net.py"
    result = run("net.py", "--release", "2.0", "--diff", status=1)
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
    found = report(source, *arguments, "--fix", status=1)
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
