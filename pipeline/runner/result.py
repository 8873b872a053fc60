"""What a run returns."""

import json
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.errors import InputError, PitchcastError
from pitchcast.pipeline.report.cells import cells
from pitchcast.pipeline.report.content import Section, Table

if TYPE_CHECKING:
    from pitchcast.pipeline.stacking.stack import Stack

_SUMMARY_ROWS = 12
_SHORT_EXPORTS = ("comparison", "metrics", "forecast", "season", "ratings", "tournament")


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
    variants: dict[str, "Result"] = field(default_factory=dict)
    """The result of each variant that finished."""
    failures: dict[str, PitchcastError] = field(default_factory=dict)
    """The error of each variant that did not, or could not be compared."""

    @property
    def stack(self) -> "Stack":
        """The fitted stack of a run over one league."""
        if self.variants:
            raise InputError("Each variant has its own stack. Use `variants[name].stack`.")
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

    @property
    def report(self) -> Path | None:
        """The page, if one was written."""
        has_page = "report" in self.record["config"]["stages"] and "variant" not in self.record
        return self.folder / "report.html" if has_page else None

    def summary(self) -> dict[str, Any]:
        """What `--json` prints: the headlines, and the main tables as lists of rows."""
        names = [item.name for item in self.highlights if isinstance(item, Table)]
        names += [name for name in _SHORT_EXPORTS if name in self.tables]
        return {
            "title": self.record["config"]["title"],
            "folder": str(self.folder),
            "report": self.report and str(self.report),
            "headlines": [item for item in self.highlights if isinstance(item, str)],
            "tables": {name: _rows(self.tables[name]) for name in names},
            "failed": {name: str(error) for name, error in self.failures.items()},
        }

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


def _rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """With null for what is missing, and dates as in the CSV files."""
    days = {name: frame[name].dt.strftime("%Y-%m-%d") for name in frame.select_dtypes("datetime")}
    text = frame.assign(**days).to_json(orient="records", double_precision=15, default_handler=str)
    return json.loads(text)
