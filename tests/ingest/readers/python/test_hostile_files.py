"""Files that are odd, broken or made to hurt."""

import pytest

from catalog.model.errors import BadInput
from catalog.model.log.encoding import encode
from ingest.readers.python.describing import entries
from ingest.readers.python.linking import values
from tests.support.python_package import Package, module

UNPARSABLE = {
    "brackets": b"x = " + b"(" * 5000 + b")" * 5000,
    "operators": b"x = " + b"-" * 100_000 + b"1",
    "a long sum": b"x = 1" + b"+1" * 100_000,
    "a deep default": b"def f(x=a" + b".b" * 2500 + b"): ...",
    "a long default": b"def f(x='" + b"a" * 20_000 + b"'): ...",
    "a huge number": b"def f(x=0x" + b"f" * 20_000 + b"): ...",
    "a huge attribute": b"class A:\n def __init__(s): s.add_prim_attr('a', 0x" + b"f" * 9000 + b")",
    "a NUL": b"def f(): ...\0",
    "not UTF-8": b"def f(x='\xff'): ...",
    "UTF-16": "def f(): ...".encode("utf-16"),
    "an unknown encoding": b"# coding: nonsense\ndef f(): ...",
    "an error in a body": b"def f(): ...\ndef g():\n    1 +\ndef h(): ...",
    "a decorator of nothing": b"def f(): ...\n@decorator\nx = 1\n",
    "a huge file": b"#" * (17 * 2**20),
}


@pytest.mark.parametrize("name", UNPARSABLE)
def test_a_file_that_cannot_be_read_is_one_warning(name):
    package = Package({"pkg/bad.py": UNPARSABLE[name], "pkg/good.py": "def f(): ..."}, "mindspore")
    (warning,) = package.warnings
    assert warning.startswith("pkg/bad.py")
    assert not package.coverage.covers("pkg.bad.f")
    assert "pkg.good.f" in package


@pytest.mark.parametrize(
    "source",
    [
        "# coding: latin-1\nimport os\ndef f(x='é'): ...".encode("latin-1"),
        "\ufeffdef f(x='é'): ...".encode(),
        "import os\rdef f(x='é'): ...\r".encode(),
        'text = """\ndef fake(): ...\n"""\ndef f(x="é"):\n    "\\d"'.encode(),
        "@a\n\n# why\n@b(\n1)\ndef f(x='é'): ...".encode(),
    ],
)
def test_unusual_but_valid_files_are_read(source):
    package = module(source)
    assert (package.ops_in("pkg") - {"text"}, package.texts("pkg.f")) == ({"f"}, ["(x='é')"])


def test_whatever_is_read_can_be_stored():
    package = module(
        r'''
        class A:
            __slots__ = ("\0", "a.b")
            def __init__(self, x="\0\ud800", y=1e999, z: "\0" = 1):
                self.register_buffer("\ud800")
        globals()["a.b"] = globals()["\0"] = globals()[""] = A
        __all__ = ["", "\0"]
        def f(*args, **kwargs):
            """f(x=\0 \ud800) -> \0"""
        ''',
        "mindspore",
    )
    assert package.ops_in("pkg") == {"A", "f"}
    for entry in package.entries.values():
        text = encode(entry.definition)
        assert "\\u0000" not in text
        assert "\\ud800" not in text.replace("\\\\ud800", "")


def test_cycles_of_names_and_of_bases_end():
    package = Package(
        {
            "pkg/a.py": "from .b import B, x\nclass A(B):\n    class In: ...\nA.In.out = A.me = A",
            "pkg/b.py": "from .a import A, x\nclass B(A): ...",
        }
    )
    assert package.module("pkg.a").names["x"] is None
    assert package["pkg.a.A"].mro == ("pkg.b.B",)
    assert package.texts("pkg.a.A", "INIT") is None


def test_a_very_long_chain_of_imports_is_followed():
    files = {f"pkg/m{n}.py": f"from .m{n + 1} import f" for n in range(1000)}
    package = Package({**files, "pkg/m1000.py": "def f(): ..."})
    assert package.module("pkg.m0").names["f"] == "pkg.m1000.f"


@pytest.mark.parametrize(
    "source",
    [
        "a = ['x']\n" + "a = a + a\n" * 60,
        "a = ['x']\n" + "a.extend(a)\n" * 60,
        "a = list('x' 'y' 'z')\n"
        + "".join(f"{' ' * n}for i in a:\n" for n in range(19))
        + " " * 19
        + "b = 1",
    ],
    ids=["sums", "extend", "loops"],
)
def test_explosions_are_refused(source, monkeypatch):
    monkeypatch.setattr(values, "MAX_STEPS", 20_000)
    with pytest.raises(BadInput, match="steps"):
        module(source)


def test_too_many_aliases_are_refused(monkeypatch):
    monkeypatch.setattr(entries, "MAX_PATHS", 5000)
    methods = "".join(f" def m{n}(self): ...\n" for n in range(100))
    with pytest.raises(BadInput, match="5,000 paths"):
        module(f"class C:\n{methods}" + "".join(f"a{n} = C\n" for n in range(100)))


def test_too_many_ancestors_are_refused():
    with pytest.raises(BadInput, match="ancestors"):
        module("class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(200)))


def test_too_deep_a_package_is_refused():
    with pytest.raises(BadInput, match="deeper"):
        Package({"a/" * 60 + "b.py": ""})
