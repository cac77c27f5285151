"""How a check's report reads."""

from tests.support.wheels import write_folder

OPS = "from mindspore import nn, ops\n"


def test_text_gives_a_risky_change_once_unless_verbose(run, tmp_path):
    write_folder(tmp_path, {"net.py": OPS + "ops.softmax(1)\n" * 3})
    arguments = ("net.py", "--release", "2.0", "--from", "1.0")
    assert run(*arguments).stdout.splitlines()[0].endswith("[and 2 more]")
    assert run(*arguments, "-v").stdout.count(": risky: ") == 3


def test_a_files_name_stays_text(run, tmp_path):
    write_folder(tmp_path, {"a,b:100%\n::error::\x1b[2J.py": OPS + "ops.gone"})
    text = run(".", "--release", "2.0").stdout
    assert text.startswith("a,b:100%\\n::error::\\x1b[2J.py:2:1: breaking")
    annotation, *summary = run(".", "--release", "2.0", "--format", "github").stdout.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%3A100%25%0A%3A%3Aerror%3A%3A\\x1b[2J.py,line=2"
    )
    assert all(line.startswith("opcat: ") for line in summary)


def test_a_skipped_branch_is_named_in_plain_words(run, tmp_path):
    source = "import mindspore as ms\nif ms.__version__ < '2':\n    ms.ops.gone(1)\n"
    write_folder(tmp_path, {"net.py": source})
    text = run(".", "--release", "2.0", "-v", status=0).stdout
    assert "not checked: in a branch that does not run on this release: mindspore.ops.gone" in text


def test_breaks_come_before_what_is_only_risky(run, tmp_path):
    write_folder(tmp_path, {"net.py": OPS + "ops.relu(1)\nops.gone(1)\n"})
    first, second, *_ = run("net.py", "--release", "2.0").stdout.splitlines()
    assert (first.split(": ")[1], second.split(": ")[1]) == ("breaking", "deprecated")


def test_a_long_signature_is_cut_to_what_bears_on_the_call(run, tmp_path):
    write_folder(tmp_path, {"net.py": OPS + "ops.train(1, warmup_step=2)\n"})
    text = run("net.py", "--release", "2.0").stdout
    assert "takes (model, warmup_steps=0) and 40 other optional parameters" in text
