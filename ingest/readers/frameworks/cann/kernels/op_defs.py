"""Kernels from the `OpDef` classes that `OP_ADD` registers."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from catalog.model.ops.signature import Parameter
from ingest.readers.cpp.evaluation import Evaluator, following
from ingest.readers.cpp.macros import Macros
from ingest.readers.cpp.syntax import parse
from ingest.readers.cpp.translation_unit import TranslationUnit
from ingest.readers.cpp.values import LValue, Scope, StepBudget, Unfollowable
from ingest.readers.frameworks.cann.kernels.forms import (
    AI_CPU,
    TENSOR_TYPES,
    KernelForm,
    Tensor,
    distinct,
)
from ingest.readers.frameworks.cann.kernels.op_def_api import (
    CANN,
    Config,
    DeclaredTensor,
    OpDefBuilder,
)

MOST_COMBINATIONS = 100_000
END_OF_INCLUDES = "\n\0"
_SUBCLASS = re.compile(r"\bclass\s++(\w{1,200})\s*+:\s*+public\s++(?:\w++::)?OpDef\b", re.ASCII)
_CONFIG = re.compile(r"\bREGISTER_OP_AICORE_CONFIG\s*\(\s*(\w{1,200})\s*,\s*(\w{1,200})\s*,")
_CONFIG_AS_VARIABLE = (
    "#define REGISTER_OP_AICORE_CONFIG(op, chip, ...) auto config_of_##op##_##chip = __VA_ARGS__;"
)
_PLACEHOLDER = "max"
"""`DT_MAX`, which a class lists when it leaves the dtypes to each chip's config."""


class OpClass(NamedTuple):
    common: Config
    attributes: tuple[Parameter, ...]
    chips: Mapping[str, Config]
    on_ai_cpu: bool
    unnamed_chip: str | None
    """Why the name of some further chip is not known."""


class Registered(NamedTuple):
    """By one file."""

    classes: dict[str, OpClass]
    configs: dict[str, dict[str, Config]]
    """By kernel and chip: those that it adds to a class in another file."""
    unread: dict[str, str]
    """Why not, by kernel."""


def added_names(text: str) -> list[str]:
    return re.findall(r"\bOP_ADD\s*\(\s*(\w{1,200})\s*[,)]", text, re.ASCII)


def read_op_defs(unit: bytes) -> Registered:
    """`unit` is what the file includes, END_OF_INCLUDES, then the file, all without comments."""
    included, _, own = unit.decode().rpartition(END_OF_INCLUDES)
    found, configs, budget = Registered({}, {}, {}), _CONFIG.findall(own), StepBudget()
    try:
        with following():
            macros = Macros(budget)
            included = macros.expanded(f"{_CONFIG_AS_VARIABLE}\n{included}")
            own = macros.expanded(own)
    except Unfollowable as error:
        names = [*added_names(own), *(name for name, _ in configs)]
        return found._replace(unread=dict.fromkeys(names, str(error)))
    root = parse(included + own)
    program = TranslationUnit(root)
    if root.has_error and not added_names(own):
        found.unread.update(dict.fromkeys(_SUBCLASS.findall(own), "the file does not parse"))
    for name, chip in [*((name, None) for name in added_names(own)), *configs]:
        evaluator = Evaluator(program, CANN, budget)
        try:
            with following():
                if chip is None:
                    found.classes[name] = _class(evaluator, name)
                else:
                    found.configs.setdefault(name, {})[chip] = _config(evaluator, name, chip)
        except Unfollowable as error:
            found.unread[name] = str(error)
    return found


def _class(evaluator: Evaluator, name: str) -> OpClass:
    definition = evaluator.program.type(name)
    built = definition and evaluator.instance(definition, [LValue.of(name)]).base
    if not isinstance(built, OpDefBuilder):
        raise Unfollowable("its OpDef class was not found")
    core = built.ai_core
    if core.unnamed and not core.chips:
        raise Unfollowable(core.unnamed)
    return OpClass(built.config(), built.attributes(), core.chips, built.on_ai_cpu, core.unnamed)


def _config(evaluator: Evaluator, name: str, chip: str) -> Config:
    function = evaluator.look_up(f"config_of_{name}_{chip}", Scope())
    if function is None:
        raise Unfollowable(f"its config for {chip} was not found")
    config: Config = evaluator.invoke(function.value, []).config()
    return config


def forms_of(
    found: OpClass, more_chips: Mapping[str, Config]
) -> dict[str | None, KernelForm | None]:
    """Raises Unfollowable."""
    chips = {**found.chips, **more_chips}
    if found.on_ai_cpu and not chips:
        return {AI_CPU: None}
    by_config = {config: _form(found, config) for config in {*chips.values()} or {Config()}}
    forms: dict[str | None, KernelForm | None] = {chip: by_config[chips[chip]] for chip in chips}
    return (forms or {None: by_config[Config()]}) | ({AI_CPU: None} if found.on_ai_cpu else {})


def _form(found: OpClass, config: Config) -> KernelForm:
    inputs = _replaced(found.common.inputs, config.inputs)
    outputs = _replaced(found.common.outputs, config.outputs)
    combinations = _combinations(inputs + outputs)
    return KernelForm(_tensors(inputs), found.attributes, _tensors(outputs), combinations)


def _tensors(declared: Sequence[DeclaredTensor]) -> tuple[Tensor, ...]:
    return tuple(Tensor(each.name, each.type or TENSOR_TYPES["required"]) for each in declared)


def _replaced(
    common: Sequence[DeclaredTensor], own: Sequence[DeclaredTensor]
) -> list[DeclaredTensor]:
    tensors = {each.name: each for each in common}
    for each in own:
        before = tensors.get(each.name, each)
        stated = each if each.dtypes or each.follows else before
        tensors[each.name] = stated._replace(type=each.type or before.type)
    return list(tensors.values())


def _combinations(tensors: Sequence[DeclaredTensor]) -> tuple[tuple[str, ...], ...]:
    leaders = [_leader(tensors, index) for index in range(len(tensors))]
    own = {index: tensors[index] for index in sorted(set(leaders))}
    if not own or any(not each.dtypes or _PLACEHOLDER in each.dtypes for each in own.values()):
        return ()
    across = [index for index in own if not own[index].multiplies]
    free = [index for index in own if own[index].multiplies]
    if len({len(own[index].dtypes) for index in across}) > 1:
        raise Unfollowable("its lists of dtypes differ in length")
    rows = set(zip(*(own[index].dtypes for index in across), strict=True)) or {()}
    choices = [set(own[index].dtypes) for index in free]
    if len(rows) * math.prod(map(len, choices)) > MOST_COMBINATIONS:
        raise Unfollowable(f"it has more than {MOST_COMBINATIONS:,} combinations of dtypes")
    columns = [(across + free).index(leader) for leader in leaders]
    whole = (row + choice for row in rows for choice in product(*choices))
    return distinct([row[column] for column in columns] for row in whole)


def _leader(tensors: Sequence[DeclaredTensor], index: int) -> int:
    """The parameter whose dtype this one takes."""
    names = [each.name for each in tensors]
    for _ in tensors:
        followed = tensors[index].follows
        if followed is None:
            return index
        if followed not in names:
            break
        index = names.index(followed)
    raise Unfollowable(f"{names[index]} follows no parameter that has dtypes")
