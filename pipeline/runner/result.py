"""What a run returns."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.report.cells import cells
from pitchcast.pipeline.report.content import Section, Table

if TYPE_CHECKING:
    from pitchcast.pipeline.stacking.stack import Stack

_SUMMARY_ROWS = 12


@dataclass(frozen=True, repr=False)
class Result:
    """What a run made. It shows as its headlines, and in a notebook with its main table."""

    folder: Path
    tables: dict[str, pd.DataFrame]
    """Every CSV file, by its name without folder or suffix."""
    stacks: dict[str, "Stack"]
    """The fitted stack of each league."""
    sections: list[Section]
    """The report."""
    record: dict[str, Any]
    """The content of `run.json`."""

    @property
    def stack(self) -> "Stack":
        """The fitted stack of a run over one league."""
        if len(self.stacks) != 1:
            raise InputError(f"This run fitted {len(self.stacks)} stacks. Use `stacks[league]`.")
        return next(iter(self.stacks.values()))

    @property
    def highlights(self) -> list[str | Table]:
        """The main tables and the headlines, in the report's order."""
        found: list[str | Table] = []
        for section in sorted(self.sections, key=lambda section: section.order):
            if not section.league:
                found += [i for i in section.items if isinstance(i, Table) and i.in_terminal]
                found += [section.headline] if section.headline else []
        return found

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        title, *lines = map(escape, self._lines())
        html = f"<h4>{title}</h4>" + "".join(f"<p>{line}</p>" for line in lines)
        for table in [item for item in self.highlights if isinstance(item, Table)][:1]:
            headings, _, rows = cells(table, _SUMMARY_ROWS)
            shown = pd.DataFrame(rows, columns=headings).to_html(index=False)
            html += f"<p><b>{escape(table.title)}</b></p>{shown}"
        return html

    def _lines(self) -> list[str]:
        headlines = [item for item in self.highlights if isinstance(item, str)]
        files = f"{len(self.tables)} tables are in .tables, and the files in {self.folder}."
        return [f"Result: {self.record['config']['title']}", *headlines, files]
