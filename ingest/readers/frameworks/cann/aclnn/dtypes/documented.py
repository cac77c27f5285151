"""The dtypes that a function's page gives its parameters: a table, then notes by product."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.model.ops.dtypes import dtype_name
from ingest.readers.frameworks.cann.aclnn.products import chips_named

_DTYPE = (
    r"(?<![A-Za-z0-9_])(?:DT_|ACL_)?"
    r"(?:B?FLOAT16|FLOAT(?:32|64)?|HIFLOAT8|FLOAT[468]_E\dM\d(?:FN)?|BF16|FP16|FP32|DOUBLE|BOOL"
    r"|Q?U?INT(?:1|2|4|8|16|32|64)|COMPLEX(?:32|64|128)|STRING)"
    r"(?![A-Za-z0-9_])"
)
_ANY_DTYPE = re.compile(_DTYPE, re.ASCII)
_LIST = rf"(?:{_DTYPE}(?:[、,/和或及与 ]|以及|或者)*+)++"
_ONLY_A_LIST = re.compile(rf"{_LIST}[。.]?", re.ASCII)
_NAMES = r"(?:(?:输入|输出|可选|[入出]参|参数)*+[A-Za-z]\w*+[、,和与及/ ]*+)*+"
_STATEMENT = re.compile(
    rf"(?:数据类型:)?(?P<names>{_NAMES})的?(?:数据类型)?[均都]?"
    rf"(?P<verb>不支持|额外支持|[仅只]?支持)(?:的?数据类型)?[为有:]?(?P<dtypes>{_LIST})(?:(?:数据)?类型)?,?",
    re.ASCII,
)
_SAME_AS = re.compile(
    r"(?:数据类型)?[与和同](?:输入|入参)?(\w++)的?(?:数据类型)?(?:保持)?(?:一致|相同)?。?", re.ASCII
)
# What an option does, or how a value is computed, says nothing of what is taken.
_ASIDE = re.compile(r"^(?:\w++[=:]\d|\d:)|该选项|取值|[转提][换化升][为成至到]|推导", re.ASCII)
_PRODUCTS = re.compile(r"(?:<term>[^<>]*+</term>[、,和及/ ]*+)++:?")
_BULLET = re.compile(r"\s*+[-*] ++\**+(\w++)\**+ *+\(([^()]*+)\)(.*)", re.ASCII)
_FOOTNOTE = "†"
"""Marks a dtype that only some products or modes have."""
_ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)
_CELL = re.compile(r"<t[dh]\b[^<>]*+>(.*?)</t[dh]>", re.DOTALL)
_MARKUP = re.compile(r"<(?!/?term>)/?[a-z][^<>]*+>|[`*\\]|\]\([^()]*+\)|\[")


@dataclass
class Stated:
    """What a page says of one parameter on one chip."""

    dtypes: set[str] | None = None
    """None where it gives no list, or says something that was not understood."""
    denied: set[str] = field(default_factory=set)
    unsure: set[str] = field(default_factory=set)
    granted: set[str] = field(default_factory=set)
    """Those that it gives this very product, and not only all products together."""


class Note(NamedTuple):
    chips: tuple[str, ...]
    """Empty for all."""
    parameter: str | None
    """That of the row or bullet in which it stands."""
    text: str


class Documented(NamedTuple):
    by_chip: dict[str, dict[str, Stated]]
    outputs: frozenset[str]


def documented(section: str, limits: str, tensors: list[str], chips: Iterable[str]) -> Documented:
    """Read the section on a function's first stage, and the one on its limits."""
    section = re.split(r"\n[-* ]*+返回值", section)[0]
    rows = list(_rows(section))
    cells = {name: cell for name, _, cell, _ in rows}
    outputs = {name for name, role, _, _ in rows if "输入" not in role and "输出" in role}
    notes = [note for name, _, _, use in rows for note in _notes(use, name) if note.chips]
    prose = re.sub(r"(?s)<table.*?</table>|(?m:^ *+\|[^\n]*+)", "", section)
    notes += _notes(prose, None, bullets=not rows)
    if not rows:
        found = filter(None, map(_BULLET.match, prose.split("\n")))
        outputs = {each[1] for each in found if "输入" not in each[2] and "输出" in each[2]}
    limiting = [note for note in _notes(limits, None) if note.chips]
    notes += (n for n in limiting if {s["verb"] for s in _statements(n.text)} == {"不支持"})
    by_chip = {chip: _on_chip(chip, tensors, cells, notes) for chip in chips}
    _doubt_what_others_have(by_chip, limiting)
    return Documented(by_chip, frozenset(outputs))


def _doubt_what_others_have(by_chip: dict[str, dict[str, Stated]], limits: list[Note]) -> None:
    """Where the limits list each product's combinations, doubt a dtype that is only in others'."""
    named = {c: _listed(" ".join(n.text for n in limits if c in n.chips)) for c in by_chip}
    anywhere = set[str]().union(*named.values())
    for chip, stated in by_chip.items():
        for each in stated.values() if len(named[chip]) > 1 else ():
            each.unsure |= anywhere - named[chip]


def _plain(text: str) -> str:
    return re.sub(r"\s++", " ", _MARKUP.sub("", text)).strip()


