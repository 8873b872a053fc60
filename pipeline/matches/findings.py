"""What reading changed, and what it could not accept. Both are gathered in one pass."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import pandas as pd

from pitchcast.pipeline.errors import InputError

Action = Literal["dropped", "blanked", "merged", "converted", "ignored", "warning"]

_EXAMPLES = 20
_PROBLEM_KINDS = 50
_DESCRIBING = ("home_team", "away_team", "date", "file", "row")


@dataclass(frozen=True)
class Note:
    """One kind of change to the data: what was done, why, how often, and the first cases."""

    action: Action
    reason: str
    count: int
    examples: tuple[str, ...]


class Findings:
    """Notes, which are reported, and problems, which stop the run once all are known."""

    def __init__(self) -> None:
        self.headers: dict[str, dict[str, str]] = {}
        """For each file, what it calls our columns."""
        self.ignored: dict[str, list[str]] = {}
        """For each file, the columns that were not used."""
        self._notes: dict[tuple[Action, str], Note] = {}
        self._problems: dict[str, list[str]] = defaultdict(list)
        self._problem_counts: Counter[str] = Counter()

    @property
    def notes(self) -> list[Note]:
        return list(self._notes.values())

    def note(
        self, action: Action, reason: str, cases: Iterable[str], count: int | None = None
    ) -> None:
        """Count `cases`. Given their `count`, only the first few are looked at."""
        listed = list(cases if count is None else islice(cases, _EXAMPLES))
        if count := len(listed) if count is None else count:
            before = self._notes.get((action, reason), Note(action, reason, 0, ()))
            examples = (*before.examples, *listed)[:_EXAMPLES]
            self._notes[action, reason] = Note(action, reason, before.count + count, examples)

    def note_rows(self, action: Action, reason: str, rows: pd.DataFrame) -> None:
        """Count rows of matches that still carry their `file` and `row`."""
        if rows.empty:
            return
        shown = (rows[name].array[:_EXAMPLES] for name in _DESCRIBING)
        cases = (
            f"{home} v {away}, {day:%Y-%m-%d} ({file}, row {row})"
            for home, away, day, file, row in zip(*shown, strict=True)
        )
        self.note(action, reason, cases, len(rows))

    def place(self, file: str, row: int, column: str) -> str:
        return f"{file}, row {row}, column '{self.headers.get(file, {}).get(column, column)}'"

    def problem(self, explanation: str, cases: Iterable[str]) -> None:
        """Record that `explanation` applies to each of `cases`, if there are any."""
        for case in cases:
            self._problem_counts[explanation] += 1
            if len(self._problems[explanation]) < _EXAMPLES:
                self._problems[explanation].append(case)

    def refuse(self, message: str) -> None:
        """Record a problem with a whole file."""
        self._problems[message] = []

    def raise_problems(self) -> None:
        lines = []
        for explanation, cases in islice(self._problems.items(), _PROBLEM_KINDS):
            lines += [explanation, *(f"  {case}" for case in cases)]
            if unshown := self._problem_counts[explanation] - len(cases):
                lines.append(f"  and {unshown:,} more")
        if len(self._problems) > _PROBLEM_KINDS:
            lines.append(f"There are {len(self._problems) - _PROBLEM_KINDS:,} more problems.")
        if lines:
            raise InputError("\n".join(lines))


def quoted(cell: str) -> str:
    """A user's text, short and printable enough for a message."""
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}...")
