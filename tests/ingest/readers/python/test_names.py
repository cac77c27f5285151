"""How names reach a module."""

import pytest

from tests.support.python_package import Package, module

TWO = "def f(x): ...\ndef g(y): ...\ndef _h(): ...\n"


def with_init(source, **others):
    files = {f"pkg/{name}.py": text for name, text in ({"a": TWO} | others).items()}
    return Package({"pkg/__init__.py": source, **files})


def test_a_re_export_shares_its_definition():
    package = with_init("from .a import f as renamed")
    assert package["pkg.renamed"] is package["pkg.a.f"]
    assert package["pkg.renamed"].defined_at == "pkg.a.f"


def test_a_plain_import_is_a_name_and_not_an_op():
    package = with_init("", b="from .a import f\nimport pkg.a as A\nimport os")
    assert package.ops_in("pkg.b") == set()
    assert package.module("pkg.b").names == {
        "f": "pkg.a.f",
        "A": "pkg.a",
        "os": None,
    }


def test_all_and_assignment_make_ops_of_imports():
    package = with_init("", b="from .a import f, g\nalias = g\n__all__ = ['f']")
    assert package.ops_in("pkg.b") == {"f", "alias"}


@pytest.mark.parametrize(
    ("source", "exported"),
    [
        ("", {"f", "g"}),
        ("__all__ = ['f', '_h']", {"f", "_h"}),
        ("__all__ = ('f',)\n__all__ += ('_h',)", {"f", "_h"}),
        ("more = ['g']\n__all__ = []\n__all__.extend(more)", {"g"}),
        ("__all__ = []\n__all__.append('g')\n__all__.sort()", {"g"}),
        ("__all__ = [n for n in dir() if n[0] != '_']\n__all__.remove('f')", {"g"}),
        ("__all__ = [n for n in globals() if not n.startswith(('_', 'g'))]", {"f"}),
        ("__all__ = [k for k, v in globals().items() if k not in ['f', '_h']]", {"g"}),
        ("first = ['f']\n__all__ = sorted([*first, '_h'])", {"f", "_h"}),
        ("__all__ = list({'f', 'g'} - {'g'})", {"f"}),
        ("__all__ = 'f _h'.split()", {"f", "_h"}),
        ("import os\n__all__ = ['f']\nif os.name:\n    __all__ += ['g']", {"f", "g"}),
        (
            "__all__ = []\nfor n in ('f', 'g'):\n    if n == 'f': continue\n    __all__ += [n]",
            {"g"},
        ),
        (
            "__all__ = []\ndef export(fn):\n    __all__.append(fn.__name__)\n    return fn\n"
            "@export\ndef k(): ...",
            {"k"},
        ),
    ],
)
def test_a_star_import_follows_all_however_it_is_built(source, exported):
    package = with_init("from .a import *", a=TWO + source)
    assert package.ops_in("pkg") == exported
    assert not package.module("pkg").open


def test_an_all_that_cannot_be_worked_out_leaves_the_other_names_unknown():
    package = with_init("from .a import *", a=TWO + "import os\n__all__ = ['f'] + os.listdir()")
    assert package.ops_in("pkg") == {"f"}
    assert package.module("pkg").names["g"] is None


def test_a_later_binding_wins():
    package = with_init("from .a import *\nfrom .b import *", b="def f(later): ...")
    assert package.texts("pkg.f") == ["(later)"]


@pytest.mark.parametrize(
    "source",
    [
        "try:\n    from .a import f\nexcept ImportError:\n    f = None",
        "try:\n    from .a import f\nexcept ImportError:\n    def f(*args): ...",
        "import os\nif os.name:\n    from .a import f\nelse:\n    f = None",
        "ok = False\ntry:\n    import x\n    ok = True\nexcept OSError:\n    pass\n"
        "if not ok:\n    from .a import f",
        "ok = False\ndef on():\n    global ok\n    ok = True\non()\nif ok:\n    from .a import f",
        "from .a import f\nimport other\nf = other.wrap(f)",
    ],
)
def test_a_definition_survives_branches_and_wrapping(source):
    assert with_init(source).texts("pkg.f") == ["(x)"]


def test_members_of_a_class_from_the_other_branch_are_unknown():
    package = module("""
        import os
        if os.name:
            class C:
                def save(self): ...
        else:
            class C:
                def load(self): ...
    """)
    assert package["pkg.C"].names == {"save": None}


def test_a_script_block_and_a_deleted_name_bind_nothing():
    package = module("def f(): ...\ndel f\nif __name__ == '__main__':\n    def main(): ...")
    assert package.ops_in("pkg") == set()
    assert package.module("pkg").names == {}


