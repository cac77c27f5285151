"""The tree's own files that a C++ file includes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ingest.readers.cpp.syntax import source_text
from ingest.readers.frameworks.cann.layout import is_released
from ingest.readers.tree import Tree

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)


def included_texts(tree: Tree, texts: Mapping[str, str]) -> dict[str, str]:
    """For each file, the text of all that it includes."""
    by_name: dict[str, set[str]] = defaultdict(set)
    for path in tree.paths if texts else ():
        by_name[posixpath.basename(path)].add(path)
    known = dict(texts)
    includes: dict[str, list[str]] = {}
    while fresh := known.keys() - includes.keys():
        includes |= {path: list(_includes(path, known[path], by_name)) for path in fresh}
        wanted = {place for path in fresh for place in includes[path]} - known.keys()
        known |= tree.parsed(wanted, source_text)
    return {path: "\n".join(known[each] for each in _in_order(path, includes)) for path in texts}


def _includes(path: str, text: str, by_name: Mapping[str, set[str]]) -> Iterator[str]:
    """By a relative path, or by a bare name that only one file has."""
    for name in _INCLUDE.findall(text):
        place = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        if place in by_name.get(posixpath.basename(place), ()):
            yield place
        elif len(namesakes := list(filter(is_released, by_name.get(name, ())))) == 1:
            yield namesakes[0]


def _in_order(path: str, includes: Mapping[str, list[str]]) -> list[str]:
    """All that a file includes, each once, and after what it includes in turn."""
    ordered, seen, waiting = [], {path}, [(path, iter(includes[path]))]
    while waiting:
        if place := next((each for each in waiting[-1][1] if each not in seen), None):
            seen.add(place)
            waiting.append((place, iter(includes[place])))
        else:
            ordered.append(waiting.pop()[0])
    return ordered[:-1]
