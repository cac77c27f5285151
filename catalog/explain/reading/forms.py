"""The forms of error. Where two match the same words, the earlier one here is meant."""

import re
from collections.abc import Callable
from typing import NamedTuple

from catalog.explain.reading import symptoms as s
from catalog.explain.reading.source import listed_types


class Form(NamedTuple):
    cue: str
    """Words that every such error has. The pattern is tried only near them."""
    pattern: str
    """`~` stands for the cue, and `'` for either quote."""
    symptom: Callable[[re.Match[str]], s.Symptom]

    @property
    def regex(self) -> re.Pattern[str]:
        quoted = self.pattern.replace("'", "['\"]")
        return re.compile(quoted.replace("~", f"(?P<cue>{re.escape(self.cue)})"), re.ASCII)


_HINT = r"(?:\.? Did you mean: '(?P<hint>\w+)')?"
_CALLEE = r"(?<![\w.<>:])(?P<callee>[\w.<>]+)\(\)"
_SCHEMA = r"(?P<schema>\w+::\w+)(?:\.(?P<overload>\w+))?"
_ACLNN = r"(?:(?P<op>aclnn\w+?)(?:GetWorkspaceSize)?\b.{0,250}?)?"
_NUMBERS = {"no": 0, "one": 1, "two": 2, "three": 3}


def _number(text: str) -> int:
    return _NUMBERS[text] if text in _NUMBERS else int(text)


def _count(found: re.Match[str]) -> s.WrongCount:
    return s.WrongCount(_number(found["given"]), _number(found["most"]))


def _missing(found: re.Match[str]) -> s.MissingArguments:
    return s.MissingArguments(tuple(re.findall(r"\b(?!and\b)\w+", found["names"])))


def _operator(found: re.Match[str]) -> s.NoOperator:
    return s.NoOperator(found["name"], found["namespace"] or "", found.groupdict().get("overload"))


_OPERATORS = [
    Form(
        "_OpNamespace",
        r"'~' (?:'(?P<namespace>\w+)' )?object has no attribute '(?P<name>\w+)'",
        _operator,
    ),
    Form(
        "has no overload name",
        r"op of '(?P<namespace>\w+)\.(?P<name>\w+)' ~ '(?P<overload>\w+)'",
        _operator,
    ),
    Form(
        " does not exist",
        r"operator (?P<namespace>\w+)::(?P<name>\w+)(?:\.(?P<overload>\w+))?~",
        _operator,
    ),
    Form(
        "Could not find schema for",
        r"~ (?P<namespace>\w+)::(?P<name>\w+)(?:\.(?P<overload>\w+))?",
        _operator,
    ),
    Form("Unknown builtin op", r"~: (?P<namespace>\w+)::(?P<name>\w+)", _operator),
    Form("No such operator", r"~ (?P<namespace>\w+)::(?P<name>\w+)", _operator),
    Form(
        "Unknown keyword argument",
        rf"~ '(?P<name>\w+)' for operator '{_SCHEMA}'",
        lambda m: s.BadOperatorCall(m["schema"], s.UnexpectedKeyword(m["name"])),
    ),
    Form(
        "() expected at most",
        rf"{_SCHEMA}~ \d+ argument\(s\) but received (?P<given>\d{{1,4}})",
        lambda m: s.BadOperatorCall(m["schema"], s.TooManyInAll(int(m["given"]))),
    ),
    Form(
        "positional argument(s) but",
        rf"{_SCHEMA}\(\) takes (?P<most>\d{{1,4}}) ~ (?P<given>\d{{1,4}})",
        lambda m: s.BadOperatorCall(m["schema"], _count(m)),
    ),
    Form(
        "() is missing value for argument",
        rf"{_SCHEMA}~ (?P<names>'\w+')",
        lambda m: s.BadOperatorCall(m["schema"], _missing(m)),
    ),
    Form(
        "() Expected a value of type",
        rf"{_SCHEMA}~ '.{{1,80}}?' for argument '(?P<name>\w+)' but instead found type "
        r"'(?P<given>[\w.]+)",
        lambda m: s.BadOperatorCall(m["schema"], s.WrongType(m["name"], m["given"])),
    ),
    Form(
        "specified both as positional and keyword",
        rf"Argument '(?P<name>\w+)' ~ argument\. Schema: {_SCHEMA}",
        lambda m: s.BadOperatorCall(m["schema"], s.GivenTwice(m["name"])),
    ),
]

