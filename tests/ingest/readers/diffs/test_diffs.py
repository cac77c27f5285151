import difflib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.model.changes.contradiction import disagreements
from catalog.model.errors import BadInput
from catalog.model.ops.definition import OpKind
from catalog.model.ops.signature import SignatureRole
from ingest.readers.frameworks.packages import Summariser, read_python
from tests.support.documents import contents, facts, presence, read_all, signatures

PADDING = "".join(f"    step_{number} = {number}\n" for number in range(9))
OLD = {
    "tiny/__init__.py": "from tiny.ops import scale\n",
    "tiny/base.py": "class Base:\n    def __init__(self, size):\n        pass\n",
    "tiny/ops.py": f'''\
from tiny.base import Base


def moved(x):
    return x


def scale(x, by=1):
{PADDING}

def untouched(x):
{PADDING}

class Pool:
    """Pools.

    def quoted(self, x):
        ...

    The old wording.
    """
{PADDING}
    def __call__(self, x):
        return x

    def dropped(self):
        pass


class Layer(Base):
{PADDING}

def gone(x):
    pass
''',
}
NEW = OLD | {
    "tiny/ops.py": OLD["tiny/ops.py"]
    .replace("def moved(x):\n    return x\n\n\n", "")
    .replace("by=1", "by=2")
    .replace("old wording", "new wording")
    .replace("__call__(self, x)", "__call__(self, x, pad=0)")
    .replace("\n    def dropped(self):\n        pass\n", "")
    .replace(
        "def gone(x):\n    pass\n", "def come(y):\n    pass\n\n\ndef moved(x):\n    return x\n"
    )
}
RELEASES = {"project": "tiny", "base": "v1", "release": "v2"}


def hunks(old, new):
    """As git writes them, each headed by the last unindented line above it."""
    before = old.splitlines()
    for line in list(difflib.unified_diff(before, new.splitlines(), lineterm=""))[2:]:
        if header := re.match(r"@@ -(\d+)", line):
            above = [each for each in before[: max(int(header[1]) - 1, 0)] if each[:1].isalpha()]
            line = " ".join([line, *above[-1:]])
        yield line + "\n"


def changed(old, new):
    return [path for path in sorted({*old, *new}) if old.get(path) != new.get(path)]


def wheel_diff(old=OLD, new=NEW):
    return "tiny 1__py3-none-any.whl → 2__py3-none-any.whl\n" + "".join(
        f"\n{path}\n\n{''.join(hunks(old.get(path, ''), new.get(path, '')))}"
        for path in changed(old, new)
    )


def git_diff(old=OLD, new=NEW, folder=""):
    return "".join(
        f"diff --git a/{folder}{path} b/{folder}{path}\nindex 1234567..89abcde 100644\n"
        f"--- {f'a/{folder}{path}' if path in old else '/dev/null'}\n"
        f"+++ {f'b/{folder}{path}' if path in new else '/dev/null'}\n"
        + "".join(hunks(old.get(path, ""), new.get(path, "")))
        for path in changed(old, new)
    )


def encoded(files):
    return {path: text.encode() for path, text in files.items()}


def having(builds):
    return lambda project, release, tags: encoded(builds[release]) if release in builds else None


def falsehoods(snapshot, files):
    with Summariser() as summariser:
        truth = read_python("tiny", encoded(files), summariser)
    paths = sorted({*truth.entries, *snapshot.entries})
    return list(disagreements(contents(truth), contents(snapshot), paths))


def test_hunks_alone_give_the_signatures_that_they_show():
    old, new = read_all(wheel_diff())
    assert [(each.project, each.release) for each in (old, new)] == [("tiny", "1"), ("tiny", "2")]
    assert new.source.build == "py3-none-any"
    assert signatures(old, "tiny.ops.scale") == ["CALL(x, by=1)"]
    assert signatures(new, "tiny.ops.scale") == ["CALL(x, by=2)"]
    assert signatures(new, "tiny.ops.Pool") == ["CALL(x, pad=0)"]
    assert new.entries["tiny.ops.Pool"].definition.overloads(SignatureRole.INIT) is None
    assert new.entries["tiny.ops.scale"].definition.deprecated is None


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("gone", "PRESENT", "ABSENT"),
        ("come", "ABSENT", "PRESENT"),
        ("moved", "PRESENT", "PRESENT"),
        ("Pool.dropped", "PRESENT", "ABSENT"),
        ("Pool.quoted", "UNKNOWN", "UNKNOWN"),
        ("untouched", "UNKNOWN", "UNKNOWN"),
    ],
)
def test_hunks_alone_prove_absence_only_of_what_one_side_defines(name, before, after):
    old, new = read_all(wheel_diff())
    assert (presence(old, f"tiny.ops.{name}"), presence(new, f"tiny.ops.{name}")) == (before, after)


