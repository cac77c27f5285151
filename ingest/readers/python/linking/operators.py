"""Operators and methods on names, lists and tables: enough for `__all__` and lazy imports."""

import re
from collections.abc import Mapping, Sequence

from ingest.readers.python.linking.values import (
    UNKNOWN,
    Budget,
    Class,
    Function,
    Grouped,
    Members,
    Module,
    Namespace,
    Opaque,
    Pending,
    Value,
    attribute,
    items,
)
from ingest.readers.python.parsing.expressions import MAX_STRING
from ingest.readers.python.summary import Prose

_STRING_METHODS = frozenset(
    {"startswith", "endswith", "lower", "upper", "isupper", "islower", "split"}
    | {"strip", "lstrip", "rstrip", "removeprefix", "removesuffix"}
)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w*+)(!r)?([^{}]*+)\}")


def truth(value: Value) -> bool | None:
    """None where it cannot be told. Collections are often filled by code that is not followed."""
    return bool(value) if isinstance(value, str | int | None) else None


def operate(operator: str, operands: list[Value], budget: Budget) -> Value:
    match operator, operands:
        case "[]", [container, key]:
            return _item(container, key)
        case "dict", [pairs]:
            return dict(map(_pair, items(pairs)))
        case "+", [Prose(), *_]:
            return _joined_prose(operands, budget)
        case "+", [dict(), *_] if all(isinstance(each, dict) for each in operands):
            tables = [each for each in operands if isinstance(each, dict)]
            budget.spend(sum(map(len, tables)))
            return {key: value for each in tables for key, value in each.items()}
        case "repr", [str(text)]:
            return repr(text)
        case "+", _ if any(isinstance(each, list) for each in operands):
            budget.spend(sum(len(items(each)) for each in operands))
            return [item for each in operands for item in items(each)]
        case "+" | "format", _ if any(isinstance(each, Prose) for each in operands):
            is_known = all(isinstance(each, str | Prose) for each in operands)
            return _joined_prose(operands, budget) if is_known else UNKNOWN
        case "+" | "format", _:
            texts = [each for each in operands if isinstance(each, str)]
            known = len(texts) == len(operands) and sum(map(len, texts)) <= MAX_STRING
            return "".join(texts) if known else UNKNOWN
        case "-", [list(kept), *others]:
            budget.spend(len(kept) + sum(len(items(each)) for each in others))
            gone = {item for each in others for item in items(each) if isinstance(item, str)}
            return [each for each in kept if not (isinstance(each, str) and each in gone)]
        case "==" | "!=", [str() | int() as left, str() | int() as right]:
            return (left == right) == (operator == "==")
        case "in" | "not in", [str(name), container]:
            found = _contains(container, name, budget)
            return UNKNOWN if found is None else found == (operator == "in")
        case "not", [operand]:
            return UNKNOWN if truth(operand) is None else not operand
        case "and" | "or", _:
            return _connect(operands, stop_at=operator == "or")
    return UNKNOWN


