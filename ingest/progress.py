"""Progress bars on standard error, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from catalog.model.text import printable
from ingest.readers.tree import Progress, no_progress

if TYPE_CHECKING:
    import rich.progress


class Display:
    def __init__(self) -> None:
        self._bars = _bars() if sys.stderr.isatty() else None

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Bars are drawn only in here, so that lines printed outside are never drawn over."""
        if self._bars is None:
            yield
            return
        with self._bars:
            yield

    @contextmanager
    def bar(self, label: str) -> Iterator[Progress]:
        """Safe to use from any thread."""
        bars = self._bars
        if bars is None:
            yield no_progress
            return
        task = bars.add_task(printable(label), total=None)

        def update(done: int, total: int) -> None:
            with suppress(KeyError):  # A source may fetch more after its bar has gone.
                bars.update(task, completed=done, total=total or None)

        try:
            yield update
        finally:
            bars.remove_task(task)


def _bars() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        # Results belong on standard output even when only standard error is a terminal.
        redirect_stdout=False,
    )