def from_hunks(before, after):
    return read_all(wheel_diff({"tiny/m.py": before}, {"tiny/m.py": after}))


TAIL = f"\n\ndef tail():\n{PADDING}"
HEAD = f"def head():\n{PADDING}\n\n"


def test_a_definition_that_became_an_import_is_not_absent():
    _, new = from_hunks(f"{HEAD}def f():\n    pass\n{TAIL}", f"{HEAD}from x import f\n{TAIL}")
    assert presence(new, "tiny.m.f") == "UNKNOWN"


def test_a_method_that_left_a_subclass_may_be_inherited():
    start = f"class A(Base):\n{PADDING}"
    old, new = from_hunks(f"{start}    def f(self):\n        pass\n{TAIL}", start + TAIL)
    assert (presence(old, "tiny.m.A.f"), presence(new, "tiny.m.A.f")) == ("PRESENT", "UNKNOWN")


def test_a_hunk_is_in_the_class_that_replaced_the_one_in_its_heading():
    text = f"class Old:\n{PADDING}\n    def __call__(self, a):\n        pass\n{TAIL}"
    old, new = from_hunks(text, text.replace("Old", "New").replace("self, a", "self, b"))
    assert signatures(old, "tiny.m.Old") == ["CALL(a)"]
    assert signatures(new, "tiny.m.New") == ["CALL(b)"]
    assert presence(new, "tiny.m.Old") == "ABSENT"


def test_a_header_that_runs_out_of_the_hunk_gives_no_signature():
    text = (
        HEAD + "def f(\n" + "".join(f"    p{number}=0,\n" for number in range(9)) + "):\n  pass\n"
    )
    for snapshot in from_hunks(text, text.replace("p0=0", "p0=1")):
        assert presence(snapshot, "tiny.m.f") == "UNKNOWN"


@pytest.mark.parametrize(
    "text",
    [
        "@overload\ndef f(a):\n    ...\n\n\ndef f(a, b=0):\n    pass\n",
        "@deprecated(\n 'a',\n 'b',\n 'c',\n)\ndef f(a, b=0):\n    pass\n",
        f"class A:\n    @property\n    def p(self):\n        pass\n{PADDING}"
        "    @p.setter\n    def p(self, b=0):\n        pass\n",
        f"class A:\n    def forward(self, x):\n        pass\n{PADDING}"
        "    def __call__(self, *args, **kwargs):\n        b=0\n",
        f"class A:\n    def __call__(self, x):\n        pass\n{PADDING}"
        "    def forward(self, b=0):\n        pass\n",
    ],
    ids=["overloads", "decorator", "getter", "forward", "call"],
)
def test_what_lies_just_outside_a_hunk_is_never_contradicted(text):
    before = HEAD + text + TAIL
    after = before.replace("b=0", "b=1")
    for snapshot, source in zip(from_hunks(before, after), (before, after), strict=True):
        assert falsehoods(snapshot, {"tiny/m.py": source}) == []


def test_a_primitive_whose_written_arguments_are_out_of_sight_has_an_unknown_call():
    text = (
        "class Fill(Primitive):\n"
        "    __mindspore_signature__ = (sig.make_sig('x', sig.sig_rw.RW_WRITE),)\n"
        f"{PADDING}    def __init__(self):\n        self.add_prim_attr('side_effect_mem', True)\n\n"
        f"    def __call__(self, x):\n        pass\n{TAIL}"
    )
    files = [{"mindspore/m.py": each} for each in (text, text.replace("self, x", "self, x, y"))]
    _, new = read_all(wheel_diff(*files).replace("tiny", "mindspore", 1))
    definition = new.entries["mindspore.m.Fill"].definition
    assert (definition.kind, definition.overloads(SignatureRole.CALL)) == (OpKind.PRIMITIVE, None)


@pytest.mark.parametrize("builds", [{"1": OLD}, {"2": NEW}, {"1": OLD, "2": NEW}])
def test_with_either_build_the_files_are_read_whole_and_no_others(builds):
    old, new = read_all(wheel_diff(), find_build=having(builds))
    for snapshot, files in ((old, OLD), (new, NEW)):
        assert signatures(snapshot, "tiny.ops.untouched") == ["CALL(x)"]
        assert presence(snapshot, "tiny.ops.never") == "ABSENT"
        for elsewhere in ("tiny.base.Base", "tiny.scale", "tiny.ops.Base"):
            assert presence(snapshot, elsewhere) == "UNKNOWN"
        assert falsehoods(snapshot, files) == []


