"""Summarising many files: in parallel, and each distinct text once."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.util import decode_source
from typing import NamedTuple, Self

from ingest.readers.python.layout import find_modules, source_paths
from ingest.readers.python.parsing.pieces import cut
from ingest.readers.python.parsing.statements import NoteTaker
from ingest.readers.python.parsing.worker import Worker, summarise_all
from ingest.readers.python.summary import Statement, Summary, Unparsable
from ingest.readers.reader import PackageFiles

MAX_FILE_BYTES = 16 * 2**20
MAX_WORKERS = 8

_BATCH_BYTES = 400_000
"""What a worker is sent at a time. Less than this in all is not worth starting one for."""
_READINGS_REMEMBERED = 3


class _Batch:
    """Texts that are parsed together."""

    def __init__(self, notes: NoteTaker | None) -> None:
        self.notes = notes
        self.size = 0
        self.sources: list[str] = []
        self.slots: list[_Slot] = []
        self.done: Future[None] | None = None


class _Slot:
    """Where the summary of one text arrives."""

    __slots__ = ("batch", "last_used", "summary")

    def __init__(self, batch: _Batch | None, summary: Summary) -> None:
        self.batch = batch
        self.summary = summary
        self.last_used = 0

    @property
    def failed(self) -> bool:
        done = batch.done if (batch := self.batch) else None
        return done is not None and done.done() and done.exception() is not None

    def wait(self) -> Summary:
        batch = self.batch
        if batch and batch.done:
            batch.done.result()
        return self.summary


class _Plan(NamedTuple):
    source: bytes
    slots: list[_Slot]


class Summariser:
    """Owns the worker processes, and the summaries that the last few readings used."""

    def __init__(self, workers: int | None = None) -> None:
        self._threads = ThreadPoolExecutor(workers or min(processors(), MAX_WORKERS), "summarise")
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._slots: dict[tuple[str, NoteTaker | None], _Slot] = {}
        self._files: dict[tuple[bytes, NoteTaker | None], list[_Slot]] = {}
        self._readings = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.stop()

    def prefetch(self, files: PackageFiles, notes: NoteTaker | None = None) -> None:
        """Start on files that will be read later. Any thread may call this."""
        self._start([files[path] for path in source_paths(find_modules(files))], notes)

    def summarise(
        self,
        sources: Mapping[str, bytes],
        notes: NoteTaker | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> dict[str, Summary]:
        summaries = {}
        try:
            for path, plan in zip(sources, self._start(list(sources.values()), notes), strict=True):
                summaries[path] = self._assemble(plan, notes)
                if progress:
                    progress(len(summaries), len(sources))
        finally:
            self._forget_unused()
        return summaries

    def _assemble(self, plan: _Plan, notes: NoteTaker | None) -> Summary:
        statements: list[Statement] = []
        for slot in plan.slots:
            summary = slot.wait()
            if isinstance(summary, Unparsable):
                if len(plan.slots) == 1:
                    return summary
                # Either a cut was wrong or the file is: the whole tells which, and on what line.
                return self._start([plan.source], notes, whole=True)[0].slots[0].wait()
            statements += summary
        return statements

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
                    slots = self._pieces(source, batches)
                for slot in slots:
                    slot.last_used = self._readings
                plans.append(_Plan(source, slots))
            last = batches[-1]
            if len(batches) == 1:
                _fill(last, summarise_all(last.sources, notes))
            elif last.sources:
                self._submit(last)
            return plans

    def _pieces(self, source: bytes, batches: list[_Batch]) -> list[_Slot]:
        if len(source) > MAX_FILE_BYTES:
            return [_Slot(None, Unparsable(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB"))]
        key = source, batches[-1].notes
        if key not in self._files:
            try:
                text = decode_source(source)
            except (SyntaxError, ValueError, LookupError) as error:
                return [_Slot(None, Unparsable(str(error)))]
            self._files[key] = [self._slot(piece, batches) for piece in cut(text)]
        return self._files[key]

    def _slot(self, source: str, batches: list[_Batch]) -> _Slot:
        batch = batches[-1]
        key = source, batch.notes
        if key not in self._slots:
            self._slots[key] = _Slot(batch, [])
            batch.slots.append(self._slots[key])
            batch.sources.append(source)
            batch.size += len(source)
            if batch.size >= _BATCH_BYTES:
                self._submit(batch)
                batches.append(_Batch(batch.notes))
        return self._slots[key]

    def _submit(self, batch: _Batch) -> None:
        batch.done = self._threads.submit(self._parse_in_worker, batch)

    def _parse_in_worker(self, batch: _Batch) -> None:
        thread = threading.get_ident()
        worker = self._workers.pop(thread, None) or Worker()
        # A worker that fails is not put back.
        summaries = worker.summarise(batch.sources, batch.notes)
        self._workers[thread] = worker
        _fill(batch, summaries)

    def _forget_unused(self) -> None:
        with self._lock:
            self._readings += 1
            oldest = self._readings - _READINGS_REMEMBERED
            self._keep(lambda slot: slot.last_used >= oldest and not slot.failed)

    def _keep(self, wanted: Callable[[_Slot], bool]) -> None:
        self._slots = {key: slot for key, slot in self._slots.items() if wanted(slot)}
        self._files = {key: slots for key, slots in self._files.items() if all(map(wanted, slots))}


class InlineSummariser(Summariser):
    """Starts no process, for use in one that is itself a worker."""

    def _submit(self, batch: _Batch) -> None:
        _fill(batch, summarise_all(batch.sources, batch.notes))


def _fill(batch: _Batch, summaries: Sequence[Summary]) -> None:
    for slot, summary in zip(batch.slots, summaries, strict=True):
        slot.summary = summary
        slot.batch = None


def processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
