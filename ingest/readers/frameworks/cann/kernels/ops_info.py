"""The ops-info tables that CANN's build writes, one for each chip."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from catalog.model.decoding import decoded
from catalog.model.ops.dtypes import dtype_name
from catalog.model.ops.signature import Parameter
from ingest.readers.frameworks.cann.kernels.forms import (
    TENSOR_TYPES,
    KernelForm,
    Tensor,
    attribute,
    distinct,
)

_NAME = re.compile(r"\w{1,200}", re.ASCII)


class Table(NamedTuple):
    forms: Mapping[str, KernelForm]
    unread: Mapping[str, str]
    """Why not, by kernel. One that is in `forms` too has only its attributes unread."""
    failure: str | None = None
    """Why the file as a whole could not be read."""


def read_table(data: bytes) -> Table:
    try:
        rows = _rows(data)
    except ValueError as error:
        return Table({}, {}, str(error))
    forms, unread = {}, {}
    for name, row in rows.items():
        try:
            forms[name] = _form(row)
            forms[name] = forms[name]._replace(attributes=_attributes(row))
        except KeyError as error:
            unread[name] = f"its entry lacks {error}"
        except ValueError as error:
            unread[name] = str(error)
        except (AttributeError, OverflowError, RecursionError, TypeError):
            unread[name] = "its entry is not laid out as a kernel's"
    return Table(forms, unread)


def read_ai_cpu_table(data: bytes) -> tuple[str, ...] | str:
    """The kernels' names, or why they could not be read."""
    try:
        rows = _rows(data)
    except ValueError as error:
        return str(error)
    return tuple(name for name, row in rows.items() if isinstance(row, dict) and "opInfo" in row)


def _rows(data: bytes) -> dict[str, Any]:
    try:
        rows = json.loads(decoded(data))
    except RecursionError:
        raise ValueError("it nests too deeply") from None
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error})") from None
    if not isinstance(rows, dict) or not all(map(_NAME.fullmatch, rows)):
        raise ValueError("it is not a table of kernels by name")
    return rows


def _form(row: dict[str, Any]) -> KernelForm:
    inputs, outputs = _numbered(row, "input"), _numbered(row, "output")
    columns = [[*map(dtype_name, _listed(each.get("dtype", "")))] for each in inputs + outputs]
    # Lists of different lengths cannot be read across, and state no combination.
    rows = zip(*columns, strict=True) if len({*map(len, columns)}) == 1 else ()
    return KernelForm(_tensors(inputs), None, _tensors(outputs), distinct(rows))


def _numbered(row: dict[str, Any], word: str) -> list[dict[str, str]]:
    keys = (key for key in row.keys() if re.fullmatch(rf"{word}\d+", key))  # noqa: SIM118
    return [row[key] for key in sorted(keys, key=lambda key: int(key.removeprefix(word)))]


def _tensors(entries: list[dict[str, str]]) -> tuple[Tensor, ...]:
    tensors = []
    for entry in entries:
        name, need = entry["name"].strip(), entry.get("paramType", "required").strip().lower()
        if not name:
            raise ValueError("an input or output has no name")
        if need not in TENSOR_TYPES:
            raise ValueError(f"the paramType of {name} is none of {', '.join(TENSOR_TYPES)}")
        tensors.append(Tensor(name, TENSOR_TYPES[need]))
    return tuple(tensors)


def _attributes(row: dict[str, Any]) -> tuple[Parameter, ...]:
    names = _listed(row.get("attr", {}).get("list", ""))
    return tuple(_attribute(name, row[f"attr_{name}"]) for name in names)


def _attribute(name: str, entry: dict[str, Any]) -> Parameter:
    kind, default = entry["type"].strip(), entry.get("defaultValue")
    need = entry.get("paramType", "required" if default is None else "optional").strip().lower()
    if need not in ("required", "optional"):
        raise ValueError(f"the paramType of {name} is neither required nor optional")
    try:
        if kind.lower() in ("str", "string"):
            default = default or ""
        elif isinstance(default, str):
            default = _value(default, kind.lower())
        return attribute(name, kind, need == "required", default)
    except ValueError:
        raise ValueError(f"the default of {name} is no {kind}") from None


def _value(text: str, kind: str) -> Any:
    if "str" in kind:
        return [each.strip("\"'") for each in _listed(text.strip("[]{} "))]
    if not text.strip() or text.strip().lower() == "none":
        return None
    if kind == "float":
        return float(re.sub(r"(?<=[\d.])[fF]$", "", text.strip()))
    plain = text.lower().translate(str.maketrans("{}()", "[][]")).strip()
    return json.loads(f"[{plain}]" if "list" in kind and not plain.startswith("[") else plain)


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]
