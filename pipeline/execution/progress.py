"""Progress of long work. Silent unless the command line has installed a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[], None]
Display = Callable[[str, int], AbstractContextManager[Advance]]


@contextmanager
def _silent(description: str, total: int) -> Iterator[Advance]:
    yield lambda: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def progress(description: str, total: int) -> AbstractContextManager[Advance]:
    """Show a bar with the time left; call what it yields once for each finished step."""
    return display.get()(description, total)