_NAMES = [
    Form(
        "partially initialized module",
        r"~ '(?P<module>[\w.]+)'(?: from '.{1,300}?')?(?: has no attribute '\w+')?",
        lambda m: s.HalfImported(m["module"]),
    ),
    Form(
        "is not a package",
        r"No module named '[\w.]+'; '(?P<module>\w+)' ~",
        lambda m: s.HalfImported(m["module"]),
    ),
    Form(
        "(consider renaming",
        r"(?:cannot import name '\w+' from|module) '(?P<module>[\w.]+)'"
        r"(?: has no attribute '\w+')? ~",
        lambda m: s.HalfImported(m["module"]),
    ),
    # A compiled module, which is usually private, has no file either.
    Form(
        "(unknown location)",
        r"cannot import name '\w+' from '(?P<module>[A-Za-z]\w*(?:\.[A-Za-z]\w*)*)' ~",
        lambda m: s.Shadowed(m["module"]),
    ),
    Form(
        "t get attribute",
        r"Can\\?'~ '(?P<name>\w+)[\w.]*' on <module '(?P<module>[\w.]+)'",
        lambda m: s.NoName(m["module"], m["name"]),
    ),
    Form("No module named", r"~ '?(?P<path>\w+(?:\.\w+)*)", lambda m: s.NoModule(m["path"])),
    Form(
        "cannot import name",
        r"~ '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
        lambda m: s.NoName(m["module"], m["name"]),
    ),
    Form(
        "has no attribute",
        r"[Mm]odule '?(?P<module>[\w.]+)'? ~ '?(?P<name>\w+)",
        lambda m: s.NoName(m["module"], m["name"]),
    ),
    Form(
        "has no attribute",
        rf"(?:'(?P<owner>[\w.]+)' (?:object )?|External object )~:? '?(?P<name>\w+)'?{_HINT}",
        lambda m: s.NoMember(m["name"], m["owner"] or "", m["hint"] or ""),
    ),
    # A part of the message, as people type it into a search.
    Form("has no attribute", r"^(?:object )?~ '(?P<name>\w+)'", lambda m: s.NoMember(m["name"])),
    Form("cannot import name", r"~ '(?P<name>\w+)'(?! from)", lambda m: s.NoMember(m["name"])),
    # PyTorch's `config` modules.
    Form(
        " does not exist",
        r"(?<![\w./\\])(?P<module>\w+(?:\.\w+)*\.config(?:\.\w+)*)\.(?P<name>\w+)~",
        lambda m: s.NoName(m["module"], m["name"]),
    ),
    # An enum, before Python 3.12.
    Form(
        "AttributeError",
        rf"~(?:: |\(')(?P<name>[A-Z][A-Z\d_]+|[A-Za-z]\w*(?=\.? Did you mean|'\)|$))\b{_HINT}",
        lambda m: s.NoMember(m["name"], "", m["hint"] or ""),
    ),
]

