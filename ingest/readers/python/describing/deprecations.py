"""What a package says of those of its ops and parameters that are on their way out."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import Parameter, Signature
from catalog.model.ops.spelling import is_named_constant
from ingest.readers.python.describing.conventions import Conventions
from ingest.readers.python.describing.mentions import paths_meant
from ingest.readers.python.linking import functions
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    Class,
    Function,
    Module,
    Namespace,
    final,
)
from ingest.readers.python.prose import deprecations as prose
from ingest.readers.python.prose.sections import DOCSTRINGS_REMEMBERED, sections_of
from ingest.readers.python.summary import Behaviour, Call, Constant, Prose, Warn, Words
from ingest.readers.python.wrapping.decorators import Decorators

_MAX_DELEGATES = 3
_MAX_REPLACEMENTS = 10
_QUIET = Behaviour()
# Its job is to warn or raise on behalf of another.
_MESSENGER = re.compile(r"warn|deprecation|raise|error|throw|fail", re.IGNORECASE)
_SUCCESSOR = re.compile(r"replace|alternative|substitute|instead|use_instead|new")
_OF_PARAMETERS = re.compile(r"_*deprecated?_\w*(?:arg|param)\w*")


class Deprecations:
    def __init__(self, program: Program, conventions: Conventions, decorators: Decorators) -> None:
        self._decorators = decorators
        self._program = program
        self._conventions = conventions

    def of_function(self, function: Function, path: str, owner: Class | None) -> Deprecation | None:
        names = {function.summary.name, path.rpartition(".")[2]}
        said = list(self._said_by(function, path, names)) if _may_be_deprecated(function) else []
        return self._of(said, function, owner) or self._indirect([function], names, function, owner)

    def of_class(self, cls: Class, path: str, methods: Sequence[Function]) -> Deprecation | None:
        """`methods` are its own that every user calls."""
        names = {cls.summary.name}
        said = [self._conventions.wording(cls.mark, path)] if cls.mark else []
        parameters: set[str] = set()
        for method in methods:
            parameters |= _parameters(method.signatures)
            said += self._said_by(method, path, names)
        said += _documented(cls.summary.docstring, names, parameters)
        return self._of(said, cls, None) or self._indirect(methods, names, cls, None)

    def of_module(self, module: Module) -> Deprecation | None:
        names = {module.name.rpartition(".")[2]}
        said: list[str | None] = [*self._warned(module.warnings, module, names, module.names)]
        said += _documented(module.docstring, names, module.names)
        return self._of(said, module, None)

    def removal(self, function: Function, owner: Class | None) -> Deprecation | None:
        """For a function that does nothing but raise an error which says that it is gone."""
        summary = function.summary
        if not summary.behaviour or function.is_conditional or summary.name.startswith("__"):
            return None
        refuser = self._refuser(function)
        if refuser is None or _MESSENGER.search(summary.name):
            return None
        # A module of the same name can still be imported, so that path is not gone.
        if owner is None and summary.name in function.module.submodules:
            return None
        if not all(map(functions.is_transparent, summary.decorators)):
            return None
        behaviour = refuser.summary.behaviour or _QUIET
        text = self._text(behaviour.refusal, refuser.module)
        own = _parameters(function.signatures) if refuser is function else set()
        found = self._of([text], function, owner) if prose.says_gone(text, own) else None
        is_computed = behaviour.computes or any(f"{{{each}}}" in text for each in own)
        return found and found.changed(indirect=is_computed)

    def on_parameters(
        self,
        signatures: tuple[Signature, ...],
        function: Function | None,
        classes: Sequence[Class] = (),
    ) -> tuple[Signature, ...]:
        """For a constructor, `classes` go from the one that defines it to the one called."""
        own = [each.summary.docstring for each in classes[:1]]
        inherited = [each.summary.docstring for each in classes[:0:-1]]
        warned: list[tuple[str, str]] = []
        indirect: list[tuple[str, str]] = []
        if function:
            own.append(function.docstring)
            for name, text, is_indirect in self._warned_parameters(function):
                (indirect if is_indirect else warned).append((name, text))
        said = [*warned, *(each for text in own for each in _documented_parameters(text))]
        indirect += (each for text in inherited for each in _documented_parameters(text))
        for text in filter(prose.may_deprecate, own + inherited):
            indirect += prose.labelled_parameters(sections_of(text))
        if not (said or indirect):
            return signatures
        names = _parameters(signatures)
        found = _of_parameters(indirect, names, indirect=True) | _of_parameters(said, names)
        return tuple(
            each.changed(
                parameters=tuple(_with_notice(p, found.get(p.name)) for p in each.parameters)
            )
            for each in signatures
        )

    def _said_by(
        self, function: Function, path: str, names: Collection[str]
    ) -> Iterator[str | None]:
        """The messages that deprecate it, best first. None is a mark without one."""
        if function.mark and not self._decorators.deprecates_keywords(function):
            yield self._conventions.wording(function.mark, path)
        parameters = _parameters(function.signatures)
        behaviour = function.summary.behaviour or _QUIET
        if behaviour.warnings and not _MESSENGER.search(function.summary.name):
            yield from self._warned(behaviour.warnings, function.module, names, parameters)
        is_legacy_call = function.summary.name == "__call__"
        is_plain_refusal = behaviour.refusal and not behaviour.computes
        if is_plain_refusal and not (is_legacy_call or _MESSENGER.search(function.summary.name)):
            yield from filter(prose.says_gone, [self._text(behaviour.refusal, function.module)])
        yield from _documented(function.docstring, names, parameters)

    def _warned(
        self,
        warnings: Iterable[Warn],
        module: Module,
        names: Collection[str],
        parameters: Collection[str],
    ) -> Iterator[str]:
        for words, by_category, indirect in warnings:
            text = "" if indirect else self._text(words, module)
            if text and prose.warns_of_op(text, names, parameters, by_category):
                yield text

    def _indirect(
        self,
        functions: Iterable[Function],
        names: Collection[str],
        op: Function | Class,
        owner: Class | None,
    ) -> Deprecation | None:
        """What a helper's warning or a copied docstring says, if it names the op."""
        texts: list[str] = []
        for function in functions:
            for warning in (function.summary.behaviour or _QUIET).warnings:
                if warning.indirect and not _MESSENGER.search(function.summary.name):
                    texts += self._messages(warning.words, function.module)
            if prose.may_deprecate(function.copied_docstring):
                texts += sections_of(function.copied_docstring).blocks
        found = self._of(
            list(filter(None, (prose.names_op(each, names) for each in texts))), op, owner
        )
        return found and found.changed(indirect=True)

    def _messages(self, words: Words, module: Module) -> list[str]:
        """The words themselves, or those of the function that they name, even if it warns once."""
        helper = None if isinstance(words, str) else final(module.names.get(words.name))
        if not isinstance(helper, Function):
            return [self._text(words, module)]
        behaviour = helper.summary.behaviour or _QUIET
        warnings = (*behaviour.warnings, *behaviour.occasional_warnings)
        return [self._text(each.words, helper.module) for each in warnings]

    def _warned_parameters(self, function: Function) -> Iterator[tuple[str, str, bool]]:
        """Each with its message, and whether that is indirect."""
        behaviour = function.summary.behaviour or _QUIET
        for warning in (*behaviour.warnings, *behaviour.occasional_warnings):
            for name, text in prose.parameters_in(self._text(warning.words, function.module)):
                yield name, text, warning.indirect
        for name, expression in function.summary.decorators:
            if isinstance(expression, Call) and _OF_PARAMETERS.fullmatch(name):
                given = (*expression.arguments, *(each for _, each in expression.keywords))
                texts = [each.value for each in given if isinstance(each, Constant)]
                if texts and isinstance(texts[0], str):
                    message = next((str(each) for each in texts if " " in str(each)), "")
                    yield texts[0], message, False

    def _refuser(self, function: Function) -> Function | None:
        """Itself if it only raises, or the function of that kind which is all that it calls."""
        for _ in range(_MAX_DELEGATES):
            behaviour = function.summary.behaviour or _QUIET
            if behaviour.refusal:
                return None if function.is_conditional else function
            if not behaviour.delegate:
                break
            scope = Scope(function.module, Namespace())
            self._program.run(behaviour.imports, scope)
            callee = final(self._program.evaluate(behaviour.delegate, scope))
            if not isinstance(callee, Function):
                break
            function = callee
        return None

    def _text(self, words: Words | None, module: Module) -> str:
        value = words if isinstance(words, str) else words and final(module.names.get(words.name))
        return value.text if isinstance(value, Prose) else value if isinstance(value, str) else ""

    def _of(
        self, said: Sequence[str | None], op: Function | Class | Module, owner: Class | None
    ) -> Deprecation | None:
        if not said:
            return None
        texts = list(filter(None, said))
        names = [name for text in texts for name in prose.replacements_in(text)]
        mark = None if isinstance(op, Module) else op.mark
        named = [
            value for key, value in (mark.keywords if mark else {}).items() if _SUCCESSOR.match(key)
        ]
        # Of several, one that keeps the op's own name is its successor.
        own = "" if isinstance(op, Module) else op.summary.name
        names.sort(key=lambda name: name.rpartition(".")[2] != own)
        names[:0] = (each for each in named if isinstance(each, str) and is_named_constant(each))
        paths = paths_meant(names[:_MAX_REPLACEMENTS], op, owner, self._program.modules)
        return Deprecation.naming(prose.message_of(texts[0]) if texts else None, paths)


