"""BREAKING means that something breaks: two sources, and the changes that are listed."""

import pytest

from catalog.model.changes.change import ChangeFilter
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.reports.wording.changes import summary
from tests.support.python_package import Package

ABC = "import abc\nclass Base(abc.ABC):\n    def a(self): ...\n"
LAYER = "import abc, other\nclass Net(other.Module, abc.ABC):\n    def a(self): ...\n"
ABSTRACT = "    @abc.abstractmethod\n    def {}(self): ...\n".format
METHOD = "    def {}(self): ...\n".format
RENAMING = """
import functools, warnings
def renamed(old, new):
    def decorate(f):
        @functools.wraps(f)
        def wrapper(*args, **kwargs):
            if old in kwargs:
                warnings.warn(f"{old} is deprecated, use {new}", FutureWarning)
                kwargs[new] = kwargs.pop(old)
            return f(*args, **kwargs)
        return wrapper
    return decorate
"""


def read(release, files, project):
    package = Package(files, project)
    source = Source(f"{project}-{release}", release * 64, "test", 1)
    return Snapshot(project, release, source, package.entries, package.coverage)


@pytest.fixture
def compared(view_of):
    def compare(old, new, project="pkg", **chosen):
        sides = [{"pkg/__init__.py": e} if isinstance(e, str) else e for e in (old, new)]
        view = view_of(read("1", sides[0], project), read("2", sides[1], project))
        releases = view.inventory.project(project).releases.values()
        changes = view.changes(*releases, ChangeFilter(**chosen))
        for each in changes:
            assert (each.id, each.severity) in [
                (one.id, one.severity) for one in view.history(view.op(each.path))
            ]
        return [f"{each.severity} {each.path}: {summary(each)}" for each in changes]

    return compare


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a, **kw", "a, device=None, **kw", ["SAFE gained device=None"]),
        ("a, b=1, **kw", "a, c=2, b=1, **kw", ["BREAKING gained c=2"]),
        ("a, *, device=None, **kw", "a, **kw", ["RISKY lost device=None"]),
        ("a, device=None, **kw", "a, **kw", ["BREAKING lost device=None"]),
        ("a, old=1, **kw", "a, new=1, **kw", ["RISKY renamed old to new"]),
        ("old, **kw", "new, **kw", ["BREAKING renamed old to new"]),
        ("a: int", "b: str", ["BREAKING lost a", "BREAKING gained the required b"]),
        ("a: int, /", "b: str, /", ["SAFE type of b changed from int to str"]),
        (
            "a: List[int]",
            "b: list[int] | int",
            ["BREAKING renamed a to b", "SAFE type of b changed from List[int] to list[int] | int"],
        ),
        (
            "a, b, c",
            "c, b, a",
            ["BREAKING a moved from position 1 to 3", "BREAKING c moved from position 3 to 1"],
        ),
    ],
)
def test_parameters(compared, old, new, expected):
    found = compared(f"def f({old}): ...", f"def f({new}): ...")
    assert [each.replace(" pkg.f:", "") for each in found] == expected


def test_a_rename_that_keeps_the_old_keyword_working_breaks_nothing(compared):
    new = RENAMING + "@renamed('old', 'new')\ndef f(a, new=1): ..."
    assert compared(RENAMING + "def f(a, old=1): ...", new) == [
        "SAFE pkg.f: renamed old to new",
        "RISKY pkg.f: old is deprecated; use new",
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (ABC, ABC + ABSTRACT("b"), "BREAKING pkg.Base.b: added as an abstract method"),
        (ABC, ABC + ABSTRACT("_b"), "BREAKING pkg.Base._b: added as an abstract method"),
        (LAYER, LAYER + ABSTRACT("b"), "BREAKING pkg.Net.b: added as an abstract method"),
        (ABC + METHOD("b"), ABC + ABSTRACT("b"), "BREAKING pkg.Base.b: is now abstract"),
        (ABC + ABSTRACT("b"), ABC + METHOD("b"), "SAFE pkg.Base.b: is no longer abstract"),
        (
            ABC + METHOD("forward"),
            ABC + ABSTRACT("forward"),
            "BREAKING pkg.Base: its call is now abstract",
        ),
        ("", ABC + ABSTRACT("b"), "SAFE pkg.Base: added"),
        (LAYER + METHOD("forward"), LAYER, "RISKY pkg.Net: no longer defines forward"),
        (LAYER + METHOD("__init__"), LAYER, "RISKY pkg.Net: no longer defines __init__"),
        (LAYER + METHOD("__len__"), LAYER, "RISKY pkg.Net.__len__: removed from the class"),
        (LAYER + METHOD("__eq__"), LAYER, "RISKY pkg.Net.__eq__: removed from the class"),
        (ABC + METHOD("__len__"), ABC, "BREAKING pkg.Base.__len__: removed"),
        (ABC + METHOD("__bool__"), ABC, "RISKY pkg.Base.__bool__: removed"),
    ],
)
def test_abstract_and_special_methods(compared, old, new, expected):
    assert compared(old, new) == [expected]


def test_an_abstract_method_that_comes_with_its_class_breaks_nothing(view_of):
    sources = {"1": "", "2": ABC + ABSTRACT("b")}
    view = view_of(*(read(v, {"pkg/__init__.py": text}, "pkg") for v, text in sources.items()))
    assert [each.severity for each in view.history(view.op("pkg.Base.b"))] == ["SAFE"]


def test_other_spellings_are_no_change(compared):
    one, two = "@dispatch\ndef f(x: int): ...\n", "@dispatch\ndef f(x: str, y: str): ...\n"
    start = "from plum import dispatch\n"
    old = {"pkg/__init__.py": start + one + two, "pkg/fast.pyi": "def g(__x): ..."}
    new = {"pkg/__init__.py": start + two + one, "pkg/fast.pyi": "def g(x, /): ..."}
    assert compared(old, new) == []


@pytest.mark.parametrize(("argument", "severity"), [("src", "RISKY"), ("other", "BREAKING")])
def test_a_stub_breaks_calls_only_if_its_schema_does(compared, argument, severity):
    def torch(stub, schema):
        return {
            "torch/__init__.py": "from torch._C._VariableFunctions import fill as fill",
            "torch/_C/__init__.pyi": "",
            "torch/_C/_VariableFunctions.pyi": f"def fill(input, {stub}): ...",
            "torchgen/packaged/ATen/native/native_functions.yaml": (
                f"- func: fill(Tensor self, Tensor {schema}) -> Tensor"
            ),
        }

    found = compared(torch("src", "src"), torch("other", argument), "torch", prefix="torch.")
    assert found == [f"{severity} torch.fill: renamed src to other, as documented"]


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [("pkg.mint", []), ("pkg.mint.Tensor", ["pkg.mint.Tensor.b"]), ("pkg._t", ["pkg._t.Tensor.b"])],
)
def test_a_prefix_does_not_find_a_change_by_an_incidental_import(compared, prefix, expected):
    files = {
        "pkg/__init__.py": "from pkg._t import Tensor",
        "pkg/mint/__init__.py": "from pkg._t import Tensor\n__all__ = []",
        "pkg/_t.py": "class Tensor:\n" + METHOD("a"),
    }
    new = {**files, "pkg/_t.py": files["pkg/_t.py"] + METHOD("b")}
    assert compared(files, new, prefix=prefix) == [f"SAFE {each}: added" for each in expected]
