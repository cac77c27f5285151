"""Packages whose names come from tables, through a `__getattr__` or a stand-in module."""

import pytest

from tests.support.python_package import Package, module

STAND_IN = """
    import importlib
    from types import ModuleType
    class Lazy(ModuleType):
        def __init__(self, name, structure):
            super().__init__(name)
            self._homes = {}
            for home, names in structure.items():
                for each in names:
                    self._homes[each] = home
        def __getattr__(self, name):
            if name in self._homes:
                home = importlib.import_module("." + self._homes[name], self.__name__)
                return getattr(home, name)
            raise AttributeError(name)
"""
MODELS = "class Net:\n    def __init__(self, width): ...\nclass Unlisted: ...\n"


def lazy(source, **more):
    files = {"pkg/__init__.py": source, "pkg/_lazy.py": STAND_IN, "pkg/models.py": MODELS}
    return Package(files | {f"pkg/{name}.py": text for name, text in more.items()})


def test_a_stand_in_has_the_names_of_its_table_and_no_others():
    package = lazy("""
        import sys
        from ._lazy import Lazy
        def helper(): ...
        sys.modules[__name__] = Lazy(__name__, {"models": ["Net"]})
    """)
    assert package.texts("pkg.Net", "INIT") == ["(width)"]
    assert package.presence("pkg.Unlisted") == "ABSENT"
    assert package.presence("pkg.helper") == "ABSENT"


@pytest.mark.parametrize("eager", ["TYPE_CHECKING", "TYPE_CHECKING or require.eager"])
def test_a_dummy_for_a_missing_dependency_is_not_said_to_be_there(eager):
    package = lazy(
        f"""
        import sys
        from typing import TYPE_CHECKING
        from elsewhere import objects_of, require
        from ._lazy import Lazy
        dummies, structure = {{}}, {{}}
        try:
            require()
        except ImportError:
            from . import dummy
            dummies.update(objects_of(dummy))
        else:
            structure["models"] = ["Net"]
        if {eager}:
            try:
                require()
            except ImportError:
                from .dummy import *
            else:
                from .models import Net
        else:
            sys.modules[__name__] = Lazy(__name__, structure)
            for name, value in dummies.items():
                setattr(sys.modules[__name__], name, value)
        """,
        dummy="class Net:\n    x = 1\nclass Other:\n    x = 1\n",
    )
    assert package["pkg.Net"].defined_at == "pkg.models.Net"
    assert package.presence("pkg.Other") == "UNKNOWN"


@pytest.mark.parametrize(
    "lookup",
    [
        "if name in _HOMES: return getattr(importlib.import_module(f'pkg.{_HOMES[name]}'), name)",
        "if name == 'Net':\n        from .models import Net\n        return Net",
        "match name:\n        case 'Net':\n"
        "            from .models import Net\n            return Net",
    ],
)
def test_a_modules_getattr_gives_the_names_that_it_looks_up(lookup):
    package = lazy(
        "import importlib\n_HOMES = {'Net': 'models'}\n"
        f"def __getattr__(name):\n    {lookup}\n    raise AttributeError(name)\n"
    )
    assert package["pkg.Net"].defined_at == "pkg.models.Net"
    assert package.presence("pkg.Unlisted") == "ABSENT"


def test_a_getattr_that_may_give_anything_leaves_other_names_unknown():
    package = lazy("import elsewhere\ndef __getattr__(name): return getattr(elsewhere, name)")
    assert package.presence("pkg.Anything") == "UNKNOWN"


def test_tables_of_old_names_keep_their_messages():
    package = lazy("""
        import warnings
        def total(x): ...
        _GOING = {"add_up": ("`pkg.add_up` is deprecated. Use `pkg.total` instead.", total)}
        _GONE = {"summed": "Use `pkg.total` instead."}
        def __getattr__(name):
            if name in _GOING:
                message, value = _GOING[name]
                warnings.warn(message, DeprecationWarning)
                return value
            if name in _GONE:
                raise AttributeError(f"`pkg.{name}` was removed. {_GONE[name]}")
            raise AttributeError(name)
    """)
    assert package["pkg.add_up"].deprecation.replacement == "pkg.total"
    assert not package["pkg.total"].deprecated
    assert package.presence("pkg.summed") == "ABSENT"
    assert package["pkg.summed"].deprecation.replacement == "pkg.total"