def test_a_recovered_release_inherits_nothing_from_the_other_releases_files():
    old, new = read_all(wheel_diff(), find_build=having({"2": NEW}))
    assert signatures(new, "tiny.ops.Layer") == ["INIT(size)"]
    assert signatures(old, "tiny.ops.Layer") is None


def test_a_packages_init_file_says_nothing_of_its_submodules():
    new = OLD | {"tiny/__init__.py": "def fresh():\n    pass\n"}
    old, _ = read_all(wheel_diff(OLD, new), find_build=having({"2": new}))
    assert presence(old, "tiny.fresh") == "ABSENT"
    assert presence(old, "tiny.ops.scale") == presence(old, "tiny.other.f") == "UNKNOWN"


def test_a_build_with_windows_line_ends_fits():
    windows = {path: text.replace("\n", "\r\n") for path, text in NEW.items()}
    got, want = (read_all(wheel_diff(), find_build=having({"2": each})) for each in (windows, NEW))
    assert facts(got[0]) == facts(want[0])


def test_a_hunk_that_does_not_fit_the_build_is_refused():
    other = NEW | {"tiny/ops.py": NEW["tiny/ops.py"].replace("by=2", "by=3")}
    with pytest.raises(
        BadInput, match=r"line 5: this hunk does not fit tiny 2: line 4 of tiny/ops"
    ):
        read_all(wheel_diff(), find_build=having({"2": other}))


def test_both_builds_reveal_a_cut_between_hunks():
    with pytest.raises(BadInput, match="cut off"):
        read_all(wheel_diff().rpartition("@@ -")[0], find_build=having({"1": OLD, "2": NEW}))


def test_an_applied_diff_reads_schema_files():
    path = "torchgen/packaged/ATen/native/native_functions.yaml"
    old, new = OLD | {path: "- func: f() -> ()\n"}, OLD | {path: "- func: g() -> ()\n"}
    before, after = read_all(wheel_diff(old, new), find_build=having({"2": new}))
    assert (presence(before, "aten::f"), presence(after, "aten::f")) == ("PRESENT", "ABSENT")


@pytest.mark.parametrize("builds", [{}, {"1": OLD}])
@pytest.mark.parametrize(
    "text",
    [
        git_diff(),
        git_diff(folder="src/"),
        git_diff(folder="tiny/python/"),
        f"Subject: Scale by two\n---\n ops.py | 2 +-\n\n{git_diff()}-- \n2.50.0\n",
        git_diff() + "\\ No newline at end of file\n",
        "diff -ru one/tiny/ops.py two/tiny/ops.py\n"
        "--- one/tiny/ops.py\t2025-01-01 10:00:00 +0000\n+++ two/tiny/ops.py\t2025-02-01\n"
        + "".join(hunks(OLD["tiny/ops.py"], NEW["tiny/ops.py"])),
    ],
    ids=["git", "src", "nested", "mail", "no-newline", "diff-u"],
)
def test_other_headers_give_what_a_wheel_diff_does(text, builds):
    got = read_all(text, find_build=having(builds), **RELEASES)
    want = read_all(wheel_diff(), find_build=having(builds))
    assert list(map(facts, got)) == list(map(facts, want))


@pytest.mark.parametrize("side", [None, "1", "2"])
def test_new_and_deleted_files_are_seen_whole(side):
    builds = {
        "1": OLD | {"tiny/was.py": "def f(a):\n    pass\n"},
        "2": OLD | {"tiny/now.py": "def g(b):\n    pass\n"},
    }
    find_build = having({side: builds.get(side)})
    old, new = read_all(git_diff(*builds.values()), find_build=find_build, **RELEASES)
    assert [presence(each, "tiny.was.f") for each in (old, new)] == ["PRESENT", "ABSENT"]
    assert [presence(each, "tiny.now.g") for each in (old, new)] == ["ABSENT", "PRESENT"]


def test_a_renamed_file_takes_its_definitions_along():
    text = (
        "diff --git a/tiny/base.py b/tiny/core.py\nsimilarity index 100%\n"
        "rename from tiny/base.py\nrename to tiny/core.py\n"
    )
    old, new = read_all(text, find_build=having({"1": OLD}), **RELEASES)
    assert [presence(each, "tiny.base.Base") for each in (old, new)] == ["PRESENT", "ABSENT"]
    assert [presence(each, "tiny.core.Base") for each in (old, new)] == ["ABSENT", "PRESENT"]