@pytest.mark.parametrize(
    ("test", "bound"),
    [
        ("sys.version_info[0] >= 3", {"then"}),
        ("sys.version_info.major == 2", {"otherwise"}),
        ("sys.version_info[:2] >= (3, 7)", {"then"}),
        ("sys.version_info < (3, 8)", {"otherwise"}),
        ("sys.version_info >= (3, 12)", {"then", "otherwise"}),
        ("sys.version_info[:3] == (3, 9, 7)", {"then", "otherwise"}),
        ("sys.version_info >= LATEST", {"then", "otherwise"}),
    ],
)
def test_a_branch_for_a_python_before_3_8_binds_nothing(test, bound):
    package = module(
        f"import sys\nif {test}:\n    def then(): ...\nelse:\n    def otherwise(): ..."
    )
    assert package.ops_in("pkg") == bound


def test_a_package_may_offer_a_builtin():
    package = with_init("from builtins import float", b="from builtins import int")
    assert (package.ops_in("pkg"), package.ops_in("pkg.b")) == ({"float"}, set())


def test_names_arrive_through_an_import_cycle():
    package = with_init(
        "from .a import *",
        a="from .b import g\nclass Base: ...\ndef f(x): ...",
        b="from .a import f, Base\ndef g(): ...\nclass Sub(Base): ...",
    )
    assert package.ops_in("pkg") == {"Base", "f", "g"}
    assert package.module("pkg.b").names["f"] == "pkg.a.f"
    assert package["pkg.b.Sub"].mro == ("pkg.a.Base",)


def test_what_a_star_import_missed_in_a_cycle_is_unknown():
    package = with_init("", a="from .b import *\ndef f(): ...", b="from .a import *\ndef g(): ...")
    assert package.module("pkg.b").names == {"f": None}


def test_a_function_may_shadow_its_module():
    package = with_init("from .f import f", f="def f(x): ...")
    assert package["pkg.f"].defined_at == "pkg.f.f"
    assert package.module("pkg.f").file == "pkg/f.py"


def test_every_definition_is_an_entry_even_after_its_name_is_bound_again():
    package = module("""
        def f(old): ...
        kept = f
        def f(new): ...
        class A:
            def inherited(self): ...
        class A(A): ...
    """)
    assert package["pkg.kept"].defined_at == "pkg.kept"
    (base,) = package["pkg.A"].mro
    assert base != "pkg.A"
    assert not package.entries[f"{base}.inherited"].public


def test_public_follows_underscores_all_and_vendored_code():
    package = Package(
        {
            "pkg/__init__.py": "from .a import A, B, C\n__all__ = ['A']",
            "pkg/a.py": "class A:\n def m(s): ...\n def _p(s): ...\nclass B:\n def m(s): ...\n"
            "class C: ...\n__all__ = ['C']",
            "pkg/_b.py": TWO,
            "pkg/_vendor/c.py": TWO,
            "pkg/third_party/c.py": TWO,
            "pkg/message_pb2.py": TWO,
        }
    )
    public = {path for path, entry in package.entries.items() if entry.public}
    assert public == {"pkg.A", "pkg.A.m", "pkg.C", "pkg.a.C", "pkg.*", "pkg.a.*"}


def test_names_registered_in_a_loop_are_followed():
    package = with_init("""
        from . import a
        for name in dir(a):
            if not name.startswith("_"):
                function = getattr(a, name)
                globals()[f"op_{name}"] = function
    """)
    assert package.ops_in("pkg") == {"op_f", "op_g"}
    assert not package.module("pkg").open


def test_a_module_that_forwards_to_another_keeps_its_names():
    package = with_init(
        "",
        old="from .moving import forward\nforward(__name__, 'pkg.a')",
        moving="""
        import importlib, sys
        def load(name):
            if name not in sys.modules:
                return importlib.import_module(name)
            return sys.modules[name]
        def forward(old, new):
            names = {k: v for k, v in vars(load(new)).items() if not k.startswith("_")}
            load(old).__dict__.update(names)
        """,
    )
    old = package.module("pkg.old")
    assert old.names == {"f": "pkg.a.f", "g": "pkg.a.g", "forward": "pkg.moving.forward"}
    assert not old.open


def test_relabelling_a_class_with_the_module_name_keeps_the_module_closed():
    source = "def label(x, name):\n    x.__module__ = name\nclass C: ...\nlabel(C, __name__)"
    assert not module(source).module("pkg").open


