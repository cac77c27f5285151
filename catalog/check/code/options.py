"""`f(**options)`, where the code writes the options out and nothing can change them."""

import ast
from collections import Counter

from catalog.check.code.codebase import Codebase
from catalog.check.code.terms import Called, Constant, Operation, Term, Unbound, Variable

_MOST_OPTIONS = 64


def spell_out_options(codebase: Codebase) -> None:
    """Gives such calls their keywords. Any file may reach a dict, so all must have been read."""
    unpacked = Counter(each for _, sources in codebase.unpackings for each in sources)

    def entries(source: Term) -> dict[str, Term] | None:
        if not isinstance(source, Variable):
            return _written_out(source)
        name = codebase.fresh_values.get(source)
        if name is None or name in codebase.member_readers or len(source.bindings) > 1:
            return None
        is_only_unpacked = len(codebase.readers[source]) == unpacked[source]
        return _written_out(source.bindings[0].term) if is_only_unpacked else None

    for call, sources in codebase.unpackings:
        known = [found for each in sources if (found := entries(each)) is not None]
        for found in known:
            call.keywords |= found
        call.more_keywords = len(known) < len(sources)


def _written_out(term: Term) -> dict[str, Term] | None:
    match term:
        case Called(Unbound("dict"), (), keywords, False, False) if len(keywords) <= _MOST_OPTIONS:
            return keywords
        case Operation(ast.Dict, operands, False) if len(operands) <= 2 * _MOST_OPTIONS:
            pairs = list(zip(operands[::2], operands[1::2], strict=True))
            named = [(k.value, v) for k, v in pairs if isinstance(k, Constant)]
            found = {key: value for key, value in named if isinstance(key, str)}
            return found if len(found) == len(pairs) else None
    return None
