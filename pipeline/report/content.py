"""What a report is made of. All text here is plain; the writers escape it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

import pandas as pd

from pitchcast.pipeline.config.schema import Config

INTERNALS = 60


@dataclass(frozen=True)
class RunInfo:
    """What is being reported on."""

    config: Config
    league: str
    today: date
    """The `--as-of` date, or the real one."""
    backdated: bool = False
    """Whether `--as-of` set the date."""


@dataclass(frozen=True)
class Table:
    """A table on the page and in `tables/<name>.csv`. The index is not shown.

    `formats` maps a column to a format spec such as `.1%`; other floats get four decimals. The
    CSV is never rounded or cut, but the page shows `page_rows` rows and folds the rest away.
    """

    name: str
    title: str
    frame: pd.DataFrame
    note: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    in_terminal: bool = False
    page_rows: int = 40
    summary_rows: int = 0
    """How many of its first rows join the summary of a run over several leagues."""
    on_page: bool = True
    """False where a panel shows the same."""


@dataclass(frozen=True)
class Figure:
    """A figure on the page and in `figures/<name>.png`.

    `draw` is a partial of a module-level function that returns a `matplotlib.figure.Figure`,
    over plain data (frames, arrays, dataclasses), so that it can be cached and sent to a worker.
    It runs under the report's style, in which `$` is just a character.
    """

    name: str
    title: str
    draw: partial
    note: str = ""
    on_page: bool = True
    """False where a panel shows the same."""


@dataclass(frozen=True)
class Panel:
    """A part of the page that has a template of its own, and no file.

    `template` is a path from this folder, and knows `view` by that name. A `folded` panel opens
    from its title.
    """

    template: str
    view: Any
    title: str = ""
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Masthead:
    """What a page is about, and its date."""

    name: str
    dateline: str


@dataclass(frozen=True)
class Section:
    """A heading, then paragraphs, tables and figures. Sections are shown by rising `order`.

    Findings are 10, supporting detail 50, and how the data were prepared 90. From `INTERNALS` on,
    sections are folded. The `headline` opens the section and is also printed in the terminal, and
    the first findings' open the page.
    """

    title: str
    items: Sequence[str | Table | Figure | Panel]
    order: int = 50
    headline: str = ""
    league: str = ""
    """Set by the runner, in a run over several leagues."""
    masthead: Masthead | None = None
    """The first section that has one names the page, in place of the config's title."""


@dataclass(frozen=True)
class Content:
    """What a stage's product adds to a run's output."""

    sections: Sequence[Section] = ()
    exports: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Top-level CSV files, by name without the suffix."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Entries for `run.json`."""

    def __add__(self, other: "Content") -> "Content":
        """Both together. The later one's exports and facts win."""
        exports, facts = {**self.exports, **other.exports}, {**self.facts, **other.facts}
        return Content([*self.sections, *other.sections], exports, facts)
