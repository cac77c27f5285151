"""Whether the statements of a `try` raise, and which handler is then entered."""

from catalog.check.code.idioms import ANYTHING
from catalog.check.code.terms import Attempt, Catching, Handled, Mention, OwnModule, Place
from catalog.check.guards.probes import Evaluator
from catalog.check.guards.values import FALSE, TRUE, UNKNOWN, UNKNOWN_GUARD, GuardValue, all_of
from catalog.check.meaning.symbols import only

IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})
CALL_ERRORS = frozenset({"AttributeError", "TypeError"})
_OF_A_MISSING_FEATURE = IMPORT_ERRORS | CALL_ERRORS | {"PackageNotFoundError"}


def catches(handled: frozenset[str], raised: frozenset[str]) -> bool:
    return bool(handled & (raised | ANYTHING))


def succeeds(evaluator: Evaluator, attempt: Attempt) -> GuardValue:
    return all_of(_outcome(evaluator, attempt, each)[0] for each in attempt.mentions)


def is_entered(evaluator: Evaluator, handler: Handled) -> GuardValue:
    explicit = [evaluator.passing(each)[0] for each in handler.raises]
    outcomes, works = [], False
    for attempt in handler.attempts:
        for mention in attempt.mentions:
            outcome, raised = _outcome(evaluator, attempt, mention)
            if outcome.data is False:
                return GuardValue(catches(handler.exceptions, raised), True)
            outcomes.append(outcome)
            works = works or mention.call is not None
    expects_absence = handler.exceptions <= _OF_A_MISSING_FEATURE
    if not handler.attempts or not handler.exceptions & (_OF_A_MISSING_FEATURE | ANYTHING):
        # Operators that are refused raise RuntimeError, but so does much else.
        feature_test = "RuntimeError" in handler.exceptions and any(e.by_release for e in outcomes)
        return (
            UNKNOWN_GUARD if feature_test or any(each.by_release for each in explicit) else UNKNOWN
        )
    whole = all_of(outcomes)
    if any(each.data is not False for each in explicit):
        return UNKNOWN_GUARD if any(each.by_release for each in (whole, *explicit)) else UNKNOWN
    if whole.known and outcomes and (expects_absence or not works):
        return FALSE.given(whole, *explicit)
    if any(each.by_release for each in outcomes) and not (expects_absence and not works):
        return UNKNOWN_GUARD
    # What cannot be seen into may be the framework's: `try: model.compile()`.
    return UNKNOWN_GUARD if whole.is_unknown_guard or handler.exceptions & CALL_ERRORS else UNKNOWN


def _outcome(
    evaluator: Evaluator, attempt: Attempt, mention: Mention
) -> tuple[GuardValue, frozenset[str]]:
    """True if it raises nothing; else what it raises."""
    nested = mention.place is not attempt.place
    reached = evaluator.passing(mention.place)[0] if nested else TRUE
    if reached.data is False:
        return TRUE, frozenset()
    failure = evaluator.probes.installation.failure(mention)
    if failure is None:
        return _of_other_code(evaluator, mention), frozenset()
    if not failure.known:
        return UNKNOWN_GUARD, frozenset()
    if not failure.data or _is_caught_inside(mention.place, attempt.place, failure.data):
        return GuardValue(True, True), frozenset()
    return GuardValue(False, True) if reached.known else UNKNOWN_GUARD, failure.data


def _of_other_code(evaluator: Evaluator, mention: Mention) -> GuardValue:
    if mention.modules:
        term = mention.term
        while owner := getattr(term, "owner", None):
            term = owner
        # One of the user's modules fails to load if a framework lacks what it imports.
        return (
            UNKNOWN_GUARD
            if isinstance(only(evaluator.resolver.meaning(term)), OwnModule)
            else UNKNOWN
        )
    if mention.call:
        return TRUE if evaluator.value(mention.call).known else UNKNOWN
    return TRUE if evaluator.value(mention.term).known else UNKNOWN


def _is_caught_inside(place: Place | None, boundary: Place, raised: frozenset[str]) -> bool:
    ended = 0
    while place and place is not boundary:
        if isinstance(place.step, Catching):
            if place.step.exceptions and not ended and catches(place.step.exceptions, raised):
                return True
            ended = max(ended + (-1 if place.step.exceptions else 1), 0)
        place = place.outer
    return False