_CALLS = [
    Form(
        "unexpected keyword argument",
        rf"(?:{_CALLEE} )?(?:[Gg]ot an )?~:? '?(?P<name>\w+)'?",
        lambda m: s.BadCall(m["callee"] or "", s.UnexpectedKeyword(m["name"])),
    ),
    Form(
        "got unrecognized keyword arguments",
        rf"(?:{_CALLEE} (?:received an invalid combination of arguments - )?)?~: '?(?P<name>\w+)",
        lambda m: s.BadCall(m["callee"] or "", s.UnexpectedKeyword(m["name"]), compiled=True),
    ),
    Form(
        "is an invalid keyword argument for",
        rf"'(?P<name>\w+)' ~ {_CALLEE}",
        lambda m: s.BadCall(m["callee"], s.UnexpectedKeyword(m["name"])),
    ),
    Form(
        "positional-only arguments passed as keyword",
        rf"{_CALLEE} got some ~ arguments: '(?P<name>\w+)",
        lambda m: s.BadCall(m["callee"], s.UnexpectedKeyword(m["name"])),
    ),
    Form(
        "() takes no keyword arguments",
        r"(?<![\w.])(?P<callee>[\w.]+)~",
        lambda m: s.BadCall(m["callee"], s.NoOverloadFits(), compiled=True),
    ),
    Form(
        "() takes ",
        r"(?<![\w.<>:])(?P<callee>[\w.<>]+)~(?:from \d+ to )?(?P<most>\d{1,4}) positional "
        r"arguments? but (?P<given>\d{1,4})",
        lambda m: s.BadCall(m["callee"], _count(m)),
    ),
    Form(
        "() takes ",
        r"(?<![\w.])(?P<callee>[\w.]+)~(?:exactly |at most )?(?P<most>no|one|two|three|\d{1,4}) "
        r"(?:positional )?arguments? \((?P<given>\d{1,4}) given\)",
        lambda m: s.BadCall(m["callee"], _count(m), compiled=True),
    ),
    Form(
        "() takes no arguments",
        r"(?<![\w.])(?P<callee>[A-Z]\w*)~",
        lambda m: s.BadCall(f"{m['callee']}.__init__", s.NoOverloadFits()),
    ),
    Form(
        " required ",
        rf"(?:{_CALLEE} )?missing (?:\d+|a)~(?:positional |keyword-only )?arguments?: "
        r"(?P<names>(?:'\w+',? ?(?:and )?)+)",
        lambda m: s.BadCall(m["callee"] or "", _missing(m)),
    ),
    Form(
        "missing required argument",
        rf"(?:{_CALLEE} )?~ (?P<names>'\w+')",
        lambda m: s.BadCall(m["callee"] or "", _missing(m), compiled=True),
    ),
    Form(
        "multiple values for",
        rf"(?:{_CALLEE} got )?~ argument '(?P<name>\w+)'",
        lambda m: s.BadCall(m["callee"] or "", s.GivenTwice(m["name"])),
    ),
    # From `inspect.Signature.bind`, which decorators use.
    Form("too many positional arguments", "~", lambda _: s.BadCall("", s.NoOverloadFits())),
    Form(
        "received an invalid combination of arguments",
        rf"(?:{_CALLEE}|(?P<bare>\w+)) ~ - got \((?P<given>.{{0,500}}?)\), but expected",
        lambda m: s.BadCall(
            m["callee"] or m["bare"], s.NoOverloadFits(listed_types(m["given"])), compiled=True
        ),
    ),
    Form(
        "(): argument ",
        r"(?<![\w.])(?P<callee>[\w.]+)~'(?P<name>\w+)'(?: \(position \d+\))? must be [\w. ]{1,80}, "
        r"not (?P<given>\w+(?:\.\w+)*)",
        lambda m: s.BadCall(m["callee"], s.WrongType(m["name"], m["given"]), compiled=True),
    ),
    Form("is now removed", r"(?:deprecated since version [\d.]+ and )?~", lambda _: s.Removed()),
]

