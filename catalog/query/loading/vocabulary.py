"""The terms that are near a text, found without reading all the others."""

from string import ascii_lowercase, digits

from sqlalchemy import Connection

from catalog.store.read.terms import NAMES, Terms

_SHORTEST_WITH_A_SLIP = 3
_SHORTEST_WITH_TWO = 10
_LONGEST_WITH_A_SLIP = 80
_RIGHT_AT_FIRST = 3
"""Two slips are forgiven only after this many right characters."""


class Vocabulary:
    """Of one state of the catalog. No index tells which names have a text inside them."""

    def __init__(self) -> None:
        self._asked = False
        self._names: list[str] | None = None

    def containing(self, connection: Connection, text: str) -> list[str]:
        """A command asks once, and leaves it to the database. A server keeps the names."""
        if not self._asked:
            self._asked = True
            return NAMES.containing(connection, text)
        if self._names is None:
            self._names = NAMES.every(connection)
        return [name for name in self._names if text in name]


def misspelt(connection: Connection, terms: Terms, text: str) -> list[str]:
    """The text itself if it is a term, and the terms that are fewest slips away."""
    forgiven = _SHORTEST_WITH_A_SLIP <= len(text) <= _LONGEST_WITH_A_SLIP
    found = terms.existing(connection, {text, *(_one_slip(text) if forgiven else ())})
    if found or len(text) < _SHORTEST_WITH_TWO:
        return sorted(found)
    alike = terms.beginning(connection, text[:_RIGHT_AT_FIRST])
    alike = [each for each in alike if abs(len(each) - len(text)) <= 2]
    if not alike:
        return []
    from rapidfuzz.distance import OSA  # Importing it takes longer than a search.

    return sorted(each for each in alike if OSA.distance(text, each, score_cutoff=2) <= 2)


def _one_slip(text: str) -> set[str]:
    """With a character left out, swapped with the next, replaced or added."""
    found = set()
    for place in range(len(text) + 1):
        head, tail = text[:place], text[place:]
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        for character in ascii_lowercase + digits:
            found |= {head + character + tail[1:], head + character + tail}
    return found