def test_a_method_set_from_another_module_belongs_to_the_class():
    package = with_init(
        "class T: ...\nfrom . import b",
        b="""
        from pkg import T
        def add(self, other): ...
        T.add = add
        def register(name, function):
            setattr(T, name, function)
        register("plus", add)
        """,
    )
    assert package.texts("pkg.T.add") == package.texts("pkg.T.plus") == ["(other)"]
    assert package.texts("pkg.b.add") == ["(self, other)"]


@pytest.mark.parametrize(
    "source",
    [
        "from numpy import *",
        "from .missing import *",
        "import os\nfor n in os.environ:\n    globals()[n] = 1",
        "import os\nglobals().update(os.environ)",
        "import os, sys\nsetattr(sys.modules[__name__], os.name, 1)",
        "import sys\nsys.modules[__name__] = object()",
        "import os\ndef add(n):\n    globals()[n] = 1\nadd(os.name)",
        "def export(n):\n    def wrap(f):\n        globals()[n] = f\n    return wrap",
        "def __getattr__(name):\n    return 1",
        "import builder\nbuilder.build(globals())",
        "import x\ndef install(name):\n    setattr(x.find(name), x.name, 1)\ninstall(__name__)",
        "import x\ndef add(n):\n    globals()[n] = 1\ndef set_up():\n    add(x.name)\nset_up()",
        "exec(open('more.py').read())",
    ],
)
def test_a_module_that_may_have_any_name_is_open(source):
    package = with_init("from .b import *", b=source)
    assert package.module("pkg.b").open
    assert package.module("pkg").open


def test_a_getattr_that_answers_known_names_keeps_its_module_closed():
    package = with_init("""
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from .a import f
        _old = {"legacy": 1}
        def __getattr__(name):
            found = _old.get(name)
            if found is not None:
                return found
            if name in {"f"}:
                return load(name)
            raise AttributeError(name)
    """)
    assert not package.module("pkg").open
    assert package.presence("pkg.legacy") == "PRESENT"
    assert package.texts("pkg.f") == ["(x)"]


def test_a_name_imported_only_for_type_checking_is_unknown():
    package = with_init("import typing\nif typing.TYPE_CHECKING:\n    from .a import f")
    assert package.module("pkg").names["f"] is None


def test_an_alias_in_sys_modules_leads_to_the_module():
    package = with_init("import sys\nfrom . import a\nsys.modules['pkg.old'] = a")
    assert package.module("pkg").names["old"] == "pkg.a"


def test_folders_without_init_are_packages_and_other_files_are_ignored():
    package = Package(
        {
            "pkg/deep/a.py": TWO,
            "pkg/data.json": "{",
            "pkg/lib/libthing.so": b"",
            "pkg/not-a-name/b.py": "(",
            "pkg-1.data/purelib/pkg/c.py": TWO,
        }
    )
    modules = {path for path in package.entries if path.endswith(".*")}
    assert modules == {"pkg.*", "pkg.deep.*", "pkg.deep.a.*", "pkg.c.*"}
    assert (package.python_rules, package.warnings) == ({"": True}, ())


def test_an_unparsable_file_is_a_warning_and_unknown_wherever_it_is_re_exported():
    package = Package(
        {
            "pkg/__init__.py": "from .bad import f",
            "pkg/star.py": "from .bad import *",
            "pkg/bad/__init__.py": "def good(): ...\n\ndef f(:\n",
            "pkg/bad/fine.py": TWO,
        }
    )
    (warning,) = package.warnings
    assert "pkg/bad/__init__.py" in warning
    assert "line 3" in warning
    assert package.python_rules == {"": True, "pkg.bad": False, "pkg.bad.fine": True}
    assert package.module("pkg").names["f"] is None
    assert package.module("pkg.star").open


def test_a_compiled_module_is_covered_only_with_a_stub():
    package = Package(
        {
            "pkg/__init__.py": "from ._typed import *",
            "pkg/_blind.cpython-311-x86_64-linux-gnu.so": b"",
            "pkg/_typed.cp311-win_amd64.pyd": b"",
            "pkg/_typed.pyi": "from .a import g\ndef f(x: int = ...) -> int: ...",
            "pkg/a.py": TWO,
        }
    )
    assert package.python_rules == {"": True, "pkg._blind": False}
    assert package.ops_in("pkg") == {"f"}


def test_a_stub_describes_only_what_its_source_leaves_unclear():
    package = Package(
        {
            "pkg/a.py": "import ext\ndef real(x): ...\nmade = ext.make()",
            "pkg/a.pyi": "def real(y): ...\ndef made(z): ...\ndef stale(): ...",
        }
    )
    assert (package.texts("pkg.a.real"), package.texts("pkg.a.made")) == (["(x)"], ["(z)"])
    assert package.module("pkg.a").names["stale"] is None
