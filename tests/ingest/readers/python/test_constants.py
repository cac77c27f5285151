"""Constants, variables, enum members, and what gives a module or a class further names."""

import pytest

from tests.support.python_package import Package, module


def test_variables_of_modules_and_classes_and_members_of_enums_are_constants():
    package = module("""
        import enum
        LIMIT = 0x10
        SAME = LIMIT
        table = {}
        class Mode(enum.Enum):
            FAST = 1
        class Net:
            depth = 3
    """)
    paths = ("LIMIT", "SAME", "table", "Mode.FAST", "Net.depth")
    assert {package[f"pkg.{path}"].kind for path in paths} == {"CONSTANT"}
    assert [package[f"pkg.{path}"].value for path in paths] == ["16", "16", None, "1", "3"]
    assert package.presence("pkg.Mode.SLOW") == "ABSENT"


@pytest.mark.parametrize(
    "source",
    ["for x in things(): ...", "if windows():\n    x = 1", "with open(name) as x: ...", "x: int"],
)
def test_a_variable_that_may_be_scratch_is_unknown(source):
    assert module(source).presence("pkg.x") == "UNKNOWN"


def test_a_default_has_the_value_of_its_constant_unless_that_can_change():
    package = module("""
        EPS = 1e-6
        MODE = "a"
        def switch():
            global MODE
        def f(eps=EPS, mode=MODE): ...
    """)
    parameters = package["pkg.f"].signatures[0].parameters
    assert [each.default_value for each in parameters] == ["1e-06", None]


def test_an_attribute_in_a_stub_is_a_property_and_the_stubs_silence_proves_nothing():
    package = Package({"pkg/_C.pyi": "class Tensor:\n    shape: tuple", "pkg/_C.so": b""})
    assert package["pkg._C.Tensor.shape"].kind == "PROPERTY"
    assert package.presence("pkg._C.Tensor.strides") == "UNKNOWN"


def test_a_class_that_only_a_stub_beside_the_source_describes_may_have_more_members():
    package = Package({"a.py": "Pair = make()", "a.pyi": "class Pair:\n    first: int"})
    assert package.presence("a.Pair.second") == "UNKNOWN"


def test_what_a_package_takes_from_its_compiled_code_is_there():
    package = Package(
        {
            "pkg/__init__.py": """
                from typing import Any
                from os import getcwd
                from pkg._C import _Error as Error
            """,
            "pkg/listing.py": """
                import pdb
                from typing import Any
                from other import offered
                __all__ = ["Any", "offered", "pdb"]
            """,
            "pkg/_C.so": b"",
        }
    )
    assert (package.ops_in("pkg"), package.ops_in("pkg.listing")) == ({"Error"}, {"offered"})
    assert package.presence("pkg.Error.args") == "UNKNOWN"


@pytest.mark.parametrize(
    "swap", ["sys.modules[__name__] = Flags(__name__)", "sys.modules[__name__].__class__ = Flags"]
)
def test_a_module_has_the_members_of_an_object_that_stands_in_for_it(swap):
    package = module(f"""
        import sys
        class Flags(ModuleType):
            benchmark = Setting()
            @property
            def engine(self): ...
            def reset(self, hard=False): ...
        {swap}
    """)
    assert package["pkg.benchmark"].kind == package["pkg.engine"].kind == "CONSTANT"
    assert package.texts("pkg.reset") == ["(hard=False)"]
    assert package.presence("pkg.other") == "UNKNOWN"


def test_an_object_has_the_attributes_that_its_hooks_name():
    package = module("""
        class _Flags:
            def __getattr__(self, name):
                if name == "fast":
                    return read()
                elif name == "gone":
                    raise AttributeError("no more")
            def __setattr__(self, key, value):
                if key == "level":
                    write(value)
        flags = _Flags()
    """)
    found = [package.presence(f"pkg.flags.{name}") for name in ("fast", "level", "gone")]
    assert found == ["PRESENT", "PRESENT", "UNKNOWN"]


def test_a_class_that_registers_members_may_have_any():
    package = module("""
        class Backend:
            @classmethod
            def register(cls, name):
                setattr(Backend, name.upper(), name)
    """)
    assert package.presence("pkg.Backend.HCCL") == "UNKNOWN"


def test_what_python_gives_every_module_is_not_absent():
    package = module("from __future__ import annotations")
    assert {package.presence(f"pkg.{name}") for name in ("__file__", "annotations")} == {"UNKNOWN"}


def test_names_are_followed_through_chained_lists_and_lookups_in_globals():
    package = module("""
        from itertools import chain
        def run(x): ...
        for name in chain(["first"], ["second"]):
            globals()[name] = globals().get("run")
    """)
    assert package["pkg.first"] is package["pkg.second"] is package["pkg.run"]
    assert package.presence("pkg.third") == "ABSENT"


def test_two_branches_that_disagree_on_a_constructor_leave_it_unknown():
    package = module("""
        if enabled():
            class Script:
                def __init__(self, compiled): ...
                def run(self, x): ...
        else:
            class Script:
                def __init__(self, arg=None): ...
                def run(self, x): ...
    """)
    assert package.texts("pkg.Script", "INIT") is None
    assert package.texts("pkg.Script.run") == ["(x)"]


@pytest.mark.parametrize(
    ("maker", "header"),
    [
        ("class Model: ...", "class Car(Model):"),
        ("class Meta(type): ...", "class Car(metaclass=Meta):"),
        ("def model(cls): ...", "@model\nclass Car:"),
    ],
)
def test_dataclass_transform_gives_an_init(maker, header):
    source = (
        f"@dataclass_transform(kw_only_default=True, field_specifiers=(column,))\n{maker}\n"
        f"{header}\n    make: str\n    year: int = column(default=1999)"
    )
    assert module(source).texts("pkg.Car", "INIT") == ["(*, make, year=1999)"]


def test_a_patch_that_may_apply_leaves_an_inherited_method_present():
    package = Package(
        {
            "pkg/__init__.py": "class Base:\n    def expand(self): ...\nclass Tensor(Base): ...",
            "pkg/extra.py": "from pkg import Tensor\nTensor.expand = Tensor.bind = unread",
        }
    )
    assert package.presence("pkg.Tensor.expand") == "PRESENT"
    assert package.presence("pkg.Tensor.bind") == "UNKNOWN"
