"""Noticing that a result depends on more than its key holds, as when a model reads a file."""

import inspect
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar

T = TypeVar("T")

_EVENTS = frozenset({"open", "socket.connect", "sqlite3.connect"})
# Libraries read these to learn about the machine, or to find their own code.
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/")
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")

readers: set[CodeType] = set()
"""Users' functions that were seen to read data. They may keep it, and not be seen again."""


@dataclass
class _Watch:
    is_complete: bool = True
    written: set[str] = field(default_factory=set)


_watches: ContextVar[tuple[_Watch, ...]] = ContextVar("watches", default=())


def watched(compute: Callable[[], T]) -> tuple[T, bool]:
    """The result, and whether it was made with no hidden input and so may be stored."""
    watch = _Watch()
    token = _watches.set((*_watches.get(), watch))
    try:
        return compute(), watch.is_complete
    finally:
        _watches.reset(token)


def report_hidden_input() -> None:
    """Keep every result that is being computed, however deeply nested, out of the cache."""
    for watch in _watches.get():
        watch.is_complete = False


@cache
def watch_reads() -> None:
    """From now on, a file, database or connection that users' code opens is a hidden input."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not (watches := _watches.get()):
        return
    if event == "open" and not _reads_data(arguments[0], arguments[2], watches[-1].written):
        return
    callers = []
    frame = inspect.currentframe()
    while frame and frame.f_code is not watched.__code__:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "importlib":
            return
        is_library = any(folder in frame.f_code.co_filename for folder in _LIBRARY_FOLDERS)
        if not (is_library or package == "pitchcast" or package in sys.stdlib_module_names):
            callers.append(frame.f_code)
        frame = frame.f_back
    if callers:
        readers.update(callers)
        report_hidden_input()


def _reads_data(file: Any, flags: int, written: set[str]) -> bool:
    if isinstance(file, int):
        return False
    path = os.fsdecode(file)
    if flags & (os.O_TRUNC | os.O_EXCL):
        written.add(path)
    return not (
        flags & os.O_WRONLY
        or path in written
        or Path(path).is_dir()
        or path.startswith(_SYSTEM_FOLDERS)
        or path.endswith(".py")
        or any(folder in path for folder in _LIBRARY_FOLDERS)
    )
