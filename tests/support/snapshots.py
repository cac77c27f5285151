"""Small snapshots, written the way that signatures are: `function("pkg.f", "x, y=1")`."""

import ast
from dataclasses import replace
from datetime import UTC, datetime

from catalog.model.log.encoding import sha256
from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.paths import is_module_key, module_key, parts
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.model.releases.coverage import EVERYTHING, Coverage
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.store.write.recording import Author, Recorder


def signature(text, role=SignatureRole.CALL, **fields):
    arguments = ast.parse(f"def f({text}): ...").body[0].args

    def parameter(node, kind, default=None):
        return Parameter(
            node.arg,
            kind,
            default and ast.unparse(default),
            node.annotation and ast.unparse(node.annotation),
        )

    kinds = [ParameterKind.POSITIONAL_ONLY] * len(arguments.posonlyargs)
    kinds += [ParameterKind.POSITIONAL_OR_KEYWORD] * len(arguments.args)
    defaults = [None] * (len(kinds) - len(arguments.defaults)) + arguments.defaults
    found = list(map(parameter, arguments.posonlyargs + arguments.args, kinds, defaults))
    if arguments.vararg:
        found.append(parameter(arguments.vararg, ParameterKind.VAR_POSITIONAL))
    for node, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        found.append(parameter(node, ParameterKind.KEYWORD_ONLY, default))
    if arguments.kwarg:
        found.append(parameter(arguments.kwarg, ParameterKind.VAR_KEYWORD))
    return Signature(role, tuple(found), **fields)


def function(path, *overloads, kind=OpKind.FUNCTION, **fields):
    return Definition(kind, path, signatures=tuple(map(signature, overloads or [""])), **fields)


def method(path, *overloads, **fields):
    return function(path, *overloads, kind=OpKind.METHOD, **fields)


def klass(path, init="", call=None, kind=OpKind.CLASS, **fields):
    signatures = [signature(init, SignatureRole.INIT)]
    signatures += [] if call is None else [signature(call)]
    return Definition(kind, path, signatures=tuple(signatures), **{"bases": (), **fields})


def primitive(path, init="", call="input", **fields):
    return klass(path, init, call, OpKind.PRIMITIVE, **fields)


def module(name, **fields):
    return Definition(OpKind.MODULE, name, **fields)


def snapshot(release, *definitions, aliases=None, project="demo", covers=None, day=None, **source):
    """`aliases` maps further paths to a `defined_at`. `covers` are the rules of a partial one."""
    by_path = {
        module_key(each.defined_at) if each.kind is OpKind.MODULE else each.defined_at: each
        for each in definitions
    }
    by_path |= {alias: by_path[target] for alias, target in (aliases or {}).items()}
    entries = {
        path: Entry(each, not any(part.startswith(("_", "*")) for part in parts(path)))
        for path, each in by_path.items()
    }
    digest = sha256(repr((project, release, sorted(entries.items()), covers, source)))
    defaults = {"name": f"{project}-{release}-{digest[:6]}", "reader": "test", "reader_version": 1}
    return Snapshot(
        project,
        release,
        Source(**{"sha256": digest, **defaults, **source}),
        entries,
        EVERYTHING if covers is None else Coverage(covers),
        day and datetime.fromisoformat(day).replace(tzinfo=UTC),
    )


def public_modules(made):
    """`snapshot` makes every module internal."""
    entries = {
        path: each._replace(public=each.public or is_module_key(path))
        for path, each in made.entries.items()
    }
    return replace(made, entries=entries)


def record(database, *snapshots, actor="tester", reason=None, **options):
    """Each as an ingest of its own. Returns the receipts."""
    recorder = Recorder(database, Author(actor, reason))
    return [recorder.record([each], **options)[0] for each in snapshots]
