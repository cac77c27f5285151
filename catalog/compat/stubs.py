"""Compiled functions, whose stubs are often wrong: the schemas behind them overrule those."""

from collections.abc import Sequence

from catalog.compat.calls import Bound, bind_arguments, refuses
from catalog.compat.operators import Operators
from catalog.compat.outcome import Refused, WrongType
from catalog.compat.reference import Arguments
from catalog.frameworks import framework_of
from catalog.model.log.inventory import Release
from catalog.model.ops.binding import Fault, positional_parameters
from catalog.model.ops.definition import Definition
from catalog.model.ops.generated import generated_from, operators_behind
from catalog.model.ops.signature import Signature


class Stub:
    """One definition in one release. Unless it is generated from schemas, they overrule nothing."""

    def __init__(self, operators: Operators, release: Release, definition: Definition) -> None:
        self._operators, self._release, self._definition = operators, release, definition
        self._rules = framework_of(definition.defined_at).stubs
        self._packet = generated_from(definition) or ""

    def lost_keyword(self, arguments: Arguments) -> str | None:
        """Return a keyword of the call that the operator once took, and that only the stub kept."""
        keywords = set(arguments.call.keywords) - {*self._rules.synonyms, *self._rules.added}
        packets = operators_behind(self._definition)
        now = _names(self._operators.schemas(packets, [self._release])) if keywords else None
        if not now or keywords <= now:
            return None
        earlier = self._operators.schemas(packets, self._operators.before(self._release))
        return min((keywords - now) & _names(earlier), default=None)

    def schemas_take(self, arguments: Arguments, *, on_instance: bool) -> bool:
        return any(not refuses(each, arguments) for each in self._bound(arguments, on_instance))

    def confirms(self, refused: Refused, arguments: Arguments, *, on_instance: bool) -> bool:
        """Return whether it is certain that a call fails which the stub and the schemas refuse."""
        schemas, refusal, rules = self._schemas(), refused.refusal, self._rules
        # A function whose one argument is a list also takes its items: `x.flip(0, 1)`.
        lists = (positional_parameters(each)[on_instance:] for each in schemas)
        unpacks = any(len(each) == 1 and "[" in (each[0].type or "") for each in lists)
        if isinstance(refusal, WrongType):
            variadic = [each.name for each in refused.signature.parameters if each.variadic]
            mistyped = any(isinstance(e, WrongType) for e in self._bound(arguments, on_instance))
            return mistyped or (unpacks and refusal.name in variadic)
        by_hand = rules.by_hand.fullmatch(self._packet)
        if refusal.fault is Fault.UNEXPECTED_KEYWORD:
            known = {*rules.by_hand_keywords, *rules.added, *rules.synonyms, *_names(schemas)}
            return bool(schemas) and not (by_hand and refusal.name in known)
        return bool(schemas) and not (by_hand or unpacks)

    def _schemas(self) -> list[Signature]:
        return self._operators.schemas([self._packet], [self._release]) if self._packet else []

    def _bound(self, arguments: Arguments, on_instance: bool) -> list[Bound]:
        """Bind the call to each schema, with its keywords as written and as a schema names them."""
        kept = tuple(each for each in arguments.keywords if each[0] not in self._rules.added)
        written = Arguments((None,) * on_instance + arguments.positional, kept)
        spelt = written.renamed({name: its[-1] for name, its in self._rules.synonyms.items()})
        return [bind_arguments(each, call) for each in self._schemas() for call in {written, spelt}]


def _names(signatures: Sequence[Signature]) -> set[str]:
    return {each.name for signature in signatures for each in signature.parameters}
