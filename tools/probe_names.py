"""Imports a framework and prints, as JSON, the names that its compiled code provides.

`measure_names.py` runs this with each release's own interpreter, so it needs nothing but that.
"""

import contextlib
import importlib
import json
import re
import sys
from pathlib import Path
from types import ModuleType

# Modules written in Python to which compiled code adds names.
FILLED_MODULES = {
    "torch": ("torch", "torch.cuda", "torch.cuda.sparse", "torch.sparse"),
    "mindspore": (),
}
COMPILED_MODULES = {"torch": "torch._C", "mindspore": "mindspore._c_expression"}


def modules_below(package: str) -> dict[str, ModuleType]:
    return {
        name: module
        for name, module in sorted(sys.modules.items())
        if f"{name}.".startswith(f"{package}.") and isinstance(module, ModuleType)
    }


def classes_in(module: ModuleType) -> dict[str, type]:
    return {name: each for name, each in vars(module).items() if issubclass(type(each), type)}


def compiled_classes(project: str) -> dict[str, list[str]]:
    """Those that users can reach by a public path, or inherit from by one."""
    public = {
        id(ancestor)
        for path, module in modules_below(project).items()
        if "._" not in path
        for name, cls in classes_in(module).items()
        if not name.startswith("_")
        for ancestor in cls.__mro__
    }
    return {
        f"{path}.{name}": sorted(set(dir(cls)) - set(dir(object)))
        for path, module in modules_below(COMPILED_MODULES[project]).items()
        for name, cls in classes_in(module).items()
        if id(cls) in public
    }


def operators(torch: ModuleType) -> dict[str, list[str]]:
    """The namespaces, and the `aten::` ops that native_functions.yaml does not declare."""
    packaged = Path(torch.__file__ or "").parents[1] / "torchgen/packaged/ATen/native"
    text = (packaged / "native_functions.yaml").read_text()
    declared = set(re.findall(r"^- func: ([\w.]+)", text, re.MULTILINE))
    declared.update(*(re.findall(r"[\w.]+", each) for each in re.findall("autogen:(.*)", text)))
    names = {str(schema).partition("(")[0] for schema in torch._C._jit_get_all_schemas()}
    split = [name.partition("::") for name in names]
    return {
        "aten::": sorted({name for space, _, name in split if space == "aten"} - declared),
        "::": sorted({space for space, _, _ in split} - {"aten"}),
    }


def main(project: str) -> None:
    with contextlib.redirect_stdout(sys.stderr):
        package = importlib.import_module(project)
        names = {name: dir(importlib.import_module(name)) for name in FILLED_MODULES[project]}
        names |= compiled_classes(project)
        if project == "torch":
            names |= operators(package)
    json.dump({"release": package.__version__, "names": names}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
