"""Stand-ins for the classes with which an `OpDef` declares a kernel, noting what they are told."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from catalog.model.ops.dtypes import dtype_name
from catalog.model.ops.signature import Parameter
from ingest.readers.cpp.evaluation import Outside
from ingest.readers.cpp.values import Foreign, LazyArguments, Symbol, Unfollowable
from ingest.readers.frameworks.cann.kernels.forms import TENSOR_TYPES, attribute

# `ge::DataType`, by number: an attribute's default may be one.
_DTYPES = (
    "FLOAT FLOAT16 INT8 INT32 UINT8 RESERVED INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING "
    "DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE "
    "STRING_REF DUAL VARIANT BF16 UNDEFINED INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8 FLOAT8_E5M2 "
    "FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2"
)
_NUMBERS = {f"DT_{name}": number for number, name in enumerate(_DTYPES.split())}
_NAMES = {number: dtype_name(name) for name, number in _NUMBERS.items()}
_ENUMERATOR = re.compile(
    r"(?:\w+::)*(?:(?:FORMAT_|FollowType::)\w+|REQUIRED|OPTIONAL|DYNAMIC|VIRTUAL)|ge::DT_\w+"
)
_ATTRIBUTE_KIND = re.compile("(List)*(Int|Float|Bool|String)")
_WITHOUT_BEARING = re.compile(
    "(UnknownShape)?Format(List|ForBinQuery)?|DataTypeForBinQuery|(Auto|Ignore)Contiguous"
    "|ValueDepend|Scalar(List)?|InitValue|Version|Comment|OutputShapeDependOnCompute"
)


class DeclaredTensor(NamedTuple):
    name: str
    type: str | None = None
    dtypes: tuple[str, ...] = ()
    multiplies: bool = False
    """Each of its dtypes goes with every combination of the others."""
    follows: str | None = None


class Config(NamedTuple):
    inputs: tuple[DeclaredTensor, ...] = ()
    outputs: tuple[DeclaredTensor, ...] = ()


class _Ignored(Foreign):
    def call(self, method: str, arguments: LazyArguments) -> Any:
        return self


class _TensorBuilder(Foreign):
    def __init__(self, declared: DeclaredTensor) -> None:
        self.declared = declared

    def call(self, method: str, arguments: LazyArguments) -> Any:
        if not _WITHOUT_BEARING.fullmatch(method):
            self.declared = self.declared._replace(**_stated(method, arguments))
        return self

    def copy(self) -> "_TensorBuilder":
        return _TensorBuilder(self.declared)


def _stated(method: str, arguments: LazyArguments) -> dict[str, Any]:
    match method, arguments():
        case "ParamType", [Symbol(need)]:
            return {"type": TENSOR_TYPES["optional" if need == "VIRTUAL" else need.lower()]}
        case "DataType" | "DataTypeList", [[list() as dtypes]] | [list() as dtypes]:
            return {"dtypes": tuple(map(_dtype, dtypes)), "multiplies": method == "DataTypeList"}
        case ("Follow" | "To", [str() as name]) | (
            "Follow",
            [str() as name, Symbol("ALL" | "DTYPE")],
        ):
            return {"follows": name}
        case "Follow", [str(), Symbol()]:
            return {}
        case "To", [dtype]:
            return {"dtypes": (_dtype(dtype),), "multiplies": True}
    raise Unfollowable(f"cannot follow `.{method}(...)`")


def _dtype(value: Any) -> str:
    if isinstance(value, Symbol) and value.name.startswith("DT_"):
        return dtype_name(value.name)
    if type(value) is not int or value not in _NAMES:
        raise Unfollowable("a list of dtypes holds something else")
    return _NAMES[value]


class _AttributeBuilder(Foreign):
    def __init__(self, name: str) -> None:
        self._name, self._required = name, True
        self._kind: str | None = None
        self._default: Any = None

    def call(self, method: str, arguments: LazyArguments) -> Any:
        if method == "AttrType":
            self._required = {"REQUIRED": True, "OPTIONAL": False}[arguments()[0].name]
        elif _ATTRIBUTE_KIND.fullmatch(method):
            # Given no value, the build writes the type's zero into the table.
            zero: Any = [] if method.startswith("List") else "" if method == "String" else 0
            self._kind, self._default = method, next(iter(arguments()), zero)
            if isinstance(self._default, list) and zero != []:
                self._default = next(iter(self._default), zero)
            if self._default is None:
                raise Unfollowable(f"the default of {self._name} is not known")
        elif not _WITHOUT_BEARING.fullmatch(method):
            raise Unfollowable(f"cannot follow `.{method}(...)`")
        return self

    def parameter(self) -> Parameter:
        if self._kind is None:
            raise Unfollowable(f"the attribute {self._name} has no type")
        return attribute(self._name, self._kind, self._required, self._default)


class ConfigBuilder(Foreign):
    """`OpAICoreConfig`. Its other methods set flags for the compiler."""

    def __init__(self, config: Config | None = None) -> None:
        inputs, outputs = config or Config()
        self._tensors = {"Input": _builders(inputs), "Output": _builders(outputs)}

    def call(self, method: str, arguments: LazyArguments) -> Any:
        if method not in self._tensors:
            return self
        name = _name(arguments()[0])
        return self._tensors[method].setdefault(name, _TensorBuilder(DeclaredTensor(name)))

    def copy(self) -> "ConfigBuilder":
        return ConfigBuilder(self.config())

    def config(self) -> Config:
        inputs, outputs = self._tensors.values()
        return Config(*(tuple(b.declared for b in each.values()) for each in (inputs, outputs)))


def _builders(tensors: Iterable[DeclaredTensor]) -> dict[str, _TensorBuilder]:
    return {each.name: _TensorBuilder(each) for each in tensors}


def _name(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[\w.-]{1,200}", value := value.strip()):
        raise Unfollowable("a name is not one word")
    return value


class _AiCore(Foreign):
    def __init__(self) -> None:
        self.chips: dict[str, Config] = {}
        self.unnamed: str | None = None
        """Why some chip's name is not known: the build may define it."""

    def call(self, method: str, arguments: LazyArguments) -> Any:
        if method != "AddConfig":
            return self
        try:
            chip = _name(arguments(first=1)[0])
        except Unfollowable as error:
            self.unnamed = str(error)
        else:
            config = arguments()[1:]
            self.chips[chip] = config[0].config() if config else Config()
        return self


