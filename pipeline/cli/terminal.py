"""Everything that is printed: notices, progress and tables. Users' text is never markup."""

import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from rich.console import Console

from pitchcast.pipeline.execution import progress

if TYPE_CHECKING:
    from pitchcast.pipeline.report.content import Table

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPE_WIDTH = 200


def printable(text: str) -> str:
    """The text with whatever could steer a terminal spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    return console


def say(text: str, *, style: str = "") -> None:
    _console().print(printable(text), style=style, soft_wrap=True)


def notify(text: str, *, style: str = "") -> None:
    _console(stderr=True).print(printable(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    notify(f"Error: {text}", style="red")


def say_json(record: object) -> None:
    """ASCII only, so that it survives any console and can steer none."""
    sys.stdout.write(json.dumps(record, indent=2, default=str) + "\n")


@contextmanager
def output_diverted() -> Iterator[None]:
    """Send whatever models print to standard error, here or in workers that start meanwhile."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)


def show(item: "str | Table") -> None:
    if isinstance(item, str):
        say(item)
    else:
        show_table(item)


def show_table(table: "Table") -> None:
    from rich import box
    from rich.table import Table as RichTable

    from pitchcast.pipeline.report.cells import cells

    headings, numeric, rows = cells(table, table.page_rows)
    shown = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for heading, is_number in zip(headings, numeric, strict=True):
        shown.add_column(
            printable(heading), justify="right" if is_number else "left", overflow="fold"
        )
    for row in rows:
        shown.add_row(*map(printable, row))
    say(f"\n{table.title}", style="bold")
    _console().print(shown)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else ""
        notify(record.getMessage(), style=style)


@contextmanager
def _bar(description: str, total: int) -> Iterator[progress.Advance]:
    from rich import progress as bars

    console = _console(stderr=True)
    if not console.is_terminal:
        # A log gets a line at the start, and one for each tenth of a long job.
        counts = iter(range(1, total + 1))

        def advance() -> None:
            done = next(counts, 0)
            if total >= 100 and done and done % (total // 10) == 0:
                console.print(printable(f"  {done}/{total}"))

        console.print(printable(f"{description} ({total})"))
        yield advance
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with bars.Progress(*columns, console=console) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda: bar.advance(task)


@contextmanager
def terminal() -> Iterator[None]:
    """Send the pipeline's notices and progress to standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot hold every club's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, notices = logging.getLogger("pitchcast"), _Notices()
    logger.addHandler(notices)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    token = progress.display.set(_bar)
    try:
        yield
    finally:
        progress.display.reset(token)
        logger.removeHandler(notices)
        logger.setLevel(logging.NOTSET)
        logger.propagate = True
