"""Notes and progress on stderr, and tables on stdout."""

import time
from collections.abc import Sequence
from typing import Self

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from seastate_cli.text import printable, with_options
from seastate_core.observer import Observer

_SECONDS_BETWEEN_LINES = 30


class Terminal(Observer):
    """Shows a progress bar or, where stderr is a file, a line now and then."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        self._bar = Progress(
            *columns, TextColumn("left"), console=self._console, transient=True, refresh_per_second=4,
            redirect_stdout=False, disable=not self._console.is_terminal,
        )  # fmt: skip
        self._tasks: dict[str, TaskID] = {}
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def note(self, text: str) -> None:
        self._console.print(printable(with_options(text)))

    def progress(self, task: str, done: float, total: float) -> None:
        if task not in self._tasks:
            self._tasks[task] = self._bar.add_task(task, total=total)
        self._bar.update(self._tasks[task], completed=done)
        if done >= total:
            self._bar.remove_task(self._tasks.pop(task))
        elif self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line, left = time.monotonic(), self._bar.tasks[-1].time_remaining
            self.note(f"{task}: {done / total:.0%}" + (f", {left / 60:.1f} minutes left" if left else ""))


def show_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header. A cell may have several lines."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, title in enumerate(rows[0]):
        table.add_column(title, justify="right" if place else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)