class OpDefBuilder(ConfigBuilder):
    def __init__(self) -> None:
        super().__init__()
        self.ai_core = _AiCore()
        self.on_ai_cpu = False
        self._attributes: dict[str, _AttributeBuilder] = {}

    def has(self, method: str) -> bool:
        own = ("Input", "Output", "Attr", "AICore", "AICPU", "MC2", "FormatMatchMode")
        return method in own or method.startswith("SetInfer")

    def call(self, method: str, arguments: LazyArguments) -> Any:
        if method == "Attr":
            name = _name(arguments()[0])
            return self._attributes.setdefault(name, _AttributeBuilder(name))
        if method in ("AICPU", "MC2"):
            self.on_ai_cpu |= method == "AICPU"
            return _Ignored()
        return self.ai_core if method == "AICore" else super().call(method, arguments)

    def attributes(self) -> tuple[Parameter, ...]:
        return tuple(each.parameter() for each in self._attributes.values())


def _constant(written: str) -> Any:
    name = written.rpartition("::")[2]
    if name in _NUMBERS:
        return _NUMBERS[name]
    return Symbol(name) if _ENUMERATOR.fullmatch(written) else None


CANN = Outside(_constant, {"OpDef": OpDefBuilder, "OpAICoreConfig": ConfigBuilder})
