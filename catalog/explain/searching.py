"""What to search for, given a text that may be a pasted error."""

from catalog.explain.reading import symptoms as s
from catalog.explain.reading.paste import Paste
from catalog.query.names import ROLE_METHODS
from catalog.query.search import Wanted
from catalog.query.search_text import LONGEST_TEXT


def sought(text: str) -> Wanted | str:
    """Return the name or keyword that an error says is missing, or else the text as it is."""
    # A traceback ends in its error.
    for error in Paste(text.strip()[-LONGEST_TEXT:]).errors():
        match error.symptom:
            case s.BadCall(callee, s.UnexpectedKeyword(keyword)):
                *owner, name = [e for e in callee.split(".") if e not in ROLE_METHODS] or [""]
                return Wanted(name, ".".join(owner), keyword, from_error=True)
            case s.NoName(owner_name, name) | s.NoMember(name, owner_name):
                return Wanted(name, owner_name, from_error=True)
            case s.NoOperator(name, namespace):
                return Wanted(name, namespace, from_error=True)
    return text
