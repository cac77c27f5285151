"""Applying a diff, forwards or backwards, to the exact build that one of its sides shows."""

import codecs
from collections.abc import Sequence

from catalog.model.decoding import decoded
from ingest.readers.diffs.parsing import FileDiff, as_bytes, other
from ingest.readers.documents.text import quoted, refusal
from ingest.readers.reader import PackageFiles


def patch(
    name: str, diffs: Sequence[FileDiff], build: PackageFiles, side: str, label: str
) -> PackageFiles:
    """`build`, which is `side` of the diff, with the files that it shows as on the other side."""
    patched = {path: build[path] for path in build.keys() - _paths(diffs, side)}
    for diff in diffs:
        lines = _apply(name, diff, _lines(build, diff.paths.get(side)), side, label)
        path = diff.paths.get(other(side))
        if path is None and lines:
            raise refusal(name, diff.line, f"{diff.paths[side]} is longer in {label} than here")
        if path in patched:
            raise refusal(name, diff.line, f"{label} has {path}, which the diff says it lacks")
        if path is not None and (lines or not diff.hunks):
            patched[path] = b"".join(line + b"\n" for line in lines)
    return patched


def check_agreement(
    name: str, diffs: Sequence[FileDiff], patched: PackageFiles, build: PackageFiles, label: str
) -> None:
    """With both builds at hand, even a diff that was cut off between two hunks is found out."""
    for diff in diffs:
        for path in diff.paths.values():
            made, real = ([*map(bytes.rstrip, _lines(files, path))] for files in (patched, build))
            if made != real:
                cause = f"these hunks do not give the {path} of {label}: was the diff cut off?"
                raise refusal(name, diff.line, cause)


def _paths(diffs: Sequence[FileDiff], side: str) -> set[str]:
    return {diff.paths[side] for diff in diffs if side in diff.paths}


def _lines(files: PackageFiles, path: str | None) -> list[bytes]:
    data = files.get(path or "", b"").removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n") if data else []


def _apply(name: str, diff: FileDiff, lines: list[bytes], side: str, label: str) -> list[bytes]:
    result: list[bytes] = []
    position = 0
    for hunk in diff.hunks:
        result += lines[position : hunk.offsets[side]]
        position = hunk.offsets[side]
        for sign, text in hunk.lines:
            line = as_bytes(text).removeprefix(codecs.BOM_UTF8)
            if sign == other(side):
                result.append(line)
                continue
            found = lines[position] if position < len(lines) else None
            # Editors strip trailing spaces from a diff.
            if found is None or found.rstrip() != line.rstrip():
                instead = "missing" if found is None else quoted(decoded(found, "replace"))
                raise refusal(
                    name,
                    hunk.line,
                    f"this hunk does not fit {label}: line {position + 1} of "
                    f"{diff.paths.get(side)} is {instead}, not {quoted(text)}",
                )
            if sign == " ":
                result.append(found)
            position += 1
    return result + lines[position:]