def _rows(section: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield each parameter's name, direction, dtypes and remarks, from HTML or Markdown."""
    table = [_CELL.findall(row) for row in _ROW.findall(section.partition("</table>")[0])] or [
        line.strip().strip("|").split("|") for line in re.findall(r"(?m)^ *+\|.*", section)
    ]
    heading = [_plain(each) for each in table[0]] if table else []
    for row in table[1:] if "数据类型" in heading else ():
        if len(row) == len(heading) and (name := re.match(r"\w+", _plain(row[0]), re.ASCII)):
            listed = re.sub(r"<br ?/?>", "、", row[heading.index("数据类型")])
            listed = re.sub(r"<sup>[^<>]*+</sup>", _FOOTNOTE, listed)
            remarks = re.sub(r"<li>|<br ?/?>", "\n", "\n".join(row[2:]))
            yield name[0], row[1], _plain(listed).strip("、"), remarks


def _notes(text: str, parameter: str | None, *, bullets: bool = False) -> Iterator[Note]:
    """Yield each clause that names a dtype. A line is under the less indented ones above it."""
    above: list[tuple[int, tuple[str, ...], str | None]] = [(-1, (), parameter)]
    for line in filter(str.strip, text.split("\n")):
        indent = len(line) - len(line.lstrip()) + (not line.lstrip().startswith(("-", "*")))
        while above[-1][0] >= indent:
            above.pop()
        _, chips, subject = above[-1]
        if bullets and (bullet := _BULLET.match(line)):
            subject, line = bullet[1], bullet[3]
        line = _plain(line).lstrip("- ")
        if products := _PRODUCTS.search(line):
            # A product that is not known must not make the note one for all.
            chips = chips_named(products[0]) or ("",)
            line = line.replace(products[0], "", 1)
        above.append((indent, chips, subject))
        for clause in re.split(r"[。;]|,(?=数据格式|shape|且数据类型)", line):
            if _ANY_DTYPE.search(clause):
                # A parameter's bullet first says what it is for.
                start = clause.find(",数据类型") + 1 if subject and "时" not in clause else 0
                yield Note(chips, subject, clause[start:].strip(" :,."))


def _listed(text: str) -> set[str]:
    return set(map(dtype_name, _ANY_DTYPE.findall(text)))


def _on_chip(
    chip: str, tensors: list[str], cells: dict[str, str], notes: list[Note]
) -> dict[str, Stated]:
    shared = {
        name: _listed(cell)
        for name, cell in cells.items()
        if _ONLY_A_LIST.fullmatch(cell.replace(_FOOTNOTE, ""))
    }
    stated = {name: Stated(set(shared[name]) if name in shared else None) for name in tensors}
    for name in stated.keys() & shared.keys():
        stated[name].unsure = _listed(" ".join(re.findall(rf"\w+{_FOOTNOTE}", cells[name])))
    unclear: set[str] = set()
    for note in notes:
        if note.parameter and note.parameter not in stated:
            continue
        statements = _statements(note.text)
        if note.chips and chip not in note.chips:
            # What only another product has may be in the list of all products.
            if re.search("额外|仅.{0,3}该", note.text):
                for each in stated.values():
                    each.unsure |= _listed(note.text)
            continue
        for found in statements:
            unclear |= _apply(found, note, stated, shared)
        if not statements and not _ASIDE.search(note.text):
            named = [w for w in re.findall(r"\w+", note.text, re.ASCII) if w in stated]
            for name in [note.parameter] if note.parameter else named or stated:
                if re.search("(?<!不)支持|必须|可以", note.text) or _ONLY_A_LIST.fullmatch(
                    note.text
                ):
                    unclear.add(name)
                elif "不" in note.text:
                    stated[name].unsure |= _listed(note.text)
    for name in unclear:
        stated[name].dtypes = None
    for name, cell in cells.items():
        same = _SAME_AS.fullmatch(cell.replace(" ", ""))
        if same and name in stated and same[1] in stated and name not in unclear:
            stated[name] = stated[name] if stated[name].granted else stated[same[1]]
    return stated


def _statements(text: str) -> list[re.Match[str]]:
    """Return none unless all of the text is understood."""
    found, start = [], 0
    text = text.replace(" ", "")
    while statement := _STATEMENT.match(text, start):
        found.append(statement)
        start = statement.end()
    return found if start == len(text) else []


def _apply(
    found: re.Match[str], note: Note, stated: dict[str, Stated], shared: dict[str, set[str]]
) -> set[str]:
    """Apply a statement, and return the parameters that it may or may not be about."""
    dtypes, verb = _listed(found["dtypes"]), found["verb"]
    named = re.findall(r"\w+", found["names"], re.ASCII) or list(filter(None, [note.parameter]))
    unclear = set()
    if not named and verb != "不支持":
        # A list with no name is the first tensor's, and that of those which share its row's.
        first = shared.get(next(iter(stated), ""))
        named = [name for name in stated if first and shared.get(name) == first]
        unclear = {n for n in stated if n not in named and shared.get(n, dtypes) & dtypes}
        if not named:
            return unclear
    for each in filter(None, map(stated.get, named or stated)):
        if verb == "不支持":
            each.denied |= dtypes
        elif verb == "额外支持":
            each.dtypes = each.dtypes and each.dtypes | dtypes
            each.granted |= dtypes
        elif note.chips or not each.granted:
            each.dtypes = set(dtypes)
            each.granted = set(dtypes) if note.chips else set()
    return unclear
