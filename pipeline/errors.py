"""Failures that users can act on. The command line shows them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class PitchcastError(Exception):
    """A failure whose message says where, what was found and what to do."""

    exit_status = 1


class InputError(PitchcastError):
    """A bad config, file or model."""

    exit_status = 2


class SettingError(InputError):
    """A bad setting that only shows later. The runner adds the file that it came from."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


class NothingToForecastError(InputError):
    """One league has no fixture that can be forecast. A run over several goes on without it."""


class UnreachableError(PitchcastError):
    """A source could not be reached, and the store lacks its data."""

    exit_status = 3


def suggestion(found: str, allowed: Iterable[str]) -> str:
    """A sentence that offers the nearest allowed name, or lists them when none is near."""
    by_folded = {name.casefold(): name for name in allowed}
    nearest = get_close_matches(found.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {', '.join(sorted(by_folded.values())[:40])}."