def call_method(
    owner: Value,
    name: str,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    budget: Budget,
) -> Value:
    if isinstance(owner, str | Prose) and name == "format" and "**" not in keywords:
        return _formatted(owner, arguments, keywords, budget)
    if isinstance(owner, Prose):
        return owner
    if isinstance(owner, str):
        return _string_method(owner, name, arguments)
    budget.spend(len(items(arguments[0])) if arguments else 1)
    match owner, name, arguments:
        case list(found), "append" | "add" | "insert", [*_, item]:
            found.append(item)
        case list(found), "extend" | "update", [more]:
            found.extend(items(more))
        case list(found), "remove" | "discard", [str(item)] if item in found:
            budget.spend(len(found) // 10)
            found.remove(item)
        case list(found), "union", _:
            return operate("+", [found, *arguments], budget)
        case dict(table), "update", [] | [dict()] if "**" not in keywords:
            table.update(*(each for each in arguments if isinstance(each, dict)), **keywords)
        case dict(table), "setdefault", [str(key), default]:
            return table.setdefault(key, default)
        case dict(table), "values", []:
            budget.spend(len(table))
            return [UNKNOWN if key is None else value for key, value in table.items()]
        case dict(table), "update" | "setdefault", _:
            table[None] = UNKNOWN
        case Members(namespace), "update", [dict() | Members() as table]:
            _update(namespace, table)
        case Members(namespace), "update" | "setdefault", _:
            namespace.open = True
        case Members(namespace), "get", [str(key), *_]:
            return namespace.names.get(key, UNKNOWN)
        case _, "copy" | "keys" | "items", []:
            keys = items(owner)
            budget.spend(len(keys))
            if name == "items":
                return [[key, _item(owner, key)] if key is not UNKNOWN else key for key in keys]
            return list(keys) if name == "keys" or isinstance(owner, list) else owner
    return UNKNOWN


def is_instance(value: Value, kind: Value) -> Value:
    if isinstance(value, Function | Module | Class) and isinstance(kind, Class):
        return UNKNOWN if isinstance(value, Class) and value.summary.metaclasses else False
    if isinstance(value, Function | Module | Class) and isinstance(kind, Opaque):
        expected = {"builtins.type": Class, "types.ModuleType": Module}.get(kind.name)
        return isinstance(value, expected) if expected else UNKNOWN
    return UNKNOWN


def _joined_prose(parts: Sequence[Value], budget: Budget) -> Prose:
    texts = [each.text if isinstance(each, Prose) else each for each in parts]
    known = [each for each in texts if isinstance(each, str)]
    budget.spend(sum(map(len, known)) // 10)
    return Prose("".join(known))


def _formatted(
    template: str | Prose, arguments: Sequence[Value], keywords: Mapping[str, Value], budget: Budget
) -> Value:
    """Prose keeps the placeholders that cannot be filled in."""
    unnamed = iter(arguments)
    given = {**{str(index): each for index, each in enumerate(arguments)}, **keywords}
    unfilled = []

    def filled(field: re.Match[str]) -> str:
        if field[1] is None:
            return field[0][0]
        value = given.get(field[1]) if field[1] else next(unnamed, None)
        text = value.text if isinstance(value, Prose) else value
        if not isinstance(text, str) or field[3]:
            unfilled.append(field[0])
            return field[0]
        budget.spend(1 + len(text) // 10)
        return repr(text) if field[2] else text

    text = _PLACEHOLDER.sub(filled, template if isinstance(template, str) else template.text)
    if isinstance(template, Prose) or "\n" in text or len(text) > MAX_STRING:
        return Prose(text)
    return UNKNOWN if unfilled else text


def _pair(value: Value) -> tuple[str | None, Value]:
    match value:
        case [str(key), item]:
            return key, item
    return None, UNKNOWN


def _update(namespace: Namespace, table: Value) -> None:
    if not isinstance(table, dict):
        table = {key if isinstance(key, str) else None: _item(table, key) for key in items(table)}
    for name, value in table.items():
        if name is None:
            namespace.open = True
        elif name.isidentifier():
            namespace.names[name] = value
            namespace.variables.pop(name, None)
            if isinstance(namespace, Module):
                namespace.imported.add(name)  # copied wholesale, as by `import *`


def _item(container: Value, key: Value) -> Value:
    match container, key:
        case Members(Module() | Class() as namespace), str(name):
            return attribute(namespace, name)
        case dict(table), str(name):
            return table.get(name, UNKNOWN)
        case Grouped(), list():
            return container
        case str(text), int(index) if 0 <= index < len(text):
            return text[index]
        case Class() | Pending() | Opaque(), _:
            # `Base[T]`, which as a base class is `Base`.
            return container
    return UNKNOWN


def _contains(container: Value, name: str, budget: Budget) -> bool | None:
    if isinstance(container, str):
        return name in container
    found = items(container)
    budget.spend(len(found) // 10)
    if name in found:
        return True
    return False if found and all(isinstance(each, str) for each in found) else None


def _connect(operands: Sequence[Value], *, stop_at: bool) -> Value:
    truths = [truth(each) for each in operands]
    if stop_at in truths:
        first = truths.index(stop_at)
        return operands[first] if None not in truths[:first] else stop_at
    if None in truths:
        return UNKNOWN
    return operands[-1] if operands else True


def _string_method(text: str, name: str, arguments: Sequence[Value]) -> Value:
    known = all(isinstance(item, str) for each in arguments for item in items(each))
    if name not in _STRING_METHODS or not known:
        return UNKNOWN
    try:
        result: Value = getattr(text, name)(
            *(tuple(each) if isinstance(each, list) else each for each in arguments)
        )
    except (TypeError, ValueError):
        return UNKNOWN
    return result