def test_files_that_are_not_the_packages_python_are_named_and_skipped():
    extra = {"README.md": "Hello\n", "tests/test_it.py": "def test():\n    pass\n"}
    binary = "diff --git a/i.png b/i.png\nindex 1..2\nBinary files a/i.png and b/i.png differ\n"
    _, new = read_all(git_diff(OLD, NEW | extra) + binary, **RELEASES)
    assert new.entries == read_all(git_diff(), **RELEASES)[1].entries
    assert "README.md, tests/test_it.py, i.png" in new.source.warnings[0]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("→", "->"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: re.sub(r" +$", "", text, flags=re.MULTILINE),
        lambda text: text.rstrip(),
        lambda text: f"\n{text}\n\n",
    ],
)
def test_a_diff_reads_the_same_however_it_was_saved(saved):
    want = read_all(wheel_diff())
    assert list(map(facts, read_all(saved(wheel_diff())))) == list(map(facts, want))


def test_the_last_hunk_may_lack_its_final_blank_line():
    text = wheel_diff({"tiny/m.py": "a = 1\nb\nc\n\nd\n"}, {"tiny/m.py": "def f(): 1\nb\nc\n\nd\n"})
    assert "tiny.m.f" in read_all(text.rstrip())[1].entries


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (git_diff(), {"release": "2"}, "Add --project NAME --base OLD"),
        (git_diff(), RELEASES | {"base": "2.0"}, "with itself"),
        (wheel_diff(), {"release": "3"}, "Leave out --release 3"),
        (wheel_diff().partition("\n")[0], {}, "shows no files"),
        (wheel_diff().partition("@@")[0], {}, "line 3: no hunks follow"),
        (git_diff().partition("---")[0], RELEASES, "line 1: no hunks follow"),
        (wheel_diff().partition("+def scale")[0], {}, "cut off inside the hunk .* line 5"),
        (wheel_diff().replace("-def moved(x):\n", ""), {}, "does not fit the hunk"),
        (wheel_diff() + "+extra\n", {}, "beyond the lines"),
        (re.sub(r"@@.*?(?=\n@@)\n", "", wheel_diff(), count=1, flags=re.S), {}, "is one missing"),
        (git_diff() * 2, RELEASES, "shown twice"),
        (git_diff({}, {"a.json": "[]\n"}), RELEASES, "no Python source of tiny, only a.json"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_doubtful_diff_is_refused_with_the_cause(text, flags, message):
    with pytest.raises(BadInput, match=message):
        read_all(text, **flags)


@settings(deadline=None)
@given(st.sampled_from([wheel_diff(), git_diff()]), st.sampled_from([{}, {"2": NEW}]), st.data())
def test_a_damaged_diff_gives_two_snapshots_or_a_refusal(text, builds, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text("@+- \n\\,0(:)'\"/.#\t\fé", max_size=4) | st.just('"""'))
        text = text[:start] + noise + text[start + data.draw(st.integers(0, 6)) :]
    try:
        snapshots = read_all(text, find_build=having(builds), **RELEASES)
    except BadInput as error:
        assert str(error).startswith("input")
    else:
        assert len(snapshots) == 2


@st.composite
def modules(draw):
    def function(name, indent="", first=""):
        body = draw(st.sampled_from([1, 8])) * f"{indent}    step()\n"
        docstring = draw(st.sampled_from(["", f'{indent}    """\n{body}{indent}    """\n']))
        parameters = draw(st.sampled_from(["x", "x, y=1", f"x,\n{indent}      z"]))
        return f"{indent}def {name}({first}{parameters}):\n{docstring}{body}\n"

    def class_(name):
        methods = draw(st.lists(st.sampled_from(["__init__", "__call__", "m", "n"]), unique=True))
        return f"class {name}:\n    v = 1\n\n" + "".join(
            function(method, "    ", "self, ") for method in methods
        )

    names = draw(st.lists(st.sampled_from("fghABC"), unique=True, min_size=1))
    return "".join((class_ if name.isupper() else function)(name) + "\n" for name in names)


@settings(deadline=None)
@given(modules(), modules())
def test_hunks_alone_claim_nothing_that_the_whole_files_contradict(before, after):
    after += "last = 1\n"
    for snapshot, source in zip(from_hunks(before, after), (before, after), strict=True):
        assert falsehoods(snapshot, {"tiny/m.py": source}) == []