_MINDSPORE = [
    Form(
        "Failed calling",
        r"~ (?P<callee>\w+) with '[\w.]+\((?P<given>.{0,500}?)\)'",
        lambda m: s.BadCall(m["callee"], s.NoOverloadFits(listed_types(m["given"])), compiled=True),
    ),
    Form(
        " required positional argument",
        rf"{_CALLEE}:? missing \d+~s?: (?P<names>\w+(?:, \w+)*)",
        lambda m: s.BadCall(m["callee"], _missing(m), compiled=True),
    ),
    Form(
        "the function construct requires",
        r"~ .{1,80}? total (?P<most>\d{1,4}), but got (?P<given>\d{1,4})",
        lambda m: s.BadCall("construct", s.WrongCount(int(m["given"]) + 1, int(m["most"]) + 1)),
    ),
    Form(
        "but got",
        r"For (?:primitive|Operator)\[(?P<op>\w+)\], the (?:input number|number of inputs) "
        r"(?:must|should) be [a-z ]{0,30}(?P<most>\d{1,4}), ~ (?P<given>\d{1,4})",
        lambda m: s.BadCall(f"{m['op']}.__call__", _count(m)),
    ),
    Form(
        "The parameters number of the function is",
        r"~ (?P<most>\d{1,4}), but the number of provided arguments is (?P<given>\d{1,4})\."
        r"(?: FunctionGraph (?:ID )?: (?P<callee>[a-z_]\w*?)_\d+\b)?",
        lambda m: s.BadCall(m["callee"] or "", _count(m)),
    ),
    Form(
        "input length is not equal to Signature length",
        r"S_Prim_(?P<op>\w+)'s ~",
        lambda m: s.BadCall(f"{m['op']}.__call__", s.NoOverloadFits()),
    ),
    # Alone. After "Failed calling" it speaks of one overload among several.
    Form(
        "match failed because incorrect keyword name",
        r"(?:^|Error: )~: (?P<name>\w+)",
        lambda m: s.BadCall("", s.UnexpectedKeyword(m["name"])),
    ),
    Form(
        "is not recognized",
        r"For '(?:\w+\.)*(?P<callee>\w+)', (?:the )?keyword (?:argument )?'?(?P<name>\w+)'? ~",
        lambda m: s.BadCall(m["callee"], s.UnexpectedKeyword(m["name"])),
    ),
    Form(
        "Multiply values for specific argument",
        r"~: (?P<name>\w+)",
        lambda m: s.BadCall("", s.GivenTwice(m["name"])),
    ),
]

_ASCEND = [
    Form(
        "is not currently supported on the NPU",
        r"operator '(?P<path>\w+::[\w.]+)' ~",
        lambda m: s.NotOnNpu(m["path"]),
    ),
    Form(
        "with arguments from the",
        r"Could not run '(?P<path>\w+::[\w.]+)' ~ '(?:NPU|npu|PrivateUse1)' backend",
        lambda m: s.NotOnNpu(m["path"]),
    ),
    Form(
        "not in lib",
        r"(?P<name>aclnn\w+?)(?:GetWorkspaceSize)? ~\w*opapi\w*\.so",
        lambda m: s.NoAclnnFunction(m["name"]),
    ),
    Form(
        "not implemented for",
        rf"{_ACLNN}(?:(?P<parameter>\w+) )?~ (?:[a-z]+ ){{0,3}}(?P<dtype>DT_\w+)",
        lambda m: s.DtypeRefused(m["op"] or "", m["dtype"], m["parameter"] or ""),
    ),
    Form(
        "of Ops kernel",
        r"Optype \[(?P<op>\w+)\] ~.{0,500}?data type (?P<dtype>DT_\w+) of \w+ \[(?P<parameter>\w+)",
        lambda m: s.DtypeRefused(m["op"], m["dtype"], m["parameter"]),
    ),
    Form("of Ops kernel", r"Optype \[(?P<op>\w+)\] ~", lambda m: s.NoKernel(m["op"])),
    Form(
        "does not support opType",
        r"(?:\[?(?P<chip>[Aa]scend\w+)\]? )?~ \[(?P<op>\w+)\]",
        lambda m: s.NoKernel(m["op"], m["chip"] or ""),
    ),
    Form(
        "No supported Ops kernel and engine",
        r"~ are found for \[.{1,300}?\], optype \[(?P<op>\w+)\]",
        lambda m: s.NoKernel(m["op"]),
    ),
    Form("does not has any binary", r"Op (?P<op>\w+) ~", lambda m: s.NoKernel(m["op"])),
    Form(
        " is not implemented",
        rf"{_ACLNN}support for (?P<chip>Ascend\w+)~",
        lambda m: s.NoKernel(m["op"] or "", m["chip"]),
    ),
]

_WARNINGS = [
    Form(
        "deprecated",
        r"(?P<subject>(?:(?!\. |: |\] ).){1,200}?) (?:is|are|was|has been|will be) (?:now )?~",
        lambda m: s.Deprecated(m["subject"].strip()),
    ),
]

FORMS = [*_OPERATORS, *_NAMES, *_CALLS, *_MINDSPORE, *_ASCEND, *_WARNINGS]