def _may_be_deprecated(function: Function) -> bool:
    behaviour = function.summary.behaviour
    return bool(
        function.mark or (behaviour and (behaviour.warnings or behaviour.refusal))
    ) or prose.may_deprecate(function.docstring)


def _parameters(signatures: Iterable[Signature] | None) -> set[str]:
    return {each.name for signature in signatures or () for each in signature.parameters}


def _documented(docstring: str, names: Collection[str], parameters: Collection[str]) -> list[str]:
    if not prose.may_deprecate(docstring):
        return []
    found = prose.in_docstring(sections_of(docstring), names, parameters)
    return [found] if found else []


def _documented_parameters(docstring: str) -> Iterable[tuple[str, str]]:
    return _parameters_in(docstring) if prose.may_deprecate(docstring) else ()


@lru_cache(maxsize=DOCSTRINGS_REMEMBERED)
def _parameters_in(docstring: str) -> tuple[tuple[str, str], ...]:
    return tuple(prose.parameters_in_docstring(sections_of(docstring)))


def _with_notice(parameter: Parameter, said: Deprecation | None) -> Parameter:
    """What a decorator does with it outranks what the words recommend."""
    known = parameter.deprecation
    if said and known and known.replacement:
        said = known.changed(message=said.message or known.message, indirect=said.indirect)
    return parameter.changed(deprecation=said) if said else parameter


def _of_parameters(
    said: Sequence[tuple[str, str]], names: set[str], *, indirect: bool = False
) -> dict[str, Deprecation]:
    found = {}
    for name in names.intersection(each for each, _ in said):
        texts = [text for each, text in said if each == name]
        named = (each for text in texts for each in prose.replacements_in(text))
        others = list(dict.fromkeys(each for each in named if each in names and each != name))
        notice = Deprecation.naming(prose.message_of(texts[0]) or None, others)
        found[name] = notice.changed(indirect=indirect)
    return found
