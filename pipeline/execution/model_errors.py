"""Naming the user's model or function in whatever goes wrong inside it."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from pitchcast.pipeline.errors import InputError, PitchcastError


@contextmanager
def errors_named(subject: str) -> Iterator[None]:
    """Turn an exception into `<subject> failed at line 3: ValueError: ...`."""
    try:
        yield
    except PitchcastError:
        raise
    except (Exception, SystemExit) as error:
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if _is_users(frame.f_globals.get("__name__", ""), frame.f_code.co_filename)
        ]
        place = f" at line {lines[-1]}" if lines else ""
        raise InputError(f"{subject} failed{place}: {type(error).__name__}: {error}") from error


def _is_users(module: str, file: str) -> bool:
    package = module.partition(".")[0]
    is_library = package in {"pitchcast", *sys.stdlib_module_names} or "site-packages" in file
    return not is_library and not file.endswith((".pyx", ".pxi"))
