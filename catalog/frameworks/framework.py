"""What a framework's module declares."""

import re
from collections.abc import Mapping
from typing import NamedTuple

Names = tuple[str, ...]
_NOTHING = re.compile("(?!)")


class StubRules(NamedTuple):
    """How a framework's compiled functions differ from the schemas that they are generated from."""

    generated: re.Pattern[str] = _NOTHING
    """Matches where such a function is defined. Its groups, joined by `_`, name the operator."""
    namespace: str = ""
    synonyms: Mapping[str, Names] = {}
    """By keyword, the parameters that it may stand for. The last is a schema's name for it."""
    added: Names = ()
    """The keywords that such a function takes beside the arguments of its schema."""
    by_hand: re.Pattern[str] = _NOTHING
    """Operators that also take orders of arguments, and `by_hand_keywords`, that nothing lists."""
    by_hand_keywords: Names = ()


class CApi(NamedTuple):
    """How a toolkit names the C functions that launch its kernels."""

    prefix: str
    first_stage: str
    """The suffix of the first of the two calls that make a function, which errors name."""
    first_inputs: frozenset[str]
    """What functions call the tensor that is a kernel's first input, in lower case."""


class Framework(NamedTuple):
    project: str
    package: str | None = None
    """The name that is imported. Without one, pip cannot install it."""
    title: str | None = None
    """As its makers write it, where that is not `project`."""
    preferred: bool = False
    """A name that could be either's is tried as this framework's first."""
    aliases: Mapping[str, str] = {}
    """The names under which its own docs import its modules."""
    namespaces: tuple[str, ...] = ()
    """Those of its operator schemas. Other projects only implement or list these."""
    subpackages: Names = ()
    """Those that people write without the package's name."""
    sources: Names = ()
    """What `opcat ingest` takes to read it, where that is not the package index."""
    call_method: str | None = None
    """The method that calling one of its layers runs."""
    callbacks: Names = ()
    """Other methods of a user's classes that it calls."""
    dispatcher: str | None = None
    """The attribute of its package under which every namespace of schemas is found."""
    stubs: StubRules = StubRules()

    tensor: Names = ()
    """The class that its functions mean by `Tensor`."""
    tensor_aliases: re.Pattern[str] = _NOTHING
    tensor_factories: re.Pattern[str] = _NOTHING
    """Functions that return a tensor, and have no annotation to say so."""
    tensor_attributes: re.Pattern[str] = _NOTHING
    fluent_methods: Names = ()
    """Methods that return the object itself."""

    c_api: CApi | None = None
    device: str | None = None
    """The type of device that it adds to the package that it extends."""
    extends: str | None = None
    """The package to which it adds names when it is imported."""
    mounts: Mapping[Names, Names] = {}
    """By their path in that package, its own modules."""
    plugins: Names = ()
    """Once one of these packages is imported, a name that it never had may be the plugin's."""
    plugin_attributes: Names = ()
    """What a plugin may set on any of its modules and classes."""
    plugin_words: re.Pattern[str] = _NOTHING
    """Found in a path that a plugin sets while it runs."""

    local_versions: bool = False
    """Its `__version__` may end in `+cpu`, depending on where the wheel is from."""
    version_class: tuple[str, str] | None = None
    """The `module.Class` of a `__version__` that compares as a version, and its first release."""
    also_called: Names = ()
    """What else a pasted log calls it, before a version."""
