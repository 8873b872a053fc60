"""The most that is read. Each limit is far above real use, and is checked before the work."""

from dataclasses import dataclass

from pitchcast.pipeline.config.sources import NAME_LENGTH as NAME_LENGTH
from pitchcast.pipeline.errors import InputError

_SPLIT = "Split it, or remove what is not needed."
_FEWER = "Name only the files that you need."


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    advice: str = _SPLIT

    def check(self, found: int, where: object) -> None:
        if found > self.most:
            raise InputError(f"{where}: over the limit of {self.most:,} {self.unit}. {self.advice}")


FILE_BYTES = Limit(200_000_000, "bytes in a file")
UNPACKED_BYTES = Limit(200_000_000, "bytes once unpacked", "Save it as CSV.")
UNPACKED_TEXT = Limit(500_000_000, "characters once unpacked", "Remove columns of long text.")
MARKUP_BYTES = Limit(20_000_000, "bytes of JSON or HTML", "Save it as CSV.")
MARKUP_TAGS = Limit(200_000, "HTML tags", "Save it as CSV.")
ROWS = Limit(2_000_000, "rows")
LINE_LENGTH = Limit(1_000_000, "characters in a line", "Check that it is a table.")
COLUMNS = Limit(2_000, "columns")
CELLS = Limit(30_000_000, "cells")
TABLES = Limit(1_000, "tables in a file")
FILES = Limit(10_000, "files", _FEWER)
TOTAL_BYTES = Limit(1_000_000_000, "bytes in all files", _FEWER)
TOTAL_VALUES = Limit(100_000_000, "values in the match table", _FEWER)
CLUBS = Limit(1_000, "clubs in a league", "Check the club columns, or add a league column.")
CLUBS_IN_A_FILE = Limit(20_000, "clubs in a file", "Check the club columns.")
LEAGUES = Limit(500, "leagues", "Check the league column.")
RESPONSE_BYTES = 20_000_000
