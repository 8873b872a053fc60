"""What every source hands to the reader."""

from dataclasses import dataclass, field

from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.layouts import Layout


@dataclass(frozen=True)
class Document:
    """The content of a file, and what its address says that the content may not."""

    name: str
    content: bytes = field(repr=False)
    league: str = ""
    season: str = ""
    layout: Layout | None = None
    cells: Cells | None = field(default=None, repr=False)
    """A DataFrame's columns, in place of `content`."""
