"""Whether words deprecate an op or one of its parameters, and what they say to use instead.

Mentioning a deprecation is not enough: it has to be of the thing itself, in all of its uses.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from ingest.readers.python.parsing.spelling import escaped
from ingest.readers.python.prose.sections import Sections

MAX_MESSAGE = 600
MAX_SEARCHED = 4_000

_ROLE = re.compile(r"(?::\w++)++:`[~!.]?([^`<]*+)(?:<~?([^`>]*+)>)?`")
_CODE = r"""[`'"*]*+([A-Za-z_][\w.]*+)(?:\([^()]{0,100}+\))?[`'"*]*+"""
_OP = r"(?:function|method|class|api|interface|operator|op|module|package|property|decorator|layer)"
_ARGUMENT = r"(?:keyword argument|argument|arg|parameter|param|kwarg|keyword|option|flag)"
_GOING = (
    r"(?:(?:is|was|has been)(?: now| being| already)? deprecated"
    r"|will be (?:deprecated and )?(?:removed|deleted))"
    r"(?! (?:for (?!now|good)|when|if|on |with |by default|in (?:the )?(?:case|graph|\w+ mode)))"
)
_START = r"(?:^|[.!:\]] |^\W++)"
_OP_GOES = re.compile(
    rf"(?:{_START}|, (?=this ))"
    rf"(?:(?:this|the) (?:\w++ )?{_OP}|(?:the )?(?:{_OP} )?{_CODE}(?: {_OP})?) {_GOING}",
    re.IGNORECASE,
)
_ARGUMENT_GOES = re.compile(
    rf"(?:{_START}|, )(?:(?:the|this) )?(?:optional )?(?:{_ARGUMENT} )?{_CODE}(?: {_ARGUMENT})?"
    rf"(?: (?:of|in|to|for) (?:the )?\S++(?: {_OP})?)? {_GOING}",
    re.IGNORECASE,
)
_THIS_ARGUMENT_GOES = re.compile(
    rf"{_START}(?:(?:this|the) {_ARGUMENT}|it) {_GOING}", re.IGNORECASE
)
_LABEL = re.compile(
    r"\W*+deprecated(?:\W*+$| ?[-.:,;!)\]*(]| (?:alias|since|in|as of|version|use|please|and)\b)",
    re.IGNORECASE,
)
_DIRECTIVE = re.compile(r"\.\. deprecated::[ \t]*+(\S*+)", re.IGNORECASE)
_ADMONITION = re.compile(r"^(?:\.\. (?:warning|note|attention|caution|danger)::|(?:Warning|Note):)")
_SOME_USES = re.compile(
    r"\b(?:passing|setting|specifying|behaviou?r|default value|argument|parameter|kwarg"
    r"|keyword|instantiat\w++|subclassing)s?\b",
    re.IGNORECASE,
)
_SOME_VALUES = re.compile(
    r"\b(?:passing|setting|specifying|value|support for)s?\b|\w=\S++ is deprecated", re.IGNORECASE
)
_BULLET = re.compile(r"^[-*] ", re.MULTILINE)
_VERSION_NOTE = re.compile(r"\.\. (?:deprecated|versionchanged)::[ \t]*+\S*+", re.IGNORECASE)
_SAYS_DEPRECATED = re.compile(
    r"(?<!will be )(?<!soon be )(?<!to be )(?<!may be )deprecated|deprecation"
    r"|will be (?:deprecated and )?(?:removed|deleted)",
    re.IGNORECASE,
)
_LATER_LABEL = re.compile(r"\. (?=[*(\[]*+deprecated[*)\]]*+:)", re.IGNORECASE)
_SAYS_GONE = re.compile(
    r"(?:was|been|is|now|were|are) (?:removed|renamed|moved|replaced|deprecated)|^\W*+removed"
    r"|no longer (?:supported|available|exists)|obsolete|discontinued",
    re.IGNORECASE,
)
_INSTEAD = re.compile(
    r"(?:(?<!not )(?<!n't )\buse|\busing|in favou?r of|(?:replaced|superseded) (?:by|with):?"
    r"|(?:renamed|moved|switch|migrate|refer) to|\balias (?:of|for)|\bprefer)"
    rf" (?:the )?(?:new )?(?:(?:{_OP}|{_ARGUMENT}) )?(?:[\w, ]{{1,20}} = )?{_CODE}",
    re.IGNORECASE,
)
_ANOTHER = re.compile(rf"(?:,? (?:or|and|and/or)|,| ?/) ?(?:the )?{_CODE}")
_HAS_VERB = re.compile(r" (?:is|are|was|will|has|should|can)\b")
_SEE = re.compile(
    rf"(?:^\W*+deprecated ?\(see|\bsee(?= \S++ (?:for the new|instead))) {_CODE}", re.IGNORECASE
)


def may_deprecate(text: str) -> bool:
    """A quick test that spares most docstrings a closer look."""
    return "eprecat" in text or "EPRECAT" in text or "will be remove" in text


def plain(text: str) -> str:
    """On one line, without Sphinx's markup."""
    words = " ".join(text[:MAX_SEARCHED].split())
    return _ROLE.sub(lambda role: f"`{role[2] or role[1]}`", words).replace("``", "`")


def message_of(text: str) -> str:
    words = escaped(plain(text))
    if len(words) <= MAX_MESSAGE:
        return words
    sentences, stop, _ = words[:MAX_MESSAGE].rpartition(". ")
    return f"{sentences}." if stop else f"{words[:MAX_MESSAGE]}..."


def in_docstring(
    sections: Sections, names: Collection[str], parameters: Collection[str]
) -> str | None:
    """The paragraph that deprecates the op, which goes by these names."""
    for block in filter(may_deprecate, sections.blocks):
        if directive := _DIRECTIVE.match(block):
            words = plain(block[directive.end() :])
            if _about_op(words, names) or not _is_about_some_uses(words, parameters):
                return _dated(directive[1], words)
            continue
        words = plain(_ADMONITION.sub("", block))
        if said := _about_op(words, names):
            return words[said.start() :].lstrip(".,!:] ")
        if _LABEL.match(words) and not _is_about_some_uses(words, parameters):
            return words
    return None


def warns_of_op(
    text: str, names: Collection[str], parameters: Collection[str], by_category: bool
) -> bool:
    """For a warning that is given on every call."""
    words = plain(text)
    if _about_op(words, names):
        return True
    said = _SAYS_DEPRECATED.search(words)
    subject = words[: said.start()] if said else words
    return bool(said or by_category) and not _is_about_some_uses(subject, parameters)


def names_op(text: str, names: Collection[str]) -> str | None:
    """Return the words from where they deprecate the op by name, as words kept elsewhere must."""
    words = plain(_ADMONITION.sub("", text))
    said = next((each for each in _OP_GOES.finditer(words) if _subject(each) in names), None)
    return words[said.start() :].lstrip(".,!:] ") if said else None


def says_gone(text: str, parameters: Collection[str] = ()) -> bool:
    """For a function that only raises. A sentence made from its arguments is about them."""
    return any(
        _SAYS_GONE.search(sentence) and not any(f"{{{each}}}" in sentence for each in parameters)
        for sentence in plain(text).split(". ")
    )


def parameters_in_docstring(sections: Sections) -> Iterator[tuple[str, str]]:
    """Each deprecated parameter, with the words that say so."""
    for name, whole in sections.parameters.items():
        entry = _BULLET.split(whole)[0]  # a list below it describes its values or its keys
        if not may_deprecate(entry):
            continue
        words = plain(entry)
        directive = _DIRECTIVE.search(entry)
        if directive and not _SOME_VALUES.search(body := plain(entry[directive.end() :])):
            yield name, _dated(directive[1], body)
        elif _LABEL.match(words):
            yield name, words
        elif said := _THIS_ARGUMENT_GOES.search(words):
            yield name, words[said.start() :].lstrip(".!:] ")
        else:
            yield from ((name, text) for each, text in parameters_in(words) if each == name)
    for block in filter(may_deprecate, sections.blocks):
        for item in _BULLET.split(_ADMONITION.sub("", _VERSION_NOTE.sub("", block))):
            yield from parameters_in(item)


def labelled_parameters(sections: Sections) -> Iterator[tuple[str, str]]:
    """Each parameter whose description ends in a note such as `**Deprecated**: use ...`."""
    for name, whole in sections.parameters.items():
        _, *note = _LATER_LABEL.split(plain(_BULLET.split(whole)[0]), maxsplit=1)
        if note and not _SOME_VALUES.search(note[0]):
            yield name, note[0]


def parameters_in(text: str) -> Iterator[tuple[str, str]]:
    """The names that a message deprecates, each with its part of the message."""
    words = plain(text)
    found = list(_ARGUMENT_GOES.finditer(words)) if _SAYS_DEPRECATED.search(words) else []
    cuts = [0, *(said.start() + 1 for said in found[1:]), len(words)]
    for said, (start, end) in zip(found, pairwise(cuts), strict=False):
        yield said[1], words[start:end].strip()


def replacements_in(text: str) -> Iterator[str]:
    """The names that it recommends, as written. A plain English word is left out."""
    words = plain(text)
    is_first = True
    for cue in (*_INSTEAD.finditer(words), *_SEE.finditer(words)):
        # Once a replacement is named, "using" and "see" only bring in asides.
        if not is_first and cue[0].lower().startswith(("using", "see", "refer")):
            continue
        found: re.Match[str] | None = cue
        while found and _is_code(found, words, is_cued=found is cue):
            yield found[1].rstrip(".")
            is_first = False
            found = None if found[1].endswith(".") else _ANOTHER.match(words, found.end())
            if found and _HAS_VERB.match(words, found.end()):
                break


def _is_code(found: re.Match[str], words: str, *, is_cued: bool) -> bool:
    name, rest = found[1].rstrip("."), words[found.end(1) :]
    is_marked = words[found.start(1) - 1] in "`'\"" or rest.startswith("(")
    is_alone = found[1] != name or not rest or rest.startswith(" instead")
    return is_marked or not name.isalpha() or (is_cued and is_alone)


def _about_op(words: str, names: Collection[str]) -> re.Match[str] | None:
    for said in _OP_GOES.finditer(words):
        if said[1] is None or _subject(said) in names:
            return said
    return None


def _subject(said: re.Match[str]) -> str:
    return (said[1] or "").rpartition(".")[2]


def _is_about_some_uses(words: str, parameters: Collection[str]) -> bool:
    first = words.partition(". ")[0]
    quoted = re.findall(r"""[`'"](\w++)[`'"=]""", first)
    subjects = (name for name, _ in parameters_in(first))
    return bool(_SOME_USES.search(first)) or any(
        each in parameters for each in (*quoted, *subjects)
    )


def _dated(version: str, words: str) -> str:
    since = f"Deprecated since {version}." if version[:1].isdigit() else version
    return f"{since} {words}".strip() or "Deprecated."