def test_a_member_that_a_function_adds_is_not_absent():
    package = lazy("""
        class Frame: ...
        def add_methods(cls, names):
            for name in names:
                setattr(cls, name, lambda self, other: None)
        add_methods(Frame, ["add"])
    """)
    assert package.presence("pkg.Frame.add") != "ABSENT"


def test_a_member_that_an_ancestor_gives_each_subclass_is_not_absent():
    package = lazy("""
        def inject(cls):
            for name in reductions():
                setattr(cls, name, None)
        class Reducing:
            def __init_subclass__(cls): inject(cls)
        class Tagged:
            kind = None
            def __init_subclass__(cls): cls.tag = cls.kind = 1
        class Variable(Reducing): ...
        class Index(Tagged): ...
        class Range(Index): ...
    """)
    paths = ("Variable.sum", "Reducing.sum", "Range.tag", "Range.kind", "Range.sum")
    found = [package.presence(f"pkg.{each}") for each in paths]
    assert found == ["UNKNOWN", "ABSENT", "UNKNOWN", "PRESENT", "ABSENT"]


@pytest.mark.parametrize(
    "source",
    [
        "def build(table):\n for name in messages(): table[name] = 1\nbuild(globals())",
        "def wrap():\n table = globals()\n for name in kernels(): table[name] = 1\nwrap()",
        "builder()(globals())",
        "import sys\ndel sys.modules['pkg']\ninstall()",
        "import sys, types\nclass Redirect(types.ModuleType):\n def __init__(self, old):\n"
        "  super().__init__(old['__name__'])\n  for name in moved(): setattr(self, name, 1)\n"
        "sys.modules[__name__] = Redirect(locals())",
        "import sys, other\nclass Loader:\n def fill(self, module):\n"
        "  module.__dict__.update(other.__dict__)\nLoader().fill(sys.modules['pkg'])",
        "import sys\ndef export(cls):\n setattr(sys.modules[cls.__module__], 'made', cls.made)\n"
        " return cls\n@export\nclass Backend: ...",
    ],
)
def test_a_name_that_a_function_may_put_in_a_module_is_not_absent(source):
    assert Package({"pkg/__init__.py": source}).presence("pkg.made") != "ABSENT"


def test_a_submodule_whose_name_another_has_taken_lacks_nothing():
    package = Package(
        {
            "pkg/__init__.py": "from ._api import distribute",
            "pkg/_api/__init__.py": "",
            "pkg/_api/distribute.py": "class Strategy: ...",
            "pkg/distribute/__init__.py": "",
        }
    )
    assert package.presence("pkg.distribute.Strategy") != "ABSENT"


def test_a_made_function_has_the_signature_of_the_argument_that_it_wraps():
    package = module("""
        import functools
        class Array: ...
        def total(self, axis=None, where=None): ...
        def abstract(name, function):
            @functools.wraps(function)
            def method(*args, **kwargs): ...
            return method
        setattr(Array, "sum", abstract("sum", total))
    """)
    assert package.texts("pkg.Array.sum") == ["(axis=None, where=None)"]


def test_a_stub_describes_a_member_that_the_source_only_forwards():
    package = Package(
        {
            "pkg/__init__.py": """
                import functools, elsewhere
                class Array:
                    def size(self, exact): ...
                def forwarded(function):
                    @functools.wraps(function)
                    def method(*args, **kwargs): ...
                    return method
                setattr(Array, "sum", forwarded(elsewhere.sum))
            """,
            "pkg/__init__.pyi": """
                class Array:
                    def size(self): ...
                    def sum(self, axis=None): ...
            """,
        }
    )
    assert package.texts("pkg.Array.sum") == ["(axis=None)"]
    assert package.texts("pkg.Array.size") == ["(exact)"]
