"""A table whose columns have been recognised, as each part of the reader needs it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.layouts import Columns

Values = dict[str, np.ndarray]
"""Some of our columns, with a value for each row of a table."""


@dataclass
class MatchRows:
    """The cells, where our columns are among them, and which rows are still usable."""

    cells: Cells
    columns: Columns
    findings: Findings
    usable: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.usable = np.ones(len(self.cells), dtype=bool)

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, column: str) -> bool:
        return column in self.columns.named

    def heading(self, column: str) -> str:
        """What the file calls one of our columns, if it has it."""
        return self.cells.header[self.columns.named[column]] if column in self else ""

    def text(self, column: str) -> list[str]:
        """One of our columns, which is all empty if the file lacks it."""
        return self.cells.text(self.columns.named[column]) if column in self else [""] * len(self)

    def cite(self, column: str, rows: np.ndarray) -> Iterable[str]:
        """The cells where `rows` is true, for a message."""
        return self.cells.cite(self.columns.named[column], np.flatnonzero(rows))

    def reject(self, column: str, rows: np.ndarray, explanation: str) -> None:
        """Leave rows out, and make them a problem that stops the reading."""
        if rows.any():
            self.usable &= ~rows
            self.findings.problem(explanation, self.cite(column, rows))

    def drop(self, column: str, rows: np.ndarray, reason: str) -> None:
        """Leave rows out, with a note."""
        if (rows := rows & self.usable).any():
            self.usable &= ~rows
            self.findings.note("dropped", reason, self.cite(column, rows), int(rows.sum()))
