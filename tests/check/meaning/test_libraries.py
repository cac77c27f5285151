"""Keywords through `**kwargs`, overrides, and bases in other projects: from source to finding."""

from textwrap import dedent

import pytest

from catalog.check.checking import check_text
from catalog.check.request import CheckRequest
from catalog.compat.outcome import SkipReason
from catalog.explain import explain
from catalog.model.changes.difference import Severity
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.reports.wording.checks import message
from tests.support.python_package import Package

OLD = """
import dataclasses

def _span(start, closed=None, step=1): ...
def span(start, **kwargs):
    return _span(start, **kwargs)
def loose(**kwargs):
    return {key: value for key, value in kwargs.items()}
def picky(**kwargs):
    verbose = kwargs.pop("verbose", False)
    return _span(0, **kwargs)

class Shape:
    def __init__(self, colour=None): ...
class Box(Shape):
    def __init__(self, width, **kwargs):
        super().__init__(**kwargs)
    @classmethod
    def unit(cls, side, colour=None): ...

class Table:
    def rows(self) -> "Rows": ...
class Rows:
    def first(self) -> "Row": ...
class Row:
    def text(self, strip=True): ...

class Trainer:
    def __init__(self, args=None):
        self.args = args
    def train(self):
        self.log({})
    def log(self, logs): ...

class Module:
    def freeze(self): ...
class Saving: ...
@dataclasses.dataclass
class Arguments:
    strategy: str = "no"
    seed: int = 0

GONE = 1
"""
NEW = (
    OLD.replace("closed=None", "inclusive=None")
    .replace("colour=None", "")
    .replace("self.log({})", "self.log({}, 0.0)")
    .replace("logs): ...", "logs, began=None): ...")
    .replace("def freeze", "def lock")
    .replace("strategy", "schedule")
    .replace("strip=True", "")
    .replace("GONE = 1", "")
    + """
_EXPIRED = {"GONE": "Use `lib.span` instead."}
def __getattr__(name):
    if name in _EXPIRED:
        raise AttributeError(f"`lib.{name}` was removed. {_EXPIRED[name]}")
    raise AttributeError(name)
"""
)
HEIRS = """
import dataclasses, lib
class Net(lib.Module): ...
@dataclasses.dataclass
class Options(lib.Arguments):
    rank: int = 8
@dataclasses.dataclass
class Saved(lib.Saving):
    rank: int = 8
"""


def read(project, release, text):
    package = Package({f"{project}/__init__.py": text}, project)
    source = Source(f"{project}-{release}", release * 64, "test", 1)
    return Snapshot(project, release, source, package.entries, package.coverage)


@pytest.fixture
def view(view_of):
    return view_of(read("lib", "1", OLD), read("lib", "2", NEW), read("heirs", "3", HEIRS))


def breaks_as_marked(view, code, *releases):
    """Asserts that nothing breaks on lib 1, and on lib 2 the lines that end in `# breaks`."""
    code = dedent(code)
    marked = [n for n, line in enumerate(code.splitlines(), 1) if line.endswith("# breaks")]
    for version, expected in (("1", []), ("2", marked)):
        report = check_text(view, code, CheckRequest(releases=[f"lib=={version}", *releases]))
        found = [each for each in report.findings if each.explanation.severity is Severity.BREAKING]
        assert [each.location.line for each in found] == expected
    parts = {each.project: each for each in report.projects}
    return [message(each, parts[each.project]) for each in found]


def test_a_keyword_is_followed_to_the_function_that_refuses_it(view):
    code = """
    import lib
    lib.span(0, closed="left")  # breaks
    lib.span(0, step=2)
    lib.picky(verbose=True)
    lib.loose(closed="left")
    lib.Box(1, colour="red")  # breaks
    lib.Box.unit(1, "red")  # breaks
    """
    assert "passes the others to _span" in breaks_as_marked(view, code)[0]


def test_a_keyword_that_was_not_followed_is_not_counted_as_checked(view):
    report = check_text(view, "import lib\nlib.loose(a=1)", CheckRequest(releases=["2"]))
    assert (report.checked, report.reasons) == (1, [(SkipReason.FORWARDED, 1)])


def test_a_value_is_followed_through_annotated_methods(view):
    breaks_as_marked(view, "import lib\nlib.Table().rows().first().text(strip=False)  # breaks")


def test_an_annotation_may_name_what_only_type_checkers_import(view_of):
    def release(version, parameter):
        checking = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from {} import Row\n"
        files = {
            "lib/__init__.py": "from .rows import Row\nfrom .own import *\nfrom .other import *",
            "lib/rows.py": f"class Row:\n    def text(self, {parameter}=True): ...",
            "lib/own.py": checking.format(".rows") + "def first() -> 'Row': ...",
            "lib/other.py": checking.format("sqlite3") + "def last() -> 'Row': ...",
        }
        package = Package(files, "lib")
        source = Source(f"lib-{version}", version * 64, "test", 1)
        return Snapshot("lib", version, source, package.entries, package.coverage)

    code = "import lib\nlib.first().text(strip=False)  # breaks\nlib.last().text(strip=False)"
    breaks_as_marked(view_of(release("1", "strip"), release("2", "trim")), code)


def test_a_function_as_a_base_is_no_constructor(view):
    breaks_as_marked(view, "import lib\nclass Pair(lib.span): ...\nPair(1, 2, 3)")


def test_an_override_has_to_take_the_calls_of_its_base(view):
    code = """
    import lib
    class Narrow(lib.Trainer):
        def log(self, logs): ...  # breaks
    class Wide(lib.Trainer):
        def log(self, logs, *rest): ...
    class Whole(lib.Trainer):
        def train(self): ...
        def log(self, logs): ...
    class Silenced(lib.Trainer):
        def log(self, logs): ...  # opcat: ignore
    """
    assert "but train calls self.log(_, _)" in breaks_as_marked(view, code)[0]


def test_a_setting_of_the_users_own_is_no_version_guard(view):
    code = """
    import lib
    class Mine(lib.Trainer):
        def step(self):
            if getattr(self.args, "my_flag", False):
                lib.GONE  # breaks
            if hasattr(self.args, "strategy"):
                lib.GONE
    """
    assert "lib.GONE is not in lib 2; use lib.span" in breaks_as_marked(view, code)[0]


def test_a_class_is_followed_to_its_base_in_another_project(view):
    code = """
    import heirs
    heirs.Options(rank=4, seed=1)
    heirs.Options(rank=4, strategy="steps")  # breaks
    heirs.Net().freeze()  # breaks
    heirs.Net().mine
    """
    first, _ = breaks_as_marked(view, code, "heirs==3")
    assert first.startswith("heirs.Options, like its base lib.Arguments, has no keyword argument")


def test_a_base_without_fields_takes_no_keyword(view):
    report = check_text(view, "import heirs\nheirs.Saved(other=1)", CheckRequest(releases=["3"]))
    assert {each.location.line for each in report.findings} == {2}


def test_a_base_that_is_not_used_is_not_reported(view):
    report = check_text(view, "import heirs\nheirs.Options(rank=1)", CheckRequest())
    assert [each.project for each in report.projects] == ["heirs"]


@pytest.mark.parametrize(
    ("error", "path"),
    [
        ("Options.__init__() got an unexpected keyword argument 'strategy'", "lib.Arguments"),
        ("AttributeError: 'Net' object has no attribute 'freeze'", "lib.Module.freeze"),
    ],
)
def test_explain_follows_a_base_too(view, error, path):
    (found,) = explain(view, error, None)
    assert (found.op.path, found.failing) == (path, ("2",))
