"""Summarising many files: in parallel, and each distinct text once."""

import pickle
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from hashlib import sha256
from importlib.util import decode_source
from typing import NamedTuple, Self

from catalog.runtime.workers import Workers, processors
from ingest.readers.python.layout import find_modules, source_paths
from ingest.readers.python.parsing.pieces import cut
from ingest.readers.python.parsing.statements import NoteTaker, summarise_source
from ingest.readers.python.summary import Statement, Summary, Unparsable
from ingest.readers.reader import PackageFiles

MAX_FILE_BYTES = 16 * 2**20
MAX_WORKERS = 8

_BATCH_BYTES = 400_000
"""What a worker is sent at a time. Less than this in all is not worth starting one for."""
_READINGS_REMEMBERED = 3

Piece = Summary | bytes
"""One from a worker stays pickled until it reaches the process that links it."""
Pieces = Mapping[str, Sequence[Piece]]
"""By the path of their file."""


class _Batch:
    """Texts that are parsed together."""

    def __init__(self, notes: NoteTaker | None) -> None:
        self.notes = notes
        self.size = 0
        self.sources: list[str] = []
        self.done: Future[list[Piece]] = Future()


class _Slot:
    """Where the summary of one text arrives."""

    __slots__ = ("_batch", "_index", "_piece", "last_used")

    def __init__(self, batch: _Batch | None, piece: Piece = b"") -> None:
        self._batch, self._index = batch, len(batch.sources) if batch else 0
        self._piece = piece
        self.last_used = 0

    @property
    def failed(self) -> bool:
        done = batch.done if (batch := self._batch) else None
        return done is not None and done.done() and done.exception() is not None

    def wait(self) -> Piece:
        if batch := self._batch:
            self._piece = batch.done.result()[self._index]
            self._batch = None
        return self._piece


class _Plan(NamedTuple):
    source: bytes
    slots: list[_Slot]


class Assembler:
    """Joins the pieces of each file. What the last call had is not unpickled again."""

    def __init__(self) -> None:
        self._known: dict[bytes, Summary] = {}

    def summaries(self, files: Pieces) -> dict[str, Summary]:
        pickled = {each for pieces in files.values() for each in pieces if isinstance(each, bytes)}
        before = self._known
        self._known = {e: before[e] if e in before else pickle.loads(e) for e in pickled}
        return {path: self._joined(pieces) for path, pieces in files.items()}

    def _joined(self, pieces: Sequence[Piece]) -> Summary:
        statements: list[Statement] = []
        for each in pieces:
            summary = self._known[each] if isinstance(each, bytes) else each
            if isinstance(summary, Unparsable):
                return summary
            statements += summary
        return statements


class Summariser:
    """Owns the worker processes, and the summaries that the last few readings used."""

    def __init__(self, workers: int | None = None) -> None:
        """With no workers it starts no process, for use in one that is itself a worker."""
        count = min(processors(), MAX_WORKERS) if workers is None else workers
        self._workers = Workers(count) if count else None
        self._lock = threading.Lock()
        self._slots: dict[tuple[bytes, NoteTaker | None], _Slot] = {}
        self._files: dict[tuple[bytes, NoteTaker | None], list[_Slot]] = {}
        self._readings = 0
        self.assembler = Assembler()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._workers:
            self._workers.__exit__()

    def prefetch(self, files: PackageFiles, notes: NoteTaker | None = None) -> None:
        """Start on files that will be read later. Any thread may call this."""
        self._start([files[path] for path in source_paths(find_modules(files))], notes)

    def pieces(
        self,
        files: PackageFiles,
        notes: NoteTaker | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Pieces:
        paths = list(source_paths(find_modules(files)))
        found = {}
        try:
            plans = self._start([files[each] for each in paths], notes)
            for path, plan in zip(paths, plans, strict=True):
                pieces = [each.wait() for each in plan.slots]
                if pieces[1:] and any(isinstance(each, Unparsable) for each in pieces):
                    # Either a cut was wrong or the file is: the whole tells which, and where.
                    pieces = [self._start([plan.source], notes, whole=True)[0].slots[0].wait()]
                found[path] = pieces
                if progress:
                    progress(len(found), len(paths))
        finally:
            self._forget_unused()
        return found

    def _start(
        self, sources: Sequence[bytes], notes: NoteTaker | None, *, whole: bool = False
    ) -> list[_Plan]:
        with self._lock:
            batches = [_Batch(notes)]
            plans = []
            for source in sources:
                if whole:
                    slots = [self._slot(decode_source(source), batches)]
                else:
                    slots = self._slots_of(source, batches)
                for slot in slots:
                    slot.last_used = self._readings
                plans.append(_Plan(source, slots))
            self._submit(batches[-1], self._workers if batches[1:] else None)
            return plans

    def _slots_of(self, source: bytes, batches: list[_Batch]) -> list[_Slot]:
        if len(source) > MAX_FILE_BYTES:
            return [_Slot(None, Unparsable(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB"))]
        key = sha256(source).digest(), batches[-1].notes
        if key not in self._files:
            try:
                text = decode_source(source)
            except (SyntaxError, ValueError, LookupError) as error:
                return [_Slot(None, Unparsable(str(error)))]
            self._files[key] = [self._slot(piece, batches) for piece in cut(text)]
        return self._files[key]

    def _slot(self, source: str, batches: list[_Batch]) -> _Slot:
        batch = batches[-1]
        key = sha256(source.encode(errors="surrogatepass")).digest(), batch.notes
        if key not in self._slots:
            self._slots[key] = _Slot(batch)
            batch.sources.append(source)
            batch.size += len(source)
            if batch.size >= _BATCH_BYTES:
                self._submit(batch, self._workers)
                batches.append(_Batch(batch.notes))
        return self._slots[key]

    @staticmethod
    def _submit(batch: _Batch, workers: Workers | None) -> None:
        if workers and batch.sources:
            batch.done = workers.submit(_pickled_summaries, batch.sources, batch.notes)
        else:
            batch.done.set_result([*summarise_all(batch.sources, batch.notes)])

    def _forget_unused(self) -> None:
        with self._lock:
            self._readings += 1
            oldest = self._readings - _READINGS_REMEMBERED
            gone = {e for e in self._slots.values() if e.last_used < oldest or e.failed}
            if gone:
                self._slots = {key: each for key, each in self._slots.items() if each not in gone}
                self._files = {key: e for key, e in self._files.items() if gone.isdisjoint(e)}


def summarise_all(sources: Sequence[str], notes: NoteTaker | None) -> list[Summary]:
    with warnings.catch_warnings(action="ignore"):  # such as invalid escapes in what is read
        return [summarise_source(source, notes) for source in sources]


def _pickled_summaries(sources: Sequence[str], notes: NoteTaker | None) -> list[Piece]:
    return [
        each if isinstance(each, Unparsable) else pickle.dumps(each, pickle.HIGHEST_PROTOCOL)
        for each in summarise_all(sources, notes)
    ]
